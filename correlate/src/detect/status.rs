//! Observations from an object's status, and from analyses of it.

use keelwatch_model::object::{Condition, Container, ContainerState, Termination};
use keelwatch_model::{Object, ObjectRef, Timestamp};

use super::{Observation, Probe};
use crate::analysis::Analysis;
use crate::catalogue::Catalogue;
use crate::clock::is_plausible;
use crate::rule::Source;
use crate::scene::{Occasion, Scene};

/// What is new in `object` since `before`, or everything it shows when it is seen for the first time.
pub(crate) fn status(
    catalogue: &Catalogue,
    object: &Object,
    before: Option<&Object>,
    now: Timestamp,
) -> Vec<Observation> {
    let mut probes = Vec::new();
    for condition in &object.conditions {
        if before.and_then(|old| old.condition(&condition.name)) != Some(condition) {
            probes.push(of_condition(object, condition, now));
        }
    }
    for taint in object.node().into_iter().flat_map(|node| &node.taints) {
        if before.and_then(Object::node).is_none_or(|old| !old.taints.contains(taint)) {
            let shown = Some(format!("{} has the taint {}:{}", object.id, taint.key, taint.effect));
            let probe = Probe::of(Source::Taint, object, &taint.value, now);
            probes.push(Probe { reason: &taint.key, type_: &taint.effect, shown, ..probe });
        }
    }
    if let Some(pod) = object.pod() {
        let old = before.and_then(Object::pod);
        if old.is_none_or(|old| {
            (&old.phase, &old.reason, &old.message) != (&pod.phase, &pod.reason, &pod.message)
        }) {
            // A pod that failed before we looked is dated by when it stopped being ready.
            let stopped = unready_since(object);
            let at = past_or_now(stopped.filter(|_| old.is_none()), now);
            let shown =
                pod.message.is_empty().then(|| format!("{} is {} {}", object.id, pod.phase, pod.reason));
            let probe = Probe::of(Source::Pod, object, &pod.message, at);
            probes.push(Probe { reason: &pod.reason, type_: &pod.phase, shown, ..probe });
        }
        // Being killed for a rollout or a drain is not a failure.
        for container in pod.containers.iter().filter(|_| object.deleting.is_none()) {
            let was = old.and_then(|old| old.containers.iter().find(|old| old.name == container.name));
            probes.extend(of_waiting(object, container, was, now));
            probes.extend(of_failure(object, container, was, now));
        }
    }
    probes.iter().flat_map(|probe| probe.observe(catalogue, |_| true)).collect()
}

/// What the analyses that run at this review find.
pub(crate) fn due_analyses(scene: Scene<'_>) -> Vec<Observation> {
    let of_trouble = |object| analyses(scene, &Analysis::OF_TROUBLE, object);
    let mut found: Vec<_> = if scene.is_snapshot() {
        // Between two crashes a pod looks well.
        scene.graph.all().flat_map(of_trouble).collect()
    } else {
        scene.graph.troubled_and_followed().flat_map(of_trouble).collect()
    };
    let survey = |object| analyses(scene, &Analysis::SURVEYS, object);
    match scene.occasion {
        Occasion::Routine => {}
        Occasion::Sweep => {
            found.extend(scene.shortlist.iter().filter_map(|id| scene.graph.existing(id)).flat_map(survey))
        }
        Occasion::Snapshot(_) => found.extend(Analysis::surveyed(scene.graph).flat_map(survey)),
    }
    found
}

pub(crate) fn analyses(
    Scene { catalogue, graph, now, .. }: Scene<'_>,
    which: &[Analysis],
    object: &Object,
) -> Vec<Observation> {
    let mut found = Vec::new();
    for &analysis in which {
        for verdict in analysis.run(graph, object, now) {
            let probe = Probe {
                container: &verdict.container,
                reason: verdict.reason,
                since: verdict.since.unwrap_or(now),
                fields: verdict.fields,
                ..Probe::of(Source::Analysis, object, &verdict.text, now)
            };
            found.extend(probe.observe(catalogue, |condition| condition.analysis == Some(analysis)));
        }
    }
    found
}

fn of_condition<'a>(object: &'a Object, condition: &'a Condition, now: Timestamp) -> Probe<'a> {
    let status = condition.status.into();
    let shown = || format!("{} has {}={status:?} {}", object.id, condition.name, condition.reason);
    Probe {
        reason: &condition.reason,
        type_: &condition.name,
        status: Some(status),
        shown: condition.message.is_empty().then(shown),
        since: condition.since.unwrap_or(now),
        ..Probe::of(Source::Condition, object, &condition.message, now)
    }
}

fn of_waiting<'a>(
    object: &'a Object,
    container: &'a Container,
    was: Option<&Container>,
    now: Timestamp,
) -> Option<Probe<'a>> {
    let ContainerState::Waiting { reason, message } = &container.state else { return None };
    if was.is_some_and(|was| was.state == container.state && was.restarts == container.restarts) {
        return None;
    }
    // Waiting out a back-off is no new failure, so it is dated by the crash.
    let crashed =
        container.last.as_ref().and_then(|ended| ended.finished).filter(|_| reason == "CrashLoopBackOff");
    let at = past_or_now(crashed, now);
    let unready = unready_since(object);
    let shown = message.is_empty().then(|| format!("{} is waiting: {reason}", spoken(container)));
    let since = unready.filter(|_| was.is_none()).unwrap_or(at);
    Some(Probe {
        container: &container.name,
        reason,
        shown,
        since,
        ..Probe::of(Source::Waiting, object, message, at)
    })
}

fn of_failure<'a>(
    object: &'a Object,
    container: &'a Container,
    was: Option<&Container>,
    now: Timestamp,
) -> Option<Probe<'a>> {
    let (_, ended) = container.last_ended().filter(|(_, ended)| is_failure(ended))?;
    if was.and_then(Container::last_ended).is_some_and(|(_, known)| known == ended) {
        return None;
    }
    let how = format!("{} ended with {} (exit code {})", spoken(container), ended.reason, ended.exit_code);
    Some(Probe {
        container: &container.name,
        reason: &ended.reason,
        shown: Some(if ended.message.is_empty() { how } else { format!("{how}: {}", ended.message) }),
        fields: [("exit_code".to_owned(), ended.exit_code.to_string())].into(),
        ..Probe::of(Source::Terminated, object, &ended.message, past_or_now(ended.finished, now))
    })
}

/// A table of pods names no container.
fn spoken(container: &Container) -> String {
    if container.name.starts_with(ObjectRef::UNNAMED) {
        "A container".into()
    } else {
        format!("Container {}", container.name)
    }
}

fn past_or_now(at: Option<Timestamp>, now: Timestamp) -> Timestamp {
    at.filter(|&at| is_plausible(at)).map_or(now, |at| at.min(now))
}

fn unready_since(pod: &Object) -> Option<Timestamp> {
    pod.condition("Ready").and_then(|ready| ready.since).or(pod.created)
}

fn is_failure(ended: &Termination) -> bool {
    // The kubelet reports a container that it has lost track of, or never started, as killed.
    ended.reason == "OOMKilled" || (ended.exit_code != 0 && ended.reason != "ContainerStatusUnknown")
}
