//! The output of `-o yaml` and `-o json`.

mod json;
mod yaml;

use std::collections::BTreeSet;

use keelwatch_model::Listing;
use keelwatch_model::kind::{EVENT, NODE, POD, is_cluster_scoped};
use serde_json::Value;

use super::kinds::{ENDPOINTS, is_read};
use super::listing::{asked_for, listing, proven};
use super::values::{Backends, list, object, set};
use super::{Hint, Output, PARTIAL, Sighting, Verb};
use crate::json::items;

/// No object is nested deeper.
const DEEPEST: usize = 48;

#[derive(Default)]
struct Document {
    /// Without a List's items.
    root: Value,
    /// Each with its first and last line.
    items: Vec<(Value, usize, usize)>,
    /// The lines at which something is missing.
    elisions: Vec<usize>,
    taken: usize,
}

/// Keys that come first in an object, or in a part of one that people cut out.
#[rustfmt::skip]
fn opens_document(key: &str) -> bool {
    matches!(key,
        "apiVersion" | "kind" | "metadata" | "items" | "spec" | "status" | "data" | "stringData"
        | "allowVolumeExpansion" | "addressType" | "action" | "count" | "eventTime"
        | "conditions" | "containerStatuses" | "initContainerStatuses" | "state" | "lastState"
    )
}

pub(super) fn recognise(lines: &[&str], hint: &Hint) -> Option<Output> {
    let mut document = json::read(lines).or_else(|| yaml::read(lines))?;
    let kind = document.root["kind"].as_str().map(str::to_owned);
    let of_items = kind.as_deref().and_then(|kind| kind.strip_suffix("List"));
    let listings = of_items.map(|kind| listings(&document, kind, hint)).unwrap_or_default();
    let has_values = !document.root["data"].is_null() || !document.root["stringData"].is_null();
    // Programs log JSON with the same keys: audit records, and the API server's refusals.
    let logged = document.root["auditID"].is_string() || kind.as_deref() == Some("Status");
    let foreign = kind.is_none() && document.root["apiVersion"].is_null() && document.items.is_empty();
    if document.items.is_empty() {
        document.items.push((document.root, 0, document.taken - 1));
    }
    document.elisions.sort_unstable();
    let given = of_items.filter(|kind| !kind.is_empty());
    let sighting = |(json, first, last): (Value, usize, usize)| {
        let elision = document.elisions.get(document.elisions.partition_point(|at| *at < first));
        let json = object(json, given, elision.is_some_and(|at| *at <= last), hint)?;
        Some(Sighting { json, first, last })
    };
    let sightings: Vec<_> = document.items.into_iter().filter_map(sighting).collect();
    // What is long is taken even so, or each of its lines would have it read again.
    let short = document.taken <= DEEPEST;
    if short && (logged || foreign && sightings.is_empty() && !(has_values && document.taken > 1)) {
        return None;
    }
    Some(Output { taken: document.taken, sightings, listings, clues: Vec::new() })
}

/// `kubectl get` calls every list a `List`. Only dumps, which leave nothing out, name the items' kind.
fn listings(document: &Document, kind: &str, hint: &Hint) -> Vec<Listing> {
    let paged = document.root["metadata"]["continue"].as_str().is_some_and(|token| !token.is_empty());
    if paged || !document.elisions.is_empty() {
        return Vec::new();
    }
    if kind.is_empty() {
        return asked_for(hint).into_iter().filter_map(|kind| proven(kind, hint)).collect();
    }
    let namespaces: BTreeSet<_> =
        document.items.iter().map(|(it, ..)| it["metadata"]["namespace"].as_str()).collect();
    let known =
        namespaces.into_iter().filter(|it| !hint.filtered && (it.is_some() || is_cluster_scoped(kind)));
    known.filter_map(|namespace| listing(kind, namespace)).collect()
}

fn object(json: Value, given: Option<&str>, elided: bool, hint: &Hint) -> Option<Value> {
    let mut json = reattached(json)?;
    let hinted = hint.kind().filter(|_| hint.verb == Verb::Get);
    let kind = json["kind"].as_str().or(given).or_else(|| kind_by_shape(&json)).or(hinted)?.to_owned();
    // Operators call their own resources `Service` or `Node` too.
    let group = json["apiVersion"].as_str().and_then(|it| it.split_once('/')).map_or("", |(group, _)| group);
    let built_in = !group.contains('.') || group.ends_with(".k8s.io") || group == "apps.openshift.io";
    let has_content =
        ["metadata", "spec", "status", "involvedObject"].iter().any(|key| json[key].is_object());
    if !is_read(&kind) || !built_in || !has_content {
        return None;
    }
    let headless = !json["metadata"]["name"].is_string();
    if hinted == Some(kind.as_str()) && headless && hint.names.len() == 1 {
        set(&mut json, &["metadata", "name"], hint.names.first().cloned());
    }
    if !json["metadata"]["namespace"].is_string() && !is_cluster_scoped(&kind) {
        set(&mut json, &["metadata", "namespace"], hint.namespace.clone());
    }
    if kind == ENDPOINTS {
        return Some(as_slice(&json));
    }
    let specless = json["status"].is_object() && !json["spec"].is_object();
    set(&mut json, &[PARTIAL], (kind != EVENT && (elided || headless || specless)).then_some(true));
    set(&mut json, &["kind"], kind);
    Some(json)
}

/// Puts a part of a status back where it was cut from.
fn reattached(json: Value) -> Option<Value> {
    let has = |keys: &[&str]| keys.iter().any(|key| json[key].is_object() || json[key].is_array());
    let ran =
        |key: &str| ["waiting", "running", "terminated"].iter().any(|state| json[key][state].is_object());
    Some(if has(&["metadata", "spec", "status"]) {
        json
    } else if ran("state") || ran("lastState") {
        object! {"status": object! {"containerStatuses": list([json])}}
    } else if has(&["conditions", "containerStatuses", "initContainerStatuses"]) {
        object! {"status": json}
    } else {
        json.is_object().then_some(json)?
    })
}

fn kind_by_shape(json: &Value) -> Option<&'static str> {
    let (spec, status) = (&json["spec"], &json["status"]);
    let holds = |name: &str| {
        status["conditions"].as_array().is_some_and(|all| all.iter().any(|it| it["type"] == name))
    };
    let of_pod = [&spec["containers"], &status["containerStatuses"], &status["initContainerStatuses"]];
    if json["involvedObject"].is_object() {
        Some(EVENT)
    } else if of_pod.iter().any(|it| it.is_array()) || holds("PodScheduled") {
        Some(POD)
    } else {
        (status["nodeInfo"].is_object() || holds("MemoryPressure")).then_some(NODE)
    }
}

fn as_slice(endpoints: &Value) -> Value {
    let mut backends = Backends::default();
    for subset in items(&endpoints["subsets"]) {
        for (key, ready) in [("addresses", true), ("notReadyAddresses", false)] {
            let addresses = items(&subset[key]).iter().filter_map(|it| it["ip"].as_str());
            addresses.for_each(|ip| backends.add(ip, ready));
        }
        let ports = items(&subset["ports"]).iter().filter_map(|it| u32::try_from(it["port"].as_u64()?).ok());
        ports.for_each(|port| backends.add_port(port));
    }
    backends.slice(endpoints["metadata"]["name"].as_str(), endpoints["metadata"]["namespace"].as_str())
}
