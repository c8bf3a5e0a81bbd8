//! One look at a recorded cluster finds what watching it found, whatever its objects are called.

use std::collections::BTreeMap;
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
