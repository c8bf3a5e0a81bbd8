//! Which facts take part in blame, and which of them are enough to open an incident.

use keelwatch_model::{Object, ObjectRef, Timestamp};

use crate::catalogue::RuleId;
use crate::detect::Repeats;
use crate::fact::{Fact, FactKey, Facts, Fields, Standing};
use crate::graph::Graph;
use crate::hash::HashMap;
use crate::rule::{ClearedBy, Rule};
use crate::scene::{Occasion, Scene};

/// A fact that takes part in blame.
pub(crate) struct Suspect<'a> {
    pub key: &'a FactKey,
    pub fact: &'a Fact,
    pub rule_id: RuleId,
    pub rule: &'a Rule,
    /// Who suffers: the top-level workload, or the object itself.
    pub subject: ObjectRef,
    pub muted: bool,
    /// Something else says that it is to be expected.
    pub excused: bool,
    /// It is enough to open an incident.
    pub due: bool,
}

impl<'a> Suspect<'a> {
    /// Failing now, or only between two crashes.
    pub fn is_alive(&self) -> bool {
        match self.fact.standing {
            Standing::Active => true,
            Standing::Cleared(_) => self.rule.cleared_by() == ClearedBy::Stable,
            Standing::Gone(_) => false,
        }
    }

    pub fn fields(&self, scene: Scene<'a>, facts: &'a Facts) -> Fields<'a> {
        Fields { scene, facts, rule: self.rule, seen: &self.fact.seen, since: self.fact.since }
    }
}

/// Since when each Service has had a ready pod. Many crashed runs name the same one.
type Served = HashMap<ObjectRef, Option<Timestamp>>;

/// In the order of the facts.
pub(super) fn all<'a>(scene: Scene<'a>, facts: &'a Facts) -> Vec<Suspect<'a>> {
    let mut served = Served::default();
    facts.table.iter().filter_map(|(key, fact)| of(scene, facts, key, fact, &mut served)).collect()
}

fn of<'a>(
    scene: Scene<'a>,
    facts: &'a Facts,
    key: &'a FactKey,
    fact: &'a Fact,
    served: &mut Served,
) -> Option<Suspect<'a>> {
    let (rule_id, rule) = scene.catalogue.find(&fact.seen.rule)?;
    let is_history = matches!(fact.standing, Standing::Cleared(_))
        && fact.membership.is_none()
        && rule.cleared_by() != ClearedBy::Stable;
    if !fact.ripe || is_history || was_cut_short(scene.graph, fact) {
        return None;
    }
    let subject = scene.graph.top(&key.object);
    let muted = scene.graph.is_muted(&subject) || scene.graph.is_muted(&key.object);
    let mut suspect = Suspect { key, fact, rule_id, rule, subject, muted, excused: false, due: false };
    suspect.due = !muted
        && match scene.occasion {
            Occasion::Snapshot(proof) => fact.is_proven(suspect.fields(scene, facts), proof),
            _ => fact.has_settled(scene, rule) && !awaits_a_retry(scene, facts, &suspect, served),
        };
    Some(suspect)
}

/// A crashed run named a Service that has come back since, so the next run is likely to succeed.
fn awaits_a_retry(scene: Scene<'_>, facts: &Facts, suspect: &Suspect<'_>, served: &mut Served) -> bool {
    if !suspect.rule.last_words || suspect.rule.cleared_by() != ClearedBy::Stable {
        return false;
    }
    let (graph, failed) = (scene.graph, suspect.fact.last_failure(scene, suspect.rule));
    let named = suspect.fields(scene, facts).addresses();
    let mut services = named.into_iter().filter_map(|(_, answering)| answering);
    services
        .any(|service| *served.entry(service).or_insert_with_key(|it| graph.served_since(it)) > Some(failed))
}

/// A run that was killed for its memory did not choose its last words.
fn was_cut_short(graph: &Graph, fact: &Fact) -> bool {
    fact.seen.repeats == Repeats::LastWords
        && graph.object(&fact.evidence().object).into_iter().flat_map(Object::containers).any(|container| {
            container.name == fact.seen.container
                && container.last_ended().is_some_and(|(_, ended)| ended.reason == "OOMKilled")
        })
}
