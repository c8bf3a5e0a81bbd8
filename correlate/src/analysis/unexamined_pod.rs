//! A pod that no scheduler has looked at. One that had would have left it a node or a condition.

use keelwatch_model::Object;

use super::Verdict;
use crate::graph::{Graph, Health};

pub(super) fn run(graph: &Graph, object: &Object) -> Option<Verdict> {
    let pod = object.pod().filter(|pod| pod.phase == "Pending" && !pod.is_scheduled())?;
    if object.partial || object.deleting.is_some() || object.condition("PodScheduled").is_some() {
        return None;
    }
    // A scheduler that has chosen a node says nothing while it waits for the volumes.
    if graph.claims_of(&object.id).iter().any(|claim| graph.health(claim) != Health::Healthy) {
        return None;
    }
    let scheduler = pod.scheduler.as_deref().unwrap_or("default-scheduler");
    let text = format!("{} has no node, and {scheduler} has said nothing about it", object.id);
    Some(Verdict { since: object.created, ..Verdict::new("", text).with("scheduler", scheduler) })
}
