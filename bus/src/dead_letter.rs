//! Records that are set aside, so that they neither block a stage nor vanish.

use std::sync::Arc;

use keelwatch_monitor::metrics::DEAD_LETTERS;

use crate::backend::Outgoing;

const VERSION: &str = "1";
/// What Kafka spends on the lengths of a header's name and value, at most.
const FRAMING: usize = 6;

#[derive(Clone)]
pub struct DeadLetter {
    pub topic: String,
    /// Its partition and offset, unless it never reached the topic.
    pub place: Option<(i32, i64)>,
    /// Quotes nothing of the record, which nobody has redacted.
    pub reason: String,
    pub payload: Arc<[u8]>,
}

impl DeadLetter {
    /// A record that was read and cannot be used. This logs and counts it.
    pub fn skipped(topic: &str, (partition, offset): (i32, i64), reason: String, payload: Arc<[u8]>) -> Self {
        tracing::warn!("skipped {topic}, partition {partition}, offset {offset}: {reason}");
        DEAD_LETTERS.inc();
        Self { topic: topic.into(), place: Some((partition, offset)), reason, payload }
    }

    /// A record that cannot be written even when shortened. This logs and counts it.
    pub fn oversized(topic: &str, record: &Outgoing, limit: usize) -> Self {
        let reason = format!("a record of {} bytes is over the limit of {limit}", record.size());
        tracing::error!(
            "moved a record for {topic} to the dead letters: {reason}; raise the property message.max.bytes \
             and the topics' max.message.bytes"
        );
        DEAD_LETTERS.inc();
        Self { topic: topic.into(), place: None, reason, payload: record.payload.as_slice().into() }
    }

    /// The stored form: as much of the record as fits in `limit`, and headers that say whence and why.
    pub fn record(&self, limit: usize) -> Outgoing {
        let mut headers = vec![
            ("version", VERSION.to_owned()),
            ("reason", self.reason.clone()),
            ("size", self.payload.len().to_string()),
            ("topic", self.topic.clone()),
        ];
        if let Some((partition, offset)) = self.place {
            headers.extend([("partition", partition.to_string()), ("offset", offset.to_string())]);
        }
        let used: usize = headers.iter().map(|(name, value)| name.len() + value.len() + FRAMING).sum();
        let kept = self.payload.len().min(limit.saturating_sub(used));
        Outgoing { headers, ..Outgoing::bytes("", self.payload[..kept].to_vec()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_frozen_and_a_record_is_cut_to_leave_room_for_the_headers() {
        let letter = DeadLetter::skipped("keelwatch.logs", (2, 41), "junk".into(), [b'x'; 1000].into());
        let record = letter.record(500);
        let headers: Vec<_> = record.headers.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(
            headers.join(" "),
            "version=1 reason=junk size=1000 topic=keelwatch.logs partition=2 offset=41"
        );
        assert_eq!(record.payload, [b'x'; 401]);
        assert_eq!(letter.record(2000).payload, [b'x'; 1000]);
    }
}
