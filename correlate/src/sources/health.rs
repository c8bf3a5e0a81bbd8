//! When each source was last heard, for people to look at.

use keelwatch_model::{AgentHealth, Heard, SourceHealth};

use super::Sources;
use crate::clock::Clock;

impl Sources {
    pub fn health(&self, cluster: &str, clock: &Clock) -> SourceHealth {
        let mut agents: Vec<_> = clock.now.into_iter().flat_map(|now| self.agents.heard(now)).collect();
        agents.sort_unstable_by_key(|&(node, heard)| (!heard.silent, node));
        let listed = agents.iter().take(SourceHealth::MOST_AGENTS);
        SourceHealth {
            cluster: cluster.to_owned(),
            api: clock.last_heard().map(|last_heard| Heard { last_heard, silent: clock.is_api_silent() }),
            agents: listed.map(|&(node, heard)| AgentHealth { node: node.to_owned(), heard }).collect(),
            agents_total: agents.len(),
            agents_silent: agents.iter().filter(|(_, heard)| heard.silent).count(),
        }
    }
}
