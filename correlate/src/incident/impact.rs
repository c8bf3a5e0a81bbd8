//! Who is affected and how badly.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::{Affected, Object, ObjectRef, Replicas, Severity, kind};

use super::story::Story;
use crate::graph::{Graph, Health};
use crate::limits;
use crate::rule::{ClearedBy, Rule};

const SEVERITY_CAP: &str = "keelwatch.io/max-severity";

/// The list to announce, workloads first, and how long it would be without its cap.
pub(super) fn affected(story: &Story<'_, '_>, subjects: &BTreeSet<ObjectRef>) -> (Vec<Affected>, usize) {
    let graph = story.blame.scene.graph;
    let mut failing: BTreeMap<&ObjectRef, BTreeSet<&ObjectRef>> = BTreeMap::new();
    for suspect in story.members().map(|at| &story.blame.suspects[at]) {
        if suspect.is_alive() && graph.is_running(&suspect.key.object) {
            failing.entry(&suspect.subject).or_default().insert(&suspect.key.object);
        }
    }
    let is_wiring = story.blame.suspects[story.cause.root].rule.is_survey();
    let describe = |id: &ObjectRef| {
        let object = graph.object(id);
        let pods = object.and_then(Object::workload).and_then(|workload| {
            let desired = workload.desired.filter(|&desired| desired > 0)?;
            let seen = failing.get(id).map(|pods| u32::try_from(graph.head_count(pods)).unwrap_or(u32::MAX));
            let failing = seen.unwrap_or(desired.saturating_sub(workload.ready)).min(desired);
            // A fault in the wiring leaves every pod ready.
            (failing > 0 || !is_wiring).then_some(Replicas { failing, desired })
        });
        Affected {
            object: id.clone(),
            labels: object.map(|object| object.labels.clone()).unwrap_or_default(),
            pods,
        }
    };
    let mut ordered: Vec<&ObjectRef> = subjects.iter().collect();
    ordered.sort_by_key(|id| {
        (**id != story.cause.blamed, !kind::is_workload(&id.kind), &id.namespace, &id.name)
    });
    // Over the cap, namespaces take turns, so that each team finds something of its own in the list.
    let mut taken: BTreeMap<&str, usize> = BTreeMap::new();
    let mut turns: Vec<(usize, usize)> = Vec::new();
    for (position, id) in ordered.iter().enumerate() {
        turns.push((*taken.entry(&id.namespace).and_modify(|turn| *turn += 1).or_default(), position));
    }
    turns.sort_unstable();
    let listed: BTreeSet<usize> =
        turns.into_iter().take(limits::LISTED).map(|(_, position)| position).collect();
    (listed.into_iter().map(|position| describe(ordered[position])).collect(), subjects.len())
}

pub(super) fn severity(story: &Story<'_, '_>, subjects: &BTreeSet<ObjectRef>) -> Severity {
    let blame = story.blame;
    let graph = blame.scene.graph;
    let is_served =
        |id: &&ObjectRef| kind::is_workload(&id.kind) && ![kind::JOB, kind::CRON_JOB].contains(&&*id.kind);
    let is_shared =
        !kind::is_workload(&story.cause.blamed.kind) && subjects.iter().filter(is_served).count() > 1;
    // A fact that says little must not raise what the real cause's rule has set, unless it stands by itself.
    let roots = story.trees.iter().map(|tree| tree.root);
    let deciding = roots.filter(|&root| root == story.cause.root || blame.suspects[root].due);
    let rules: BTreeMap<_, _> =
        deciding.map(|root| &blame.suspects[root]).map(|it| (it.rule_id, it.rule)).collect();
    let judge = |impact: Severity| {
        let ceiling =
            |rule: &Rule| if rule.is_experimental() { Severity::Warning } else { Severity::Critical };
        rules.values().map(|rule| rule.severity.apply(impact).min(ceiling(rule))).max().unwrap_or(impact)
    };
    // A pod that is ready for moments between crashes serves nobody.
    let suspects = story.members().map(|at| &blame.suspects[at]);
    let looping =
        suspects.filter(|it| it.due && it.rule.cleared_by() == ClearedBy::Stable).map(|it| &it.key.object);
    let flapping = looping.filter(|pod| graph.entry(pod).is_some_and(|it| it.runs.are_short())).collect();
    let each = subjects.iter().map(|id| {
        let impact =
            if is_shared || is_down(graph, id, &flapping) { Severity::Critical } else { Severity::Warning };
        judge(impact).min(cap(graph, id))
    });
    each.max().unwrap_or_else(|| judge(Severity::Warning))
}

/// A workload that should be serving and has no ready replica.
fn is_down(graph: &Graph, id: &ObjectRef, flapping: &BTreeSet<&ObjectRef>) -> bool {
    let mut running = graph.running_pods(id).peekable();
    // A controller's count trails its pods' by a moment.
    let none_ready =
        running.peek().is_some() && !running.any(|(pod, is_ready)| is_ready && !flapping.contains(pod));
    match graph.existing(id) {
        Some(object) => {
            object.workload().is_some_and(|it| it.desired > Some(0) && (it.ready == 0 || none_ready))
        }
        None => none_ready && graph.health(id) == Health::Unhealthy,
    }
}

fn cap(graph: &Graph, id: &ObjectRef) -> Severity {
    let namespace = graph.object(&ObjectRef::cluster_scoped(kind::NAMESPACE, &id.namespace));
    match namespace.and_then(|namespace| namespace.labels.get(SEVERITY_CAP)).map(String::as_str) {
        Some("info") => Severity::Info,
        Some("warning") => Severity::Warning,
        _ => Severity::Critical,
    }
}
