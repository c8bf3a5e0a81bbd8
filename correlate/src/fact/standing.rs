//! Whether a fact still holds. Recovery needs evidence that lasts, and deletion is none.

use std::time::Duration;

use keelwatch_model::{Object, ObjectRef, Timestamp, kind};

use super::{Fact, FactKey, Facts, Fields, Standing};
use crate::clock::LATENESS;
use crate::graph::{Health, is_finished};
use crate::rule::{ClearedBy, Role, Rule};
use crate::scene::{Occasion, Proof, Scene};
use crate::time::{Moment, minutes, seconds};

/// Longer than a provisioner's longest pause between two helper pods, 1,000 s.
const OUTLIVES_OBJECT: Duration = minutes(20);
/// An event can arrive a little before the status that agrees with it.
const GRACE: Duration = seconds(15);
/// Even a fault that only a record can clear is forgotten in the end.
pub(super) const LONGEST_UNHEARD: Duration = minutes(7 * 24 * 60);

impl Facts {
    /// Brings every fact's standing up to date, and drops those that are over.
    pub fn review(&mut self, scene: Scene<'_>) {
        let mut changes = Vec::new();
        for (key, fact) in self.table.iter() {
            let frozen = scene.clock.is_api_silent() && fact.rests_on_the_api();
            let reviewed = match scene.catalogue.find(&fact.seen.rule) {
                Some(_) if frozen => continue,
                Some((_, rule)) => Review { scene, facts: self, rule, fact }.outcome(),
                None => Outcome::Over,
            };
            if reviewed != Outcome::Stands(fact.standing, fact.since, fact.ripe) {
                changes.push((key.clone(), reviewed));
            }
        }
        for (key, outcome) in changes {
            let Outcome::Stands(standing, since, ripe) = outcome else {
                self.table.remove(&key);
                continue;
            };
            let Some(fact) = self.table.edit(&key) else { continue };
            if ripe && !fact.ripe && scene.now.past(fact.noticed) > GRACE {
                fact.stated.get_or_insert(scene.now);
            }
            (fact.standing, fact.since, fact.ripe) = (standing, since, ripe);
        }
    }

    /// Keeps a fact whose object is gone for as long as it explains something.
    pub fn still_needed(&mut self, key: &FactKey, now: Timestamp) {
        let is_aging =
            |fact: &Fact| matches!(fact.standing, Standing::Gone(at) if now.past(at) > OUTLIVES_OBJECT / 2);
        if self.table.get(key).is_some_and(is_aging)
            && let Some(fact) = self.table.edit(key)
        {
            fact.standing = Standing::Gone(now);
        }
    }
}

impl Fact {
    /// How long the evidence of recovery must last.
    pub fn hold(&self, scene: Scene<'_>, rule: &Rule) -> Duration {
        match rule.cleared_by() {
            ClearedBy::Stable => {
                let proof = scene.graph.entry(&self.seen.object).map(|entry| entry.runs.proof());
                rule.clears_for().0.max(proof.unwrap_or_default())
            }
            // The silence was the wait.
            ClearedBy::Quiet => rule.clears_for().0.min(GRACE),
            _ => rule.clears_for().0,
        }
    }
}

#[derive(PartialEq)]
enum Outcome {
    Over,
    Stands(Standing, Timestamp, bool),
}

pub(super) struct Review<'a> {
    pub scene: Scene<'a>,
    facts: &'a Facts,
    pub rule: &'a Rule,
    pub fact: &'a Fact,
}

