//! The values that templates and comparisons can name.

use std::path::Path;

use keelwatch_model::object::Container;
use keelwatch_model::{EvidenceSource, Object, ObjectRef, Timestamp, kind};

use super::Facts;
use crate::detect::{LastWords, Observation, Repeats};
use crate::graph::{Address, servers};
use crate::rule::{Rule, Target};
use crate::scene::Scene;
use crate::time::Moment;

pub(crate) const BUILT_IN_FIELDS: &[(&str, &str)] = &[
    ("kind", "The kind of the fact's object."),
    ("namespace", "Its namespace."),
    ("name", "Its name."),
    ("object", "`namespace/name`."),
    ("age", "The seconds since the record's own object was created."),
    ("elapsed", "The seconds since the fact began."),
    ("cluster", "The cluster's name."),
    ("reason", "The record's reason."),
    ("message", "The record's text."),
    ("pod", "The pod that the record came from."),
    ("pod_namespace", "That pod's namespace."),
    ("container", "The container."),
    ("init", "`true` for an init container."),
    ("image", "The container's image."),
    ("registry", "The image's registry."),
    ("memory_limit", "The container's memory limit."),
    ("restarts", "The container's restart count."),
    ("exit_code", "The exit code of its last run."),
    ("node", "The node, or the pod's node."),
    (
        "mount",
        "The container's data volume that holds the captured `path`, or its first if that is relative or absent.",
    ),
    ("pod_ports", "The ports that a pod's containers declare."),
    ("port_declared", "`true` or `false`: whether the captured `port` is one of them, if there are any."),
    (
        "probe_sibling",
        "The handler of another probe on the same port as the captured `probe`, such as `TCP`.",
    ),
    ("probe_disagrees", "`true` if the captured `probe`'s container has another that asks a declared port."),
    (
        "port_speaks",
        "The protocol that the spec gives the captured `probe`'s port, if it is not that probe's.",
    ),
    (
        "hasty_patience",
        "The seconds that the captured `probe` gives a container to start, if they are too few.",
    ),
    ("node_selector", "A pod's node selector."),
    ("taints", "The taints that keep an unscheduled pod off the nodes that it selects."),
    ("cordoned_node", "A cordoned node that an unscheduled pod could otherwise use."),
    ("unit", "The systemd unit of a journal line."),
    ("workload", "The name of the top-level workload, or of the object if it has none."),
    ("workload_kind", "Its kind."),
    ("class", "A claim's or volume's storage class."),
    ("provisioner", "A claim's provisioner."),
    (
        "address",
        "The first address in the text that has a port or names a Service. A rule may capture `host` and `port`.",
    ),
    ("called_host", "That address without its port."),
    ("service", "The Service at that address, or behind the captured `webhook`."),
    (
        "callee",
        "That Service as `namespace/name`, or else the address. It is the same however callers spell it.",
    ),
    ("service_namespace", "Its namespace."),
    ("service_ports", "Its ports."),
    ("port_offered", "`true` or `false`: whether the address's port is one of them."),
    ("ready_endpoints", "How many of its endpoints are ready."),
    ("count", "In titles, summaries and advice: how many objects show this."),
    ("who", "In titles, summaries and advice: their workloads, by name."),
];

