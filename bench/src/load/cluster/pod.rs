//! A pod at each stage of its life: a program with three probes and its addresses, beside a proxy.

use keelwatch_model::object::{
    Call, Container, ContainerState, Detail, Handler, Pod, Port, PortRef, Probe, ProbeKind, Termination,
    Toleration,
};
use keelwatch_model::{ContainerRun, Object, ObjectRef, kind};

use super::app::{App, COLLECTOR, PORT};
use super::{SECOND, condition, node_name, object, stamp, uid};

pub const PROXY: &str = "registry.example.com/platform/proxy:1.31.2";
/// From a pod's creation.
pub const RUNS_AFTER: u64 = 3 * SECOND;
pub const READY_AFTER: u64 = 10 * SECOND;
const GRACE: u64 = 30 * SECOND;

#[derive(Clone)]
pub struct Replica {
    pub serial: u64,
    pub ordinal: usize,
    pub node: usize,
    pub created: u64,
    pub revision: u32,
}

pub enum Stage {
    New,
    Scheduled,
    Creating,
    Starting,
    Ready,
    /// Its deletion was asked for then.
    Stopping(u64),
    Stopped(u64),
    /// It has not been ready since then, and this is its program's state.
    Failing {
        since: u64,
        state: Box<ContainerState>,
        restarts: u32,
        last: Option<Termination>,
    },
}

impl Replica {
    pub fn name(&self, app: &App) -> String {
        const LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
        // A prime scatters the serial numbers, and gives no two the same suffix.
        let scattered = self.serial * 1_000_003;
        let letter = |place| char::from(LETTERS[(scattered / 27_u64.pow(place) % 27) as usize]);
        let suffix: String = (0..5).map(letter).collect();
        match app.kind {
            kind::DEPLOYMENT => format!("{}-{suffix}", app.set_name(self.revision)),
            kind::STATEFUL_SET => format!("{}-{}", app.name, self.ordinal),
            _ => format!("{}-{suffix}", app.name),
        }
    }

    pub fn run(&self, app: &App, restart: u32) -> ContainerRun {
        let (namespace, pod) = (app.namespace.clone(), self.name(app));
        let uid = Some(uid(&[kind::POD, &namespace, &pod]));
        ContainerRun { namespace, pod, uid, container: "app".to_owned(), restart }
    }

    pub fn ip(&self) -> String {
        let [.., high, middle, low] = self.serial.to_be_bytes();
        format!("100.{high}.{middle}.{low}")
    }

    pub fn object(&self, app: &App, stage: Stage) -> Object {
        let (mut pod, mut deleting) = (self.spec(app), None);
        let (started, mut ready_since) = (self.created + RUNS_AFTER, self.created + READY_AFTER);
        let is_ready = matches!(stage, Stage::Ready | Stage::Stopping(_));
        let mut set = |phase: &str, state: ContainerState| {
            phase.clone_into(&mut pod.phase);
            pod.containers.iter_mut().for_each(|it| (it.state, it.ready) = (state.clone(), is_ready));
        };
        let running = ContainerState::Running { started: stamp(started) };
        match &stage {
            Stage::New | Stage::Scheduled => set("Pending", ContainerState::Unknown),
            Stage::Creating => set("Pending", waiting("ContainerCreating", "")),
            Stage::Stopped(at) => {
                set("Succeeded", ContainerState::Terminated(ended(0, "Completed", started, *at)));
            }
            _ => set("Running", running),
        }
        let mut shown = 5;
        match stage {
            Stage::New => (pod.node, pod.ips, shown) = (None, Vec::new(), 0),
            Stage::Scheduled => (pod.ips, shown) = (Vec::new(), 1),
            Stage::Creating => (pod.ips, ready_since) = (Vec::new(), self.created),
            Stage::Starting => ready_since = self.created,
            Stage::Ready => {}
            Stage::Stopping(at) => deleting = stamp(at + GRACE),
            Stage::Stopped(at) => (deleting, ready_since) = (stamp(at + GRACE), at),
            Stage::Failing { since, state, restarts, last } => {
                let program = &mut pod.containers[0];
                (program.state, program.restarts, program.last, ready_since) =
                    (*state, restarts, last, since);
                pod.containers[1].ready = true;
            }
        }
        let why =
            if is_ready { [""; 2] } else { ["ContainersNotReady", "containers with unready status: [app]"] };
        let conditions = [
            condition("PodScheduled", true, self.created, [""; 2]),
            condition("Initialized", true, self.created, [""; 2]),
            condition("PodReadyToStartContainers", !pod.ips.is_empty(), self.created, [""; 2]),
            condition("ContainersReady", is_ready, ready_since, why),
            condition("Ready", is_ready, ready_since, why),
        ];
        let (name, mut labels) = (self.name(app), app.pod_labels(self.revision));
        if app.kind == kind::STATEFUL_SET {
            labels.insert("statefulset.kubernetes.io/pod-name".to_owned(), name.clone());
        }
        let set = || ObjectRef::new(kind::REPLICA_SET, &app.namespace, app.set_name(self.revision));
        Object {
            created: stamp(self.created),
            deleting,
            labels,
            owner: Some(if app.kind == kind::DEPLOYMENT { set() } else { app.id() }),
            conditions: conditions.into_iter().take(shown).collect(),
            ..object(kind::POD, &app.namespace, &name, Detail::Pod(pod))
        }
    }

