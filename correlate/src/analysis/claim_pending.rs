//! A claim that should be bound by now.

use keelwatch_model::object::Detail;
use keelwatch_model::{Object, kind};

use super::Verdict;
use crate::graph::Graph;

pub(super) fn run(graph: &Graph, object: &Object) -> Option<Verdict> {
    let claim = object.claim().filter(|claim| claim.phase == "Pending" && object.deleting.is_none())?;
    let class = graph.class_of(&object.id);
    let binds_at_once =
        match class.as_ref().and_then(|class| graph.existing(class)).map(|class| &class.detail) {
            Some(Detail::StorageClass(class)) => !class.waits_for_consumer,
            _ => class.as_ref().is_none_or(|class| graph.is_absent(class)),
        };
    let pods = graph.pods_of(&object.id);
    let first_use = pods.iter().filter_map(|id| graph.running_pod(id)).map(|pod| pod.created).min();
    let since = match first_use {
        _ if binds_at_once => object.created,
        // A spare claim is not late until a pod asks for it. If that was before our time, its age is all we have.
        Some(asked) if asked > graph.entry(&object.id).map(|entry| entry.first_seen) => asked,
        Some(_) => object.created,
        // Pasted text need not show the pod that waits for it.
        None if object.uid.is_none() && !graph.knows_all(kind::POD, &object.id.namespace) => object.created,
        None => return None,
    };
    let class = claim.class.as_deref().filter(|name| !name.is_empty());
    let class = class.map_or_else(|| "no storage class".to_owned(), |name| format!("storage class {name}"));
    Some(Verdict {
        text: format!("Claim {} is Pending, with {class}", object.id.path()),
        since,
        reason: if claim.provisioner.is_some() { "provisioning" } else { "unbound" },
        ..Verdict::default()
    })
}
