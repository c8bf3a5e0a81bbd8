//! One look at a recorded cluster finds what watching it found, whatever its objects are called.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Cursor;

use keelwatch_correlate::diagnose;
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;
use keelwatch_model::{Incident, Snapshot, Timestamp};
use serde_json::Value;

use crate::replay::{BUILT_IN, CLUSTER, for_each_recording, in_repository, replay};

/// The part of a recording before anything in it was repaired.
fn while_broken(name: &str, capture: &str) -> String {
    let labels =
        fs::read(in_repository(&format!("tests/captures/{name}/expect.json"))).expect("it has labels");
    let labels: Value = serde_json::from_slice(&labels).expect("they are JSON");
    let time = |json: &Value| json.as_str()?.parse::<Timestamp>().ok();
    let repair =
        labels["faults"].as_array().into_iter().flatten().filter_map(|it| time(&it["fixed_at"])).min();
    let is_before = |line: &&str| {
        let at = serde_json::from_str::<Value>(line).ok().and_then(|record| time(&record["at"]));
        repair.zip(at).is_none_or(|(repair, at)| at < repair)
    };
    capture.lines().take_while(is_before).collect::<Vec<_>>().join("\n")
}

fn look(capture: &str) -> Vec<Incident> {
    let records = Reader::new(CLUSTER, Redactor::default(), Cursor::new(capture.to_owned()));
    let snapshot: Snapshot = records.map(|record| record.expect("the capture is valid")).collect();
    diagnose(BUILT_IN.clone(), CLUSTER, &snapshot).incidents
}

fn causes<'a>(incidents: impl IntoIterator<Item = &'a Incident>) -> Vec<String> {
    let mut all: Vec<String> =
        incidents.into_iter().map(|it| format!("{} on {}", it.cause.signature, it.cause.object)).collect();
    all.sort();
    all
}

#[test]
fn a_snapshot_of_each_recording_has_the_causes_that_were_open_then() {
    let differences = std::sync::Mutex::new(Vec::new());
    for_each_recording(|name, capture| {
        let capture = while_broken(name, capture);
        let changes = replay(&capture);
        let last: BTreeMap<&str, &Incident> = changes.iter().map(|it| (it.id.as_str(), it)).collect();
        let (live, seen) = (causes(last.into_values().filter(|it| it.is_open())), causes(&look(&capture)));
        if live != seen {
            differences.lock().expect("no thread panicked").push(format!("{name}: {live:#?} but {seen:#?}"));
        }
    });
    let differences = differences.into_inner().expect("no thread panicked");
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// Kubernetes and its add-ons give these names a meaning.
fn is_reserved(name: &str) -> bool {
    ["kube", "default", "helper-pod", "local-path", "pvc-"].iter().any(|start| name.starts_with(start))
}

/// Gives the first word of each object's name a prefix, wherever a string holds it as the start of a name.
fn renamed(capture: &str) -> String {
    fn rename(json: &mut Value, words: &BTreeSet<String>) {
        match json {
            Value::String(text) => {
                let is_part = |c: char| c.is_ascii_alphanumeric() || c == '-';
                let pieces = text.split_inclusive(|c: char| !is_part(c));
                let is_name = |piece: &str| {
                    piece
                        .split(|c: char| !c.is_ascii_alphanumeric())
                        .next()
                        .is_some_and(|it| words.contains(it))
                };
                *text = pieces.flat_map(|piece| [if is_name(piece) { "zq" } else { "" }, piece]).collect();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| rename(item, words)),
            Value::Object(fields) => fields.values_mut().for_each(|value| rename(value, words)),
            _ => {}
        }
    }
    let mut records: Vec<Value> =
        capture.lines().map(|line| serde_json::from_str(line).expect("it is JSON")).collect();
    let objects = records
        .iter()
        .map(|record| &record["object"])
        .filter(|object| object["kind"] != "Node" && object["kind"] != "Event");
    let names = objects
        .flat_map(|object| ["name", "namespace"].map(|field| object["metadata"][field].as_str()))
        .flatten();
    let words = names.filter(|name| !is_reserved(name)).filter_map(|name| name.split(['-', '.']).next());
    // A name that is also a word of Kubernetes' own messages cannot be told from it.
    let words = words.filter(|word| !COMMON_WORDS.contains(word)).map(str::to_owned).collect();
    records.iter_mut().for_each(|record| rename(record, &words));
    records.iter().map(Value::to_string).collect::<Vec<_>>().join("\n")
}

const COMMON_WORDS: [&str; 6] = ["node", "spread", "volume", "image", "storage", "webhook"];

#[test]
fn renaming_every_object_changes_no_signature() {
    for_each_recording(|name, capture| {
        let capture = while_broken(name, capture);
        let other = renamed(&capture);
        assert!(other.contains("zq"), "{name}");
        let signatures = |capture: &str| {
            let mut all: Vec<String> = look(capture).into_iter().map(|it| it.cause.signature).collect();
            all.sort();
            all
        };
        assert_eq!(signatures(&capture), signatures(&other), "{name}");
    });
}
