//! What every step of the engine reads.

use keelwatch_model::Timestamp;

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
    pub now: Timestamp,
}
