//! One incident's timeline and deliveries, within fixed bounds.

use keelwatch_model::text::cut_middle;
use keelwatch_model::wire::Wire;
use keelwatch_model::{Change, Incident, Severity, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Reason;
use crate::journal::Stored;
use crate::message::Message;

const MOST_MOMENTS: usize = 50;
const MOST_DELIVERIES: usize = 100;
const LONGEST_TEXT: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Story {
    /// While it is open, the ledger has the incident.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) closed: Option<Closed>,
    /// Oldest first.
    pub timeline: Vec<Moment>,
    /// Oldest first.
    pub deliveries: Vec<Delivery>,
    /// How many entries of the two lists have made room for later ones.
    pub omitted: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Closed {
    /// By the notifier's clock, since a cluster's may be wrong.
    pub kept_since: Timestamp,
    pub incident: Incident,
}

impl Wire for Story {
    const NAME: &'static str = "incident history";
}

impl Stored for Story {
    const PREFIX: &'static str = "history/";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    pub at: Timestamp,
    #[serde(flatten)]
    pub what: Occurrence,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Occurrence {
    Change { change: Change, severity: Severity, escalation: u32, signature: String, title: String },
    Acknowledged { by: String },
    Silenced { by: String, until: Timestamp, comment: String },
    SilenceEnded { by: String },
}

/// A message to one receiver, or the decision to send none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// Of the latest, if it stands for several.
    pub at: Timestamp,
    pub receiver: String,
    /// The namespace whose own subscription this concerns.
    pub team: Option<String>,
    /// What the message was for.
    pub message: Option<Reason>,
    pub status: DeliveryStatus,
    /// The receiver's error, or why nothing was sent. It holds no secret.
    pub detail: Option<String>,
    /// How many times in a row.
    pub times: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    Delivered,
    /// Delivered together with others.
    Digested,
    /// It is in the outbox now.
    Waiting,
    /// The call failed in a way that may pass.
    AttemptFailed,
    /// It was refused or given up.
    Failed,
    NotSent,
}

impl Delivery {
    pub(crate) fn of(message: &Message, at: Timestamp, status: DeliveryStatus, detail: Option<&str>) -> Self {
        Self {
            at,
            receiver: message.receiver.clone(),
            team: message.team.as_ref().map(|team| team.namespace.clone()),
            message: Some(message.reason),
            status,
            detail: detail.map(short),
            times: 1,
        }
    }

    fn is_for_the_same(&self, other: &Self) -> bool {
        self.receiver == other.receiver && self.team == other.team
    }

    pub(crate) fn repeats(&self, other: &Self) -> bool {
        self.is_for_the_same(other)
            && (self.message, self.status, &self.detail) == (other.message, other.status, &other.detail)
    }
}

pub(crate) fn short(text: &str) -> String {
    cut_middle(text, LONGEST_TEXT).into_owned()
}

impl Story {
    pub(crate) fn change(&mut self, incident: &Incident, now: Timestamp) {
        let Incident { at, change, severity, escalation, .. } = *incident;
        let (signature, title) = (incident.cause.signature.clone(), short(&incident.title));
        let what = Occurrence::Change { change, severity, escalation, signature, title };
        if self.timeline.last().is_none_or(|last| last.what != what) {
            self.note(at, what);
        }
        self.closed = (!incident.is_open()).then(|| Closed { kept_since: now, incident: incident.clone() });
    }

    /// When it is full, an update goes before anything that a person did, and the beginning stays.
    pub(crate) fn note(&mut self, at: Timestamp, what: Occurrence) {
        if self.timeline.len() >= MOST_MOMENTS {
            let is_update =
                |it: &Moment| matches!(it.what, Occurrence::Change { change: Change::Updated, .. });
            self.timeline.remove(1 + self.timeline[1..].iter().position(is_update).unwrap_or(0));
            self.omitted += 1;
        }
        self.timeline.push(Moment { at, what });
    }

    /// When it is full, each receiver's first entry is the last to go.
    pub(crate) fn deliver(&mut self, mut new: Delivery) {
        let all = &mut self.deliveries;
        if let Some(last) = all.iter().rposition(|old| old.is_for_the_same(&new))
            && all[last].repeats(&new)
        {
            new.times = all.remove(last).times.saturating_add(1);
        }
        if all.len() >= MOST_DELIVERIES {
            let follows_another =
                |&index: &usize| all[..index].iter().any(|it| it.is_for_the_same(&all[index]));
            all.remove((0..all.len()).find(follows_another).unwrap_or(0));
            self.omitted += 1;
        }
        all.push(new);
    }
}
