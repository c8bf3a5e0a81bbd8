//! The correlator of one cluster: signals in, changes to incidents out.

use std::collections::BTreeSet;
use std::sync::Arc;

use keelwatch_model::wire::{DecodeError, Wire};
use keelwatch_model::{Body, Incident, LogOrigin, Object, Signal, SourceHealth, StateChange, Timestamp};
use serde::{Deserialize, Serialize};

use crate::analysis::Survey;
use crate::blame::Blame;
use crate::catalogue::Catalogue;
use crate::clock::Clock;
use crate::detect;
use crate::fact::Facts;
use crate::graph::{Graph, Update};
use crate::incident::Incidents;
use crate::rule::Role;
use crate::scene::{Occasion, Scene};
use crate::sources::Sources;
use crate::table::{Stored, Table};
use crate::undated::Undated;

/// Deterministic: the same signals in the same order give the same incidents, byte for byte, however often
/// it is stored and restored on the way. Its only time is that of its signals.
pub struct Engine {
    catalogue: Arc<Catalogue>,
    cluster: String,
    clock: Clock,
    /// Of the review that is under way.
    occasion: Occasion,
    /// Holds `clock` at each commit.
    stored_clock: Table<(), Clock>,
    stored_rules: Table<(), RulesUsed>,
    undated: Undated,
    sources: Sources,
    graph: Graph,
    survey: Survey,
    facts: Facts,
    incidents: Incidents,
}

/// The fingerprint of the rules that the state was built under.
#[derive(PartialEq, Serialize, Deserialize)]
struct RulesUsed {
    fingerprint: String,
}

impl Wire for RulesUsed {
    const NAME: &'static str = "stored rule fingerprint";
}

/// Borrows the parts of an engine that are only read, leaving the others free to change.
macro_rules! scene {
    ($engine:expr, $now:expr) => {
        Scene {
            catalogue: &$engine.catalogue,
            graph: &$engine.graph,
            cluster: &$engine.cluster,
            clock: &$engine.clock,
            sources: &$engine.sources,
            shortlist: &$engine.survey.shortlist,
            now: $now,
            occasion: $engine.occasion,
        }
    };
}

mod census;
// After the macro, which they use.
mod moment;
mod storm;

impl Engine {
    pub fn new(catalogue: Arc<Catalogue>, cluster: &str) -> Self {
        Self {
            catalogue,
            cluster: cluster.to_owned(),
            clock: Clock::default(),
            occasion: Occasion::Routine,
            stored_clock: Table::new("clock", 1),
            stored_rules: Table::new("rules", 1),
            undated: Undated::new(),
            sources: Sources::new(),
            graph: Graph::new(),
            survey: Survey::default(),
            facts: Facts::new(),
            incidents: Incidents::new(),
        }
    }

    /// Carries on from the entries that [`Engine::take_changes`] has built up. The rules may have changed.
    pub fn restore(
        catalogue: Arc<Catalogue>,
        cluster: &str,
        entries: impl IntoIterator<Item = (String, Vec<u8>)>,
    ) -> Result<Self, DecodeError> {
        let mut engine = Self::new(catalogue, cluster);
        for (key, value) in entries {
            for table in engine.tables() {
                if table.restore(&key, &value)? {
                    break;
                }
            }
        }
        engine.clock = engine.stored_clock.get(&()).cloned().unwrap_or_default();
        if engine.stored_rules.get(&()).is_none_or(|used| used.fingerprint != engine.catalogue.fingerprint) {
            engine.read_statuses_again();
        }
        Ok(engine)
    }

    /// Takes new rules. Facts whose rule is gone lapse, and every status is read again by the new rules.
    pub fn set_catalogue(&mut self, catalogue: Arc<Catalogue>) {
        self.catalogue = catalogue;
        self.read_statuses_again();
    }

    /// A status is otherwise read only when it changes, so a new rule would miss one that already holds.
    fn read_statuses_again(&mut self) {
        let Some(now) = self.clock.now else { return };
        let shown =
            self.graph.one_by_one().flat_map(|it| detect::status(&self.catalogue, &it.object, None, now));
        let unread = shown
            .filter(|seen| self.facts.on(&seen.object).all(|(_, fact)| !fact.covers(&self.catalogue, seen)));
        for seen in unread.collect::<Vec<_>>() {
            self.facts.observe(scene!(self, now), seen);
        }
    }

    pub fn handle(&mut self, signal: &Signal) -> Vec<Incident> {
        let released = self.undated.release(&mut self.clock, signal);
        let mut changes: Vec<Incident> = released.iter().flat_map(|earlier| self.step(earlier)).collect();
        if !self.undated.holds(&self.clock, signal) {
            changes.extend(self.step(signal));
        }
        changes
    }

    fn step(&mut self, signal: &Signal) -> Vec<Incident> {
        self.clock.advance(signal);
        let Some(now) = self.clock.now else { return Vec::new() };
        if let Some(report) = self.sources.hear(signal, &self.clock, &self.graph, &self.facts) {
            for seen in detect::report(&self.catalogue, &report, now) {
                self.facts.observe(scene!(self, now), seen);
            }
        }
        self.take_in(&signal.body, now);
        let changes =
            if self.clock.take_review(self.facts.table.len()) { self.review(now) } else { Vec::new() };
        self.graph.pack(|id| self.facts.has_any_on(id));
        changes
    }

