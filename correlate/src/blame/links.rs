//! Which suspects a rule's links lead to, and which of those can be the cause.

use std::time::Duration;

use super::Suspect;
use super::walk::Walker;
use crate::catalogue::Route;
use crate::rule::{Hop, Role};
use crate::scene::Scene;
use crate::time::{Moment, seconds};

/// A pod that is briefly unready is no explanation for trouble elsewhere.
const BRIEF: Duration = seconds(30);

/// The suspects that `routes` lead to from the one at `from`.
pub(super) fn follow(
    walker: &Walker<'_>,
    suspects: &[Suspect<'_>],
    routes: &[Route],
    from: usize,
) -> Vec<usize> {
    let symptom = &suspects[from];
    let mut found = Vec::new();
    for route in routes.iter().filter(|route| walker.has_any(&route.targets)) {
        let link = &route.link;
        let fits = |&at: &usize| {
            let cause = &suspects[at];
            let agree = |field: &String| {
                walker.field(symptom, field).is_some_and(|it| Some(it) == walker.field(cause, field))
            };
            // A program that names its own Service is not failing because it is not ready.
            let is_own_state = link.via.contains(&Hop::Address)
                && cause.subject == symptom.subject
                && (cause.rule.implied || cause.key.object == symptom.key.object);
            at != from
                && !is_own_state
                && route.targets.contains(&cause.rule_id)
                && (link.named.is_empty()
                    || link.named.iter().any(|glob| glob.matches(&cause.key.object.name)))
                && link.began_within.is_none_or(|span| {
                    // A snapshot seldom shows when a fault began.
                    walker.scene.is_snapshot()
                        || cause.fact.since.past(symptom.fact.since) <= span.0
                        || walker.share_an_incident(cause, symptom)
                })
                && link.same.iter().all(agree)
        };
        found.extend(walker.reach(symptom, &link.via).into_iter().filter(fits));
    }
    found.sort_unstable();
    found.dedup();
    found
}

pub(super) fn can_explain(scene: Scene<'_>, cause: &Suspect<'_>, symptom: &Suspect<'_>) -> bool {
    let takes_part = |it: &Suspect<'_>| match it.rule.role() {
        Role::Context => false,
        Role::Explanation => !it.excused,
        Role::Cause | Role::Symptom | Role::Hint | Role::Effect => true,
    };
    let is_own_echo = cause.rule.signature() == symptom.rule.signature() && cause.subject == symptom.subject;
    let is_brief = cause.rule.role() == Role::Symptom
        && cause.subject != symptom.subject
        && cause.fact.membership.is_none()
        && !scene.is_snapshot()
        && scene.now.past(cause.fact.since) < BRIEF;
    // What happened to an earlier pod of the same name says nothing about this one.
    let is_predecessor = cause.fact.is_gone()
        && !symptom.fact.is_gone()
        && cause.key.object == symptom.key.object
        && cause.fact.evidence().object == cause.key.object;
    let is_in_order = cause.rule.role() != Role::Effect;
    takes_part(cause) && takes_part(symptom) && is_in_order && !is_own_echo && !is_brief && !is_predecessor
}
