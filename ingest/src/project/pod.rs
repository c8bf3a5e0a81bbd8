//! Pods and their containers.

use keelwatch_model::object::{Container, ContainerState, Pod, Termination, Toleration};
use serde_json::Value;

use super::json::Lenient;
use super::{calls, message, port};
use crate::Redactor;

pub(super) fn pod(json: &Value, name: &str, redactor: &Redactor) -> Pod {
    let (spec, status) = (&json["spec"], &json["status"]);
    let mut all = containers(spec, &status["initContainerStatuses"], true, redactor);
    all.extend(containers(spec, &status["containerStatuses"], false, redactor));
    Pod {
        node: spec["nodeName"].optional(),
        phase: status["phase"].text(),
        reason: status["reason"].text(),
        message: message(&status["message"], redactor),
        ips: if spec["hostNetwork"] == true { Vec::new() } else { ips(status) },
        containers: all,
        claims: spec["volumes"].items().iter().filter_map(|volume| claim(volume, name)).collect(),
        node_selector: spec["nodeSelector"].labels(),
        tolerations: spec["tolerations"].items().iter().map(toleration).collect(),
        scheduler: spec["schedulerName"].optional().filter(|name| name != "default-scheduler"),
    }
}

fn ips(status: &Value) -> Vec<String> {
    let all: Vec<_> = status["podIPs"].items().iter().filter_map(|entry| entry["ip"].optional()).collect();
    if all.is_empty() { status["podIP"].optional().into_iter().collect() } else { all }
}

fn claim(volume: &Value, pod: &str) -> Option<String> {
    if volume["ephemeral"].is_object() {
        return Some(format!("{pod}-{}", volume["name"].as_str()?));
    }
    volume["persistentVolumeClaim"]["claimName"].optional()
}

fn toleration(json: &Value) -> Toleration {
    Toleration {
        key: json["key"].text(),
        value: (json["operator"] != "Exists").then(|| json["value"].text()),
        effect: json["effect"].text(),
    }
}

/// Those of the spec in its order, then any that only the status knows.
fn containers(pod: &Value, statuses: &Value, init: bool, redactor: &Redactor) -> Vec<Container> {
    fn namesake<'a>(list: &'a Value, of: &Value) -> Option<&'a Value> {
        list.items().iter().find(|item| item["name"] == of["name"])
    }
    let specs = &pod[if init { "initContainers" } else { "containers" }];
    let specified = specs.items().iter().map(|spec| (spec, namesake(statuses, spec).unwrap_or(&Value::Null)));
    let others = statuses.items().iter().filter(|status| namesake(specs, status).is_none());
    specified
        .chain(others.map(|status| (status, status)))
        .map(|(spec, status)| Container {
            name: spec["name"].text(),
            image: spec["image"].text(),
            init: init && spec["restartPolicy"] != "Always",
            memory_limit: spec["resources"]["limits"]["memory"].quantity(),
            ports: port::ports(&spec["ports"], "containerPort"),
            probes: port::probes(spec),
            calls: calls::calls(spec, redactor),
            mounts: data_mounts(spec, &pod["volumes"]),
            ready: status["ready"] == true,
            restarts: status["restartCount"].count().unwrap_or(0),
            state: state(&status["state"], redactor),
            last: termination(&status["lastState"]["terminated"], redactor),
        })
        .collect()
}

fn data_mounts(container: &Value, volumes: &Value) -> Vec<String> {
    let holds_data = |mount: &&Value| {
        let volume = volumes.items().iter().find(|volume| volume["name"] == mount["name"]);
        volume.is_some_and(|it| {
            ["configMap", "secret", "projected", "downwardAPI"].iter().all(|kind| it[kind].is_null())
        })
    };
    container["volumeMounts"]
        .items()
        .iter()
        .filter(holds_data)
        .filter_map(|it| it["mountPath"].optional())
        .collect()
}

fn state(json: &Value, redactor: &Redactor) -> ContainerState {
    let (waiting, running) = (&json["waiting"], &json["running"]);
    if let Some(ended) = termination(&json["terminated"], redactor) {
        ContainerState::Terminated(ended)
    } else if running.is_object() {
        ContainerState::Running { started: running["startedAt"].time() }
    } else if waiting.is_object() {
        ContainerState::Waiting {
            reason: waiting["reason"].text(),
            message: message(&waiting["message"], redactor),
        }
    } else {
        ContainerState::Unknown
    }
}

fn termination(json: &Value, redactor: &Redactor) -> Option<Termination> {
    json.is_object().then(|| Termination {
        // Windows reports its status codes unsigned, so the wrap is meant.
        exit_code: json["exitCode"].as_i64().or_else(|| json["exitCode"].count().map(i64::from)).unwrap_or(0)
            as i32,
        reason: json["reason"].text(),
        message: message(&json["message"], redactor),
        started: json["startedAt"].time(),
        finished: json["finishedAt"].time(),
    })
}
