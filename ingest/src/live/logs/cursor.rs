//! A place in a container's log. The API has no offsets, so it is told by the lines' times.

use keelwatch_model::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(in crate::live) struct Cursor {
    /// The run that wrote the newest line sent.
    pub restart: u32,
    /// That line's time.
    pub at: Timestamp,
    /// How many lines with that time were sent.
    lines: usize,
    /// The newest run that is over and has been sent to its end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finished: Option<u32>,
}

impl Cursor {
    /// The place after one more line.
    pub(super) fn after(before: Option<Self>, restart: u32, at: Timestamp) -> Self {
        match before {
            Some(newest) if at < newest.at => newest,
            Some(newest) if at == newest.at => Self { restart, lines: newest.lines + 1, ..newest },
            _ => Self { restart, at, lines: 1, finished: before.and_then(|newest| newest.finished) },
        }
    }
}

/// `sinceTime` has whole seconds, so a resumed log begins with lines that were already sent.
pub(super) fn is_repeat(repeats: &mut Option<Cursor>, at: Timestamp) -> bool {
    match repeats {
        Some(sent) if at < sent.at => {}
        Some(sent) if at == sent.at && sent.lines > 0 => sent.lines -= 1,
        _ => *repeats = None,
    }
    repeats.is_some()
}
