//! What stands in for settling, where there is only a snapshot to go by.

use std::time::Duration;

use keelwatch_model::object::Container;
use keelwatch_model::{EvidenceSource, Object, kind};

use super::{Fact, Fields, Standing};
use crate::detect::{Observation, Repeats};
use crate::graph::{Health, is_finished};
use crate::rule::{ClearedBy, Role, Rule};
use crate::scene::{Proof, Scene};
use crate::time::{Moment, minutes};

/// After a burst, a component repeats an event only once in five minutes.
pub(crate) const STILL_RECURRING: Duration = minutes(6);
const STARTING: Duration = minutes(1);

impl Fact {
    pub fn is_proven(&self, fields: Fields<'_>, proof: Proof) -> bool {
        let (scene, rule) = (fields.scene, fields.rule);
        let health = scene.graph.health(&self.seen.object);
        let is_failing = match self.standing {
            Standing::Active => true,
            Standing::Cleared(_) => self.is_between_crashes(&fields),
            // A pod that has failed for good is still there to be asked about.
            Standing::Gone(_) => {
                proof == Proof::Any && health == Health::Unhealthy && self.seen.uid_is_current(scene)
            }
        };
        let is_hearsay = self.is_only_hearsay(scene, rule) && health == Health::Healthy;
        // Every pod is unready at first. One whose age is not shown is dated now.
        let age = scene.now.past(self.since);
        let is_starting = rule.role() == Role::Symptom
            && self.evidence().source == EvidenceSource::Status
            && self.seen.object.kind == kind::POD
            && !age.is_zero()
            && age < STARTING;
        match proof {
            _ if !is_failing || is_starting || rule.role() == Role::Context => false,
            Proof::Any => {
                !is_hearsay || (self.occurrences() > 2 && scene.now.past(self.last) <= STILL_RECURRING)
            }
            Proof::Firm => {
                let is_stray = rule.role() == Role::Symptom
                    && health != Health::Unhealthy
                    && rule.count.is_some_and(|count| self.occurrences() < count.times);
                rule.role().opens() && !is_hearsay && !is_stray && !self.is_bare(&fields)
            }
        }
    }

    /// No more than a table's row says: that something is wrong, and nothing of why.
    pub fn is_bare(&self, fields: &Fields<'_>) -> bool {
        let (rule, evidence) = (fields.rule, self.evidence());
        let says_little = rule.role() == Role::Symptom || rule.vague || rule.last_words;
        let says_more = |it: &Container| {
            !it.image.is_empty() || it.last_ended().is_some_and(|(_, end)| end.reason == "OOMKilled")
        };
        let is_row = |object: &Object| object.partial && !object.containers().iter().any(says_more);
        says_little
            && evidence.source == EvidenceSource::Status
            && fields.scene.graph.object(&evidence.object).is_some_and(is_row)
            && fields.last_words().is_none()
    }

    /// Its pod is ready, and has not yet outlasted its recent runs. One restart is normal.
    fn is_between_crashes(&self, fields: &Fields<'_>) -> bool {
        let restarts = fields.get("restarts").and_then(|count| count.parse().ok());
        fields.rule.cleared_by() == ClearedBy::Stable
            && fields.rule.role().opens()
            && restarts.unwrap_or(0).max(self.occurrences()) > 1
    }

    fn occurrences(&self) -> u32 {
        if let Repeats::Counted { count, .. } = self.seen.repeats { count } else { 1 }
    }
}

impl Observation {
    fn uid_is_current(&self, scene: Scene<'_>) -> bool {
        let object = scene.graph.existing(&self.object);
        object.is_some_and(|object| {
            object.deleting.is_none() && !super::standing::is_another(object, self.uid.as_ref())
        })
    }

    /// A snapshot shows few of the occurrences, so one is enough unless the object looks
    /// healthy, and there a container's restarts count.
    pub(super) fn needs_no_count(&self, scene: Scene<'_>, rule: &Rule) -> bool {
        let Some(count) = rule.count.filter(|_| scene.is_snapshot()) else { return false };
        let is_looping = || {
            scene.graph.entry(&self.object).is_some_and(|entry| {
                let mut own = entry.object.containers().iter().filter(|it| it.name == self.container);
                // One crash after a long run is no loop, however often the pod has restarted in its life.
                let is_short =
                    self.evidence.source != EvidenceSource::Status || !entry.runs.proof().is_zero();
                rule.cleared_by() == ClearedBy::Stable && is_short && own.any(|it| it.restarts >= count.times)
            })
        };
        let ran_once = rule.cleared_by() == ClearedBy::Stable
            && scene.graph.object(&self.object).is_some_and(is_finished);
        (scene.graph.health(&self.object) != Health::Healthy && !ran_once) || is_looping()
    }
}
