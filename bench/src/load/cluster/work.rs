//! What goes on in a healthy cluster: rollouts, heartbeats and errors that harm nobody.

use anyhow::{Result, ensure};
use keelwatch_model::{
    Body, ContainerRun, Event, Finding, LogBatch, LogLine, LogOrigin, Object, Timestamp, kind,
};

use super::app::{App, HISTORY, PORT};
use super::pod::{PROXY, READY_AFTER, RUNS_AFTER, Replica, Stage};
use super::{Cluster, MINUTE, NAME, SECOND, event, node_name, time};

/// At 150,000 pods this is the 20 pods a second of Kubernetes' own load tests.
pub const POD_LIFE_SECONDS: f64 = 7500.0;
/// For each pod that is replaced.
const ERROR_LINES: f64 = 0.5;
const WAVES: usize = 4;
const STOPS_AFTER: u64 = 2 * SECOND;
const ERRORS: [&str; 3] = [
    "level=error msg=\"fetching rates failed, using the cache\" err=\"dial tcp 52.31.7.9:443: i/o timeout\"",
    "level=error msg=\"webhook not delivered\" err=\"dial tcp: lookup hooks.example.com on 172.20.0.10:53: no such host\"",
    "level=error msg=\"retrying\" err=\"dial tcp 100.64.3.7:6379: connect: connection refused\"",
];

/// What the scanner makes of each.
pub fn harmless_errors() -> Result<Vec<Vec<Finding>>> {
    let catalogue = crate::scanner::catalogue(&[])?;
    let [namespace, pod, container] = ["shop", "web-1", "app"].map(str::to_owned);
    let origin = LogOrigin::Container(ContainerRun { namespace, pod, uid: None, container, restart: 0 });
    let scan = |text: &str| {
        let lines = [LogLine { at: Timestamp::UNIX_EPOCH, text: text.to_owned() }].into_iter().collect();
        let signals = catalogue.scan(&LogBatch { cluster: NAME.to_owned(), origin: origin.clone(), lines });
        let finding = |body| if let Body::Finding(finding) = body { Some(finding) } else { None };
        let findings: Vec<_> = signals.into_iter().filter_map(|signal| finding(signal.body)).collect();
        ensure!(!findings.is_empty(), "no rule reads `{text}`");
        Ok(findings)
    };
    ERRORS.into_iter().map(scan).collect()
}

impl Cluster {
    pub(super) fn plan_a_second(&mut self) {
        let (now, second, (apps, agents)) = (self.now, self.now / SECOND, self.lively);
        if second.is_multiple_of(5) {
            self.say(now, Body::Heartbeat);
        }
        for node in (second as usize % 10..agents).step_by(10) {
            self.say(now + node as u64 % SECOND, Body::AgentHeartbeat { node: node_name(node) });
        }
        self.churn.1 += self.churn.0;
        // It gives up for this second at an app that is not free.
        while self.churn.1 > 0.0 {
            let number = self.rng.usize(..apps);
            if self.apps[number].busy_until > now {
                break;
            } else if self.apps[number].kind == kind::DEPLOYMENT {
                self.churn.1 -= self.apps[number].pods.len() as f64;
                self.roll_out(number);
            }
        }
        for _ in 0..(self.churn.0 * ERROR_LINES + self.rng.f64()) as usize {
            let (app, at) = (&self.apps[self.rng.usize(..apps)], now + self.rng.u64(..SECOND));
            if app.busy_until > now {
                continue;
            }
            let origin = LogOrigin::Container(app.pods[self.rng.usize(..app.pods.len())].run(app, 0));
            for mut finding in self.errors[self.rng.usize(..self.errors.len())].clone() {
                (finding.origin, finding.line.at) = (origin.clone(), time(at));
                self.say(at, Body::Finding(finding));
            }
        }
    }

