//! The best guess at when the text was printed. It never asks the clock, so a text always reads the same.

use jiff::SignedDuration;
use keelwatch_model::Timestamp;

use crate::document::Document;
use crate::time::Written;

/// For text that gives no date: the end of 2020.
const UNDATED: Timestamp = Timestamp::constant(1_609_416_000, 0);
/// Commands that ran within this of each other were one look at the cluster.
const ONE_LOOK: SignedDuration = SignedDuration::from_mins(2);
/// A log that ends this soon after the last object's time was fetched with it.
const ONE_SITTING: SignedDuration = SignedDuration::from_mins(45);

pub(super) struct Moment {
    pub at: Timestamp,
    pub dated: bool,
    /// Whether objects carry times, so that a log's own times can be compared with theirs.
    pub anchored: bool,
    printed: Timestamp,
}

impl Moment {
    pub fn of(documents: &[Document]) -> Self {
        let clue = documents.iter().flat_map(|it| &it.showings).filter_map(|showing| showing.clue).max();
        let written = || {
            let lines = documents.iter().flat_map(|it| &it.excerpts).flat_map(|excerpt| &excerpt.lines);
            lines.filter_map(|line| line.written)
        };
        if let Some(clue) = clue {
            let times = written().map(|written| written.near(Some(clue)));
            let at = times.filter(|at| at.duration_since(clue) <= ONE_SITTING).fold(clue, Timestamp::max);
            let printed = if at.duration_since(clue) <= ONE_LOOK { clue } else { at };
            return Self { at, dated: true, anchored: true, printed };
        }
        let dated = written().filter_map(Written::dated).max();
        let at = dated.or_else(|| written().map(|written| written.near(None)).max()).unwrap_or(UNDATED);
        Self { at, dated: dated.is_some(), anchored: false, printed: at }
    }

    /// When an output was printed, given the latest clue up to it in its file. A transcript takes a while.
    pub fn printed_after(&self, clue: Option<Timestamp>) -> Timestamp {
        clue.filter(|clue| self.printed.duration_since(*clue) <= ONE_LOOK).unwrap_or(self.printed)
    }
}
