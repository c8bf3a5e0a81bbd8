//! What a new observation does to the facts that are already there.

use std::time::Duration;

use keelwatch_model::{ObjectRef, Timestamp, kind};

use super::{Fact, FactKey, Facts, Standing};
use crate::catalogue::Catalogue;
use crate::detect::{Observation, Repeats};
use crate::rule::{ClearedBy, Role, Rule};
use crate::scene::Scene;
use crate::time::{Moment, seconds, whole_second};

/// How soon after a pod went its replacement must show the same fault, for that to be one spell.
const HANDOVER: Duration = seconds(30);
const WITNESSED: Duration = seconds(10);
/// Keeps the cost of one observation from growing with its workload.
const SIBLINGS_SEARCHED: usize = 256;

impl Facts {
    /// When the fault began on the pod that this one replaced. Without it, a workload whose pods are replaced
    /// faster than the settle time would never settle.
    pub(super) fn predecessors_since(
        &self,
        scene: Scene<'_>,
        rule: &Rule,
        seen: &Observation,
    ) -> Option<Timestamp> {
        let workload = scene.graph.top(&seen.object);
        if rule.role() != Role::Cause || seen.object.kind != kind::POD || workload == seen.object {
            return None;
        }
        // Pods are named after their workload, so their facts lie together.
        let first = ObjectRef::new(kind::POD, &workload.namespace, &workload.name);
        let near = self.table.range(FactKey { object: first, family: String::new(), part: String::new() }..);
        let just_went = |fact: &Fact| match fact.standing {
            // One whose pod was already gone when we heard of it is history.
            Standing::Gone(at) => scene.now.past(at) <= HANDOVER && at.past(fact.noticed) > WITNESSED,
            _ => false,
        };
        near.take(SIBLINGS_SEARCHED)
            .take_while(|(key, _)| key.object.name.starts_with(&workload.name))
            .filter(|(key, fact)| {
                just_went(fact) && fact.seen.rule == seen.rule && scene.graph.top(&key.object) == workload
            })
            .map(|(_, fact)| fact.since)
            .min()
    }
}

impl Fact {
    pub(super) fn new(seen: Observation, now: Timestamp) -> Self {
        let (since, last) = (seen.since, seen.evidence.at);
        let standing = Standing::Active;
        Self {
            seen,
            since,
            last,
            noticed: now,
            heard: now,
            standing,
            ripe: false,
            stated: None,
            told: None,
            doubted: None,
            membership: None,
        }
    }

    /// Whether its rule is that of `seen`, or one that wins over it. A status that is read again is dated now,
    /// and would otherwise go to a lesser rule as the latest record.
    pub fn covers(&self, catalogue: &Catalogue, seen: &Observation) -> bool {
        let rules = catalogue.find(&self.seen.rule).zip(catalogue.find(&seen.rule));
        rules.is_some_and(|((place, rule), (rivals_place, rival))| {
            let contested = rule.family() == rival.family() && self.seen.container == seen.container;
            let wins = !rule.provenance.disabled && (rule.vague, place) < (rival.vague, rivals_place);
            place == rivals_place || (contested && wins)
        })
    }

    /// Whether `seen` belongs to the same spell of trouble, or is a record from before it.
    pub(super) fn carries_on(&self, scene: Scene<'_>, seen: &Observation) -> bool {
        let Some((_, rule)) = scene.catalogue.find(&self.seen.rule) else { return false };
        let lapsed = match self.standing {
            Standing::Cleared(_) => rule.cleared_by() != ClearedBy::Stable,
            _ => rule.role() == Role::Symptom && self.seen.uid != seen.uid,
        };
        self.membership.is_some() || !lapsed || seen.evidence.at <= self.last
    }

    /// Gives whether that changed it.
    pub(super) fn update(&mut self, scene: Scene<'_>, rule: &Rule, seen: Observation) -> bool {
        let at = seen.evidence.at;
        let (is_newer, began_earlier) = (at > self.last, seen.since < self.since);
        let replaces = if seen.repeats == Repeats::LastWords && self.doubted.is_some() {
            true
        } else if seen.rule == self.seen.rule {
            // Better evidence wins, but only among records of the same object.
            let same_origin = seen.uid == self.seen.uid || seen.uid.is_none() || self.seen.uid.is_none();
            match seen.rank.cmp(&self.seen.rank) {
                order if same_origin && order.is_ne() => order.is_lt(),
                _ => at >= self.evidence().at,
            }
        } else {
            let place = |name: &str| scene.catalogue.find(name).map(|(id, rule)| (rule.vague, id));
            match (rule.vague, place(&self.seen.rule)) {
                (true, Some((false, _))) => false,
                (false, Some((true, _))) => true,
                (_, holder) => at > self.last || (at == self.last && place(&seen.rule) < holder),
            }
        };
        let changes =
            is_newer || began_earlier || (replaces && (self.doubted.is_some() || seen != self.seen));
        (self.since, self.last) = (self.since.min(seen.since), self.last.max(at));
        if is_newer {
            self.heard = scene.now;
            self.told.take_if(|told| *told < at);
        }
        if replaces {
            if seen.rule != self.seen.rule {
                self.ripe = false;
                // Which line of a second takes over depends on those that `fold` has left.
                self.stated = Some(whole_second(seen.since).max(self.since));
                // A new reading must stand for a while before an incident's cause follows it.
                if self.membership.is_some() {
                    self.noticed = scene.now;
                }
            }
            self.seen = seen;
            self.doubted = None;
        } else if is_newer && seen.evidence.object == self.evidence().object && seen.uid.is_some() {
            // A new pod of the same name shows the same trouble.
            self.seen.uid = seen.uid;
        }
        changes
    }
}