/// Looks a name up among what the record gave, then the rule's defaults, then the object graph.
pub(crate) struct Fields<'a> {
    pub scene: Scene<'a>,
    pub facts: &'a Facts,
    pub rule: &'a Rule,
    pub seen: &'a Observation,
    pub since: Timestamp,
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: &str) -> Option<String> {
        let default =
            || self.rule.defaults.get(name).map(|value| self.facts.remembered(name).unwrap_or(value));
        let given = self.seen.fields.get(name).map(String::as_str).or_else(default);
        given.map(str::to_owned).or_else(|| self.derive(name)).filter(|value| !value.is_empty())
    }

    pub fn target(&self, target: &Target) -> Option<ObjectRef> {
        let (graph, object, field) = (self.scene.graph, &self.seen.object, &|name: &str| self.get(name));
        match target {
            Target::Itself => Some(object.clone()),
            Target::Workload => Some(graph.top(object)),
            Target::Node => graph.node_of(object),
            Target::Uid(uid) => graph.with_uid(&uid.exact(field)?).cloned(),
            Target::Named { kind, namespace, name } => {
                Some(ObjectRef::new(kind, namespace.exact(field)?, name.exact(field)?))
            }
        }
    }

    /// Whether the comparisons that read the clock, or else the others, all hold.
    pub fn comparisons_hold(&self, with_clock: bool) -> bool {
        let mut comparisons =
            self.rule.comparisons.iter().filter(|each| each.reads_the_clock() == with_clock);
        comparisons.all(|comparison| comparison.holds(&|name| self.get(name)))
    }

    /// The addresses that the record names, with the Service or pod at each, if any.
    pub fn addresses(&self) -> Vec<(Address, Option<ObjectRef>)> {
        let fields = &self.seen.fields;
        let captured = fields.get("host").or_else(|| fields.get("address")).map(|host| {
            let address = Address::parse(host);
            Address {
                port: fields.get("port").and_then(|port| port.parse().ok()).or(address.port),
                ..address
            }
        });
        let found = match self.last_words() {
            Some(words) => words.addresses(),
            None => self.seen.addresses.get(|| Address::find_all(&self.seen.evidence.text)),
        };
        let resolve = |address: Address| {
            let answering = self.scene.graph.answering(&address.host, &self.seen.object.namespace);
            (address, answering)
        };
        let plausible =
            found.iter().cloned().map(resolve).filter(|(address, at)| address.port.is_some() || at.is_some());
        let named: Vec<_> = captured.map(resolve).into_iter().chain(plausible).collect();
        if named.is_empty() { self.implied_address().map(resolve).into_iter().collect() } else { named }
    }

    /// A database driver's error may name no address at all.
    fn implied_address(&self) -> Option<Address> {
        let own = &self.seen.evidence;
        let lines = self.last_words().map_or(std::slice::from_ref(own), |words| &words.lines);
        let logged = lines.iter().filter(|line| line.source == EvidenceSource::Log);
        let mut products = logged.flat_map(|line| servers::unreachable_in(&line.text, &line.object));
        products.find_map(|product| self.scene.graph.address_of(product, &own.object))
    }

    /// The latest failed run behind a fact whose rule quotes it, or was read from it.
    pub fn last_words(&self) -> Option<&'a LastWords> {
        let (seen, facts) = (self.seen, self.facts);
        if !self.rule.last_words && seen.repeats != Repeats::LastWords {
            return None;
        }
        let pods = self.scene.graph.pods_of(&seen.evidence.object);
        let runs = pods.iter().flat_map(|pod| facts.last_words(pod));
        let own = runs.filter(|(container, _)| seen.container.is_empty() || *container == seen.container);
        own.map(|(_, words)| words).max_by_key(|words| words.at)
    }

    pub fn webhook_service(&self) -> Option<ObjectRef> {
        self.scene.graph.webhook_service(self.seen.fields.get("webhook")?)
    }

    fn derive(&self, name: &str) -> Option<String> {
        let (graph, object, origin) = (self.scene.graph, &self.seen.object, &self.seen.evidence.object);
        let elapsed = |since| self.scene.now.past(since).as_secs().to_string();
        Some(match name {
            "kind" => object.kind.clone(),
            "namespace" => object.namespace.clone(),
            "name" => object.name.clone(),
            "object" => object.path(),
            "age" => elapsed(graph.object(origin)?.created?),
            "elapsed" => elapsed(self.since),
            "cluster" => self.scene.cluster.to_owned(),
            "message" => self.seen.evidence.text.clone(),
            "pod" if origin.kind == kind::POD => origin.name.clone(),
            "pod_namespace" if origin.kind == kind::POD => origin.namespace.clone(),
            "container" if !self.seen.container.is_empty() => self.seen.container.clone(),
            "container" => self.container()?.name.clone(),
            "init" => self.container()?.init.to_string(),
            "image" => self.container()?.image.clone(),
            "registry" => registry_of(&self.get("image")?).to_owned(),
            "memory_limit" => self.container()?.memory_limit.clone()?,
            "restarts" => self.container()?.restarts.to_string(),
            "exit_code" => {
                // A table shows when a run ended, and not how.
                let (_, ended) = self
                    .container()?
                    .last_ended()
                    .filter(|(_, it)| it.exit_code != 0 || !it.reason.is_empty())?;
                ended.exit_code.to_string()
            }
            "node" => graph.node_of(origin)?.name.clone(),
            "mount" => {
                let path = self.seen.fields.get("path").filter(|path| path.starts_with('/'));
                let holding = self
                    .container()?
                    .mounts
                    .iter()
                    .filter(|mount| path.is_none_or(|path| Path::new(path).starts_with(mount)));
                holding.rev().max_by_key(|mount| path.map(|_| mount.len()))?.clone()
            }
            "node_selector" => {
                keelwatch_model::text::selector(graph.object(origin)?.pod()?.node_selector.iter())
            }
            "taints" => graph.untolerated_taints(origin),
            "cordoned_node" => graph.cordoned_candidate(origin)?.name.clone(),
            "workload" => graph.top(object).name.clone(),
            "workload_kind" => graph.top(object).kind.clone(),
            "class" => graph.class_of(object)?.name.clone(),
            "provisioner" => graph.provisioner_name(object)?.to_owned(),
            "address" => self.addresses().first()?.0.to_string(),
            "called_host" => self.addresses().into_iter().next()?.0.host,
            _ => return self.derive_for_probe(name).or_else(|| self.derive_for_service(name)),
        })
    }

    fn derive_for_service(&self, name: &str) -> Option<String> {
        let dialled = || {
            let mut addresses = self.addresses().into_iter();
            addresses
                .find_map(|(address, at)| Some((at.filter(|id| id.kind == kind::SERVICE)?, address.port)))
        };
        let service = || self.webhook_service().map(|id| (id, None)).or_else(dialled);
        let spec = |id: &ObjectRef| self.scene.graph.object(id).and_then(Object::service);
        Some(match name {
            "service" => service()?.0.name.clone(),
            "callee" => match service() {
                Some((id, _)) => id.path(),
                None => {
                    let (address, _) = self.addresses().into_iter().next()?;
                    // A bare name means something else in each namespace.
                    let scope =
                        if address.host.contains(['.', ':']) { "" } else { &self.seen.object.namespace };
                    format!("{scope}/{address}")
                }
            },
            "service_namespace" => service()?.0.namespace.clone(),
            "service_ports" => spec(&service()?.0)?
                .ports
                .iter()
                .map(|port| port.number.to_string())
                .collect::<Vec<_>>()
                .join(", "),
            "port_offered" => {
                let (id, port) = service()?;
                spec(&id)?.offers(port?)?.to_string()
            }
            "ready_endpoints" => self.scene.graph.ready_endpoints(&service()?.0)?.to_string(),
            _ => return None,
        })
    }

    /// The container that the record names, or the pod's only one.
    pub(super) fn container(&self) -> Option<&Container> {
        let pod = self.scene.graph.object(&self.seen.evidence.object)?.pod()?;
        match &pod.containers[..] {
            [only] if self.seen.container.is_empty() => Some(only),
            all => all.iter().find(|container| container.name == self.seen.container),
        }
    }
}

/// As container runtimes read an image name: the first part is a host only if it looks like one.
fn registry_of(image: &str) -> &str {
    match image.split_once('/') {
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => host,
        _ => "docker.io",
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_image_without_a_host_is_on_docker_hub() {
        let registries =
            ["nginx:1.27", "team/app", "localhost/app", "mirror:5000/app", "quay.io/a/b@sha256:0"];
        assert_eq!(
            registries.map(super::registry_of),
            ["docker.io", "docker.io", "localhost", "mirror:5000", "quay.io"]
        );
    }
}
