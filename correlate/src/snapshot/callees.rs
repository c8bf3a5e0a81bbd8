//! Decides which of several servers of one product a client means, where its address comes from a ConfigMap or a
//! Secret and its driver's error names none.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::object::{Call, Detail};
use keelwatch_model::{LogOrigin, Object, ObjectRef, SavedLog, Snapshot, kind};

use crate::graph::{Graph, is_ready, servers};

const LAST_LINES: usize = 200;

/// Gives each such client a call, with no variable, to the only one of those servers that is out of service.
/// Returns the clients.
pub(super) fn infer(snapshot: &mut Snapshot, graph: &Graph) -> BTreeSet<ObjectRef> {
    let mut stopped: BTreeMap<&str, Vec<&Object>> = BTreeMap::new();
    for service in graph.of_kind(kind::SERVICE, None).filter(|it| is_out_of_service(graph, it)) {
        stopped.entry(&service.id.namespace).or_default().push(service);
    }
    let found = snapshot.logs.iter().filter_map(|log| {
        let LogOrigin::Container(run) = &log.origin else { return None };
        let host = callee(graph, log, stopped.get(run.namespace.as_str())?)?;
        Some((run.pod_ref(), (run.container.clone(), host)))
    });
    let found: BTreeMap<ObjectRef, (String, String)> = found.collect();
    for object in &mut snapshot.objects {
        let (Some((name, host)), Detail::Pod(pod)) = (found.get(&object.id), &mut object.detail) else {
            continue;
        };
        if let Some(container) = pod.containers.iter_mut().find(|it| it.name == *name) {
            container.calls.push(Call { variable: String::new(), host: host.clone(), port: None });
        }
    }
    found.into_keys().collect()
}

fn is_out_of_service(graph: &Graph, service: &Object) -> bool {
    service.service().is_some_and(|it| service.partial || !it.selector.is_empty())
        && graph.ready_endpoints(&service.id).is_none_or(|ready| ready == 0)
        && !graph.sample_selected_by(&service.id).into_iter().any(is_ready)
}

fn callee(graph: &Graph, log: &SavedLog, stopped: &[&Object]) -> Option<String> {
    let client = log.origin.object();
    let lines = log.lines.iter().rev().take(LAST_LINES).filter(|line| !line.text.starts_with([' ', '\t']));
    let product = lines.flat_map(|line| servers::unreachable_in(&line.text, &client)).next()?;
    if graph.address_of(product, &client).is_some() {
        return None;
    }
    // A Service for a role that is vacant, such as a replica's, has no workload and stops nobody.
    let has_workload = |service: &&Object| !graph.workloads_behind(&service.id).is_empty();
    let mut named: Vec<&Object> = stopped.iter().copied().filter(|it| it.id.name.contains(product)).collect();
    named.retain(has_workload);
    // One server's further Services are named after its first.
    let first = &named.first()?.id.name;
    named.iter().all(|it| it.id.name.starts_with(first)).then(|| first.clone())
}
