//! Whether lines begin a description, and of what.

use keelwatch_model::kind::*;

use super::conditions;
use super::keys::{is_of_container, is_of_object, opens_container, tells};
use super::outline::{LIMITS, Outline, is_heading, is_state};
use crate::kubectl::kinds::{DEPLOYMENT_CONFIG, REPLICATION_CONTROLLER};
use crate::kubectl::text::{Words, field, is_capitalised, is_filler, key};
use crate::kubectl::{Hint, Verb, events};

/// Many programs print `Key: value`, so one such line is not enough.
pub fn begins(lines: &[&str], hint: &Hint) -> bool {
    const WINDOW: usize = 10;
    let Some(line) = lines.first() else { return false };
    let Some((first, value)) = field(line) else {
        return conditions::begins(line) || Words::new(line).eq(["Resource", "Used", "Hard"]);
    };
    let known = |key: &&str| is_of_object(key) && *key != "Data" || is_of_container(key);
    if !is_capitalised(first) || !known(&first) {
        return value.is_empty() && is_heading(first, lines) || conditions::begins(line);
    }
    let below = || lines.iter().skip(1).take(WINDOW).filter(|line| !is_filler(line));
    let keys = || below().filter_map(|line| key(line)).filter(known);
    let next = below().next().copied().unwrap_or_default();
    let sure = match first {
        "Events" => value == "<none>" || value.is_empty() && events::begins(next),
        "Conditions" => conditions::is_line(next),
        "Taints" => value.contains(":No"),
        "Name" => matches!(key(next), Some("Namespace" | "Roles" | "Labels")),
        "Reason" => key(next) == Some("Exit Code"),
        _ => is_state(first, value),
    };
    let telling = |key: &str| tells(key).is_some() || opens_container(key);
    let continued = key(next).is_some_and(|key| known(&key)) || value.is_empty();
    sure || hint.verb == Verb::Describe && !matches!(first, "Type" | "Message")
        || continued && keys().nth(1).is_some() && (telling(first) || keys().take(4).any(telling))
}

pub fn runs_pods(kind: &str) -> bool {
    is_workload(kind) || matches!(kind, REPLICATION_CONTROLLER | DEPLOYMENT_CONFIG)
}

/// The text wins over the command, which may have been for some other output.
pub fn kind_of<'a>(outline: &Outline<'a>, hint: &'a Hint) -> Option<&'a str> {
    let fields = &outline.fields;
    if let Some(kind) = fields.get("Kind") {
        return Some(kind);
    }
    let hinted = hint.kind().filter(|_| hint.verb == Verb::Describe);
    let replicas = fields.get("Replicas").unwrap_or_default();
    let templated = fields.has("Pod Template");
    match fields.0.iter().filter_map(|field| tells(field.key)).max_by_key(|(rank, _)| *rank) {
        Some((3.., kind)) => Some(kind),
        _ if fields.has(LIMITS) => Some(NAMESPACE),
        _ if !outline.containers.is_empty() && !templated && !hinted.is_some_and(runs_pods) => Some(POD),
        _ if hinted.is_some() => hinted,
        _ if replicas.contains("available") => Some(DEPLOYMENT),
        _ if replicas.contains("total") => Some(STATEFUL_SET),
        Some((rank, kind)) if rank > 1 || !templated => Some(kind),
        _ if templated => Some(DEPLOYMENT),
        _ => fields.lines("Conditions").find_map(by_condition).or_else(|| by_status(outline)),
    }
}

fn by_condition(line: &str) -> Option<&'static str> {
    let mut words = Words::new(line);
    match words.next()? {
        "Initialized" | "ContainersReady" | "PodScheduled" => Some(POD),
        "MemoryPressure" | "DiskPressure" | "PIDPressure" | "NetworkUnavailable" | "OutOfDisk" => Some(NODE),
        "Ready" => {
            words.any(|word| word.starts_with("Kubelet") || word == "NodeStatusUnknown").then_some(NODE)
        }
        "Progressing" | "ReplicaFailure" => Some(DEPLOYMENT),
        "Resizing" | "FileSystemResizePending" => Some(CLAIM),
        name => name.starts_with("Namespace").then_some(NAMESPACE),
    }
}

fn by_status(outline: &Outline) -> Option<&'static str> {
    let fields = &outline.fields;
    match fields.get("Status")? {
        "Active" => Some(NAMESPACE),
        "Running" | "Failed" | "Succeeded" => Some(POD),
        _ => {
            ["Priority", "Start Time", "IP", "Controlled By"].iter().any(|key| fields.has(key)).then_some(POD)
        }
    }
}
