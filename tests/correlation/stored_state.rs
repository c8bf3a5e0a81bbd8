//! State that one version stored, or that was stored under other rules, carries on.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use keelwatch_correlate::Engine;
use keelwatch_model::{Change, Incident, Signal};
use serde_json::Value;

use crate::replay::{BUILT_IN, CLUSTER, Store, in_repository, kinds, load, signals, timeline};

/// The state at `STOPPED` of `STEPS`. It must stay readable: add a file beside it, and never rewrite it.
const FROZEN: &str = "tests/correlation/state-v1.json";
/// An entry of each table that was empty at that moment.
const OTHER_TABLES: &str = "tests/correlation/state-v1-more.json";
const STOPPED: i64 = 180;
const STEPS: &str = "{crash: 'panic: no such table', repeat: 3, every: 30s}, {at: 5m, state: ready}";

fn halves(steps: &str, catalogue: &keelwatch_correlate::Catalogue) -> (Vec<Signal>, Vec<Signal>) {
    let all = signals(catalogue, &timeline(steps, "20m"));
    let start = all[0].at;
    all.into_iter().partition(|signal| signal.at.duration_since(start).as_secs() < STOPPED)
}

fn frozen(path: &str) -> BTreeMap<String, Value> {
    serde_json::from_slice(&fs::read(in_repository(path)).expect("the sample exists")).expect("it is JSON")
}

fn feed(engine: &mut Engine, signals: &[Signal]) -> Vec<Incident> {
    signals.iter().flat_map(|signal| engine.handle(signal)).collect()
}

#[test]
fn the_first_stored_format_restores_and_its_incident_resolves() {
    let entries = frozen(FROZEN);
    let store =
        Store(entries.into_iter().map(|(key, value)| (key, value.to_string().into_bytes())).collect());
    let changes = feed(&mut store.restore(&BUILT_IN), &halves(STEPS, &BUILT_IN).1);
    assert_eq!(changes.last().map(|it| it.change), Some(Change::Resolved));
    assert!(
        changes
            .iter()
            .all(|it| it.change != Change::Opened && it.cause.evidence[0].text == "panic: no such table")
    );
}

#[test]
fn each_frozen_entry_is_read_and_a_newer_version_of_it_is_refused_by_name() {
    for (key, mut value) in frozen(FROZEN).into_iter().chain(frozen(OTHER_TABLES)) {
        let restore = |value: &Value| {
            Engine::restore(BUILT_IN.clone(), CLUSTER, [(key.clone(), value.to_string().into_bytes())]).err()
        };
        assert_eq!(restore(&value).map(|error| error.to_string()), None, "{key}");
        value["version"] = 2.into();
        let error = restore(&value).expect("it is refused").to_string();
        assert!(error.starts_with("this stored ") && error.contains("has format version 2"), "{error}");
    }
}

#[test]
fn an_incident_whose_rule_was_removed_still_resolves() {
    let rule = "rules: [{name: a.b, title: T, clears: {for: 1h}, when: [{from: log, text: stuck}]}]";
    let with_rule = Arc::new(load("{}", rule).expect("the rule loads"));
    let (before, after) = halves("{log: stuck}", &with_rule);
    let (mut engine, mut store) = (Engine::new(with_rule, CLUSTER), Store::default());
    assert_eq!(kinds(&feed(&mut engine, &before)), [Change::Opened]);
    store.commit(&mut engine);
    assert_eq!(kinds(&feed(&mut store.restore(&BUILT_IN), &after)), [Change::Resolved]);
}

#[test]
fn a_new_rule_reads_a_status_that_already_held() {
    let rule = "rules: [{name: a.b, title: T, when: [{from: condition, type: Stale}]}]";
    let with_rule = Arc::new(load("{}", rule).expect("the rule loads"));
    let (before, after) = halves("{state: ready, condition: Stale}", &BUILT_IN);
    let (mut engine, mut store) = (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
    assert_eq!(feed(&mut engine, &before), []);
    store.commit(&mut engine);
    assert_eq!(kinds(&feed(&mut store.restore(&with_rule), &after)), [Change::Opened]);
    engine.set_catalogue(with_rule);
    assert_eq!(kinds(&feed(&mut engine, &after)), [Change::Opened]);
}

#[test]
fn new_rules_do_not_hand_a_status_to_a_later_rule_of_its_family() {
    let unrelated = "rules: [{name: a.b, title: T, when: [{from: condition, type: Stale}]}]";
    let upgraded = Arc::new(load("{}", unrelated).expect("the rule loads"));
    let pull = "{waiting: ErrImagePull, text: 'dial tcp 10.0.0.9:5000: connect: connection refused'}";
    let (before, after) = halves(pull, &BUILT_IN);
    let (mut engine, mut store) = (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
    let mut changes = feed(&mut engine, &before);
    store.commit(&mut engine);
    changes.extend(feed(&mut store.restore(&upgraded), &after));
    let causes: Vec<&str> = changes.iter().map(|change| change.cause.signature.as_str()).collect();
    assert_eq!(causes, ["image.registry-unreachable"]);
}
