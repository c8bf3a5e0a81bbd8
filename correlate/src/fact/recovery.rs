//! What counts as evidence that a fault is over, for each way a rule can clear.

use std::time::Duration;

use keelwatch_model::object::{Container, ContainerState, Pod, Termination};
use keelwatch_model::{EvidenceSource, Object, Timestamp};

use super::standing::{LONGEST_UNHEARD, Review, is_another};
use crate::analysis::Analysis;
use crate::detect;
use crate::graph::{Health, is_ready};
use crate::rule::{ClearedBy, Step};
use crate::scene::{Occasion, Scene};
use crate::sources::is_report;
use crate::time::{Moment, minutes};

/// For an object that is not watched, silence is the only evidence there will be.
const UNWATCHED_QUIET: Duration = minutes(15);

impl Review<'_> {
    /// When the evidence of recovery began, if there is any.
    pub fn recovered_since(&self) -> Option<Timestamp> {
        let (graph, fact, now) = (self.scene.graph, self.fact, self.scene.now);
        if fact.told.is_some() {
            return fact.told;
        }
        let id = &fact.seen.object;
        let recovered = match (self.rule.cleared_by(), graph.object(id)) {
            _ if self.rule.clears.or_quiet.is_some_and(|span| self.is_quiet_for(span.0)) => true,
            (ClearedBy::Told, _) => false,
            (ClearedBy::Quiet, _) => {
                let is_still_ill = fact.membership.is_some() && graph.health(id) == Health::Unhealthy;
                self.is_quiet_for(self.rule.clears_for().0) && !is_still_ill
            }
            (ClearedBy::Deleted, _) if graph.is_absent(id) => true,
            (ClearedBy::Unmatched, _) if is_report(fact.evidence()) => {
                !self.scene.sources.is_silent(self.scene.clock, &fact.evidence().object)
            }
            (ClearedBy::Unmatched, _) if graph.entry(&fact.evidence().object).is_some() => {
                !self.is_gone() && !self.still_matches()
            }
            (_, None) if !fact.rests_on_the_api() => self.is_quiet_for(LONGEST_UNHEARD),
            (_, None) => !graph.is_absent(id) && self.is_quiet_for(UNWATCHED_QUIET),
            (ClearedBy::Stable, Some(pod)) if has_initialised(pod, &fact.seen.container) => true,
            (ClearedBy::Stable, Some(_)) if graph.health(id) == Health::Healthy => {
                return Some(graph.readiness_since(id).map_or(now, |ready| ready.min(now)));
            }
            (ClearedBy::Healthy, Some(_)) => match graph.health(id) {
                Health::Healthy => true,
                Health::Removed => graph.existing(id).is_some(),
                Health::Unknown => self.is_quiet_for(UNWATCHED_QUIET),
                Health::Unhealthy => false,
            },
            (ClearedBy::Scheduled, Some(pod)) => pod.pod().is_some_and(Pod::is_scheduled),
            (ClearedBy::Started, Some(pod)) => has_started(pod, &fact.seen.container),
            (ClearedBy::Populated, Some(controller)) => match controller.workload() {
                Some(workload) if let Some(desired) = workload.desired => workload.current >= desired,
                Some(job) if job.current > 0 || graph.health(id) == Health::Healthy => true,
                Some(_) => false,
                None => self.is_quiet_for(UNWATCHED_QUIET),
            },
            (ClearedBy::Deleted, Some(object)) => {
                *id == fact.evidence().object && is_another(object, fact.seen.uid.as_ref())
            }
            (ClearedBy::Stable | ClearedBy::Unmatched, Some(_)) => false,
        };
        recovered.then_some(now)
    }

    fn is_quiet_for(&self, span: Duration) -> bool {
        let fact = self.fact;
        // Nobody listened between a pasted record and the moment of the snapshot.
        if self.scene.is_snapshot() && self.scene.graph.health(&fact.seen.object) != Health::Healthy {
            return false;
        }
        let last =
            if fact.membership.is_some() { self.scene.watched_since(fact, fact.last) } else { fact.last };
        self.scene.now.past(last) >= span
    }

    fn still_matches(&self) -> bool {
        let Scene { catalogue, graph, now, .. } = self.scene;
        let seen = &self.fact.seen;
        let Some(object) = graph.object(&seen.evidence.object) else { return false };
        if self.rule.is_survey() {
            // One workload may have several such faults, and only the same fields mean the same one.
            let found_again = || {
                let shown = detect::analyses(self.scene, &Analysis::SURVEYS, object);
                shown.iter().any(|it| it.rule == seen.rule && it.fields == seen.fields)
            };
            return if self.scene.occasion == Occasion::Sweep {
                found_again()
            } else {
                self.fact.is_active()
            };
        }
        let mut shown = detect::analyses(self.scene, &Analysis::OF_TROUBLE, object);
        if !shown.iter().any(|shown| shown.rule == seen.rule) {
            shown.extend(detect::status(catalogue, object, None, now));
        }
        shown.iter().any(|shown| {
            // Any rule of the family will do, since a changed reading replaces the fact by itself.
            let rule = catalogue.find(&shown.rule).map(|(_, rule)| rule);
            shown.step == Step::When
                && (shown.container == seen.container || seen.evidence.source == EvidenceSource::Event)
                && rule.is_some_and(|rule| {
                    rule.family() == self.rule.family() && (self.rule.vague || !rule.vague)
                })
        })
    }
}

/// An init container that has succeeded will not run again.
fn has_initialised(pod: &Object, name: &str) -> bool {
    let mut containers = pod.containers().iter();
    containers.any(|it| {
        it.init
            && it.name == name
            && matches!(&it.state, ContainerState::Terminated(ended) if ended.exit_code == 0)
    })
}

fn has_started(pod: &Object, name: &str) -> bool {
    let really_ran = |ended: &Termination| {
        !matches!(ended.reason.as_str(), "ContainerStatusUnknown" | "StartError" | "ContainerCannotRun")
    };
    let ran = |container: &Container| match &container.state {
        ContainerState::Running { .. } => true,
        ContainerState::Terminated(ended) => really_ran(ended),
        ContainerState::Waiting { reason, .. } => {
            reason == "CrashLoopBackOff" && container.last.as_ref().is_some_and(really_ran)
        }
        ContainerState::Unknown => false,
    };
    let mut containers = pod.containers().iter();
    is_ready(pod) || containers.any(|container| (name.is_empty() || container.name == name) && ran(container))
}
