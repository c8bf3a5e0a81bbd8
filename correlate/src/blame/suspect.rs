//! Which facts take part in blame, and which of them are enough to open an incident.

use keelwatch_model::{Object, ObjectRef, kind};

use crate::catalogue::RuleId;
use crate::detect::Repeats;
use crate::fact::{Fact, FactKey, Facts, Fields, Standing};
use crate::graph::{Graph, is_ready};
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

pub(super) fn of<'a>(
    scene: Scene<'a>,
    facts: &'a Facts,
    key: &'a FactKey,
    fact: &'a Fact,
) -> Option<Suspect<'a>> {
    let (rule_id, rule) = scene.catalogue.find(&fact.seen.rule)?;
    let is_history = matches!(fact.standing, Standing::Cleared(_))
        && fact.membership.is_none()
        && rule.cleared_by() != ClearedBy::Stable;
    if !fact.ripe || is_history || was_cut_short(scene.graph, fact) {
        return None;
    }
    let subject = scene.graph.top(&key.object);
    let muted = is_muted(scene.graph, &subject) || is_muted(scene.graph, &key.object);
    let mut suspect = Suspect { key, fact, rule_id, rule, subject, muted, excused: false, due: false };
    suspect.due = !muted
        && match scene.occasion {
            Occasion::Snapshot(proof) => fact.is_proven(suspect.fields(scene, facts), proof),
            _ => fact.has_settled(scene, rule) && !awaits_a_retry(scene, facts, &suspect),
        };
    Some(suspect)
}

/// A crashed run named a Service that has come back since, so the next run is likely to succeed.
fn awaits_a_retry(scene: Scene<'_>, facts: &Facts, suspect: &Suspect<'_>) -> bool {
    if !suspect.rule.last_words || suspect.rule.cleared_by() != ClearedBy::Stable {
        return false;
    }
    let (graph, failed) = (scene.graph, suspect.fact.last_failure(scene, suspect.rule));
    let named = suspect.fields(scene, facts).addresses();
    named.iter().filter_map(|(_, answering)| answering.as_ref()).any(|service| {
        let serving = graph.selected_by(service).into_iter().filter(|pod| is_ready(pod));
        serving.map(|pod| graph.readiness_since(&pod.id)).min().flatten().is_some_and(|ready| ready > failed)
    })
}

/// A run that was killed for its memory did not choose its last words.
fn was_cut_short(graph: &Graph, fact: &Fact) -> bool {
    fact.seen.repeats == Repeats::LastWords
        && graph.object(&fact.evidence().object).into_iter().flat_map(Object::containers).any(|container| {
            container.name == fact.seen.container
                && container.last_ended().is_some_and(|(_, ended)| ended.reason == "OOMKilled")
        })
}

pub(crate) fn is_muted(graph: &Graph, id: &ObjectRef) -> bool {
    let says_so = |id: &ObjectRef| {
        let value = graph.object(id).and_then(|object| object.annotations.get("keelwatch.io/mute"));
        value.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    };
    says_so(id) || says_so(&ObjectRef::cluster_scoped(kind::NAMESPACE, &id.namespace))
}
