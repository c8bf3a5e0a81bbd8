//! Each Event once, whether a table, a description or a log showed it.

use std::collections::{HashMap, HashSet};

use keelwatch_model::text::digest;
use keelwatch_model::{Coordinates, LogOrigin, ObjectRef, Timestamp, kind};
use serde_json::Value;

use super::Found;
use super::logs::Log;
use super::names::Names;
use crate::hidden;
use crate::json::{self, text};
use crate::places::{Passage, Places};
use crate::text::Line;

/// The Events that logs tell of and that were not shown themselves.
pub(super) fn logged(logs: &[Log], shown: &[Found], names: &mut Names) -> Vec<Found> {
    let topic = |event: &Value| (json::subject(event), text(&event["reason"]).to_owned());
    let shown: HashSet<_> = shown.iter().map(|event| topic(&event.json)).collect();
    let mut found: Vec<Found> = Vec::new();
    let (mut positions, mut nameless) = (HashMap::new(), None);
    // A whole cluster's logs reach back further than its Events, to what is long over.
    for log in logs.iter().filter(|log| !log.gathered) {
        let of_node = matches!(log.saved.origin, LogOrigin::Journal { .. });
        for (line, place) in log.saved.lines.iter().zip(&log.places) {
            let event =
                hidden::logged(&line.text).or_else(|| of_node.then(|| hidden::of_kubelet(&line.text))?);
            let Some(mut json) = event else { continue };
            if json::subject(&json).name.is_empty() {
                let name = nameless.get_or_insert_with(|| names.next_unnamed());
                json::set_subject(&mut json, &ObjectRef::new(kind::POD, "", name.clone()));
            }
            names.place(&mut json);
            // An old kubelet's Event says that a mount timed out, and only its log says why.
            if shown.contains(&topic(&json)) && json["reason"] != "FailedMount" {
                continue;
            }
            let position = *positions.entry(identity(&json)).or_insert_with(|| {
                json["firstTimestamp"] = line.at.to_string().into();
                let lines = vec![Line { number: place.line, ..Line::default() }];
                found.push(Found { json, passage: Passage { file: place.file, lines } });
                found.len() - 1
            });
            let event = &mut found[position].json;
            event["count"] = (event["count"].as_u64().unwrap_or(0) + 1).into();
            event["lastTimestamp"] = line.at.to_string().into();
        }
    }
    found
}

/// In the order of the text, each with a name.
pub(super) fn merge(found: Vec<Found>, places: &mut Places) -> Vec<Value> {
    let recency =
        |event: &Value| (event["count"].as_u64(), text(&event["lastTimestamp"]).parse::<Timestamp>().ok());
    let mut events: Vec<Value> = Vec::new();
    let mut positions = HashMap::new();
    for Found { mut json, passage } in found {
        let name = identity(&json);
        places.events.push((json::subject(&json), json::message(&json).to_owned(), passage));
        *json::at(&mut json, &["metadata", "name"]) = name.as_str().into();
        let position = *positions.entry(name).or_insert(events.len());
        match events.get_mut(position) {
            Some(earlier) if recency(earlier) > recency(&json) => {}
            Some(earlier) => *earlier = json,
            None => events.push(json),
        }
    }
    events
}

fn identity(event: &Value) -> String {
    let Coordinates { kind, namespace, name } = json::subject(event).into_parts();
    let container = text(&event[json::naming_key(event)]["fieldPath"]);
    digest(&[&kind, &namespace, &name, container, text(&event["reason"]), json::message(event)])
}
