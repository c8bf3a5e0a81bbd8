//! Which suspects a rule's links lead to, and which of those can be the cause.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use keelwatch_model::ObjectRef;

use super::Suspect;
use super::walk::{Objects, Walker};
use crate::catalogue::{Catalogue, Route, RuleId};
use crate::hash::HashMap;
use crate::rule::{Hop, Link, Role};
use crate::scene::Scene;
use crate::time::{Moment, seconds};

/// A pod that is briefly unready is no explanation for trouble elsewhere.
const BRIEF: Duration = seconds(30);
/// Where a link leads to more facts than this, a few stand for the rest. Otherwise each of a workload's
/// thousand pods would be linked to each other.
const CROWD: usize = 32;
const OF_A_RULE: usize = 16;
const OF_A_RULE_AND_SUBJECT: usize = 4;

/// The candidates of a route among several objects, for the symptoms that have these values of its `same`.
type Candidates = HashMap<(*const Route, *const [ObjectRef], Vec<String>), Vec<usize>>;

/// For each suspect, those that its rule's routes lead to.
pub(super) fn follow_all(walker: &Walker<'_>, routes: fn(&Catalogue, RuleId) -> &[Route]) -> Vec<Vec<usize>> {
    let mut rules = BTreeSet::new();
    rules.extend(walker.suspects.iter().map(|suspect| suspect.rule_id));
    let useful = |&rule: &RuleId| {
        let routes = routes(walker.scene.catalogue, rule).iter();
        (rule, routes.filter(|route| !rules.is_disjoint(&route.targets)).collect())
    };
    let useful: HashMap<RuleId, Vec<&Route>> = rules.iter().map(useful).collect();
    let mut known = Candidates::default();
    let follow = |(from, symptom): (usize, &Suspect<'_>)| {
        let mut found = Vec::new();
        useful[&symptom.rule_id].iter().for_each(|route| follow(walker, route, from, &mut known, &mut found));
        found.sort_unstable();
        found.dedup();
        found
    };
    walker.suspects.iter().enumerate().map(follow).collect()
}

fn follow(walker: &Walker<'_>, route: &Route, from: usize, known: &mut Candidates, found: &mut Vec<usize>) {
    let (link, symptom) = (&route.link, &walker.suspects[from]);
    let values: Option<Vec<String>> = link.same.iter().map(|field| walker.field(symptom, field)).collect();
    let Some(values) = values else { return };
    let is_candidate = |&at: &usize| {
        let cause = &walker.suspects[at];
        route.targets.contains(&cause.rule_id)
            && (link.named.is_empty() || link.named.iter().any(|glob| glob.matches(&cause.key.object.name)))
            && link
                .same
                .iter()
                .zip(&values)
                .all(|(field, value)| walker.field(cause, field).as_ref() == Some(value))
    };
    let candidates_at = |object: &ObjectRef| walker.suspects_at(object).filter(is_candidate);
    let fits = |&at: &usize| at != from && fits(walker, link, &walker.suspects[at], symptom);
    if link.via.is_empty() {
        return found.extend(candidates_at(&symptom.key.object).filter(fits));
    }
    for part in walker.reach(symptom, &link.via) {
        let among = |part: &Objects| thin_out(walker.suspects, part.iter().flat_map(candidates_at).collect());
        if let [only] = &part[..] {
            found.extend(candidates_at(only).filter(fits));
        } else {
            let candidates =
                known.entry((route, Rc::as_ptr(&part), values.clone())).or_insert_with(|| among(&part));
            found.extend(candidates.iter().copied().filter(fits));
        }
    }
}

fn fits(walker: &Walker<'_>, link: &Link, cause: &Suspect<'_>, symptom: &Suspect<'_>) -> bool {
    // A program that names its own Service is not failing because it is not ready.
    let is_own_state = link.via.contains(&Hop::Address)
        && cause.subject == symptom.subject
        && (cause.rule.implied || cause.key.object == symptom.key.object);
    !is_own_state
        && link.began_within.is_none_or(|span| {
            // A snapshot seldom shows when a fault began.
            walker.scene.is_snapshot()
                || cause.fact.since.past(symptom.fact.since) <= span.0
                || walker.share_an_incident(cause, symptom)
        })
}

/// Of a crowd, keeps those that blame would prefer: the ones that are still failing, and then the oldest.
fn thin_out(suspects: &[Suspect<'_>], mut candidates: Vec<usize>) -> Vec<usize> {
    if candidates.len() > CROWD {
        candidates.sort_by_cached_key(|&at| (!suspects[at].is_alive(), suspects[at].fact.since, at));
        let (mut by_rule, mut by_subject) = (HashMap::default(), HashMap::default());
        candidates.retain(|&at| {
            let (rule, subject) = (suspects[at].rule_id, &suspects[at].subject);
            let (all, own) =
                (by_rule.entry(rule).or_insert(0), by_subject.entry((rule, subject)).or_insert(0));
            let has_room = *all < OF_A_RULE && *own < OF_A_RULE_AND_SUBJECT;
            (*all, *own) = (*all + usize::from(has_room), *own + 1);
            has_room
        });
    }
    candidates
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
