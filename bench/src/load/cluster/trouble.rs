//! The faults that can be planted in the cluster. Each method gives the causes that must then be found.

use keelwatch_model::object::ContainerState;
use keelwatch_model::{Body, Event, FailedRun, LogLine, kind};

use super::app::{App, COLLECTOR, PORT, REGISTRY};
use super::pod::{Replica, Stage, ended, waiting};
use super::{Cluster, MINUTE, SECOND, condition, event, node, time};

const LOGIN: &str = "planted-login";
const IMAGE: &str = "planted-image";
const SELECTOR: &str = "planted-selector";
const LATE: &str = "planted-late";
const CROWD: &str = "planted-crowd";
/// How long a storm's pods go on failing, which is past the longest settle time.
pub const STORM_SECONDS: u64 = 210;
/// They all begin to within this time.
const AT_ONCE: u64 = 5 * SECOND;
/// A lasting fault is repeated at the kubelet's longest back-off.
const LONGEST_BACK_OFF: u64 = 5 * MINUTE;

/// A signature, and the name of what it blames if only one will do.
pub type Cause = (&'static str, Option<&'static str>);

/// The Deployments that are there to fail.
pub fn workloads() -> [&'static str; 5] {
    [LOGIN, IMAGE, SELECTOR, LATE, CROWD]
}