    /// The entries that have changed since the last call. Their keys do not name the cluster.
    pub fn take_changes(&mut self) -> Vec<StateChange> {
        self.stored_clock.put((), self.clock.clone());
        self.stored_rules.put((), RulesUsed { fingerprint: self.catalogue.fingerprint.clone() });
        let mut changes = Vec::new();
        self.tables().for_each(|table| table.take_changes(&mut changes));
        changes
    }

    /// `None` until the API source or a tick has given the time.
    pub fn now(&self) -> Option<Timestamp> {
        self.clock.now
    }

    /// False while it has heard only from agents, and so has no time but that of ticks.
    pub fn has_api_source(&self) -> bool {
        self.clock.has_api()
    }

    /// Whether the API source is far behind the clock. Only ticks can show that it stays so.
    pub fn source_lags(&self) -> bool {
        self.clock.source_lags()
    }

    /// Whether an agent is overdue. Only ticks that go by without its heartbeat make it silent.
    pub fn awaits_an_agent(&self) -> bool {
        self.sources.awaits_an_agent(&self.clock, &self.graph)
    }

    pub fn source_health(&self) -> SourceHealth {
        self.sources.health(&self.cluster, &self.clock)
    }

    /// Each table whose limit has bitten since the last call, and how often.
    pub fn take_limit_hits(&mut self) -> Vec<(&'static str, u64)> {
        self.tables().map(|table| table.take_limit_hits()).filter(|&(_, hits)| hits > 0).collect()
    }

    /// The names of the rules whose facts are part of an open incident, and of context rules that hold.
    pub fn rules_in_play(&self) -> BTreeSet<&str> {
        let is_context = |name: &str| {
            self.catalogue
                .find(name)
                .is_some_and(|(_, rule)| rule.role == Role::Context && !rule.provenance.disabled)
        };
        let facts = self.facts.table.iter().map(|(_, fact)| fact).filter(|fact| fact.ripe);
        let in_play = facts.filter(|fact| fact.membership.is_some() || is_context(&fact.seen.rule));
        in_play.map(|fact| fact.seen.rule.as_str()).collect()
    }

    fn tables(&mut self) -> impl Iterator<Item = &mut dyn Stored> {
        let own: [&mut dyn Stored; 4] = [
            &mut self.stored_clock,
            &mut self.stored_rules,
            &mut self.undated.table,
            &mut self.incidents.table,
        ];
        own.into_iter().chain(self.graph.tables()).chain(self.facts.tables()).chain(self.sources.tables())
    }

    fn take_in(&mut self, body: &Body, now: Timestamp) {
        let observations = match body {
            Body::Heartbeat | Body::Tick | Body::AgentHeartbeat { .. } | Body::Loss(_) => return,
            Body::Identity { .. } => return,
            Body::ListingStarted(listing) => return self.graph.start_listing(listing),
            Body::ListingEnded(listing) => return self.graph.end_listing(listing, now),
            Body::FailedRun(run) if self.graph.is_set_aside(&run.run.pod_ref()) => return,
            Body::FailedRun(run) => {
                self.facts.observe_failed_run(scene!(self, now), run);
                // Its log may not be followed. If it is, a line that arrives twice counts once.
                let found = self.catalogue.findings(&LogOrigin::Container(run.run.clone()), &run.lines);
                found.iter().filter_map(|finding| detect::finding(&self.catalogue, finding, now)).collect()
            }
            Body::Event(event) if self.passes_over(event) => return,
            Body::Event(event) => detect::event(&self.catalogue, event, now),
            Body::Finding(finding) => detect::finding(&self.catalogue, finding, now).into_iter().collect(),
            Body::Object(object) => self.update(object, now),
            Body::Deleted(object) if self.graph.is_superseded(object) => return,
            Body::Deleted(object) => {
                // Its last state may be the only sight of how it ended.
                let is_known_gone =
                    self.graph.entry(&object.id).is_some_and(|it| it.gone.is_some() && it.object == **object);
                let observations = if is_known_gone { Vec::new() } else { self.update(object, now) };
                self.graph.mark_gone(&object.id, now);
                observations
            }
        };
        for seen in observations {
            self.facts.observe(scene!(self, now), seen);
        }
    }

    fn update(&mut self, object: &Object, now: Timestamp) -> Vec<detect::Observation> {
        match self.graph.update(object, now) {
            Update::Unchanged => Vec::new(),
            Update::New => self.read_status(object, None, now),
            Update::Changed(before) => self.read_status(object, Some(&before), now),
        }
    }

    fn review(&mut self, now: Timestamp) -> Vec<Incident> {
        self.occasion = if self.clock.take_sweep() { Occasion::Sweep } else { Occasion::Routine };
        if self.occasion == Occasion::Sweep {
            self.facts.expire(scene!(self, now));
            self.recall_stranded(now);
            self.incidents.expire(now);
            self.graph.expire(now, |id| self.facts.has_any_on(id));
            self.survey.run(&mut self.graph, |id| self.facts.has_any_on(id));
        }
        self.sources.retire(&self.clock, &self.graph, now);
        let scene = scene!(self, now);
        self.facts.observe_time(scene);
        self.facts.review(scene);
        let Some(blame) = Blame::assign(scene, &self.facts, self.incidents.any_open()) else {
            return Vec::new();
        };
        let (decisions, lasting) = (self.incidents.review(&blame), blame.lasting_causes());
        for (key, membership) in decisions.memberships {
            self.facts.set_membership(&key, membership);
        }
        lasting.iter().for_each(|key| self.facts.still_needed(key, now));
        decisions.finished.iter().for_each(|key| drop(self.facts.table.remove(key)));
        decisions.changes
    }
}
