//! When a fact has lasted long enough to be worth a person's attention.

use std::time::Duration;

use keelwatch_model::object::{Container, ContainerState};
use keelwatch_model::{EvidenceSource, Timestamp, kind};

use super::Fact;
use crate::graph::Health;
use crate::rule::{ClearedBy, Role, Rule};
use crate::scene::Scene;
use crate::time::{Moment, minutes, seconds};

/// Even an old fault waits this long after it is first heard of, for the records that explain it.
const GATHERING: Duration = seconds(20);
/// A crash counts as current for this long, however soon the pod is running again.
const JUST_CRASHED: Duration = seconds(45);
/// A symptom can trail its cause's recovery by the kubelet's longest back-off.
const TRAILING: Duration = minutes(6);

impl Fact {
    pub fn has_settled(&self, scene: Scene<'_>, rule: &Rule) -> bool {
        let (now, settle) = (scene.now, rule.settle.0);
        let can_open = self.ripe && rule.role().opens();
        if !can_open || (scene.clock.is_api_silent() && self.rests_on_the_api()) {
            return false;
        }
        let last = self.last_failure(scene, rule);
        let is_loop = rule.cleared_by() == ClearedBy::Stable;
        let just_crashed = is_loop && !self.is_gone() && now.past(last) <= JUST_CRASHED;
        // A container that is running again may only be slow to become ready.
        let is_starting = self.running_since(scene).is_some_and(|started| {
            is_loop
                || (rule.cleared_by() == ClearedBy::Healthy
                    && self.seen.object.kind == kind::POD
                    && now.past(started) < settle)
        });
        let is_failing = self.is_active() && !is_starting;
        if let Some(adrift) = self.membership.as_ref().and_then(|membership| membership.adrift) {
            // A run that was under way when the cause recovered may still fail of it.
            let failed_again = last.past(adrift) > JUST_CRASHED && (is_failing || just_crashed);
            let outlasted = is_failing && now.past(adrift) >= TRAILING;
            return (failed_again || outlasted) && now.past(adrift) >= settle;
        }
        let watched = now.past(scene.clock.watched_since(self.noticed)) >= settle.min(GATHERING);
        let lasted = is_failing && now.past(self.since) >= settle;
        let recurred = last.past(self.since) >= settle;
        if self.is_only_hearsay(scene, rule) {
            let met_its_window = rule.role() == Role::Cause && (rule.count.is_some() || rule.then.is_some());
            return watched && lasted && self.was_witnessed() && (recurred || met_its_window);
        }
        watched && (lasted || (just_crashed && recurred))
    }

    /// Whether it has lasted long enough to show that the `hint` which explains it is a fault.
    pub fn bears_out(&self, scene: Scene<'_>, rule: &Rule, hint: &Rule) -> bool {
        let until = if rule.cleared_by() == ClearedBy::Quiet { self.last } else { scene.now };
        let lasted = until.past(self.since) >= hint.settle.0 && self.is_established(scene.now);
        self.is_active() && (scene.is_snapshot() || (lasted && !scene.clock.is_api_silent()))
    }

    /// The kubelet repeats its back-off event while nothing runs, so a crash loop goes by its crashes.
    pub fn last_failure(&self, scene: Scene<'_>, rule: &Rule) -> Timestamp {
        let container = self.container(scene).filter(|_| rule.cleared_by() == ClearedBy::Stable);
        let crashed = container.and_then(|container| container.last_ended()?.1.finished);
        crashed.filter(|_| rule.last_words).map_or(self.last, |crashed| crashed.min(scene.now))
    }

    /// It has been known for long enough not to be a passing state.
    pub fn is_established(&self, now: Timestamp) -> bool {
        now.past(self.noticed) >= GATHERING
    }

    /// An Event that nothing but silence will clear, on an object with nothing visibly wrong. It must keep
    /// happening to count, since an old warning on a healthy object is history.
    pub(super) fn is_only_hearsay(&self, scene: Scene<'_>, rule: &Rule) -> bool {
        rule.cleared_by() == ClearedBy::Quiet
            && self.evidence().source == EvidenceSource::Event
            && rule.without.is_none()
            && scene.graph.health(&self.seen.object) != Health::Unhealthy
    }

    fn container<'a>(&self, scene: Scene<'a>) -> Option<&'a Container> {
        let pod = scene.graph.object(&self.seen.evidence.object)?.pod()?;
        pod.containers.iter().find(|container| container.name == self.seen.container)
    }

    fn running_since(&self, scene: Scene<'_>) -> Option<Timestamp> {
        match self.container(scene)?.state {
            ContainerState::Running { started } => Some(started.unwrap_or(Timestamp::MIN)),
            _ => None,
        }
    }

    fn was_witnessed(&self) -> bool {
        self.noticed.past(self.last) <= JUST_CRASHED
    }
}
