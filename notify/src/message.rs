//! One call to one receiver.

use std::collections::BTreeMap;

use keelwatch_model::text::digest;
use keelwatch_model::{Incident, Severity, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Reason;

/// How many incidents fit in one digest on every destination. Slack allows 50 blocks.
pub(crate) const MOST_IN_DIGEST: usize = 40;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub receiver: String,
    pub action: Action,
    pub reason: Reason,
    /// Its place in the queue: the incident's severity, or that of one it absorbed.
    pub priority: Severity,
    pub incident: Incident,
    /// For a merge, the title of the incident that goes on, if it is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survivor: Option<String>,
    /// Set if a team's subscription asked for it. `incident` is then only what that team may see.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<Team>,
    #[serde(default)]
    pub standing: Standing,
    /// When it fell due, if no change to the incident caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub occasion: Option<Timestamp>,
}

/// A namespace's own use of a receiver.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Team {
    pub cluster: String,
    pub namespace: String,
    /// In place of the receiver's Slack channel.
    pub channel: Option<String>,
    /// In place of the receiver's mail addresses, unless it is empty.
    pub to: Vec<String>,
}

/// What people have done about an incident.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub acknowledged: Option<Mark>,
    /// Its time is the end of the silence.
    pub silenced: Option<Mark>,
    /// The receiver knows of an acknowledgement, and this message ends it.
    pub lapsed: bool,
}

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub by: String,
    pub at: Timestamp,
}

/// Several incidents in one message.
#[derive(Clone, Debug)]
pub(crate) struct Digest {
    pub kind: DigestKind,
    /// The latest message about each incident, most severe first. All are for one audience.
    pub entries: Vec<Message>,
    /// How many more incidents wait behind these.
    pub remaining: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DigestKind {
    /// More than the rate limit lets through.
    Overflow,
    /// Faults that are older than keelwatch's first start.
    FirstDay,
    /// Incidents that were over before they could be announced.
    CatchUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    /// A new message, in the incident's thread if it has one.
    Post,
    /// A silent change to the first message.
    Edit,
}

/// What a destination needs to add to its first message about an incident.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Thread {
    Slack {
        channel: String,
        ts: String,
    },
    Mail {
        message_id: String,
        subject: String,
    },
    /// What identifies the alert in Alertmanager.
    Labels(BTreeMap<String, String>),
}

/// Names those who read one stream of messages: a receiver, or one team's use of it.
pub(crate) fn audience(receiver: &str, team: Option<&Team>) -> String {
    let Some(Team { cluster, namespace, channel, to }) = team else { return receiver.to_owned() };
    let place = digest(&[cluster, namespace, channel.as_deref().unwrap_or_default(), &to.join(",")]);
    format!("{receiver}/{place}")
}

impl Message {
    /// A new message that no team asked for.
    pub fn new(receiver: &str, reason: Reason, incident: Incident) -> Self {
        Self {
            receiver: receiver.to_owned(),
            action: Action::Post,
            reason,
            priority: incident.severity,
            incident,
            survivor: None,
            team: None,
            standing: Standing::default(),
            occasion: None,
        }
    }

    pub fn audience(&self) -> String {
        audience(&self.receiver, self.team.as_ref())
    }

    /// What a pager knows the incident by. Each team has its own, so that no view overwrites another.
    pub fn alert_key(&self) -> String {
        match &self.team {
            Some(team) => format!("{}-{}", self.incident.id, team.namespace),
            None => self.incident.id.clone(),
        }
    }

    /// The same on every attempt and after a restart, so that a receiver can drop a repeat.
    pub fn idempotency_id(&self) -> String {
        let change = digest(&[&self.audience(), &self.incident.id, &self.incident.revision.to_string()]);
        match self.occasion {
            Some(at) => digest(&[&change, &self.reason.to_string(), &at.to_string()]),
            None => change,
        }
    }
}

impl Digest {
    pub fn team(&self) -> Option<&Team> {
        self.entries.first()?.team.as_ref()
    }

    /// The same whenever it holds the same messages.
    pub fn idempotency_id(&self) -> String {
        let ids: Vec<String> = self.entries.iter().map(Message::idempotency_id).collect();
        digest(&["digest", &ids.concat()])
    }
}