    fn spec(&self, app: &App) -> Pod {
        let port = |number, name: &str| Port { number, name: name.to_owned(), ..Port::default() };
        let probe = |kind, number, patience| {
            let port = Some(PortRef::Number(number));
            Probe { kind, handler: Handler::Http, port, delay: 5, patience }
        };
        let call = |variable: String, host: String| Call { variable, host, port: Some(PORT) };
        let peer =
            |name: &String| call(format!("{}_URL", name.to_uppercase().replace('-', "_")), name.clone());
        let traces =
            call("OTEL_EXPORTER_OTLP_ENDPOINT".into(), format!("{COLLECTOR}.platform.svc.cluster.local"));
        let has_data = app.kind == kind::STATEFUL_SET;
        let kinds = [(ProbeKind::Startup, 300), (ProbeKind::Liveness, 35), (ProbeKind::Readiness, 35)];
        let program = Container {
            name: "app".to_owned(),
            image: app.image(self.revision),
            memory_limit: Some("512Mi".to_owned()),
            ports: vec![port(PORT, "http"), port(9090, "metrics")],
            probes: kinds.map(|(kind, patience)| probe(kind, PORT, patience)).into(),
            calls: app.callees.iter().map(peer).chain([traces]).collect(),
            mounts: has_data.then(|| "/var/lib/data".to_owned()).into_iter().collect(),
            ..Container::default()
        };
        let proxy = Container {
            name: "proxy".to_owned(),
            image: PROXY.to_owned(),
            memory_limit: Some("128Mi".to_owned()),
            ports: vec![port(15021, "status")],
            probes: vec![probe(ProbeKind::Readiness, 15021, 35)],
            ..Container::default()
        };
        let tolerate = |state| Toleration {
            key: format!("node.kubernetes.io/{state}"),
            value: None,
            effect: "NoExecute".into(),
        };
        Pod {
            node: Some(node_name(self.node)),
            ips: vec![self.ip()],
            containers: vec![program, proxy],
            claims: has_data.then(|| app.claim_name(self.ordinal)).into_iter().collect(),
            tolerations: ["not-ready", "unreachable"].map(tolerate).into(),
            ..Pod::default()
        }
    }
}

pub fn waiting(reason: &str, message: &str) -> ContainerState {
    ContainerState::Waiting { reason: reason.to_owned(), message: message.to_owned() }
}

pub fn ended(exit_code: i32, reason: &str, started: u64, finished: u64) -> Termination {
    let (started, finished) = (stamp(started), stamp(finished));
    Termination { exit_code, reason: reason.to_owned(), message: String::new(), started, finished }
}
