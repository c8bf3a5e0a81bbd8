//! Pods, and the spec that they share with workloads' templates.

use serde_json::Value;

use super::container;
use super::fields::Fields;
use super::outline::{Container, Outline};
use crate::kubectl::text::{Words, field, is_capitalised, is_name, shown};
use crate::kubectl::time::When;
use crate::kubectl::values::{labels, list, object, set};

pub fn pod(outline: &Outline) -> Value {
    let fields = &outline.fields;
    let node = fields.get("Node").map(|it| it.split_once('/').unwrap_or((it, "")));
    let statuses = |init| list(listed(outline, init).map(container::status));
    let any_running = outline.containers.iter().any(|it| it.fields.get("State") == Some("Running"));
    let phase = match fields.get("Status").and_then(|it| Words::new(it).next()) {
        Some("Terminating") => any_running.then_some("Running"),
        phase => phase,
    };
    let mut spec = spec(outline);
    set(&mut spec, &["nodeName"], node.and_then(|(name, _)| shown(name)));
    let (ip, host_ip) = (fields.get("IP"), node.and_then(|(_, ip)| shown(ip)));
    set(&mut spec, &["hostNetwork"], (ip.is_some() && ip == host_ip).then_some(true));
    object! {
        "spec": spec,
        "status": object! {
            "phase": phase,
            "reason": fields.get("Reason"),
            "message": shown(&fields.lines("Message").collect::<Vec<_>>().join(" ")),
            "startTime": fields.get("Start Time").map(When::of),
            "hostIP": host_ip,
            "podIP": ip,
            "podIPs": list(fields.pairs("IPs").map(|(_, ip)| object! {"ip": ip})),
            "qosClass": fields.get("QoS Class"),
            "initContainerStatuses": statuses(true),
            "containerStatuses": statuses(false),
        },
    }
}

pub fn spec(outline: &Outline) -> Value {
    let fields = &outline.fields;
    // A spec finds its status by name, so only a lone container can do without one.
    let known = |it: &&Container| it.name.is_some() || outline.containers.len() == 1;
    let containers = |init| {
        list(listed(outline, init).filter(known).map(|it| {
            let mut spec = container::spec(it);
            // An init container that is ready while it runs is a sidecar.
            let sidecar =
                init && it.fields.get("State") == Some("Running") && it.fields.get("Ready") == Some("True");
            set(&mut spec, &["restartPolicy"], sidecar.then_some("Always"));
            spec
        }))
    };
    object! {
        "initContainers": containers(true),
        "containers": containers(false),
        "volumes": volumes(fields),
        "nodeSelector": labels(fields.lines("Node-Selectors").chain(fields.lines("Node-Selector"))),
        "tolerations": list(fields.lines("Tolerations").map(toleration)),
        "serviceAccountName": fields.get("Service Account"),
        "schedulerName": fields.get("Scheduler Name"),
        "priorityClassName": fields.get("Priority Class Name").or(fields.get("PriorityClassName")),
    }
}

pub fn has_whole_spec(outline: &Outline) -> bool {
    outline.fields.has("Volumes")
        && !outline.containers.is_empty()
        && outline.containers.iter().all(container::is_whole)
}

fn listed<'s, 'a>(outline: &'s Outline<'a>, init: bool) -> impl Iterator<Item = &'s Container<'a>> {
    outline
        .containers
        .iter()
        .filter(move |it| it.list != "Ephemeral Containers" && (it.list == "Init Containers") == init)
}

/// The three parts of `key=value:Effect`.
pub fn taint_parts(text: &str) -> (Option<&str>, Option<&str>, Option<&str>) {
    let (pair, effect) = text.rsplit_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    (shown(key), shown(value), shown(effect))
}

/// From `key=value:Effect op=Exists for 300s`.
fn toleration(line: &str) -> Value {
    let (key, value, effect) =
        taint_parts(Words::new(line).next_if(|it| it != "op=Exists").unwrap_or_default());
    let seconds = line.rsplit_once(" for ").and_then(|(_, it)| it.trim_end_matches('s').parse::<i64>().ok());
    // Old versions do not print the operator, and one without a value is nearly always `Exists`.
    let operator = if value.is_some() { "Equal" } else { "Exists" };
    object! {"key": key, "operator": operator, "value": value, "effect": effect, "tolerationSeconds": seconds}
}

fn volumes(fields: &Fields) -> Value {
    let mut all: Vec<Value> = Vec::new();
    let mut source = String::new();
    for (key, value) in fields.lines("Volumes").filter_map(field) {
        if value.is_empty() && is_name(key) {
            all.push(object! {"name": key});
            source.clear();
        }
        let Some(volume) = all.last_mut() else { continue };
        let detail = match (source.as_str(), key) {
            ("", "Type") => {
                source = source_key(Words::new(value).next().unwrap_or_default());
                set(volume, &[&source], object! {});
                continue;
            }
            ("" | "persistentVolumeClaim", "ClaimName") => {
                set(volume, &["persistentVolumeClaim", "claimName"], value);
                continue;
            }
            ("secret", "SecretName") => "secretName",
            ("configMap", "Name") => "name",
            ("hostPath" | "nfs", "Path") => "path",
            ("nfs", "Server") => "server",
            ("csi" | "flexVolume", "Driver") => "driver",
            ("emptyDir", "SizeLimit") => "sizeLimit",
            _ => continue,
        };
        set(volume, &[&source, detail], shown(value));
    }
    list(all)
}

/// The API's name for a type of volume.
fn source_key(title: &str) -> String {
    match title {
        "EphemeralVolume" => "ephemeral".to_owned(),
        _ if !title.contains(char::is_lowercase) => title.to_ascii_lowercase(),
        _ if is_capitalised(title) => title[..1].to_ascii_lowercase() + &title[1..],
        _ => title.to_owned(),
    }
}
