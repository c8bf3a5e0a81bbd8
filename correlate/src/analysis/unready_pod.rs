//! A pod that should be serving and is not, whatever the reason.

use keelwatch_model::Object;

use super::Verdict;
use crate::graph::{Graph, Health, is_finished};

pub(super) fn run(graph: &Graph, object: &Object) -> Option<Verdict> {
    let pod = object.pod().filter(|_| !is_finished(object) && object.deleting.is_none())?;
    if graph.health(&object.id) != Health::Unhealthy {
        return None;
    }
    let (reason, state, condition) = match (pod.is_scheduled(), pod.phase.as_str()) {
        (false, _) => ("unscheduled", "has no node", object.condition("PodScheduled")),
        (_, "Pending") => ("starting", "has not started", object.condition("Ready")),
        _ => ("running", "is not ready", object.condition("Ready")),
    };
    // A queueing system holds such a pod back on purpose.
    if condition.is_some_and(|condition| condition.reason == "SchedulingGated") {
        return None;
    }
    let said = condition.map(|condition| condition.message.as_str()).filter(|message| !message.is_empty());
    let text = format!("Pod {} {state}", object.id.path());
    Some(Verdict {
        reason,
        text: said.map_or(text.clone(), |message| format!("{text}: {message}")),
        since: condition.and_then(|condition| condition.since).or(object.created),
        ..Verdict::default()
    })
}
