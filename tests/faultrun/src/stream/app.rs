//! A Deployment as the API shows it. Things happen to its first pod; any other stays healthy.

use std::collections::BTreeMap;

use jiff::Timestamp;
use keelwatch_model::{ObjectRef, kind};
use serde_json::{Value, json};

use crate::cluster::Contents;

pub const NODE: &str = "node-1";

#[derive(Clone)]
pub enum Act {
    Deploy,
    /// The container waits, with this reason and message.
    Wait(&'static str, String),
    Run {
        ready: bool,
    },
    /// The run ends for this reason, and the container backs off.
    Crash(&'static str),
    Log(String),
    Event {
        kind: &'static str,
        reason: &'static str,
        message: String,
    },
    Remove,
}

impl Act {
    pub fn event(kind: &'static str, reason: &'static str, message: &str) -> Self {
        Self::Event { kind, reason, message: message.into() }
    }
}

#[derive(Clone)]
pub struct App {
    namespace: String,
    name: String,
    container: &'static str,
    replicas: u32,
    created: Timestamp,
    /// The first pod's container status.
    status: Value,
    readiness_since: Timestamp,
    runs: u32,
    /// The first time and the count of each reason.
    events: BTreeMap<&'static str, (Timestamp, u32)>,
}

/// The API gives whole seconds.
fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).expect("now is a time")
}

impl App {
    pub fn new(namespace: &str, name: &str, container: &'static str, replicas: u32) -> Self {
        Self {
            namespace: namespace.into(),
            name: name.into(),
            container,
            replicas,
            created: now(),
            status: json!({"name": container, "ready": false, "state": {"waiting": {"reason": "ContainerCreating"}}}),
            readiness_since: now(),
            runs: 0,
            events: BTreeMap::new(),
        }
    }

    pub fn id(&self) -> ObjectRef {
        ObjectRef::new(kind::DEPLOYMENT, &self.namespace, &self.name)
    }

    pub fn registry(&self) -> String {
        format!("registry.{}.example", self.namespace)
    }

    pub fn image(&self) -> String {
        format!("{}/{}:1", self.registry(), self.name)
    }

    pub fn act(&mut self, act: &Act, Contents { objects, logs, .. }: &mut Contents) {
        let pod = self.pod_name(0);
        match act {
            Act::Deploy => {
                (self.created, self.readiness_since) = (now(), now());
                objects.put(json!({"kind": kind::NAMESPACE, "metadata": {"name": self.namespace}}));
            }
            Act::Wait(reason, message) => {
                self.status["state"] = json!({"waiting": {"reason": reason, "message": message}});
            }
            Act::Run { ready } => {
                logs.entry(pod).or_default().start_run();
                self.status["state"] = json!({"running": {"startedAt": now()}});
                (self.status["ready"], self.status["restartCount"]) = (json!(ready), json!(self.runs));
                self.runs += 1;
                if *ready {
                    self.readiness_since = now();
                }
            }
            Act::Crash(reason) => {
                logs.entry(pod).or_default().end_run();
                self.status["lastState"] = json!({"terminated": {
                    "reason": reason, "exitCode": if *reason == "OOMKilled" { 137 } else { 1 },
                    "startedAt": self.status["state"]["running"]["startedAt"], "finishedAt": now(),
                }});
                self.status["state"] = json!({"waiting": {"reason": "CrashLoopBackOff"}});
            }
            Act::Log(line) => return logs.entry(pod).or_default().write(line),
            Act::Event { kind, reason, message } => {
                return drop(objects.put(self.event(kind, reason, message)));
            }
            Act::Remove => return self.objects().into_iter().for_each(|object| objects.delete(object)),
        }
        self.objects().into_iter().for_each(|object| drop(objects.put(object)));
    }

    fn pod_name(&self, index: u32) -> String {
        format!("{}-5d8f7-{index}", self.name)
    }

    fn metadata(&self, name: &str, owner: Option<(&str, &str)>) -> Value {
        let owner = owner.map(|(kind, name)| json!({"kind": kind, "name": name, "controller": true}));
        json!({
            "namespace": self.namespace, "name": name, "uid": format!("uid-{name}"), "labels": {"app": self.name},
            "creationTimestamp": self.created, "ownerReferences": Vec::from_iter(owner),
        })
    }

    fn objects(&self) -> Vec<Value> {
        let replica_set = format!("{}-5d8f7", self.name);
        let containers = json!([{"name": self.container, "image": self.image()}]);
        let ready = self.replicas - u32::from(self.status["ready"] != true);
        let workload = |kind, name, owner| {
            json!({
                "kind": kind, "metadata": self.metadata(name, owner),
                "spec": {"replicas": self.replicas, "template": {"spec": {"containers": containers}}},
                "status": {"replicas": self.replicas, "updatedReplicas": self.replicas, "readyReplicas": ready},
            })
        };
        let healthy =
            json!({"name": self.container, "ready": true, "state": {"running": {"startedAt": self.created}}});
        let pods = (0..self.replicas).map(|index| {
            let (status, since) =
                if index == 0 { (&self.status, self.readiness_since) } else { (&healthy, self.created) };
            let is_ready = if status["ready"] == true { "True" } else { "False" };
            json!({
                "kind": kind::POD,
                "metadata": self.metadata(&self.pod_name(index), Some((kind::REPLICA_SET, &replica_set))),
                "spec": {"nodeName": NODE, "containers": containers},
                "status": {
                    "phase": if index == 0 && self.runs == 0 { "Pending" } else { "Running" },
                    "conditions": [{"type": "Ready", "status": is_ready, "lastTransitionTime": since}],
                    "containerStatuses": [status],
                },
            })
        });
        let owners = [
            workload(kind::DEPLOYMENT, &self.name, None),
            workload(kind::REPLICA_SET, &replica_set, Some((kind::DEPLOYMENT, &self.name))),
        ];
        owners.into_iter().chain(pods).collect()
    }

    fn event(&mut self, kind: &str, reason: &'static str, message: &str) -> Value {
        let pod = self.pod_name(0);
        let (first, count) = self.events.entry(reason).or_insert((now(), 0));
        *count += 1;
        json!({
            "kind": "Event",
            "metadata": {"namespace": self.namespace, "name": format!("{pod}.{}", reason.to_lowercase())},
            "involvedObject": {
                "kind": "Pod", "namespace": self.namespace, "name": pod, "uid": format!("uid-{pod}"),
                "fieldPath": format!("spec.containers{{{}}}", self.container),
            },
            "type": kind, "reason": reason, "message": message,
            "count": count, "firstTimestamp": first, "lastTimestamp": now(),
        })
    }
}
