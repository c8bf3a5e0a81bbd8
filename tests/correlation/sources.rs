//! What a silent source freezes, what retires one, and the state that is kept about them.

use std::collections::BTreeMap;
use std::fs;

use jiff::SignedDuration;
use keelwatch_correlate::Engine;
use keelwatch_model::{Body, Change, Incident, Listing, Resolution, Signal, kind};
use serde_json::Value;

use crate::replay::{BUILT_IN, CLUSTER, Store, correlate, in_repository, signals, timeline};

const AGENT_RUNS: &str = "{on: Node/node-1, state: ready}, {agent: true}";
/// It opens after three minutes, and a minute of silence clears it.
const DEAD_SOCKET: &str = "{repeat: 48, every: 5s, journal: 'Container runtime sanity check failed'}";

/// The state at `STOPPED` of `TROUBLED`. It must stay readable: add a file beside it, and never rewrite it.
const FROZEN: &str = "tests/correlation/state-sources-v1.json";
const STOPPED: i64 = 600;
const TROUBLED: &str = "{on: Node/node-1, state: ready}, {agent: true}, {at: 1m, agent: false}, {at: 2m, dropped: 40}, \
                        {at: 6m, api: false}, {at: 11m, api: true}, {agent: true}, {at: 12m, dropped: 1000}";

fn played(steps: &str, run_for: &str) -> Vec<Signal> {
    signals(&BUILT_IN, &timeline(steps, run_for))
}

/// Each change to the incidents with this cause, and its minute.
fn history(signals: &[Signal], signature: &str) -> Vec<(Change, i64)> {
    let changes = correlate(&BUILT_IN, signals).into_iter().filter(|it| it.cause.signature == signature);
    changes.map(|it| (it.change, it.at.duration_since(signals[0].at).as_mins())).collect()
}

/// `TROUBLED` in two halves. The first ends with a leap of time that nothing has confirmed or refuted yet.
fn troubled() -> (Vec<Signal>, Vec<Signal>) {
    let all = played(TROUBLED, "20m");
    let start = all[0].at;
    let (mut before, after): (Vec<_>, _) =
        all.into_iter().partition(|it| it.at.duration_since(start).as_secs() < STOPPED);
    let at = start + SignedDuration::from_hours(24 * 365);
    before.push(Signal { cluster: CLUSTER.into(), at, body: Body::Heartbeat });
    (before, after)
}

#[test]
fn an_incident_from_the_journal_opens_and_resolves_while_the_api_is_silent() {
    let heard = history(&played(&format!("{AGENT_RUNS}, {DEAD_SOCKET}"), "10m"), "node.runtime-down");
    assert_eq!(heard, [(Change::Opened, 3), (Change::Resolved, 5)]);
    let unheard = played(&format!("{AGENT_RUNS}, {DEAD_SOCKET}, {{at: 10s, api: false}}"), "10m");
    assert_eq!(history(&unheard, "node.runtime-down"), heard);
}

#[test]
fn an_absence_in_the_journal_is_believed_with_no_api() {
    let steps = "{api: false}, {agent: true}, {repeat: 12, journal: \"kubelet.service: Failed with result 'resources'.\"}";
    assert_eq!(history(&played(steps, "2m"), "node.kubelet-down"), [(Change::Opened, 3)]);
}

#[test]
fn a_silent_agent_keeps_open_what_rests_on_its_lines_and_nothing_else() {
    let steps = format!(
        "{AGENT_RUNS}, {{on: Node/node-2, state: ready}}, {DEAD_SOCKET}, \
         {{set: {{spec: {{nodeName: node-2}}}}, crash: '', reason: OOMKilled, repeat: 12}}, {{on: Node/node-2, agent: true}}, \
         {{at: 4m, agent: false}}, {{on: Node/node-2, agent: false}}, {{state: ready}}, {{at: 20m, agent: true}}"
    );
    let signals = played(&steps, "10m");
    let resolved =
        |signature| history(&signals, signature).into_iter().find(|(it, _)| *it == Change::Resolved);
    assert!(resolved("node.runtime-down").is_some_and(|(_, minute)| minute > 20));
    assert!(resolved("workload.oom-killed").is_some_and(|(_, minute)| minute < 10));
}

#[test]
fn a_node_that_a_relist_sweeps_away_retires_its_agent() {
    let mut signals = played(&format!("{AGENT_RUNS}, {{at: 1m, agent: false}}"), "10m");
    let place = signals.partition_point(|it| it.at < signals[0].at + SignedDuration::from_mins(6));
    let nodes = Listing { kind: kind::NODE.into(), namespace: None, filtered: false };
    for body in [Body::ListingEnded(nodes.clone()), Body::ListingStarted(nodes)] {
        signals.insert(place, Signal { body, ..signals[place].clone() });
    }
    let ends: Vec<_> = correlate(&BUILT_IN, &signals).into_iter().map(|it| it.resolution).collect();
    assert_eq!(ends, [None, Some(Resolution::Removed)]);
}

