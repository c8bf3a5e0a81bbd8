//! What each topic should look like.

use keelwatch_settings::Span;

use super::client::{CHECKPOINTS, Clients, DEAD_LETTERS};
use crate::backend::{Stage, Topic};
use crate::settings::Kafka;

const HOUR: u64 = 3600;
/// Only closed segments are compacted, and a restore reads all that is not.
pub const CHANGELOG: &[(&str, &str)] = &[
    ("cleanup.policy", "compact"),
    ("segment.ms", "600000"),
    ("segment.bytes", "16777216"),
    ("min.cleanable.dirty.ratio", "0.2"),
];

pub struct Plan {
    pub name: String,
    pub partitions: i32,
    /// Why an existing topic must have exactly that many, if it must.
    pub exact: Option<String>,
    pub kind: Kind,
}

pub enum Kind {
    Stream { retention: Span, configured: bool },
    Changelog,
}

impl Plan {
    pub fn stream(clients: &Clients, settings: &Kafka, topic: Topic) -> Self {
        let Kafka { partitions, retention, .. } = settings;
        let (count, usual_count, span, usual_hours) = match topic {
            Topic::Logs => (partitions.logs.as_deref(), 6, retention.logs.as_deref(), 6),
            Topic::Signals => (partitions.signals.as_deref(), 3, retention.signals.as_deref(), 3 * 24),
            Topic::Incidents => (None, 1, retention.incidents.as_deref(), 7 * 24),
            // Less than the 7 days for which brokers remember a position, so that none is obeyed twice.
            Topic::Commands => (None, 1, retention.commands.as_deref(), 3 * 24),
        };
        let exact = match topic {
            Topic::Incidents => Some("so that one notifier sees every incident".into()),
            Topic::Commands => Some("so that commands keep their order".into()),
            _ => count.map(|_| format!("as bus.kafka.partitions.{} says", topic.name())),
        };
        let retention = span.copied().unwrap_or(Span::from_secs(usual_hours * HOUR));
        Self {
            name: clients.topic(topic),
            partitions: count.copied().unwrap_or(usual_count),
            exact,
            kind: Kind::Stream { retention, configured: span.is_some() },
        }
    }

    pub fn dead_letters(clients: &Clients, settings: &Kafka) -> Self {
        let span = settings.retention.dead_letters.as_deref();
        let retention = span.copied().unwrap_or(Span::from_secs(3 * 24 * HOUR));
        let kind = Kind::Stream { retention, configured: span.is_some() };
        Self { name: clients.name(DEAD_LETTERS), partitions: 1, exact: None, kind }
    }

    pub fn checkpoints(clients: &Clients) -> Self {
        let exact = Some("so that every checkpoint is found".into());
        Self { name: clients.name(CHECKPOINTS), partitions: 1, exact, kind: Kind::Changelog }
    }

    /// For a stage whose input has `partitions`.
    pub fn changelog(clients: &Clients, stage: Stage, partitions: i32) -> Self {
        let exact = Some(format!("one for each of {}", clients.topic(stage.input())));
        Self { name: clients.changelog(stage), partitions, exact, kind: Kind::Changelog }
    }
}
