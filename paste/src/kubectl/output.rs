//! What goes into reading kubectl's output, and what comes out.

use keelwatch_model::{Listing, Timestamp};
use serde_json::Value;

/// The top-level key that marks an object whose spec was not wholly shown.
pub const PARTIAL: &str = "keelwatchPartial";

/// What the command before the output said. The default is "no command was seen".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hint {
    pub verb: Verb,
    /// As [`kind_named`](super::kind_named) gives them, or as typed where it knows none (`all` too).
    pub kinds: Vec<String>,
    pub names: Vec<String>,
    pub namespace: Option<String>,
    pub all_namespaces: bool,
    /// A selector, or a pipe into `grep`, `head` or the like, may have left something out.
    pub filtered: bool,
}

impl Hint {
    /// The kind, if the command named exactly one.
    pub(super) fn kind(&self) -> Option<&str> {
        if let [kind] = self.kinds.as_slice() {
            Some(kind.as_str()).filter(|kind| *kind != "all")
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verb {
    #[default]
    Unknown,
    /// `kubectl events` too, with the kind `Event`.
    Get,
    Describe,
}

/// One stretch of kubectl's output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// How many lines it took: at least one.
    pub taken: usize,
    /// In the order of the text, so that a later sighting of an object is the newer.
    pub sightings: Vec<Sighting>,
    /// An empty `namespace` is the context's own, which the text does not name.
    pub listings: Vec<Listing>,
    /// Times that the output cannot have been printed before. The latest is the best guess at its moment.
    pub clues: Vec<Timestamp>,
}

/// One object or Event, shaped as the API server would give it. What the text does not show is absent: the
/// name, the namespace, and an Event's subject too.
#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    /// Its times may be ages until [`resolve_ages`](super::resolve_ages) has seen it.
    pub json: Value,
    /// Its first and last line, as positions among the lines given.
    pub first: usize,
    pub last: usize,
}
