//! The engine with its clock stopped, for a snapshot.

use std::sync::Arc;

use keelwatch_model::{
    Body, EvidenceSource, FailedRun, LogOrigin, Object, ObjectRef, SavedLog, Snapshot, kind,
};

use super::Engine;
use crate::blame::Blame;
use crate::catalogue::Catalogue;
use crate::clock::Clock;
use crate::detect::{self, LastWords};
use crate::graph::{Health, is_finished};
use crate::incident::Candidate;
use crate::scene::{Occasion, Proof, Scene};
use crate::snapshot::{Outcome, graph_of, outcome_of};

/// A crash is explained near its end, and reading costs more than scanning.
const LAST_LINES: usize = 300;

impl Engine {
    pub(crate) fn of_snapshot(catalogue: Arc<Catalogue>, cluster: &str, snapshot: Snapshot) -> Self {
        let (graph, Snapshot { at, objects, events, logs, .. }) = (graph_of(&snapshot), snapshot);
        let (clock, occasion) = (Clock::stopped_at(at), Occasion::Snapshot(Proof::Firm));
        let mut engine = Self { graph, clock, occasion, ..Self::new(catalogue, cluster) };
        events.into_iter().for_each(|event| engine.take_in(&Body::Event(event), at));
        let mut seen = Vec::new();
        for log in logs {
            let findings = engine.catalogue.findings(&log.origin, &log.lines);
            seen.extend(
                findings.iter().filter_map(|finding| detect::finding(&engine.catalogue, finding, at)),
            );
            let LogOrigin::Container(run) = &log.origin else { continue };
            let last_lines = || FailedRun {
                run: run.clone(),
                lines: log.lines[log.lines.len().saturating_sub(LAST_LINES)..].to_vec(),
            };
            match outcome_of(&engine.graph, run, log.ended) {
                Outcome::Failed => engine.facts.observe_failed_run(scene!(engine, at), &last_lines()),
                Outcome::Stuck => {}
                Outcome::Fine => continue,
            }
            // Also where a rule reads the line, since the text may lack what that rule compares.
            let words = LastWords::read(&last_lines(), at);
            seen.extend(words.iter().flat_map(|it| it.observe_unclaimed(&engine.catalogue, &run.container)));
        }
        seen.extend(objects.iter().flat_map(|object| detect::status(&engine.catalogue, object, None, at)));
        seen.into_iter().for_each(|seen| engine.facts.observe(scene!(engine, at), seen));
        engine.facts.observe_time(scene!(engine, at));
        engine
    }

    /// Takes in the error that the log of a ready pod or an ailing node ends on. It is the last resort.
    pub(crate) fn read_errors(&mut self, logs: &[SavedLog]) {
        let Some(now) = self.clock.now else { return };
        for log in logs {
            let writer = log.origin.object();
            let is_healthy = self.graph.health(&writer) == Health::Healthy;
            let is_read = (self.facts.on(&writer))
                .any(|(_, fact)| fact.is_active() && fact.evidence().source == EvidenceSource::Log);
            if !is_read && is_healthy == matches!(log.origin, LogOrigin::Container(_)) {
                let lines = &log.lines[log.lines.len().saturating_sub(LAST_LINES)..];
                for seen in detect::last_error(&self.catalogue, &log.origin, lines) {
                    self.facts.observe(scene!(self, now), seen);
                }
            }
        }
    }

    /// The incidents that would open on this much proof.
    pub(crate) fn candidates(&mut self, proof: Proof) -> Vec<Candidate> {
        let Some(now) = self.clock.now else { return Vec::new() };
        self.occasion = Occasion::Snapshot(proof);
        let scene = scene!(self, now);
        self.facts.review(scene);
        Blame::assign(scene, &self.facts, false).map(|blame| Candidate::all(&blame)).unwrap_or_default()
    }

    /// The workloads, pods, nodes and claims that are not doing their job.
    pub(crate) fn unhealthy(&self) -> impl Iterator<Item = ObjectRef> {
        let is_ill = |object: &&Object| {
            let is_replaced = is_finished(object) && object.owner.is_some();
            let counts = ![kind::VOLUME, kind::CRON_JOB].contains(&object.id.kind.as_str());
            counts
                && !is_replaced
                && object.deleting.is_none()
                && self.graph.health(&object.id) == Health::Unhealthy
        };
        self.graph.all().filter(is_ill).map(|object| self.graph.top(&object.id))
    }
}
