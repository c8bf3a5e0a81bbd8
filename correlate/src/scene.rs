//! What every step of the engine reads.

use keelwatch_model::{ObjectRef, Timestamp};

use crate::catalogue::Catalogue;
use crate::clock::Clock;
use crate::graph::Graph;
use crate::sources::Sources;

#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub catalogue: &'a Catalogue,
    pub graph: &'a Graph,
    pub cluster: &'a str,
    pub clock: &'a Clock,
    pub sources: &'a Sources,
    /// At a sweep, the objects that the surveys have something to say about.
    pub shortlist: &'a [ObjectRef],
    pub now: Timestamp,
    pub occasion: Occasion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    Routine,
    /// Once a minute, the objects that look healthy are examined too.
    Sweep,
    /// There is one moment to go by, so nothing is waited for.
    Snapshot(Proof),
}

/// What a fact in a snapshot needs to open an incident.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Proof {
    /// It would open one in the live stream, given time.
    Firm,
    /// It is not known to be over.
    Any,
}

impl Scene<'_> {
    pub fn is_snapshot(&self) -> bool {
        matches!(self.occasion, Occasion::Snapshot(_))
    }
}
