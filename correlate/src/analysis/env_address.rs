//! An address in a workload's environment that names no Service, or a port that its Service lacks.

use keelwatch_model::object::Call;
use keelwatch_model::{Object, ObjectRef, kind};

use super::Verdict;
use super::resemblance::resembles;
use crate::graph::Graph;

pub(super) fn run(graph: &Graph, pod: &Object) -> Vec<Verdict> {
    let judge = |(container, call): (&String, &Call)| {
        let (reason, why) = fault(graph, pod, call)?;
        let verdict = Verdict::new(reason, format!("{} is given {call}, {why}", graph.top(&pod.id)))
            .with("variable", &call.variable)
            .with("host", &call.host)
            .about(container);
        Some(call.port.into_iter().fold(verdict, |verdict, port| verdict.with("port", port)))
    };
    let containers = pod.containers().iter();
    containers.flat_map(|it| it.calls.iter().map(|call| (&it.name, call))).filter_map(judge).collect()
}

fn fault(graph: &Graph, pod: &Object, call: &Call) -> Option<(&'static str, String)> {
    let home = &pod.id.namespace;
    if let Some(id) = graph.answering(&call.host, home) {
        let service = graph.object(&id)?.service()?;
        let ports: Vec<String> = service.ports.iter().map(|port| port.number.to_string()).collect();
        return (!service.offers(call.port?)?)
            .then(|| ("port", format!("and {id} offers only {}", ports.join(", "))));
    }
    let wanted = wanted_service(graph, &call.host, home)?;
    let local = ObjectRef::new(kind::SERVICE, home, &wanted.name);
    if !graph.is_absent(&wanted) {
        return graph
            .existing(&local)
            .map(|_| ("absent", format!("which is not in the namespace of {local}")));
    }
    let missing = format!("and there is no {wanted}");
    if graph.entry(&wanted).is_some() {
        return Some(("no-service", format!("and {wanted} has been deleted")));
    }
    let neighbours = || graph.of_kind(kind::SERVICE, Some(&wanted.namespace));
    let namesake = [kind::DEPLOYMENT, kind::STATEFUL_SET]
        .into_iter()
        .find_map(|kind| graph.existing(&ObjectRef::new(kind, &wanted.namespace, &wanted.name)));
    if let Some(workload) = namesake {
        return Some(match graph.services_of(workload).first() {
            Some(service) => ("near-miss", format!("{missing}; {} is behind {}", workload.id, service.id)),
            None => ("no-service", format!("{missing} in front of {}", workload.id)),
        });
    }
    // A workload's own Service resembles the names of all its helpers.
    let own = graph.top(&pod.id).name;
    let similar = neighbours()
        .filter(|it| it.id.name != own && resembles(&it.id.name, &wanted.name))
        .min_by_key(|it| it.id.name.len().abs_diff(wanted.name.len()));
    let elsewhere = || graph.of_kind(kind::SERVICE, None).find(|it| it.id.name == wanted.name);
    Some(match similar.or_else(elsewhere) {
        Some(near) => ("near-miss", format!("{missing}; the nearest is {}", near.id)),
        None => ("absent", missing),
    })
}

/// `None` for a name that may well be outside the cluster.
fn wanted_service(graph: &Graph, host: &str, home: &str) -> Option<ObjectRef> {
    let is_qualified = host.split('.').any(|label| label == "svc");
    let is_namespace = |name: &str| {
        name == home
            || graph.existing(&ObjectRef::cluster_scoped(kind::NAMESPACE, name)).is_some()
            || graph.of_kind(kind::SERVICE, Some(name)).next().is_some()
    };
    match host.split('.').take_while(|label| *label != "svc").collect::<Vec<_>>()[..] {
        // Node names resolve too, in many clusters.
        [name] if graph.existing(&ObjectRef::cluster_scoped(kind::NODE, name)).is_none() => {
            Some(ObjectRef::new(kind::SERVICE, home, name))
        }
        [.., name, namespace] if is_qualified || is_namespace(namespace) => {
            Some(ObjectRef::new(kind::SERVICE, namespace, name))
        }
        _ => None,
    }
}
