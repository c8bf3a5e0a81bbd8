//! Whether keelwatch's own sources are heard and whole, and what cannot be known while one is not.
//!
//! A source is silent only once it has missed several ticks. The correlator writes those in real time and
//! only when it has read all its input, so neither a backlog nor a gap in a capture counts against a source.

mod agents;
mod health;
mod losses;
mod namesakes;

use keelwatch_model::{Body, Evidence, EvidenceSource, ObjectRef, Signal, Timestamp};

use agents::Agents;
use losses::Losses;
use namesakes::Namesakes;

use crate::analysis::Verdict;
use crate::clock::Clock;
use crate::detect::{self, Observation, Repeats};
use crate::fact::{Fact, Facts};
use crate::graph::Graph;
use crate::scene::Scene;
use crate::table::Stored;

/// The kinds of keelwatch's own objects: a cluster's API source, a node's agent, the lines lost in one way,
/// and the name that a cluster sends under.
const INGEST: &str = "Ingest";
const AGENT: &str = "Agent";
const LOGS: &str = "Logs";
const CLUSTER_NAME: &str = "ClusterName";

/// What reports offer to rules, besides the built-in fields.
pub(crate) const REPORT_FIELDS: &[&str] = &["lines", "writers"];

/// What keelwatch says of itself, for rules that read `from: keelwatch`.
pub(crate) struct Report {
    pub of: ObjectRef,
    /// Who suffers.
    pub about: ObjectRef,
    pub verdict: Verdict,
}

pub(crate) struct Sources {
    agents: Agents,
    losses: Losses,
    namesakes: Namesakes,
}

fn is_own(object: &ObjectRef) -> bool {
    object.namespace.is_empty() && [INGEST, AGENT, LOGS, CLUSTER_NAME].contains(&object.kind.as_str())
}

/// A node's own logs and keelwatch's reports are all that does not go through the API server.
pub(crate) fn comes_through_the_api(evidence: &Evidence) -> bool {
    evidence.source != EvidenceSource::Journal && !is_report(evidence)
}

pub(crate) fn is_report(evidence: &Evidence) -> bool {
    evidence.source == EvidenceSource::Status && is_own(&evidence.object)
}

impl Sources {
    pub fn new() -> Self {
        Self { agents: Agents::new(), losses: Losses::new(), namesakes: Namesakes::new() }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 3] {
        [&mut self.agents.table, &mut self.losses.table, &mut self.namesakes.table]
    }

    /// Gives a report if the signal tells of a loss, or shows that two clusters share a name.
    pub fn hear(&mut self, signal: &Signal, clock: &Clock, graph: &Graph, facts: &Facts) -> Option<Report> {
        let now = clock.now?;
        match &signal.body {
            Body::AgentHeartbeat { node } => self.agents.hear(node, now),
            Body::Tick => self.agents.call_the_roll(clock, graph, now),
            Body::Loss(loss) => return self.losses.add(loss, signal.at, facts, now),
            Body::Identity { uid } => return self.namesakes.hear(&signal.cluster, uid, now),
            _ => {}
        }
        None
    }

    pub fn retire(&mut self, clock: &Clock, graph: &Graph, now: Timestamp) {
        self.agents.retire(clock, graph, now);
    }

    /// Whether ticks are needed to tell if an agent is silent.
    pub fn awaits_an_agent(&self, clock: &Clock, graph: &Graph) -> bool {
        clock.now.is_some_and(|now| self.agents.any_awaited(clock, graph, now))
    }

    pub fn is_silent(&self, clock: &Clock, source: &ObjectRef) -> bool {
        match source.kind.as_str() {
            INGEST => clock.api_lost_since().is_some(),
            AGENT => self.agents.is_silent(&source.name),
            _ => false,
        }
    }

    pub fn is_retired(&self, source: &ObjectRef) -> bool {
        is_own(source) && source.kind == AGENT && self.agents.table.get(&source.name).is_none()
    }
}

impl<'a> Scene<'a> {
    /// What the rules make of the sources that are silent.
    pub fn silences(self) -> Vec<Observation> {
        let api = self.clock.api_lost_since().map(|since| {
            let ingest = ObjectRef::cluster_scoped(INGEST, self.cluster);
            let text = format!("Nothing has come from the API server since {since:.0}");
            let verdict = Verdict { reason: "api-silent", text, since: Some(since), ..Verdict::default() };
            Report { of: ingest.clone(), about: ingest, verdict }
        });
        let reports = api.into_iter().chain(self.sources.agents.reports(self.clock, self.graph));
        reports.flat_map(|report| detect::report(self.catalogue, &report, self.now)).collect()
    }

    /// Whether the agent that read this journal line is not being heard.
    pub fn is_journal_unheard(self, evidence: &Evidence) -> bool {
        evidence.source == EvidenceSource::Journal
            && self.sources.agents.is_unheard(&evidence.object.name, self.now)
    }

    /// Whether the fact rests on the lines of an agent that is not being heard.
    pub fn is_unheard(self, fact: &Fact) -> bool {
        self.node_behind(fact).is_some_and(|node| self.sources.agents.is_unheard(node, self.now))
    }

    /// `at`, or since when the fact's sources have been heard without a break if that is later.
    pub fn watched_since(self, fact: &Fact, at: Timestamp) -> Timestamp {
        let by_agent =
            self.node_behind(fact).and_then(|node| self.sources.agents.watched_since(node, at, self.now));
        match by_agent {
            Some(since) if !fact.rests_on_the_api() => since,
            _ => self.clock.watched_since(by_agent.unwrap_or(at)),
        }
    }

    /// A failed run's last lines come through the API server, and a pod that is gone writes no more.
    fn node_behind<'f>(self, fact: &'f Fact) -> Option<&'f str>
    where
        'a: 'f,
    {
        let Evidence { source, object, .. } = fact.evidence();
        match source {
            EvidenceSource::Journal => Some(&object.name),
            EvidenceSource::Log if fact.seen.repeats != Repeats::LastWords => {
                self.graph.running_pod(object)?.pod()?.node.as_deref()
            }
            _ => None,
        }
    }
}
