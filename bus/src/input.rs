//! Decoding a stage's input, and tracking how much of it the stage has been given.

use std::collections::VecDeque;

use keelwatch_model::wire::{self, DecodeError, Wire};

use crate::Error;
use crate::backend::{Incoming, Positions};
use crate::dead_letter::DeadLetter;

#[derive(Default)]
pub struct Input {
    /// Fetched, and not yet given to the stage.
    pub pending: VecDeque<Incoming>,
    pub positions: Positions,
    /// What `positions` have passed without the stage seeing it. It must be stored before they are.
    pub dead_letters: VecDeque<DeadLetter>,
}

impl Input {
    /// Decodes what is pending, up to any record of a newer version. The position never passes such a
    /// record, so an upgraded build starts with it.
    pub fn decode<T: Wire>(&mut self, topic: &str) -> Result<Vec<T>, Error> {
        let mut batch = Vec::with_capacity(self.pending.len());
        while let Some(&Incoming { partition, offset, ref payload, .. }) = self.pending.front() {
            match wire::decode(payload) {
                Ok(value) => batch.push(value),
                Err(DecodeError::Newer { .. }) if !batch.is_empty() => break,
                Err(reason @ DecodeError::Newer { .. }) => {
                    return Err(Error::Newer {
                        topic: topic.into(),
                        partition,
                        offset,
                        reason: reason.into(),
                    });
                }
                Err(DecodeError::Malformed { name, reason }) => {
                    let reason = format!("not a valid {name}: {}", without_quotes(&reason));
                    let letter = DeadLetter::skipped(topic, (partition, offset), reason, payload.clone());
                    self.dead_letters.push_back(letter);
                }
            }
            self.positions.insert(partition, offset + 1);
            self.pending.pop_front();
        }
        Ok(batch)
    }
}

/// The parser's message, unless it may quote the record.
fn without_quotes(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let names_only_our_own = ["missing field", "duplicate field", "expected a JSON object", "its lines "];
    if !error.is_data() || names_only_our_own.iter().any(|start| message.starts_with(start)) {
        return message;
    }
    let what = if message.starts_with("unknown variant") { "an unknown kind" } else { "a wrong value" };
    format!("{what} at line {} column {}", error.line(), error.column())
}
