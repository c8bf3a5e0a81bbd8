//! The frozen samples of each topic's records. Add lines to them, and never rewrite one.

use std::collections::BTreeSet;

use keelwatch_model::wire::{self, Wire};
use keelwatch_model::{Command, Incident, LogBatch, Signal};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const SIGNALS: &str = include_str!("../samples/signals-v1.jsonl");
const COMMANDS: &str = include_str!("../samples/commands-v1.jsonl");

/// Whether `now` still says all that `frozen` did. It may have gained fields.
fn holds(now: &Value, frozen: &Value) -> bool {
    match (now, frozen) {
        (Value::Object(now), Value::Object(frozen)) => {
            frozen.iter().all(|(name, frozen)| now.get(name).is_some_and(|now| holds(now, frozen)))
        }
        (Value::Array(now), Value::Array(frozen)) => {
            now.len() == frozen.len() && now.iter().zip(frozen).all(|(now, frozen)| holds(now, frozen))
        }
        _ => now == frozen,
    }
}

fn assert_frozen<T: Wire>(samples: &str) {
    for line in samples.lines() {
        let value: T = wire::decode(line.as_bytes()).unwrap_or_else(|error| panic!("{error}: {line}"));
        let now = serde_json::from_slice(&wire::encode(&value)).unwrap();
        assert!(holds(&now, &serde_json::from_str(line).unwrap()), "{line}\nis now\n{now}");

        let newer = line.replacen(r#""version":1"#, r#""version":2"#, 1);
        let refusal = wire::decode::<T>(newer.as_bytes()).err().unwrap().to_string();
        assert!(refusal.starts_with(&format!("this {} has format version 2", T::NAME)), "{refusal}");
    }
}

/// Fails if the enum `T` has a variant that no sample shows at `pointer`. serde's complaint lists them all.
fn assert_every_kind<T: DeserializeOwned>(samples: &str, pointer: &str) {
    let complaint = serde_json::from_value::<T>(json!("?")).err().unwrap().to_string();
    let kinds: BTreeSet<_> = complaint.split('`').skip(3).step_by(2).map(str::to_owned).collect();
    let shown = samples.lines().filter_map(|line| {
        match serde_json::from_str::<Value>(line).unwrap().pointer(pointer)? {
            Value::Object(tagged) => tagged.keys().next().cloned(),
            bare => bare.as_str().map(str::to_owned),
        }
    });
    assert_eq!(shown.collect::<BTreeSet<_>>(), kinds, "each kind at {pointer} needs a sample");
}

#[test]
fn each_sample_is_read_with_all_its_fields_and_a_newer_version_is_refused_by_name() {
    assert_frozen::<Signal>(SIGNALS);
    assert_frozen::<Incident>(include_str!("../samples/incidents-v1.jsonl"));
    assert_frozen::<Command>(COMMANDS);
}

#[test]
fn a_log_batch_is_read_in_both_its_versions_and_a_newer_one_is_refused_by_name() {
    for line in include_str!("../samples/logs-v1.jsonl").lines() {
        let mut now = json!(wire::decode::<LogBatch>(line.as_bytes()).unwrap());
        now["version"] = json!(1);
        assert!(holds(&now, &serde_json::from_str(line).unwrap()), "{line}\nis now\n{now}");
    }
    let frozen = include_str!("../samples/logs-v2.txt");
    let batch: LogBatch = wire::decode(frozen.as_bytes()).unwrap();
    let lines = json!([
        {"at": "2026-03-01T14:02:11Z", "text": "opening \"café.db\""},
        {"at": "2026-03-01T14:02:12.25Z", "text": "panic: no such table\n\tmain.go:12"},
    ]);
    assert_eq!(json!(batch.lines), lines);
    assert_eq!(wire::encode(&batch), frozen.as_bytes());
    let newer = frozen.replacen(r#""version":2"#, r#""version":3"#, 1);
    let refusal = wire::decode::<LogBatch>(newer.as_bytes()).unwrap_err().to_string();
    assert!(refusal.starts_with("this log batch has format version 3"), "{refusal}");
}

#[test]
fn every_kind_of_signal_and_command_has_a_sample() {
    assert_every_kind::<keelwatch_model::Body>(SIGNALS, "/body");
    assert_every_kind::<keelwatch_model::LossReason>(SIGNALS, "/body/loss/reason");
    assert_every_kind::<keelwatch_model::Request>(COMMANDS, "/request");
}
