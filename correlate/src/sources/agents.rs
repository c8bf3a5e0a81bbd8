//! When each node's agent was last heard, by the engine's clock: the node's own may be anything.

use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Heard, ObjectRef, Timestamp, kind};
use serde::{Deserialize, Serialize};

use super::{AGENT, Report};
use crate::analysis::Verdict;
use crate::clock::{Clock, MISSED_TICKS, OUTAGE};
use crate::graph::{Graph, is_ready};
use crate::limits;
use crate::table::Table;
use crate::time::{Moment, minutes, seconds};

/// Several heartbeats, and more than the first tick of a silent API source adds to the clock.
const OVERDUE: Duration = seconds(45);
/// No deletion will ever retire an agent that has no Node: its machine is removed without a word.
const RETIRE_WITHOUT_NODE: Duration = minutes(60);
/// An agent may also be uninstalled from a node that stays.
const RETIRE: Duration = minutes(24 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Agent {
    heard: Timestamp,
    /// When it came back from its last outage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    resumed: Option<Timestamp>,
    /// The ticks that have found it overdue since then.
    missed: u32,
}

impl Wire for Agent {
    const NAME: &'static str = "stored agent";
}

impl Agent {
    fn is_silent(&self) -> bool {
        self.missed >= MISSED_TICKS
    }

    /// Since when there has been no excuse for its silence.
    fn expected_since(&self, node: &ObjectRef, clock: &Clock, graph: &Graph) -> Timestamp {
        let ready = graph.readiness_since(node).filter(|&ready| Some(ready) <= clock.now);
        clock.watched_since(ready.map_or(self.heard, |ready| ready.max(self.heard)))
    }

    /// A node that is down or gone says enough by itself, and while the API is silent any node may be.
    fn is_awaited(&self, name: &str, clock: &Clock, graph: &Graph, now: Timestamp) -> bool {
        if self.is_silent() || now.past(self.heard) <= OVERDUE || (clock.has_api() && clock.is_api_silent()) {
            return false;
        }
        let node = node(name);
        !graph.is_absent(&node)
            && graph.existing(&node).is_none_or(is_ready)
            && now.past(self.expected_since(&node, clock, graph)) > OVERDUE
    }
}

fn node(name: &str) -> ObjectRef {
    ObjectRef::cluster_scoped(kind::NODE, name)
}

pub(super) struct Agents {
    /// By node.
    pub table: Table<String, Agent>,
}

impl Agents {
    pub fn new() -> Self {
        Self { table: Table::new("agents", limits::AGENTS) }
    }

    fn get(&self, name: &str) -> Option<&Agent> {
        self.table.get(&name.to_owned())
    }

    pub fn hear(&mut self, name: &str, now: Timestamp) {
        let resumed = |old: &Agent| if now.past(old.heard) > OUTAGE { Some(now) } else { old.resumed };
        let resumed = self.get(name).and_then(resumed).map(|at| at.min(now));
        self.table.put(name.to_owned(), Agent { heard: now, resumed, missed: 0 });
    }

    pub fn heard(&self, now: Timestamp) -> impl Iterator<Item = (&str, Heard)> {
        self.table.iter().map(move |(name, agent)| {
            (name.as_str(), Heard { last_heard: agent.heard, silent: now.past(agent.heard) > OVERDUE })
        })
    }

    pub fn any_awaited(&self, clock: &Clock, graph: &Graph, now: Timestamp) -> bool {
        self.table.iter().any(|(name, agent)| agent.is_awaited(name, clock, graph, now))
    }

    pub fn call_the_roll(&mut self, clock: &Clock, graph: &Graph, now: Timestamp) {
        let absent = self.table.iter().filter(|(name, agent)| agent.is_awaited(name, clock, graph, now));
        for name in absent.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            if let Some(agent) = self.table.edit(&name) {
                agent.missed += 1;
            }
        }
    }

    pub fn retire(&mut self, clock: &Clock, graph: &Graph, now: Timestamp) {
        self.table.remove_if(|name, agent| {
            if now.past(agent.heard) <= OVERDUE {
                return false;
            }
            let unheard = now.past(clock.watched_since(agent.heard));
            match graph.entry(&node(name)) {
                Some(entry) => entry.gone.is_some() || unheard > RETIRE,
                None => unheard > RETIRE_WITHOUT_NODE,
            }
        });
    }

    pub fn is_silent(&self, name: &str) -> bool {
        self.get(name).is_some_and(Agent::is_silent)
    }

    /// False for a node that has no agent.
    pub fn is_unheard(&self, name: &str, now: Timestamp) -> bool {
        self.get(name).is_some_and(|agent| now.past(agent.heard) > OVERDUE)
    }

    /// `None` for a node that has no agent.
    pub fn watched_since(&self, name: &str, at: Timestamp, now: Timestamp) -> Option<Timestamp> {
        let resumed = self.get(name)?.resumed.unwrap_or(at);
        Some(if self.is_unheard(name, now) { now } else { resumed.max(at) })
    }

    pub fn reports(&self, clock: &Clock, graph: &Graph) -> Vec<Report> {
        let report = |(name, agent): (&String, &Agent)| {
            let about = node(name);
            let verdict = Verdict {
                reason: "agent-silent",
                text: format!("Nothing has come from the agent on {name} since {:.0}", agent.heard),
                since: Some(agent.expected_since(&about, clock, graph)),
                fields: [("node".to_owned(), name.clone())].into(),
                ..Verdict::default()
            };
            Report { of: ObjectRef::cluster_scoped(AGENT, name), about, verdict }
        };
        self.table.iter().filter(|(_, agent)| agent.is_silent()).map(report).collect()
    }
}
