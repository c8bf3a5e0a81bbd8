//! The log lines as a capture, with the pods that write them. Those that have a fault are not ready.

use serde_json::{Value, json};

use super::faults::FAULTS;
use super::lines::{self, HEALTHY};
use super::time;

const HEARTBEAT_MICROS: u64 = 10_000_000;

pub fn generate(seed: u64, count: u32) -> String {
    let pods: Vec<String> = (0..HEALTHY + FAULTS.len()).map(lines::pod).collect();
    let mut capture = String::new();
    let mut add = |record: Value| capture.extend([record.to_string().as_str(), "\n"]);
    for (writer, name) in pods.iter().enumerate() {
        add(json!({"at": time(0), "type": "ADDED", "object": pod(name, writer < HEALTHY, &time(0))}));
    }
    let mut heartbeat = 0;
    for line in lines::generate(seed, count) {
        let (at, pod) = (time(line.micros), &pods[line.writer]);
        if line.micros >= heartbeat {
            add(json!({"at": at, "type": "HEARTBEAT"}));
            heartbeat += HEARTBEAT_MICROS;
        }
        add(json!({
            "at": at, "type": "LOG", "namespace": "shop", "pod": pod, "uid": format!("uid-{pod}"),
            "container": "app", "restart": 0, "line": line.text,
        }));
    }
    capture
}

pub fn pod(name: &str, ready: bool, at: &str) -> Value {
    let status = if ready { "True" } else { "False" };
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"namespace": "shop", "name": name, "uid": format!("uid-{name}"), "creationTimestamp": at},
        "spec": {"nodeName": "node-1", "containers": [{"name": "app", "image": "shop:2.4.1"}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": status, "lastTransitionTime": at}],
            "containerStatuses":
                [{"name": "app", "ready": ready, "restartCount": 0, "state": {"running": {"startedAt": at}}}],
        },
    })
}
