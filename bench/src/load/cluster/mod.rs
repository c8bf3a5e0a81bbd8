//! A simulated cluster, as the signals that its correlator would read.
//!
//! A namespace holds twenty Deployments that call each other and a database. Each has a Service and three
//! ReplicaSets, and every node runs two DaemonSets and an agent.

mod app;
mod pod;
pub mod trouble;
mod work;

use std::collections::BTreeMap;
use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use keelwatch_model::object::{Condition, Detail, Node};
use keelwatch_model::{
    Body, Event, Finding, Labels, Listing, Object, ObjectRef, Signal, Timestamp, kind, wire,
};

use app::App;

pub const NAME: &str = "bench";
const PODS_PER_NODE: usize = 30;
const APPS_PER_NAMESPACE: usize = 20;
const REPLICAS: [usize; 10] = [2, 3, 3, 5, 5, 8, 10, 20, 30, 60];
const SECOND: u64 = 1000;
const MINUTE: u64 = 60 * SECOND;
/// When the simulation begins. Its times are milliseconds since 1970.
const START: u64 = 1_741_082_400 * SECOND;
const LONG_AGO: u64 = START - 30 * 24 * 60 * MINUTE;

#[derive(Clone)]
pub struct Cluster {
    rng: Rng,
    now: u64,
    nodes: usize,
    apps: Vec<App>,
    /// How many of the first `apps` are rolled out and log errors, and how many nodes have an agent.
    lively: (usize, usize),
    /// How many pods are replaced in a second, and how many are owed.
    churn: (f64, f64),
    errors: Vec<Vec<Finding>>,
    /// What is going to happen, by time and then in the order of planning.
    plan: BTreeMap<(u64, u64), Body>,
    serial: u64,
}

impl Cluster {
    /// It has at least `pods` pods, and as much traffic as a cluster of `lively` pods.
    pub fn new(seed: u64, pods: usize, lively: usize) -> Result<Self> {
        let nodes = pods.div_ceil(PODS_PER_NODE);
        let mut cluster = Self {
            rng: Rng::with_seed(seed),
            now: START,
            nodes,
            apps: Vec::new(),
            lively: (0, lively.div_ceil(PODS_PER_NODE)),
            churn: (lively as f64 / work::POD_LIFE_SECONDS, 0.0),
            errors: work::harmless_errors()?,
            plan: BTreeMap::new(),
            serial: 0,
        };
        cluster.add_teams(lively - 2 * cluster.lively.1);
        cluster.lively.0 = cluster.apps.len();
        cluster.add_teams(pods - 2 * nodes);
        for name in ["network-agent", "log-shipper"] {
            cluster.add(App::new(kind::DAEMON_SET, "platform", name, Vec::new()), nodes);
        }
        cluster.add(App::new(kind::DEPLOYMENT, "platform", app::COLLECTOR, Vec::new()), 3);
        for name in trouble::workloads() {
            cluster.add(App::new(kind::DEPLOYMENT, "platform", name, Vec::new()), 3);
        }
        cluster.list();
        Ok(cluster)
    }

    /// Writes what happens in the next seconds, one signal a line.
    pub fn run(&mut self, seconds: u64, output: &mut impl Write) -> Result<()> {
        for _ in 0..seconds {
            self.plan_a_second();
            self.now += SECOND;
            while let Some(next) = self.plan.first_entry().filter(|next| next.key().0 < self.now) {
                let ((at, _), body) = next.remove_entry();
                output.write_all(&wire::encode(&Signal { cluster: NAME.to_owned(), at: time(at), body }))?;
                output.write_all(b"\n")?;
            }
        }
        Ok(())
    }

    /// No further rollout begins, and no harmless error is logged.
    pub fn hold_still(&mut self) -> &mut Self {
        self.churn = (0.0, 0.0);
        self
    }

    fn add_teams(&mut self, pods: usize) {
        let mut count: usize = self.apps.iter().map(|app| app.pods.len()).sum();
        while count < pods {
            let (team, place) = (self.apps.len() / APPS_PER_NAMESPACE, self.apps.len() % APPS_PER_NAMESPACE);
            let namespace = format!("team-{team}-production");
            let name = |place: usize| format!("{}-service", super::NOUNS[place]);
            let (app, replicas) = if place == 0 {
                (App::new(kind::STATEFUL_SET, &namespace, app::DATABASE, Vec::new()), 3)
            } else {
                let peers = (1..place).rev().take(2).map(name);
                let callees = peers.chain([app::DATABASE.to_owned()]).collect();
                (
                    App::new(kind::DEPLOYMENT, &namespace, &name(place), callees),
                    REPLICAS[place % REPLICAS.len()],
                )
            };
            self.add(app, replicas);
            count += replicas;
        }
    }

    fn add(&mut self, mut app: App, replicas: usize) {
        app.number = self.apps.len();
        let created = self.rng.u64(LONG_AGO..START - 60 * MINUTE);
        app.pods = (0..replicas).map(|ordinal| self.new_pod(&app, ordinal, created)).collect();
        self.apps.push(app);
    }

