//! One workload, and the objects around its pods.

use keelwatch_model::object::{Claim, Detail, EndpointSlice, Port, PortRef, Service, Volume, Workload};
use keelwatch_model::text::digest;
use keelwatch_model::{Labels, Object, ObjectRef, kind};

use super::pod::{Replica, Stage};
use super::{LONG_AGO, condition, labels, object, uid};

pub const DATABASE: &str = "postgres";
/// Every pod of the cluster is given its address.
pub const COLLECTOR: &str = "trace-collector";
pub const REGISTRY: &str = "registry.example.com";
pub const PORT: u16 = 8080;
/// The ReplicaSets of a Deployment.
pub const HISTORY: u32 = 3;

#[derive(Clone)]
pub struct App {
    pub kind: &'static str,
    pub namespace: String,
    pub name: String,
    pub number: usize,
    /// The Services of its namespace that it calls.
    pub callees: Vec<String>,
    pub revision: u32,
    pub pods: Vec<Replica>,
    /// Nothing else happens to it before this time.
    pub busy_until: u64,
}

/// How many pods are wanted, exist and are ready.
pub type Counts = [usize; 3];

impl App {
    pub fn new(kind: &'static str, namespace: &str, name: &str, callees: Vec<String>) -> Self {
        let (namespace, name) = (namespace.to_owned(), name.to_owned());
        Self { kind, namespace, name, number: 0, callees, revision: HISTORY, pods: Vec::new(), busy_until: 0 }
    }

    /// As they are while all is well.
    pub fn objects(&self) -> Vec<Object> {
        let count = self.pods.len();
        let mut objects = vec![self.workload([count; 3])];
        objects.extend(self.pods.iter().map(|pod| pod.object(self, Stage::Ready)));
        match self.kind {
            kind::DEPLOYMENT => {
                let old = (1..HISTORY).map(|back| self.replica_set(self.revision - back, [0; 3]));
                objects.extend(old.chain([self.replica_set(self.revision, [count; 3])]));
            }
            kind::STATEFUL_SET => objects.extend((0..count).flat_map(|ordinal| self.storage(ordinal))),
            _ => return objects,
        }
        objects.extend([self.service(&self.name), self.slice(count)]);
        objects
    }

    pub fn id(&self) -> ObjectRef {
        ObjectRef::new(self.kind, &self.namespace, &self.name)
    }

    pub fn image(&self, revision: u32) -> String {
        format!("{REGISTRY}/{}/{}:2.{revision}.0", self.namespace, self.name)
    }

    pub fn hash(&self, revision: u32) -> String {
        digest(&[&self.image(revision)])[..10].to_owned()
    }

    pub fn labels(&self) -> Labels {
        labels([
            ("app.kubernetes.io/name", &self.name),
            ("app.kubernetes.io/instance", &self.namespace),
            ("app.kubernetes.io/component", "server"),
            ("app.kubernetes.io/managed-by", "Helm"),
            ("team", self.namespace.trim_end_matches("-production")),
        ])
    }

    pub fn pod_labels(&self, revision: u32) -> Labels {
        let key =
            if self.kind == kind::DEPLOYMENT { "pod-template-hash" } else { "controller-revision-hash" };
        let mut labels = self.labels();
        labels.insert(key.to_owned(), self.hash(revision));
        labels
    }

    pub fn workload(&self, counts: Counts) -> Object {
        let available = ["MinimumReplicasAvailable", "Deployment has minimum availability."];
        let progressed =
            format!("ReplicaSet \"{}\" has successfully progressed.", self.set_name(self.revision));
        let conditions = [
            condition("Available", true, LONG_AGO, available),
            condition("Progressing", true, LONG_AGO, ["NewReplicaSetAvailable", &progressed]),
        ];
        let detail = self.detail(self.revision, self.labels(), counts);
        Object {
            labels: self.labels(),
            conditions: if self.kind == kind::DEPLOYMENT { conditions.into() } else { Vec::new() },
            ..object(self.kind, &self.namespace, &self.name, detail)
        }
    }

    pub fn set_name(&self, revision: u32) -> String {
        format!("{}-{}", self.name, self.hash(revision))
    }

    pub fn replica_set(&self, revision: u32, counts: Counts) -> Object {
        let detail = self.detail(revision, self.pod_labels(revision), counts);
        Object {
            labels: self.pod_labels(revision),
            owner: Some(self.id()),
            ..object(kind::REPLICA_SET, &self.namespace, &self.set_name(revision), detail)
        }
    }

    fn detail(&self, revision: u32, pod_labels: Labels, counts: Counts) -> Detail {
        let [desired, current, ready] = counts.map(|count| count as u32);
        let images = labels([("app", &self.image(revision)), ("proxy", super::pod::PROXY)]);
        let template = digest(&[&self.hash(revision)]);
        let (desired, updated) = (Some(desired), None);
        Detail::Workload(Workload { desired, current, ready, updated, images, pod_labels, template })
    }

    pub fn service(&self, selected: &str) -> Object {
        let target = Some(PortRef::Name("http".to_owned()));
        let service = Service {
            ips: vec![format!("172.20.{}.{}", self.number / 250, self.number % 250 + 2)],
            selector: labels([
                ("app.kubernetes.io/name", selected),
                ("app.kubernetes.io/instance", &self.namespace),
            ]),
            ports: vec![Port { number: PORT, name: "http".to_owned(), target, ..Port::default() }],
            load_balancer_ready: None,
        };
        Object {
            labels: self.labels(),
            ..object(kind::SERVICE, &self.namespace, &self.name, Detail::Service(service))
        }
    }

    pub fn slice(&self, ready: usize) -> Object {
        let slice = EndpointSlice { service: self.name.clone(), ready: ready as u32 };
        let mut labels = self.labels();
        labels.insert("kubernetes.io/service-name".to_owned(), self.name.clone());
        let name = format!("{}-{}", self.name, &self.hash(0)[..5]);
        Object {
            labels,
            owner: Some(ObjectRef::new(kind::SERVICE, &self.namespace, &self.name)),
            ..object(kind::ENDPOINT_SLICE, &self.namespace, &name, Detail::EndpointSlice(slice))
        }
    }

    pub fn claim_name(&self, ordinal: usize) -> String {
        format!("data-{}-{ordinal}", self.name)
    }

    fn storage(&self, ordinal: usize) -> [Object; 2] {
        let id = ObjectRef::new(kind::CLAIM, &self.namespace, self.claim_name(ordinal));
        let name = format!("pvc-{}", uid(&[&id.kind, &id.namespace, &id.name]));
        let volume = Volume {
            phase: "Bound".to_owned(),
            class: Some("gp3".to_owned()),
            claim: Some(id.clone()),
            capacity: Some("100Gi".to_owned()),
            access_modes: vec!["ReadWriteOnce".to_owned()],
        };
        let Volume { phase, class, capacity: request, access_modes, .. } = volume.clone();
        let claim =
            Claim { phase, class, request, access_modes, volume: Some(name.clone()), ..Claim::default() };
        [
            Object {
                labels: self.labels(),
                ..object(&id.kind, &id.namespace, &id.name, Detail::Claim(claim))
            },
            object(kind::VOLUME, "", &name, Detail::Volume(volume)),
        ]
    }
}