enum Failure {
    /// The reason, the exit code and the last line.
    Crash(&'static str, i32, String),
    Pull(&'static str),
}

impl Cluster {
    /// Three faults that stay for so many seconds.
    pub fn plant_lasting(&mut self, seconds: u64) -> Vec<Cause> {
        let refused = "FATAL: password authentication failed for user \"orders\"";
        self.fail_all(self.find(LOGIN), &Failure::Crash("Error", 1, refused.to_owned()), seconds);
        self.fail_all(self.find(IMAGE), &Failure::Pull("not found"), seconds);
        self.show(self.now + SECOND, self.apps[self.find(SELECTOR)].service("planted-selecter"));
        vec![
            ("dependency.bad-credentials", Some(LOGIN)),
            ("image.not-found", Some(IMAGE)),
            ("network.selector-mismatch", Some(SELECTOR)),
        ]
    }

    pub fn plant_another(&mut self, seconds: u64) -> Vec<Cause> {
        let untrusted = "fetching rates: x509: certificate signed by unknown authority";
        self.fail_all(self.find(LATE), &Failure::Crash("Error", 1, untrusted.to_owned()), seconds);
        vec![("dependency.tls", Some(LATE))]
    }

    /// The pods of some hundreds of Deployments cannot pull.
    pub fn lose_registry(&mut self, pods: usize) -> Vec<Cause> {
        let failure = Failure::Pull("failed to do request: dial tcp 10.9.0.4:443: i/o timeout");
        self.fail_many(kind::DEPLOYMENT, pods, &failure);
        vec![("image.registry-unreachable", Some(REGISTRY))]
    }

    /// The pods of the DaemonSets crash for want of a server, which has run out of memory.
    pub fn lose_server(&mut self, pods: usize) -> Vec<Cause> {
        self.fail_all(self.find(COLLECTOR), &Failure::Crash("OOMKilled", 137, String::new()), STORM_SECONDS);
        let line =
            format!("fatal: dial tcp {COLLECTOR}.platform.svc.cluster.local:{PORT}: connection refused");
        self.fail_many(kind::DAEMON_SET, pods, &Failure::Crash("Error", 1, line));
        vec![("workload.oom-killed", Some(COLLECTOR))]
    }

    /// As many nodes as hold that many pods stop reporting.
    pub fn lose_nodes(&mut self, pods: usize) -> Vec<Cause> {
        let (at, nodes) = (self.now, pods.div_ceil(super::PODS_PER_NODE));
        (0..nodes).for_each(|number| self.show(at, node(number, Some(at))));
        for number in 0..self.apps.len() {
            let app = self.apps[number].clone();
            let lost: Vec<&Replica> = app.pods.iter().filter(|pod| pod.node < nodes).collect();
            if lost.is_empty() || app.busy_until > at {
                continue;
            }
            for pod in &lost {
                let (at, mut object) = (at + self.rng.u64(..AT_ONCE), pod.object(&app, Stage::Ready));
                object.conditions.pop();
                object.conditions.push(condition("Ready", false, at, [""; 2]));
                let warning =
                    Event { warning: true, ..event(&object, at, "NodeNotReady", "Node is not ready") };
                self.say(at, Body::Event(warning));
                self.show(at, object);
            }
            self.count_ready(number, app.pods.len() - lost.len());
        }
        vec![("node.not-ready", None)]
    }

    /// One Deployment grows by that many pods, and no node has room.
    pub fn overcrowd(&mut self, pods: usize) -> Vec<Cause> {
        let app = self.apps[self.find(CROWD)].clone();
        let full = format!("0/{0} nodes are available: {0} Insufficient cpu.", self.nodes);
        for ordinal in 0..pods {
            let at = self.now + self.rng.u64(..AT_ONCE);
            let mut object = self.new_pod(&app, ordinal, at).object(&app, Stage::New);
            self.show(at, object.clone());
            let warning = Event { warning: true, ..event(&object, at, "FailedScheduling", &full) };
            self.say(at + 50, Body::Event(warning));
            object.conditions.push(condition("PodScheduled", false, at, ["Unschedulable", &full]));
            self.show(at + 50, object);
        }
        let counts = [app.pods.len() + pods, app.pods.len() + pods, app.pods.len()];
        self.show(self.now + AT_ONCE, app.replica_set(app.revision, counts));
        self.show(self.now + AT_ONCE, app.workload(counts));
        vec![("scheduling.cpu", Some(CROWD))]
    }

    fn find(&self, name: &str) -> usize {
        self.apps.iter().rposition(|app| app.name == name).expect("the cluster is made with it")
    }

    fn fail_many(&mut self, kind: &str, pods: usize, failure: &Failure) {
        let mut failing = 0;
        for number in 0..self.apps.len() {
            let app = &self.apps[number];
            if failing < pods && app.kind == kind && app.busy_until <= self.now {
                failing += app.pods.len();
                self.fail_all(number, failure, STORM_SECONDS);
            }
        }
    }

    fn fail_all(&mut self, number: usize, failure: &Failure, seconds: u64) {
        let (app, end) = (self.apps[number].clone(), self.now + seconds * SECOND);
        for pod in &app.pods {
            let since = self.now + self.rng.u64(SECOND..AT_ONCE);
            let (mut at, mut back_off) = (since, 10 * SECOND);
            for attempt in 0.. {
                match failure {
                    Failure::Crash(reason, code, line) => {
                        self.crash(&app, pod, (since, at, attempt), (reason, *code, line));
                    }
                    Failure::Pull(why) => self.fail_to_pull(&app, pod, (since, at, attempt), why),
                }
                (at, back_off) = (at + back_off + 2 * SECOND, (2 * back_off).min(LONGEST_BACK_OFF));
                if at > end {
                    break;
                }
            }
        }
        self.count_ready(number, 0);
    }

    fn count_ready(&mut self, number: usize, ready: usize) {
        self.apps[number].busy_until = u64::MAX;
        let (app, at) = (&self.apps[number], self.now + AT_ONCE);
        let counts = [app.pods.len(), app.pods.len(), ready];
        let mut objects = vec![app.workload(counts)];
        objects.extend((app.kind == kind::DEPLOYMENT).then(|| app.replica_set(app.revision, counts)));
        objects.extend((app.kind != kind::DAEMON_SET).then(|| app.slice(ready)));
        objects.into_iter().for_each(|object| self.show(at, object));
    }

    fn crash(&mut self, app: &App, pod: &Replica, turn: (u64, u64, u32), how: (&str, i32, &str)) {
        let ((since, at, restarts), (reason, code, line)) = (turn, how);
        let end = ended(code, reason, if restarts == 0 { pod.created } else { at - SECOND }, at);
        let state =
            |state, last| pod.object(app, Stage::Failing { since, state: Box::new(state), restarts, last });
        self.show(at, state(ContainerState::Terminated(end.clone()), None));
        let starting = ["starting", "read the configuration", "listening on :9090", "connecting"];
        let texts =
            starting.into_iter().map(|text| format!("level=info msg=\"{text}\"")).chain([line.to_owned()]);
        let lines =
            texts.filter(|text| !text.is_empty()).map(|text| LogLine { at: time(at), text }).collect();
        self.say(at + 100, Body::FailedRun(FailedRun { run: pod.run(app, restarts), lines }));
        let message = format!("back-off restarting failed container=app pod={}", pod.name(app));
        let waits = state(waiting("CrashLoopBackOff", &message), Some(end));
        let told = format!("Back-off restarting failed container app in pod {}", waits.id.name);
        self.warn(&waits, at + SECOND, "BackOff", &told, (since, restarts + 1));
        self.show(at + SECOND, waits);
    }

    fn fail_to_pull(&mut self, app: &App, pod: &Replica, (since, at, attempt): (u64, u64, u32), why: &str) {
        let image = app.image(pod.revision);
        let error = format!(
            "failed to pull and unpack image \"{image}\": failed to resolve reference \"{image}\": {why}"
        );
        let back_off = format!("Back-off pulling image \"{image}\"");
        let state = |state| {
            pod.object(app, Stage::Failing { since, state: Box::new(state), restarts: 0, last: None })
        };
        let failed = state(waiting("ErrImagePull", &error));
        self.warn(
            &failed,
            at,
            "Failed",
            &format!("Failed to pull image \"{image}\": {error}"),
            (since, attempt + 1),
        );
        self.show(at, failed);
        self.show(at + SECOND, state(waiting("ImagePullBackOff", &back_off)));
    }
}
