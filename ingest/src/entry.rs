//! What a source observes, before it is turned into records or written to a capture.

use keelwatch_model::{FailedRun, Listing, Loss};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Added,
    Modified,
    Deleted,
}

impl Verb {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Added => "ADDED",
            Self::Modified => "MODIFIED",
            Self::Deleted => "DELETED",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Added, Self::Modified, Self::Deleted].into_iter().find(|verb| verb.name() == name)
    }
}

/// An observation that becomes at most one signal.
#[derive(Debug)]
pub(crate) enum Entry {
    Heartbeat,
    /// An object or Event as the API server sent it, not yet redacted.
    Watched(Verb, Value),
    ListingStarted(Listing),
    ListingEnded(Listing),
    FailedRun(FailedRun),
    Loss(Loss),
    /// The cluster's UID.
    Identity(String),
}
