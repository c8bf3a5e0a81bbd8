//! One moment of a cluster, as much of it as somebody saved.

use crate::{Event, Listing, LogLine, LogOrigin, Object, Timestamp};

/// What pasted text, a dump or one look at a live cluster showed. Whatever it names no name for is called
/// by [`ObjectRef::unnamed`](crate::ObjectRef::unnamed).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The moment: no record is later.
    pub at: Timestamp,
    /// Each object once, as it was last seen.
    pub objects: Vec<Object>,
    /// An Event whose `reason` is empty was shown without one.
    pub events: Vec<Event>,
    /// What was listed completely, so that what is missing from it does not exist.
    pub listings: Vec<Listing>,
    pub logs: Vec<SavedLog>,
}

/// One writer's lines, oldest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedLog {
    pub origin: LogOrigin,
    /// They are of a run that has ended, as those of `kubectl logs --previous` are.
    pub ended: bool,
    pub lines: Vec<LogLine>,
}
