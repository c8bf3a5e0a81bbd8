//! Which pods are followed while a great many are failing, so that cost goes by the faults and not by the pods.

use std::time::Duration;

use keelwatch_model::{Event, Object, Timestamp};

use super::Engine;
use crate::detect::{self, Observation};
use crate::rule::Source;
use crate::scene::Scene;
use crate::time::{Moment, minutes};

/// Well above the kubelet's longest back-off. Until then a pod may only be waiting for the retry that will succeed.
const STRANDED: Duration = minutes(10);

impl Engine {
    /// What there is to read in the status of an object that has just changed.
    pub(super) fn read_status(
        &mut self,
        object: &Object,
        before: Option<&Object>,
        now: Timestamp,
    ) -> Vec<Observation> {
        let id = &object.id;
        if self.graph.entry(id).is_some_and(|entry| entry.set_aside.is_some()) {
            if self.graph.has_stand_ins(id) {
                return Vec::new();
            }
            let is_failing = self.graph.is_set_aside(id);
            self.graph.set_aside(id, None);
            return detect::status(&self.catalogue, object, before.filter(|_| !is_failing), now);
        }
        if self.graph.is_stormy() && self.graph.has_stand_ins(id) && self.facts.is_newcomer(id, now) {
            self.graph.set_aside(id, Some(now));
            self.facts.forget(&self.catalogue, id);
            return Vec::new();
        }
        detect::status(&self.catalogue, object, before, now)
    }

    /// Saves reading an event for rules that would then pass over it.
    pub(super) fn passes_over(&self, event: &Event) -> bool {
        let mut readers = self.catalogue.readers_for(Source::Event, &event.reason);
        self.graph.is_set_aside(&event.object) && readers.all(|(_, rule, _)| rule.is_built_in())
    }

    /// Follows the pods that go on failing in silence after their stand-ins have recovered or gone.
    pub(super) fn recall_stranded(&mut self, now: Timestamp) {
        for pod in self.graph.stranded(now.minus(STRANDED)) {
            if self.graph.has_stand_ins(&pod) {
                continue;
            }
            self.graph.set_aside(&pod, None);
            let shown = self.graph.object(&pod).map(|it| detect::status(&self.catalogue, it, None, now));
            for seen in shown.unwrap_or_default() {
                self.facts.observe(scene!(self, now), seen);
            }
        }
    }
}