#[test]
fn a_gap_with_no_ticks_in_it_is_no_silence() {
    let mut signals = played(
        &format!("{AGENT_RUNS}, {{at: 1m, agent: false}}, {{at: 10m, api: false}}, {{at: 50m, api: true}}"),
        "10m",
    );
    signals.retain(|signal| signal.body != Body::Tick);
    assert_eq!(correlate(&BUILT_IN, &signals), []);
}

#[test]
fn one_long_tick_after_an_outage_of_the_bus_is_no_silence() {
    let steps = format!(
        "{AGENT_RUNS}, {{at: 1m, api: false}}, {{agent: false}}, {{at: 20m, api: true}}, {{agent: true}}"
    );
    let mut signals = played(&steps, "10m");
    let start = signals[0].at;
    signals.retain(|signal| !(95..1170).contains(&signal.at.duration_since(start).as_secs()));
    assert_eq!(correlate(&BUILT_IN, &signals), []);
}

#[test]
fn a_loss_that_is_delivered_twice_counts_once_and_the_next_spell_counts_afresh() {
    let signals = played("{dropped: 40}, {at: 10s, dropped: 40}, {at: 2h, dropped: 5}", "2m");
    let twice: Vec<Signal> = signals.into_iter().flat_map(|signal| [signal.clone(), signal]).collect();
    let opened = correlate(&BUILT_IN, &twice).into_iter().filter(|it| it.change == Change::Opened);
    let said = |count| {
        format!(
            "Log lines dropped because their writer was over its budget: {count} ({count} of shop/web-1/app)"
        )
    };
    assert_eq!(opened.map(|it| it.cause.evidence[0].text.clone()).collect::<Vec<_>>(), [said(80), said(5)]);
}

#[test]
fn restoring_after_every_signal_changes_nothing() {
    let (before, after) = troubled();
    let signals = [before, after].concat();
    let (mut store, mut changes) = (Store::default(), Vec::new());
    for signal in &signals {
        let mut engine = store.restore(&BUILT_IN);
        changes.extend(engine.handle(signal));
        store.commit(&mut engine);
    }
    assert!(changes.len() >= 6, "{changes:#?}");
    assert_eq!(changes, correlate(&BUILT_IN, &signals));
}

#[test]
fn the_first_stored_format_of_sources_carries_on_as_if_it_had_never_stopped() {
    let (before, after) = troubled();
    let feed = |engine: &mut Engine, signals: &[Signal]| -> Vec<Incident> {
        signals.iter().flat_map(|signal| engine.handle(signal)).collect()
    };
    let mut unstopped = Engine::new(BUILT_IN.clone(), CLUSTER);
    feed(&mut unstopped, &before);

    let text = fs::read(in_repository(FROZEN)).expect("the sample exists");
    let entries: BTreeMap<String, Value> = serde_json::from_slice(&text).expect("it is JSON");
    for table in ["agents/", "losses/", "undated/"] {
        let key = entries.keys().find(|key| key.starts_with(table)).expect("the sample has every table");
        let newer = Engine::restore(BUILT_IN.clone(), CLUSTER, [(key.clone(), br#"{"version":2}"#.to_vec())]);
        assert!(newer.is_err_and(|error| error.to_string().contains("has format version 2")), "{table}");
    }
    let store =
        Store(entries.into_iter().map(|(key, value)| (key, value.to_string().into_bytes())).collect());
    let gist = |changes: Vec<Incident>| -> Vec<_> {
        changes.into_iter().map(|it| (it.id, it.change, it.at)).collect()
    };
    let expected = gist(feed(&mut unstopped, &after));
    assert_eq!(expected.iter().filter(|(_, change, _)| *change == Change::Resolved).count(), 3);
    assert_eq!(gist(feed(&mut store.restore(&BUILT_IN), &after)), expected);
}

#[test]
fn a_stored_identity_still_shows_a_namesake_after_a_restart() {
    let signals = played("{at: 10s, identity: first}", "2m");
    let stored = |is_latest: bool| {
        let value = format!(r#"{{"version":1,"heard":"2026-03-01T12:00:00Z","is_latest":{is_latest}}}"#);
        let entries = [(r#"identities/"first""#.to_owned(), value.into_bytes())];
        let mut engine = Engine::restore(BUILT_IN.clone(), CLUSTER, entries).expect("the entry is readable");
        signals
            .iter()
            .flat_map(|signal| engine.handle(signal))
            .map(|it| it.cause.signature)
            .collect::<Vec<_>>()
    };
    assert_eq!(stored(false), ["keelwatch.duplicate-cluster-name"]);
    assert_eq!(stored(true), [""; 0]);
}
