//! One `Subscription`: what it asks for, and the status that it has and should have.

use keelwatch_model::text::cut_middle;
use keelwatch_model::{ObjectRef, TeamSubscription, Timestamp};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Policy;

const CONDITION: &str = "Accepted";
const LONGEST_MESSAGE: usize = 1000;

/// The `Accepted` condition, but for its time.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Verdict {
    status: String,
    reason: String,
    message: String,
    observed_generation: i64,
}

pub(super) struct Resource {
    uid: Value,
    generation: i64,
    /// An error only if the cluster's definition of the resource is not this version's.
    subscription: Result<TeamSubscription, String>,
    verdict: Verdict,
    /// The condition as the cluster holds it.
    condition: Value,
    stored: Verdict,
    /// Each verdict is written once, so that another writer who disagrees starts no contest.
    written: Option<Verdict>,
    pub failed_writes: u32,
    /// A listing has begun and not yet repeated it.
    pub doubted: bool,
}

impl Resource {
    /// It has no verdict until [`Resource::judge`].
    pub(super) fn read(cluster: &str, id: &ObjectRef, json: &Value, before: Option<Self>) -> Self {
        let subscription = Deserialize::deserialize(&json["spec"]).map(|spec| TeamSubscription {
            cluster: cluster.to_owned(),
            namespace: id.namespace.clone(),
            name: id.name.clone(),
            spec,
        });
        let mut conditions = json["status"]["conditions"].as_array().into_iter().flatten();
        let condition =
            conditions.find(|condition| condition["type"] == CONDITION).cloned().unwrap_or_default();
        let uid = json["metadata"]["uid"].clone();
        let before = before.filter(|before| before.uid == uid);
        Self {
            uid,
            generation: json["metadata"]["generation"].as_i64().unwrap_or_default(),
            subscription: subscription.map_err(|error| format!("its spec cannot be read: {error}")),
            verdict: Verdict::default(),
            stored: Verdict::deserialize(&condition).unwrap_or_default(),
            condition,
            failed_writes: before.as_ref().map_or(0, |before| before.failed_writes),
            written: before.and_then(|before| before.written),
            doubted: false,
        }
    }

    pub(super) fn subscription(&self) -> Option<&TeamSubscription> {
        self.subscription.as_ref().ok()
    }

    pub(super) fn judge(&mut self, policy: Option<&Policy>) {
        let refused = |why: String| ("False", "Refused", why);
        let (status, reason, message) = match (&self.subscription, policy) {
            (Err(unreadable), _) => refused(unreadable.clone()),
            (Ok(_), None) => refused("the administrator does not allow teams to subscribe".to_owned()),
            (Ok(_), Some(Policy::Elsewhere)) => {
                ("Unknown", "Forwarded", "passed on to the notifier, whose policy decides".to_owned())
            }
            (Ok(subscription), Some(Policy::Known(judge))) => match judge(subscription) {
                Ok(()) => ("True", "Accepted", "matching incidents in this namespace are sent".to_owned()),
                Err(why) => refused(why),
            },
        };
        self.verdict = Verdict {
            status: status.to_owned(),
            reason: reason.to_owned(),
            message: cut_middle(&message, LONGEST_MESSAGE).into_owned(),
            observed_generation: self.generation,
        };
    }

    pub(super) fn needs_status(&self) -> bool {
        self.verdict != self.stored && self.written.as_ref() != Some(&self.verdict)
    }

    /// The merge patch that stores the verdict.
    pub(super) fn status(&self) -> Value {
        let Verdict { status, reason, message, observed_generation } = &self.verdict;
        let since = self.condition["lastTransitionTime"].as_str().filter(|_| self.stored.status == *status);
        json!({"status": {"conditions": [{
            "type": CONDITION,
            "status": status,
            "reason": reason,
            "message": message,
            "observedGeneration": observed_generation,
            "lastTransitionTime": since.map_or_else(|| format!("{:.0}", Timestamp::now()), str::to_owned),
        }]}})
    }

    pub(super) fn mark_written(&mut self) {
        self.written = Some(self.verdict.clone());
        self.failed_writes = 0;
    }
}
