//! Finds the container that a pasted event or log is about, which kubectl seldom prints.

use std::collections::BTreeMap;

use keelwatch_model::object::{Container, ContainerState, Detail};
use keelwatch_model::{ContainerRun, Event, LogOrigin, Object, ObjectRef, Snapshot};

use crate::graph::{Graph, Health};

/// The kubelet files these under one container.
const ABOUT_A_CONTAINER: [&str; 8] = [
    "Failed",
    "BackOff",
    "Unhealthy",
    "Killing",
    "Started",
    "InspectFailed",
    "ErrImageNeverPull",
    "FailedPostStartHook",
];

/// How the run that wrote a log has fared.
pub(crate) enum Outcome {
    Failed,
    /// It runs, and has never become ready.
    Stuck,
    Fine,
}

pub(crate) fn outcome_of(graph: &Graph, run: &ContainerRun, ended: bool) -> Outcome {
    let (pod, health) = (graph.object(&run.pod_ref()), graph.health(&run.pod_ref()));
    let container = pod.into_iter().flat_map(Object::containers).find(|it| it.name == run.container);
    let Some(container) = container.filter(|_| health != Health::Unknown) else {
        return if health == Health::Healthy { Outcome::Fine } else { Outcome::Failed };
    };
    match &container.state {
        ContainerState::Terminated(end) if end.exit_code == 0 && container.restarts == 0 => Outcome::Fine,
        ContainerState::Terminated(_) | ContainerState::Waiting { .. } => Outcome::Failed,
        _ if container.restarts > 0 && (ended || !container.ready) => Outcome::Failed,
        _ if health == Health::Unhealthy && !container.ready => Outcome::Stuck,
        _ => Outcome::Fine,
    }
}

pub(super) fn complete(snapshot: &mut Snapshot) {
    let mut pods: BTreeMap<ObjectRef, &mut Object> =
        snapshot.objects.iter_mut().filter(|it| it.pod().is_some()).map(|it| (it.id.clone(), it)).collect();
    for log in &mut snapshot.logs {
        let LogOrigin::Container(run) = &mut log.origin else { continue };
        if let Some(pod) = pods.get_mut(&run.pod_ref()) {
            run.container = settle_on(pod, Some(&run.container), |_| false);
        }
        // Of two logs of one container, that of the run which ended tells why.
        run.restart = run.restart.max(u32::from(log.ended));
    }
    for event in &mut snapshot.events {
        let Some(pod) = pods.get_mut(&event.object) else { continue };
        if event.reason == "FailedScheduling" && pod.condition("PodScheduled").is_none() {
            // The scheduler has been here, so its condition was cut from the text.
            pod.partial = true;
        }
        if ABOUT_A_CONTAINER.contains(&event.reason.as_str()) {
            event.container = Some(settle_on(pod, event.container.as_ref(), |it| is_meant(event, it)));
        }
    }
    pods.into_values().for_each(fill_in);
}

/// The `given` container, or the one that is `meant`, or the one that fails.
fn settle_on(pod: &mut Object, given: Option<&String>, meant: impl Fn(&Container) -> bool) -> String {
    let given = given.filter(|name| !name.is_empty() && !name.starts_with(ObjectRef::UNNAMED));
    let Detail::Pod(pod) = &mut pod.detail else { return String::new() };
    if pod.containers.is_empty() {
        pod.containers.push(Container::default());
    }
    let is_nameless = |it: &Container| it.name.is_empty() || it.name.starts_with(ObjectRef::UNNAMED);
    let is_given = |it: &Container| Some(&it.name) == given;
    let candidates =
        pod.containers.iter_mut().filter(|it| given.is_none() || is_given(it) || is_nameless(it));
    let best = candidates.rev().max_by_key(|it| (is_given(it), meant(it), distress(it)));
    let Some(best) = best else { return given.cloned().unwrap_or_default() };
    if is_nameless(best) && (given.is_some() || best.name.is_empty()) {
        best.name = given.cloned().unwrap_or_else(|| ObjectRef::unnamed(1));
    }
    best.name.clone()
}

fn distress(container: &Container) -> u8 {
    match &container.state {
        // It is waiting for another container.
        ContainerState::Waiting { reason, .. } if reason == "PodInitializing" => 1,
        ContainerState::Waiting { .. } => 5,
        ContainerState::Terminated(ended) if ended.exit_code != 0 => 5,
        ContainerState::Terminated(_) if container.init => 0,
        _ if !container.ready => 4,
        _ if container.restarts > 0 => 3,
        _ => 2,
    }
}

fn is_meant(event: &Event, container: &Container) -> bool {
    let (message, name) = (&event.message, &container.name);
    let words = || message.split([' ', '"', ',']);
    let is_named = words()
        .zip(words().skip(1))
        .any(|(word, next)| word.trim_end_matches(':').eq_ignore_ascii_case("container") && next == name);
    let is_probed =
        container.probes.iter().filter(|probe| message.starts_with(probe.kind.name())).any(|probe| {
            let mut ports =
                container.ports.iter().filter(|it| probe.port.as_ref().is_some_and(|port| port.names(it)));
            let asked = ports
                .next()
                .map(|it| it.number.to_string())
                .or_else(|| probe.port.as_ref().map(ToString::to_string));
            asked.is_some_and(|port| message.contains(&format!(":{port}")))
        });
    is_named || is_probed || (!container.image.is_empty() && words().any(|word| word == container.image))
}

/// `describe` prints no time with a condition, and a table no container's name.
fn fill_in(object: &mut Object) {
    let Detail::Pod(pod) = &mut object.detail else { return };
    for (container, nth) in pod.containers.iter_mut().zip(1..).filter(|(it, _)| it.name.is_empty()) {
        container.name = ObjectRef::unnamed(nth + 1);
    }
    let started = pod.containers.iter().filter_map(|container| match container.state {
        ContainerState::Running { started } => started.or(container.last.as_ref().and_then(|it| it.finished)),
        _ => None,
    });
    let ready = object.conditions.iter_mut().find(|it| it.name == "Ready" && it.status == Some(true));
    if let Some(ready) = ready {
        ready.since = ready.since.or(started.max()).or(object.created);
    }
}