impl Review<'_> {
    fn outcome(&self) -> Outcome {
        let (fact, now) = (self.fact, self.scene.now);
        let standing = match (self.recovered_since(), fact.standing) {
            (Some(_), Standing::Cleared(known)) => Standing::Cleared(known.max(fact.last)),
            (Some(at), _) => Standing::Cleared(at.max(fact.last)),
            (None, Standing::Cleared(at)) if self.is_gone() && at >= fact.last => Standing::Cleared(at),
            (None, Standing::Gone(at)) if self.is_gone() => Standing::Gone(at.max(fact.heard)),
            (None, _) if self.is_gone() => Standing::Gone(now),
            (None, _) => Standing::Active,
        };
        if self.is_over(standing) || fact.doubted.is_some_and(|at| now.past(at) > LATENESS) {
            return Outcome::Over;
        }
        let since = self.since(standing);
        // A snapshot that does not show when it began cannot show that it has been held.
        let is_undated = self.scene.occasion == Occasion::Snapshot(Proof::Any) && since == now;
        let waited = is_undated || self.rule.held.is_none_or(|held| now.past(since) >= held.0);
        let fields =
            Fields { scene: self.scene, facts: self.facts, rule: self.rule, seen: &fact.seen, since };
        let waits =
            self.rule.held.is_some() || self.rule.comparisons.iter().any(|each| each.reads_the_clock());
        let ripens = || standing == Standing::Active && waited && fields.comparisons_hold(true);
        Outcome::Stands(standing, since, fact.ripe || !waits || ripens())
    }

    fn is_over(&self, standing: Standing) -> bool {
        let (fact, now) = (self.fact, self.scene.now);
        let is_fresh = now.past(fact.heard) < GRACE && !self.scene.is_snapshot();
        match standing {
            Standing::Active => {
                self.rule.cleared_by() == ClearedBy::Told && now.past(fact.heard) > LONGEST_UNHEARD
            }
            Standing::Cleared(at) if fact.membership.is_some() => {
                now.past(self.scene.clock.watched_since(at)) >= fact.hold(self.scene, self.rule)
            }
            Standing::Cleared(at) if self.rule.cleared_by() == ClearedBy::Stable => {
                now.past(at) >= fact.hold(self.scene, self.rule)
            }
            Standing::Cleared(_) => !is_fresh,
            Standing::Gone(at) => {
                let is_vague = matches!(self.rule.role(), Role::Symptom | Role::Context);
                let workload = self.scene.graph.top(&fact.seen.object);
                let is_history = fact.membership.is_none()
                    && workload != fact.seen.object
                    && self.scene.graph.health(&workload) == Health::Healthy;
                now.past(at) > OUTLIVES_OBJECT || ((is_vague || is_history) && !is_fresh)
            }
        }
    }

    /// An Event that began long ago and now recurs on a pod that has been ready in between is new trouble.
    fn since(&self, standing: Standing) -> Timestamp {
        let fact = self.fact;
        let bounded = self.rule.cleared_by() == ClearedBy::Healthy && standing == Standing::Active;
        let unready = self
            .scene
            .graph
            .readiness_since(&fact.seen.object)
            .filter(|_| bounded && fact.membership.is_none());
        unready.map_or(fact.since, |unready| fact.since.max(unready)).min(self.scene.now)
    }

    pub fn is_gone(&self) -> bool {
        let (graph, seen) = (self.scene.graph, &self.fact.seen);
        if self.rule.cleared_by() == ClearedBy::Deleted {
            return false;
        }
        // A node that never joined still has a journal.
        let has_left = |id: &ObjectRef| match graph.entry(id) {
            None => graph.is_absent(id) && self.fact.rests_on_the_api(),
            Some(entry) => {
                let object = &entry.object;
                entry.gone.is_some()
                    || is_finished(object)
                    || (object.deleting.is_some() && id.kind == kind::POD)
            }
        };
        let origin = &seen.evidence.object;
        let rests_on_origin = *origin == seen.object || self.rule.cleared_by() == ClearedBy::Unmatched;
        let replaced = || graph.object(origin).is_some_and(|now| is_another(now, seen.uid.as_ref()));
        has_left(&seen.object) || (rests_on_origin && (has_left(origin) || replaced()))
    }
}

/// Whether the object is a later one of the same name.
pub(super) fn is_another(object: &Object, uid: Option<&String>) -> bool {
    // The kubelet gives its node's name as the UID, and a static pod's own UID rather than its mirror's.
    let has_two_uids =
        object.id.kind == kind::NODE || object.owner.as_ref().is_some_and(|by| by.kind == kind::NODE);
    !has_two_uids && object.uid.as_ref().zip(uid).is_some_and(|(now, then)| now != then)
}
