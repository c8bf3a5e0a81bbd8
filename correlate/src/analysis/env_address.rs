//! An address in a workload's environment that names no Service, or a port that its Service lacks.

use std::collections::BTreeSet;

use keelwatch_model::object::Call;
use keelwatch_model::{Object, ObjectRef, kind};

use super::Verdict;
use super::resemblance::resembles;
use crate::graph::{Graph, is_ready, selects};

const DATABASES: [&str; 8] =
    ["db", "database", "mysql", "mariadb", "postgres", "postgresql", "mongo", "mongodb"];

pub(super) fn run(graph: &Graph, pod: &Object) -> Vec<Verdict> {
    let judge = |(container, call): (&String, &Call)| {
        let ((reason, why), given) = if call.host.is_empty() {
            (lone_port(graph, pod, call)?, format!("{}={}", call.variable, call.port?))
        } else {
            (fault(graph, pod, call)?, call.to_string())
        };
        let verdict = Verdict::new(reason, format!("{} is given {given}, {why}", graph.top(&pod.id)))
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
        // Its own name may be there for links, or for peers that call its pods directly.
        let service = graph
            .object(&id)?
            .service()
            .filter(|it| it.selector.is_empty() || !selects(&it.selector, &pod.labels))?;
        let ports: Vec<String> = service.ports.iter().map(|port| port.number.to_string()).collect();
        let (port, why) = (call.port?, format!("and {id} offers only {}", ports.join(", ")));
        return match service.offers(port) {
            Some(offered) => (!offered).then_some(("port", why)),
            // The pods of a headless Service may listen on ports that it does not list.
            None => (!is_ready(pod) && is_unheard_of(graph, &id, port)).then_some(("lone-port", why)),
        };
    }
    let Some(wanted) = wanted_service(graph, &call.host, home).filter(|wanted| graph.is_absent(wanted))
    else {
        let local = graph.existing(&ObjectRef::new(kind::SERVICE, home, call.host.split('.').next()?))?;
        return Some(("elsewhere", format!("which does not lead to {}", local.id)));
    };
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
    let own = graph.top(&pod.id).name.clone();
    let offers = |it: &Object| it.service()?.offers(call.port?);
    // A much longer name, such as an exporter's, is meant only if it has the port.
    let could_serve = |it: &Object| offers(it).unwrap_or(it.id.name.len() <= wanted.name.len() + 2);
    let similar = neighbours()
        .filter(|it| it.id.name != own && resembles(&it.id.name, &wanted.name) && could_serve(it))
        .min_by_key(|it| it.id.name.len().abs_diff(wanted.name.len()));
    let elsewhere = || graph.services_named(&wanted.name).next();
    let stem = call.variable.rsplit_once('_').map_or("", |(stem, _)| stem);
    let by_variable = || {
        let is_meant = |it: &&Object| it.id.name != own && resembles(&it.id.name, stem);
        neighbours().filter(is_meant).find(|it| offers(it) == Some(true))
    };
    Some(match similar.or_else(elsewhere).or_else(by_variable) {
        Some(near) => ("near-miss", format!("{missing}; the nearest is {}", near.id)),
        None => ("absent", missing),
    })
}

fn is_unheard_of(graph: &Graph, service: &ObjectRef, port: u16) -> bool {
    let listed = graph.object(service).and_then(Object::service).map_or(&[][..], |it| &it.ports);
    let containers = graph.sample_selected_by(service).into_iter().flat_map(Object::containers);
    let declared: Vec<u16> = containers.flat_map(|it| &it.ports).map(|it| it.number).collect();
    !listed.is_empty()
        && !declared.is_empty()
        && !declared.contains(&port)
        && listed.iter().all(|it| it.number != port)
}

/// `MYSQL_PORT` is taken to be for the Services with `mysql` in their name, and `DB_PORT` for any database's.
fn lone_port(graph: &Graph, pod: &Object, call: &Call) -> Option<(&'static str, String)> {
    let (port, word) = (call.port?, call.variable.rsplit('_').nth(1)?.to_lowercase());
    let is_own = pod.containers().iter().flat_map(|it| &it.ports).any(|own| own.number == port);
    let is_meant = |part: &str| {
        part == word
            || (["db", "database", "datasource"].contains(&word.as_str()) && DATABASES.contains(&part))
    };
    let named = graph
        .of_kind(kind::SERVICE, Some(&pod.id.namespace))
        .filter(|it| it.id.name.split('-').any(is_meant));
    // These words are in the names of Services of every sort.
    let offered: BTreeSet<u16> = named
        .filter(|_| !["service", "server", "app"].contains(&word.as_str()))
        .filter_map(Object::service)
        .flat_map(|service| service.ports.iter().map(|port| port.number))
        .collect();
    let ports: Vec<String> = offered.iter().map(u16::to_string).collect();
    (!is_own && !offered.is_empty() && !offered.contains(&port))
        .then(|| ("lone-port", format!("and the Services named for {word} offer only {}", ports.join(", "))))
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
