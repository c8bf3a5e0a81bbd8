//! How well the correlator hears a cluster.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceHealth {
    pub cluster: String,
    /// `None` for a cluster that has only ever had agents.
    pub api: Option<Heard>,
    /// Those that are silent first, then by name. Capped at [`Self::MOST_AGENTS`].
    pub agents: Vec<AgentHealth>,
    pub agents_total: usize,
    pub agents_silent: usize,
}

impl SourceHealth {
    pub const MOST_AGENTS: usize = 100;
    /// The least time between two reports of a cluster.
    pub const EVERY: Duration = Duration::from_secs(20);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heard {
    /// By the cluster's clock.
    pub last_heard: Timestamp,
    /// It has missed several heartbeats.
    pub silent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentHealth {
    pub node: String,
    #[serde(flatten)]
    pub heard: Heard,
}