    fn new_pod(&mut self, app: &App, ordinal: usize, created: u64) -> pod::Replica {
        self.serial += 1;
        let node = if app.kind == kind::DAEMON_SET { ordinal } else { self.rng.usize(..self.nodes) };
        pod::Replica { serial: self.serial, ordinal, node, created, revision: app.revision }
    }

    fn list(&mut self) {
        let mut objects: Vec<Object> = (0..self.nodes).map(|number| node(number, None)).collect();
        let namespaces = self.apps.chunk_by(|one, other| one.namespace == other.namespace);
        objects.extend(namespaces.map(|apps| object(kind::NAMESPACE, "", &apps[0].namespace, Detail::None)));
        objects.extend(self.apps.iter().flat_map(App::objects));
        objects.sort_by(|one, other| one.id.cmp(&other.id));
        let mut objects = objects.into_iter().peekable();
        while let Some(first) = objects.peek() {
            let listing = Listing { kind: first.id.kind.clone(), namespace: None, filtered: false };
            self.say(START, Body::ListingStarted(listing.clone()));
            while let Some(object) = objects.next_if(|it| it.id.kind == listing.kind) {
                self.show(START, object);
            }
            self.say(START, Body::ListingEnded(listing));
        }
    }

    fn say(&mut self, at: u64, body: Body) {
        self.serial += 1;
        self.plan.insert((at, self.serial), body);
    }

    fn show(&mut self, at: u64, object: Object) {
        self.say(at, Body::Object(Box::new(object)));
    }
}

fn time(millis: u64) -> Timestamp {
    Timestamp::UNIX_EPOCH + Duration::from_millis(millis)
}

/// The API's times are whole seconds.
fn stamp(millis: u64) -> Option<Timestamp> {
    Some(time(millis - millis % SECOND))
}

fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

fn uid(parts: &[&str]) -> String {
    let one = keelwatch_model::text::digest(parts);
    let two = keelwatch_model::text::digest(&[&one]);
    format!("{}-{}-{}-{}-{}", &one[..8], &one[8..12], &one[12..], &two[..4], &two[4..])
}

fn object(kind: &str, namespace: &str, name: &str, detail: Detail) -> Object {
    let (id, uid) = (ObjectRef::new(kind, namespace, name), Some(uid(&[kind, namespace, name])));
    Object { id, uid, created: stamp(LONG_AGO), detail, ..Object::default() }
}

fn condition(name: &str, status: bool, since: u64, [reason, message]: [&str; 2]) -> Condition {
    let [name, reason, message] = [name, reason, message].map(str::to_owned);
    Condition { name, status: Some(status), reason, message, since: stamp(since) }
}

fn event(about: &Object, at: u64, reason: &str, message: &str) -> Event {
    let series = keelwatch_model::text::digest(&[reason, message]);
    Event {
        name: format!("{}.{series}", about.id.name),
        object: about.id.clone(),
        object_uid: about.uid.clone(),
        container: None,
        warning: false,
        reason: reason.to_owned(),
        message: message.to_owned(),
        reporter: "kubelet".to_owned(),
        count: 1,
        first: time(at - at % SECOND),
        last: time(at - at % SECOND),
    }
}

fn node_name(number: usize) -> String {
    format!("ip-10-0-{}-{}.eu-west-1.compute.internal", number / 250, number % 250)
}

/// `lost` is when it stopped reporting.
fn node(number: usize, lost: Option<u64>) -> Object {
    let (name, zone) = (node_name(number), format!("eu-west-1{}", ["a", "b", "c"][number % 3]));
    let states = [
        ("MemoryPressure", ["KubeletHasSufficientMemory", "kubelet has sufficient memory available"]),
        ("DiskPressure", ["KubeletHasNoDiskPressure", "kubelet has no disk pressure"]),
        ("PIDPressure", ["KubeletHasSufficientPID", "kubelet has sufficient PID available"]),
        ("Ready", ["KubeletReady", "kubelet is posting ready status"]),
    ];
    let unknown = ["NodeStatusUnknown", "Kubelet stopped posting node status."];
    let conditions = states.map(|(state, words)| match lost {
        Some(at) => Condition { status: None, ..condition(state, false, at, unknown) },
        None => condition(state, state == "Ready", LONG_AGO, words),
    });
    Object {
        labels: labels([
            ("kubernetes.io/arch", "amd64"),
            ("kubernetes.io/os", "linux"),
            ("kubernetes.io/hostname", &name),
            ("node.kubernetes.io/instance-type", "m6i.4xlarge"),
            ("topology.kubernetes.io/region", "eu-west-1"),
            ("topology.kubernetes.io/zone", &zone),
            ("karpenter.sh/nodepool", "general"),
            ("karpenter.sh/capacity-type", "on-demand"),
        ]),
        conditions: conditions.into(),
        ..object(kind::NODE, "", &name, Detail::Node(Node::default()))
    }
}
