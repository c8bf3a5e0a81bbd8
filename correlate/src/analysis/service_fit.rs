//! A Service whose selector, port or protocol fits none of the pods that it is meant for.

use std::collections::BTreeSet;

use keelwatch_model::object::{Call, Container, Port, PortRef, Service};
use keelwatch_model::{Labels, Object, ObjectRef, kind, text};

use super::Verdict;
use super::resemblance::resembles;
use crate::graph::probes::shows_port_names;
use crate::graph::{Graph, is_ready, selects};

pub(super) fn run(graph: &Graph, object: &Object) -> Option<Verdict> {
    let service = object.service().filter(|it| !it.selector.is_empty() && object.deleting.is_none())?;
    let selected = graph.sample_selected_by(&object.id);
    if selected.is_empty() {
        return unmatched(graph, object, service);
    }
    let shows_ports = |pod: &Object| !pod.partial || pod.containers().iter().any(|it| !it.ports.is_empty());
    let pods: Vec<&Object> =
        selected.into_iter().filter(|it| shows_ports(it) && graph.running_pod(&it.id).is_some()).collect();
    // A headless Service forwards nothing, so its ports are only a label.
    if pods.is_empty() || service.ips.is_empty() {
        return None;
    }
    let containers: Vec<&Container> =
        pods.iter().flat_map(|pod| pod.containers()).filter(|it| !it.init).collect();
    let workload = graph.top(&pods[0].id).to_string();
    // A ready pod is left out of the endpoints only if it lacks the port's name.
    let is_left_out = graph.ready_endpoints(&object.id) == Some(0) && pods.iter().any(|pod| is_ready(pod));
    let knows_names = is_left_out || pods.iter().all(|pod| shows_port_names(pod));
    let fit = Fit { object, service, containers, workload, knows_names };
    fit.wrong_protocol().or_else(|| fit.wrong_target()).or_else(|| fit.unexpected_port(graph))
}

fn unmatched(graph: &Graph, object: &Object, service: &Service) -> Option<Verdict> {
    // Its workload has no pods at present, which is not the Service's fault.
    let shows_labels = |pod: &ObjectRef| graph.running_pod(pod).is_some_and(|it| !it.labels.is_empty());
    let is_idle = |it: &&Object| !it.partial || !graph.pods_of(&it.id).iter().any(shows_labels);
    if graph.workloads_behind(&object.id).iter().any(is_idle) {
        return None;
    }
    let namespace = Some(object.id.namespace.as_str());
    let has_another_service = |pod: &Object| {
        let mut others = graph.of_kind(kind::SERVICE, namespace).filter_map(Object::service);
        others.any(|other| !other.selector.is_empty() && selects(&other.selector, &pod.labels))
    };
    let pods = graph.sample_running_in(&object.id.namespace);
    let (labelled, unlabelled): (Vec<_>, Vec<_>) =
        pods.partition(|pod| !pod.partial || !pod.labels.is_empty());
    let namesake = labelled.iter().find(|pod| graph.top(&pod.id).name == object.id.name);
    let near = || {
        labelled
            .iter()
            .find(|pod| nearly_selects(&service.selector, &pod.labels) && !has_another_service(pod))
    };
    let selects_nothing =
        format!("{} selects {}, which no pod has", object.id, text::selector(service.selector.iter()));
    let Some(meant) = namesake.or_else(near) else {
        let is_certain = unlabelled.is_empty() && graph.knows_all(kind::POD, &object.id.namespace);
        return is_certain.then(|| Verdict::new("no-pods", selects_nothing));
    };
    let relevant = meant.labels.iter().filter(|(key, value)| {
        service.selector.contains_key(*key) || service.selector.values().any(|wanted| wanted == *value)
    });
    let labels = Some(text::selector(relevant))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "none of those keys".into());
    let workload = graph.top(&meant.id);
    let text = format!("{selects_nothing}; the pods of {workload} have {labels}");
    Some(Verdict::new("selector", text).with("meant", &workload))
}

/// One pair is off, by a slip in its key or its value.
fn nearly_selects(selector: &Labels, labels: &Labels) -> bool {
    let mut missed = selector.iter().filter(|(key, value)| labels.get(*key) != Some(value));
    let (Some((key, wanted)), None) = (missed.next(), missed.next()) else { return false };
    match labels.get(key) {
        Some(value) => resembles(value, wanted),
        None => labels.iter().any(|(other, value)| value == wanted && !selector.contains_key(other)),
    }
}

