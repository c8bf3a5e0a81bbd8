//! The best guess at when the text was printed. It never asks the clock, so a text always reads the same.

use std::collections::HashMap;

use jiff::SignedDuration;
use keelwatch_model::{Timestamp, kind};

use crate::document::Document;
use crate::kubectl::age_in;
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
        let clue = clue.max(by_age(documents));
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

/// A pod's described start and its age in a table tell the time, however long ago anything happened to it.
fn by_age(documents: &[Document]) -> Option<Timestamp> {
    let seen = || documents.iter().flat_map(|it| &it.showings).flat_map(|it| &it.seen).map(|it| &it.json);
    let pods = || {
        seen()
            .filter(|it| it["kind"] == kind::POD)
            .filter_map(|it| Some((it["metadata"]["name"].as_str()?, it)))
    };
    let started: HashMap<&str, Timestamp> = pods()
        .filter_map(|(name, pod)| Some((name, pod["status"]["startTime"].as_str()?.parse().ok()?)))
        .collect();
    let printed = pods().filter_map(|(name, row)| {
        started.get(name)?.checked_add(age_in(&row["metadata"]["creationTimestamp"])?).ok()
    });
    // A pod that waited for a node started later than its age says.
    printed.min()
}