    /// Replaces its pods a quarter at a time, each only once its successor is ready.
    fn roll_out(&mut self, number: usize) {
        let mut app = self.apps[number].clone();
        let (count, old) = (app.pods.len(), std::mem::take(&mut app.pods));
        app.revision += 1;
        let mut at = self.now + self.rng.u64(..SECOND);
        for wave in old.chunks(count.div_ceil(WAVES)) {
            let (done, target) = (app.pods.len(), app.pods.len() + wave.len());
            let (set, all) = (app.set_name(app.revision), app.workload([count, count + wave.len(), count]));
            let scaled =
                event(&all, at, "ScalingReplicaSet", &format!("Scaled up replica set {set} to {target}"));
            self.say(at, Body::Event(scaled));
            self.show(at, all);
            self.show(at, app.replica_set(app.revision, [target, target, done]));
            for (nth, leaving) in wave.iter().enumerate() {
                at += 100;
                let pod = self.new_pod(&app, leaving.ordinal, at);
                let (ready, left) = (at + READY_AFTER, count - done - nth - 1);
                self.start(&app, &pod);
                self.show(ready, app.replica_set(app.revision, [target, target, done + nth + 1]));
                self.show(ready, app.slice(count + 1));
                self.stop(&app, leaving, ready + 20);
                self.show(ready + 30, app.replica_set(app.revision - 1, [left; 3]));
                self.show(ready + 30, app.workload([count, count + wave.len() - nth - 1, count]));
                self.show(ready + 30, app.slice(count));
                app.pods.push(pod);
            }
            at += READY_AFTER + 100;
        }
        self.say(at, Body::Deleted(Box::new(app.replica_set(app.revision - HISTORY, [0; 3]))));
        app.busy_until = at + MINUTE;
        self.apps[number] = app;
    }

    fn start(&mut self, app: &App, pod: &Replica) {
        let (at, new) = (pod.created, pod.object(app, Stage::New));
        let created = format!("Created pod: {}", new.id.name);
        self.say(
            at,
            Body::Event(event(&app.replica_set(pod.revision, [0; 3]), at, "SuccessfulCreate", &created)),
        );
        let assigned = format!("Successfully assigned {} to {}", new.id.path(), node_name(pod.node));
        self.say(at + 50, Body::Event(event(&new, at, "Scheduled", &assigned)));
        for (container, image) in [("app", app.image(pod.revision).as_str()), ("proxy", PROXY)] {
            for (reason, message) in [
                ("Pulled", format!("Container image \"{image}\" already present on machine")),
                ("Created", format!("Created container: {container}")),
                ("Started", format!("Started container {container}")),
            ] {
                self.tell(&new, container, at + RUNS_AFTER, reason, &message);
            }
        }
        if self.rng.u8(..5) == 0 {
            let (at, address) = (at + 8 * SECOND, format!("{}:{PORT}", pod.ip()));
            let refused =
                format!("Get \"http://{address}/healthz\": dial tcp {address}: connect: connection refused");
            self.warn(&new, at, "Unhealthy", &format!("Startup probe failed: {refused}"), (at, 1));
        }
        self.show(at, new);
        let stages = [
            (50, Stage::Scheduled),
            (300, Stage::Creating),
            (RUNS_AFTER, Stage::Starting),
            (READY_AFTER, Stage::Ready),
        ];
        stages.into_iter().for_each(|(after, stage)| self.show(at + after, pod.object(app, stage)));
    }

    fn stop(&mut self, app: &App, pod: &Replica, at: u64) {
        let (stopping, stopped) = (pod.object(app, Stage::Stopping(at)), pod.object(app, Stage::Stopped(at)));
        let deleted = format!("Deleted pod: {}", stopping.id.name);
        self.say(
            at,
            Body::Event(event(&app.replica_set(pod.revision, [0; 3]), at, "SuccessfulDelete", &deleted)),
        );
        for container in ["app", "proxy"] {
            self.tell(&stopping, container, at, "Killing", &format!("Stopping container {container}"));
        }
        self.show(at, stopping);
        self.show(at + STOPS_AFTER, stopped.clone());
        self.say(at + STOPS_AFTER + 100, Body::Deleted(Box::new(stopped)));
    }

    fn tell(&mut self, pod: &Object, container: &str, at: u64, reason: &str, message: &str) {
        let container = Some(container.to_owned());
        self.say(at, Body::Event(Event { container, ..event(pod, at, reason, message) }));
    }

    /// About the pod's program. It has happened `count` times since `first`.
    pub(super) fn warn(
        &mut self,
        pod: &Object,
        at: u64,
        reason: &str,
        message: &str,
        (first, count): (u64, u32),
    ) {
        let (container, first) = (Some("app".to_owned()), time(first - first % SECOND));
        let warning = Event { container, warning: true, count, first, ..event(pod, at, reason, message) };
        self.say(at, Body::Event(warning));
    }
}