struct Fit<'a> {
    object: &'a Object,
    service: &'a Service,
    containers: Vec<&'a Container>,
    workload: String,
    knows_names: bool,
}

impl Fit<'_> {
    fn declared(&self) -> impl Iterator<Item = &Port> {
        self.containers.iter().flat_map(|container| &container.ports)
    }

    fn target(port: &Port) -> PortRef {
        port.target.clone().unwrap_or(PortRef::Number(port.number))
    }

    fn verdict(&self, reason: &'static str, why: &str) -> Verdict {
        Verdict::new(reason, format!("{} {why}", self.object.id)).with("meant", &self.workload)
    }

    fn wrong_protocol(&self) -> Option<Verdict> {
        self.service.ports.iter().find_map(|port| {
            let target = Self::target(port);
            // A resolver may declare one protocol and serve both.
            let offered = |declared: &Port| {
                let mut ports = self.service.ports.iter();
                ports.any(|it| it.protocol == declared.protocol && Self::target(it).names(declared))
            };
            let mut aimed_at = self.declared().filter(|declared| target.names(declared)).peekable();
            let spoken = aimed_at.peek()?.protocol;
            let why = format!(
                "forwards port {} as {}, and the pods of {} serve port {target} as {spoken}",
                port.number, port.protocol, self.workload
            );
            (!aimed_at.any(offered)).then(|| self.verdict("protocol", &why))
        })
    }

    fn wrong_target(&self) -> Option<Verdict> {
        let is_served = |target: &PortRef| {
            let mut probes = self.containers.iter().flat_map(|container| &container.probes);
            self.declared().any(|declared| target.names(declared))
                || match target {
                    PortRef::Number(_) => probes.any(|it| it.port.as_ref() == Some(target)),
                    PortRef::Name(_) => !self.knows_names,
                }
        };
        // A table of Services does not show their targets.
        let shown = self.service.ports.iter().filter(|port| port.target.is_some() || !self.object.partial);
        let missed: Vec<&Port> = shown.filter(|port| !is_served(&Self::target(port))).collect();
        let port = missed.first()?;
        let target = Self::target(port);
        // Declaring a port is optional, so a number is suspect only where every container declares its own.
        if matches!(target, PortRef::Number(_)) && self.containers.iter().any(|it| it.ports.is_empty()) {
            return None;
        }
        let declared: BTreeSet<u16> = self.declared().map(|port| port.number).collect();
        let declared: Vec<String> = declared.iter().map(u16::to_string).collect();
        let has = match target {
            PortRef::Number(_) => format!("declare only {}", declared.join(", ")),
            PortRef::Name(_) => "have no port of that name".to_owned(),
        };
        let why = format!("sends port {} to {target}, and the pods of {} {has}", port.number, self.workload);
        Some(self.verdict(if missed.len() == self.service.ports.len() { "port" } else { "one-port" }, &why))
    }

    /// One caller with the wrong port is that caller's mistake. Several that agree are the Service's, and so is one
    /// that agrees with the pods, unless the Service has a web port, which people often put before another.
    fn unexpected_port(&self, graph: &Graph) -> Option<Verdict> {
        // This settles it for nearly every Service, without going through all its callers.
        let is_answered =
            |call: &Call| call.port.is_some_and(|port| self.service.offers(port) != Some(false));
        if graph.is_called(&self.object.id, is_answered) {
            return None;
        }
        let calls: Vec<_> = graph.calls_to(&self.object.id).collect();
        let ports: BTreeSet<u16> = calls.iter().filter_map(|(_, call)| call.port).collect();
        let callers: BTreeSet<_> =
            calls.iter().filter(|(_, call)| call.port.is_some()).map(|(pod, _)| graph.top(&pod.id)).collect();
        let &called = ports.first().filter(|_| ports.len() == 1)?;
        let is_meant =
            |it: &Port| ![80, 443].contains(&it.number) && Self::target(it) == PortRef::Number(called);
        let why = match callers.len() {
            1 if !self.service.ports.iter().any(is_meant) => return None,
            1 => format!("does not offer port {called}, which its pods serve and {} calls", callers.first()?),
            all => format!("does not offer port {called}, which all {all} workloads that name it call"),
        };
        (self.service.offers(called) == Some(false)).then(|| self.verdict("port", &why))
    }
}
