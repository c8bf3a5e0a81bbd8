//! Makes one object of all its sightings: the later status wins, and the fuller spec stays.

use std::collections::BTreeMap;

use keelwatch_model::{ObjectRef, kind};
use serde_json::Value;

use super::{Found, Objects};
use crate::json::{self, items};
use crate::kubectl::PARTIAL;
use crate::places::Places;

struct Version {
    json: Value,
    /// A table's row, which sums up what a description tells in full.
    row: bool,
}

pub(super) fn objects(sightings: Vec<Found>, places: &mut Places) -> Objects {
    let mut files: BTreeMap<ObjectRef, BTreeMap<usize, Version>> = BTreeMap::new();
    for Found { json, passage } in sightings {
        let id = json::subject(&json);
        let id = if id.kind == kind::NODE {
            ObjectRef::cluster_scoped(id.kind.clone(), id.name.clone())
        } else {
            id
        };
        let later = Version { row: json[PARTIAL] == true && passage.lines.len() == 1, json };
        let versions = files.entry(id.clone()).or_default();
        let merged = match versions.remove(&passage.file) {
            Some(earlier) => merge(earlier, later),
            None => later,
        };
        versions.insert(passage.file, merged);
        places.objects.entry(id).or_default().push(passage);
    }
    for passages in places.objects.values_mut() {
        passages.reverse();
        passages.sort_by_key(|passage| passage.lines.len() == 1);
    }
    let across = |(id, versions): (ObjectRef, BTreeMap<usize, Version>)| {
        // Files have no order, but a restart count only rises.
        let mut versions: Vec<_> = versions.into_values().collect();
        versions.sort_by_key(|version| (restarts(&version.json), !version.row));
        Some((id, versions.into_iter().reduce(merge)?.json))
    };
    files.into_iter().filter_map(across).collect()
}

fn merge(earlier: Version, later: Version) -> Version {
    let row = earlier.row && later.row;
    let json = if later.row && !earlier.row {
        updated(earlier.json, later.json)
    } else {
        let (mut earlier, mut later) = (earlier.json, later.json);
        let born = earlier["metadata"]["creationTimestamp"].clone();
        if row {
            // A row speaks of init containers only while they are at work.
            *json::at(&mut earlier, &["status", "initContainerStatuses"]) = Value::Null;
        }
        if later[PARTIAL] == true {
            // A status that is absent was cut off, but a count that is absent from one is zero.
            let shown = later["status"].as_object().is_some_and(|status| !status.is_empty());
            let of_containers =
                later["status"]["conditions"].is_array() && later["status"]["containerStatuses"].is_array();
            if shown && (row || of_containers || later["kind"] != kind::POD) {
                let address = earlier["status"]["podIP"].clone();
                fill(json::at(&mut later, &["status", "podIP"]), address);
                *json::at(&mut earlier, &["status"]) = Value::Null;
            }
            *json::at(&mut later, &[PARTIAL]) = (earlier[PARTIAL] == true).into();
            fill(&mut later, earlier);
        } else if later["status"].is_null() {
            // A manifest says nothing of how its object fares.
            *json::at(&mut later, &["status"]) = json::at(&mut earlier, &["status"]).take();
        }
        // Only a table shows an object's age.
        let created = ["metadata", "creationTimestamp"];
        fill(json::at(&mut later, &created), born);
        later
    };
    Version { json, row }
}

/// Adds what `known` lacks.
fn fill(known: &mut Value, other: Value) {
    match (known, other) {
        (Value::Object(known), Value::Object(other)) => {
            other.into_iter().for_each(|(key, value)| fill(known.entry(key).or_insert(Value::Null), value));
        }
        (known @ Value::Null, other) => *known = other,
        _ => {}
    }
}

/// A description, brought up to date by a later row.
fn updated(mut full: Value, mut row: Value) -> Value {
    let mut status = json::at(&mut row, &["status"]).take();
    let before = json::at(&mut full, &["status"]);
    let readiness = |status: &Value| {
        items(&status["conditions"]).iter().find(|it| it["type"] == "Ready").map(|it| it["status"].clone())
    };
    let changed = readiness(before).zip(readiness(&status)).is_some_and(|(one, other)| one != other);
    if changed && status["conditions"].is_array() {
        carry_containers(&mut status, before);
        *json::at(before, &["conditions"]) = Value::Null;
    } else if let Value::Object(fields) = &mut status {
        // The row agrees, and the description says more.
        fields.retain(|key, value| !value.is_array() || items(&before[key]).is_empty());
    }
    fill(&mut status, before.take());
    *before = status;
    for field in ["replicas", "unschedulable"] {
        if !row["spec"][field].is_null() {
            *json::at(&mut full, &["spec", field]) = row["spec"][field].clone();
        }
    }
    let partial = full[PARTIAL] == true;
    for (part, field) in
        [("spec", "nodeName"), ("metadata", "creationTimestamp"), ("metadata", "deletionTimestamp")]
    {
        fill(json::at(&mut full, &[part, field]), row[part][field].clone());
    }
    if partial {
        fill(&mut full, row);
    }
    full
}

/// Gives a row's containers the names and the last runs that the description showed.
fn carry_containers(status: &mut Value, before: &Value) {
    for list in ["containerStatuses", "initContainerStatuses"] {
        let mut described: Vec<_> = items(&before[list]).iter().collect();
        let Some(Value::Array(summed)) = status.get_mut(list) else { continue };
        described.sort_by_key(|container| container["ready"] == true);
        summed.sort_by_key(|container| container["ready"] == true);
        for (container, described) in summed.iter_mut().zip(described) {
            *json::at(container, &["name"]) = described["name"].clone();
            fill(json::at(container, &["lastState"]), described["lastState"].clone());
        }
    }
}

pub(super) fn restarts(pod: &Value) -> u64 {
    let counts =
        items(&pod["status"]["containerStatuses"]).iter().filter_map(|it| it["restartCount"].as_u64());
    counts.fold(0, u64::saturating_add)
}
