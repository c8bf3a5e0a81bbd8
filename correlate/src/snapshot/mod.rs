//! Diagnoses one moment of a cluster with the live stream's rules and engine.
//!
//! Pasted text leaves out much that the API would have said, so it is first completed (`events`, `subjects`,
//! `containers`). The engine then reviews it twice: for what is sure, and for anything at all.

mod bygones;
mod containers;
mod events;
mod subjects;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use keelwatch_model::{Incident, ObjectRef, SavedLog, Snapshot};

pub(crate) use containers::{Outcome, outcome_of};

use crate::graph::Graph;
use crate::incident::{Candidate, Support};
use crate::scene::Proof;
use crate::{Catalogue, Engine};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// The most important first.
    pub incidents: Vec<Incident>,
    /// What is unhealthy and in none of them.
    pub unexplained: Vec<ObjectRef>,
    /// The names of the rules that took part in them.
    pub rules: BTreeSet<String>,
}

pub fn diagnose(catalogue: Arc<Catalogue>, cluster: &str, snapshot: &Snapshot) -> Diagnosis {
    let mut snapshot = snapshot.clone();
    events::name_reasons(&mut snapshot);
    subjects::add_mentioned(&mut snapshot, |id| !id.is_unnamed());
    subjects::adopt_fragments(&mut snapshot);
    let shown = graph_of(&snapshot);
    let attached = subjects::attach_unnamed(&mut snapshot, &shown);
    bygones::drop_bygones(&mut snapshot, &shown);
    subjects::add_mentioned(&mut snapshot, ObjectRef::is_unnamed);
    containers::complete(&mut snapshot);
    events::drop_superseded(&mut snapshot);
    bygones::drop_teething(&mut snapshot, &shown);
    events::break_ties(&mut snapshot);
    let chosen = chosen_logs(&snapshot);
    let mut engine = Engine::of_snapshot(catalogue, cluster, snapshot);
    let mut shown = choose(&mut engine);
    let says_little =
        |it: &Candidate| it.support < Support::Recorded || it.is_vague && it.support == Support::Failing;
    if !chosen.is_empty() && shown.iter().all(says_little) {
        engine.read_errors(&chosen);
        shown = choose(&mut engine);
    }
    let involved: BTreeSet<&ObjectRef> = shown.iter().flat_map(|it| &it.involved).collect();
    let unexplained: BTreeSet<ObjectRef> = engine.unhealthy().filter(|id| !involved.contains(id)).collect();
    let mut diagnosis = Diagnosis { unexplained: unexplained.into_iter().collect(), ..Diagnosis::default() };
    for Candidate { mut incident, rules, .. } in shown {
        let is_inferred =
            incident.decisive().is_some_and(|it| attached.contains(&(it.object.clone(), it.source)));
        incident.chain.iter_mut().take(1).for_each(|cause| cause.inferred |= is_inferred);
        events::restore_times(&mut incident);
        diagnosis.incidents.push(incident);
        diagnosis.rules.extend(rules);
    }
    diagnosis
}

/// The logs of a text so short that somebody picked each for what it says. A whole cluster's always hold errors.
fn chosen_logs(snapshot: &Snapshot) -> Vec<SavedLog> {
    const MOST_LOGS: usize = 6;
    const MOST_OBJECTS: usize = 10;
    let described = snapshot.objects.iter().filter(|it| !it.partial).count();
    if snapshot.logs.len() <= MOST_LOGS && described <= MOST_OBJECTS {
        snapshot.logs.clone()
    } else {
        Vec::new()
    }
}

pub(crate) fn graph_of(snapshot: &Snapshot) -> Graph {
    let mut graph = Graph::new();
    snapshot.objects.iter().for_each(|object| drop(graph.update(object, snapshot.at)));
    snapshot.listings.iter().for_each(|listing| graph.end_listing(listing, snapshot.at));
    graph
}

/// Everything that is sure and, unless something is failing for a known reason, the best of the rest.
fn choose(engine: &mut Engine) -> Vec<Candidate> {
    let mut shown = engine.candidates(Proof::Firm);
    let best_sure = shown.iter().map(|it| it.support).max();
    if best_sure < Some(Support::Failing) {
        let taken: BTreeSet<&ObjectRef> = shown.iter().flat_map(|it| &it.involved).collect();
        let mut rest = engine.candidates(Proof::Any);
        rest.retain(|it| it.involved.iter().all(|id| !taken.contains(id)));
        let bar = rest.iter().map(|it| it.support.min(Support::Recorded)).max().max(best_sure);
        rest.retain(|it| Some(it.support) >= bar);
        shown.extend(rest);
    }
    shown.sort_by_key(|it| Reverse(it.importance));
    // Pieces of text that name nothing are likelier to be more of the same trouble than another.
    let mut signatures = BTreeSet::new();
    shown.retain(|it| {
        let cause = &it.incident.cause;
        let is_first = signatures.is_empty();
        let adds = signatures.insert(cause.signature.clone()) && it.support == Support::Failing;
        is_first || adds || !cause.object.is_unnamed()
    });
    shown
}
