//! A quota with no room left.

use keelwatch_model::Object;
use keelwatch_model::object::{Detail, Usage};

use super::{Verdict, quantity};
use crate::graph::Graph;

pub(super) fn run(graph: &Graph, object: &Object) -> Vec<Verdict> {
    let Detail::Quota(quota) = &object.detail else { return Vec::new() };
    let judge = |(resource, Usage { used, hard }): (&String, &Usage)| {
        let (reason, limit) = (topic(resource)?, quantity::value(hard)?);
        let left = limit - quantity::value(used)?;
        let text = format!("{} has {used} of its {hard} {resource} in use", object.id);
        // A limit of zero is a ban, and meant.
        if limit > 0.0 && left <= 0.0 {
            return Some(Verdict::new(reason, text));
        }
        let (smallest, size) = (resource == "requests.storage").then(|| smallest_free_volume(graph))??;
        (size > left)
            .then(|| Verdict::new(reason, format!("{text}, and the smallest free volume holds {smallest}")))
    };
    quota.resources.iter().filter_map(judge).collect()
}

fn topic(resource: &str) -> Option<&'static str> {
    Some(match resource.rsplit('/').next()? {
        "cpu" | "requests.cpu" | "limits.cpu" => "cpu",
        "memory" | "requests.memory" | "limits.memory" => "memory",
        "pods" => "pods",
        "requests.storage" | "persistentvolumeclaims" => "storage",
        "services" | "services.nodeports" | "services.loadbalancers" => "services",
        _ => return None,
    })
}

/// A volume made by hand is sized for the claim that is meant to take it.
fn smallest_free_volume(graph: &Graph) -> Option<(&String, f64)> {
    let free = graph.free_volumes().filter_map(Object::volume);
    let sizes = free.filter_map(|it| it.capacity.as_ref()).filter_map(|it| Some((it, quantity::value(it)?)));
    sizes.min_by(|one, other| one.1.total_cmp(&other.1))
}
