//! The notifier's stored entries, read with no settings and no secrets.

use keelwatch_model::{Incident, TeamSubscription, Timestamp};
use serde::Serialize;

use crate::first_day::Start;
use crate::health::Health;
use crate::history::History;
use crate::journal::read;
use crate::ledger::Ledger;
use crate::outbox::Waiting;
use crate::shadow::Shadow;
use crate::silence::Silences;
use crate::teams::Entry;
use crate::{Failure, Reason, RestoreError, ShadowRow, SilenceRow};

#[derive(Default)]
pub struct Stored {
    pub(crate) ledger: Ledger,
    pub(crate) waiting: Vec<Waiting>,
    pub(crate) failures: Vec<Failure>,
    pub(crate) silences: Silences,
    pub(crate) subscriptions: Vec<TeamSubscription>,
    pub(crate) shadow: Shadow,
    pub(crate) health: Health,
    pub(crate) history: History,
    pub(crate) start: Option<Start>,
}

/// A message that was not delivered.
#[derive(Clone, Debug, Serialize)]
pub struct FailureRow {
    /// What a retry names it by.
    pub number: u64,
    pub at: Timestamp,
    pub receiver: String,
    pub incident: String,
    pub title: String,
    pub reason: Reason,
    pub error: String,
}

impl Stored {
    /// Reads the latest value of every committed entry, in any order.
    pub fn read<K: AsRef<str>, V: AsRef<[u8]>>(
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self, RestoreError> {
        let mut stored = Self::default();
        for (key, value) in entries {
            let (key, value) = (key.as_ref(), value.as_ref());
            if let Some((id, record)) = read(key, value)? {
                stored.ledger.restore(id, record);
            } else if let Some((_, waiting)) = read(key, value)? {
                stored.waiting.push(waiting);
            } else if let Some((_, failure)) = read(key, value)? {
                stored.failures.push(failure);
            } else if let Some((_, silence)) = read(key, value)? {
                stored
                    .silences
                    .insert(silence)
                    .unwrap_or_else(|why| tracing::warn!(key, "left out a silence: {why}"));
            } else if let Some((_, Entry { subscription })) = read(key, value)? {
                stored.subscriptions.push(subscription);
            } else if let Some((name, row)) = read(key, value)? {
                stored.shadow.0.insert(name.to_owned(), row);
            } else if let Some((audience, trouble)) = read(key, value)? {
                stored.health.0.insert(audience.to_owned(), trouble);
            } else if let Some((_, start)) = read(key, value)? {
                stored.start = Some(start);
            } else if let Some((id, story)) = read(key, value)? {
                stored.history.stories.insert(id.to_owned(), story);
            } else if let Some((cluster, report)) = read(key, value)? {
                stored.history.sources.insert(cluster.to_owned(), report);
            } else {
                tracing::warn!(key, "left a stored entry of an unknown kind alone");
            }
        }
        stored.failures.sort_by_key(|failure| failure.number);
        Ok(stored)
    }

    /// Adds a team's subscription, in place of any with its name, to [`explain`](crate::explain) its effect.
    pub fn subscribe(&mut self, new: TeamSubscription) {
        (self.subscriptions).retain(|old| {
            (&old.cluster, &old.namespace, &old.name) != (&new.cluster, &new.namespace, &new.name)
        });
        self.subscriptions.push(new);
    }

    /// Oldest first.
    pub fn failures(&self) -> Vec<FailureRow> {
        let row = |Failure { number, at, error, message }: &Failure| FailureRow {
            number: *number,
            at: *at,
            receiver: message.receiver.clone(),
            incident: message.incident.id.clone(),
            title: message.incident.title.clone(),
            reason: message.reason,
            error: error.clone(),
        };
        self.failures.iter().map(row).collect()
    }

    /// Those that have not expired.
    pub fn silences(&self) -> Vec<SilenceRow> {
        self.silences.in_force(Timestamp::now()).cloned().collect()
    }

    /// What the latest time in shadow mode would have sent, by signature and receiver.
    pub fn shadow(&self) -> Vec<ShadowRow> {
        self.shadow.0.values().cloned().collect()
    }

    pub fn open(&self) -> Vec<&Incident> {
        self.ledger.all_open().collect()
    }
}
