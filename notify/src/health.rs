//! The incidents that keelwatch raises about its own receivers.

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_model::text::{cut_middle, digest};
use keelwatch_model::wire::Wire;
use keelwatch_model::{
    Cause, ChainLink, Change, Evidence, EvidenceSource, Incident, ObjectRef, Resolution, Severity, Timestamp,
};
use serde::{Deserialize, Serialize};

use crate::clock::after;
use crate::journal::{Journal, Stored};
use crate::message::{Message, Team, audience};
use crate::outbox::{Attempt, Fate};
use crate::routing::Router;

const SIGNATURE: &str = "keelwatch.delivery-failing";
/// How long a receiver may fail in passing ways before others are told.
const TOLERATED: Duration = Duration::from_secs(300);
/// One that fails again this soon after recovering must then work for this long, so that it cannot flap.
const PROBATION: Duration = Duration::from_secs(600);
const MOST_TROUBLES: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Trouble {
    incident: Incident,
    receiver: String,
    /// Set if only this team's channel or addresses are refused.
    team: Option<Team>,
    /// It did not answer at all, so a delivery to anyone shows that it is back.
    unreachable: bool,
    /// Set if it is on probation.
    failed_at: Option<Timestamp>,
}

impl Wire for Trouble {
    const NAME: &'static str = "failing receiver";
}

impl Stored for Trouble {
    const PREFIX: &'static str = "trouble/";
}

/// The latest trouble of each audience.
#[derive(Default)]
pub(crate) struct Health(pub BTreeMap<String, Trouble>);

pub(crate) fn is_about_delivery(incident: &Incident) -> bool {
    incident.cause.signature == SIGNATURE
}

impl Health {
    pub fn is_failing(&self, audience: &str) -> bool {
        self.0.get(audience).is_some_and(|trouble| trouble.incident.is_open())
    }

    /// The changes to incidents that an attempt calls for.
    pub fn observe(&mut self, attempt: &Attempt, router: &Router, journal: &mut Journal) -> Vec<Incident> {
        let (messages, now) = (attempt.parcel.messages(), attempt.ended);
        let Some(message) = messages.first() else { return Vec::new() };
        let (error, unreachable) = match &attempt.fate {
            Fate::Delivered => {
                let works = |key: &str, trouble: &Trouble| {
                    (key == message.audience() || (trouble.unreachable && key == message.receiver))
                        && trouble.failed_at.is_none_or(|at| after(at, PROBATION) <= now)
                };
                return self.resolve(works, Resolution::Recovered, now, journal);
            }
            // These never raise another, so two broken receivers cannot keep each other busy.
            _ if messages.iter().all(|message| is_about_delivery(&message.incident)) => return Vec::new(),
            Fate::Refused(error) => (error, false),
            Fate::Failed { error, outage } if *outage >= TOLERATED => (error, true),
            Fate::Failed { .. } => return Vec::new(),
        };
        let team = message.team.clone().filter(|_| !unreachable);
        let key = audience(&message.receiver, team.as_ref());
        if let Some(trouble) = self.0.get_mut(&key).filter(|trouble| trouble.incident.is_open()) {
            if trouble.failed_at.is_some() {
                trouble.failed_at = Some(now);
                journal.put(&key, trouble);
            }
            return Vec::new();
        }
        if team.is_some() && self.0.len() >= MOST_TROUBLES {
            return Vec::new();
        }
        let pages =
            team.is_none() && router.route(&message.receiver).is_some_and(|route| route.style.pages());
        let severity = if pages { Severity::Critical } else { Severity::Warning };
        let relapse = self.0.get(&key).is_some_and(|last| now < after(last.incident.at, PROBATION));
        let incident = raise(message, team.as_ref(), error, severity, now);
        let (receiver, failed_at) = (message.receiver.clone(), relapse.then_some(now));
        let trouble = Trouble { incident: incident.clone(), receiver, team, unreachable, failed_at };
        journal.put(&key, &trouble);
        self.0.insert(key, trouble);
        vec![incident]
    }

    /// Ends the troubles of audiences that are gone, and forgets old ones.
    pub fn prune(&mut self, router: &Router, now: Timestamp, journal: &mut Journal) -> Vec<Incident> {
        let old =
            |trouble: &Trouble| !trouble.incident.is_open() && after(trouble.incident.at, PROBATION) < now;
        self.0.extract_if(.., |_, trouble| old(trouble)).for_each(|(key, _)| journal.remove::<Trouble>(key));
        let gone = |_: &str, Trouble { receiver, team, .. }: &Trouble| {
            router.route(receiver).is_none()
                || team.as_ref().is_some_and(|team| !router.teams.uses(receiver, team))
        };
        self.resolve(gone, Resolution::Removed, now, journal)
    }

    fn resolve(
        &mut self,
        is_over: impl Fn(&str, &Trouble) -> bool,
        how: Resolution,
        now: Timestamp,
        journal: &mut Journal,
    ) -> Vec<Incident> {
        let over =
            self.0.iter_mut().filter(|(key, trouble)| trouble.incident.is_open() && is_over(key, trouble));
        over.map(|(key, trouble)| {
            let incident = &mut trouble.incident;
            incident.revision += 1;
            (incident.change, incident.at, incident.resolution) = (Change::Resolved, now, Some(how));
            journal.put(key, trouble);
            trouble.incident.clone()
        })
        .collect()
    }
}

/// It is in no namespace, so that no team's subscription sees it.
fn raise(message: &Message, team: Option<&Team>, error: &str, severity: Severity, at: Timestamp) -> Incident {
    let receiver = &message.receiver;
    let object = ObjectRef::cluster_scoped("Receiver", audience(receiver, team));
    let whose = team.map(|team| format!(" for namespace {}", team.namespace)).unwrap_or_default();
    let text = cut_middle(error, Evidence::TEXT_LIMIT).into_owned();
    let evidence =
        vec![Evidence { at, source: EvidenceSource::Status, object: object.clone(), text, location: None }];
    let cause = Cause { signature: SIGNATURE.into(), object, evidence };
    Incident {
        title: format!("Alerts{whose} are not reaching the receiver {receiver}"),
        advice: format!(
            "Mend the receiver or its settings and test it. Then retry what it refused.\n\
             keelwatch send-test {receiver}\nkeelwatch failed list"
        ),
        ..own_incident(cause, &message.incident.cluster, severity, at)
    }
}

/// A new incident about keelwatch itself, with no words yet.
pub(crate) fn own_incident(cause: Cause, cluster: &str, severity: Severity, at: Timestamp) -> Incident {
    Incident {
        id: digest(&[&cause.signature, &cause.object.name, &at.to_string()]),
        revision: 1,
        change: Change::Opened,
        at,
        since: at,
        cluster: cluster.to_owned(),
        severity,
        escalation: 0,
        title: String::new(),
        advice: String::new(),
        chain: vec![ChainLink {
            signature: cause.signature.clone(),
            summary: String::new(),
            since: at,
            inferred: false,
        }],
        cause,
        affected: Vec::new(),
        affected_total: 0,
        namespaces: Vec::new(),
        namespace_labels: BTreeMap::new(),
        rollout: None,
        resolution: None,
        merged_into: None,
    }
}
