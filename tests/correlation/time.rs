//! Time: an old fault keeps its age, a silent source proves nothing, and another machine's clock moves nothing.

use jiff::{SignedDuration, Timestamp};
use keelwatch_correlate::Engine;
use keelwatch_model::{Body, Change, Incident, Signal};
use serde_json::{Value, json};

use crate::replay::{BUILT_IN, CLUSTER, conclusions, correlate, kinds, recording, replay, signals, timeline};

const PULL_FAILS: &str =
    r#"{event: Failed, text: 'Failed to pull image "r.example/a:1": r.example/a:1: not found'}"#;

/// The timeline's signals, with ticks in place of the API source in the given seconds.
fn silenced(steps: &str, seconds: std::ops::Range<i64>) -> Vec<Signal> {
    let mut all = signals(&BUILT_IN, &timeline(steps, "20m"));
    let start = all[0].at;
    for signal in &mut all {
        if signal.body == Body::Heartbeat && seconds.contains(&signal.at.duration_since(start).as_secs()) {
            signal.body = Body::Tick;
        }
    }
    all
}

/// The changes to incidents other than the silence itself.
fn of_the_cluster(signals: &[Signal]) -> Vec<Incident> {
    let mut changes = correlate(&BUILT_IN, signals);
    changes.retain(|it| it.cause.signature != "keelwatch.source-silent");
    changes
}

/// Times that no working clock shows.
fn impossible_times() -> [Timestamp; 4] {
    [Timestamp::MIN, Timestamp::UNIX_EPOCH, Timestamp::constant(4_070_908_800, 0), Timestamp::MAX]
}

fn heartbeat(at: Timestamp) -> Signal {
    Signal { cluster: CLUSTER.into(), at, body: Body::Heartbeat }
}

/// A fault that opens and resolves.
fn passing_fault() -> Vec<Signal> {
    signals(&BUILT_IN, &timeline(&format!("{PULL_FAILS}, {{at: 4m, state: ready}}"), "5m"))
}

fn set_every_time(value: &mut Value, to: Timestamp) {
    match value {
        Value::String(text) if text.parse::<Timestamp>().is_ok() => *text = to.to_string(),
        Value::Array(items) => items.iter_mut().for_each(|item| set_every_time(item, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| set_every_time(field, to)),
        _ => {}
    }
}

fn shifted(signals: Vec<Signal>, by: SignedDuration) -> Vec<Signal> {
    signals.into_iter().map(|signal| Signal { at: signal.at + by, ..signal }).collect()
}

#[test]
fn nothing_resolves_while_the_source_is_silent_and_recovery_must_hold_again_afterwards() {
    let signals = silenced(&format!("{PULL_FAILS}, {{at: 2m, state: ready}}"), 125..900);
    let changes = of_the_cluster(&signals);
    assert_eq!(kinds(&changes), [Change::Opened, Change::Resolved]);
    assert!(changes[1].at.duration_since(signals[0].at).as_secs() >= 960, "{}", changes[1].at);
}

#[test]
fn nothing_opens_on_what_a_silent_source_last_said() {
    assert_eq!(kinds(&of_the_cluster(&silenced(PULL_FAILS, 5..i64::MAX))), []);
}

#[test]
fn a_log_line_from_the_future_does_not_move_the_clock() {
    let giving_up = r#"'Giving up syncing claim "00000000-0000-4000-8000-000000000000" because failures 15 >= threshold 15'"#;
    let steps = format!("{{set: {{spec: {{containers: [{{name: provisioner}}]}}}}, log: {giving_up}}}");
    let mut engine = Engine::new(BUILT_IN.clone(), CLUSTER);
    let (mut latest, mut skewed) = (None, 0);
    for mut signal in signals(&BUILT_IN, &timeline(&steps, "1m")) {
        if let Body::Finding(finding) = &mut signal.body {
            signal.at += SignedDuration::from_hours(24 * 365);
            finding.line.at = signal.at;
            skewed += 1;
        } else {
            latest = Some(signal.at);
        }
        engine.handle(&signal);
    }
    assert_eq!((skewed, engine.now()), (1, latest));
}

#[test]
fn records_with_impossible_times_move_no_clock_wherever_they_stand_and_however_many() {
    let signals = passing_fault();
    let expected = correlate(&BUILT_IN, &signals);
    assert_eq!(kinds(&expected), [Change::Opened, Change::Resolved]);
    for wrong in impossible_times() {
        let bodies = [Body::Heartbeat, Body::Heartbeat, Body::Tick];
        let burst = bodies.map(|body| Signal { body, ..heartbeat(wrong) });
        let mixed = signals.iter().flat_map(|signal| burst.iter().chain([signal]).cloned());
        assert_eq!(correlate(&BUILT_IN, &mixed.collect::<Vec<_>>()), expected, "{wrong}");
    }
}

#[test]
fn what_misdated_records_say_still_counts_even_if_they_come_first() {
    let expected = correlate(&BUILT_IN, &passing_fault());
    for wrong in impossible_times() {
        let mut signals = passing_fault();
        let first_heartbeat = signals.iter().position(|signal| signal.body == Body::Heartbeat).unwrap();
        signals[..first_heartbeat].iter_mut().for_each(|signal| signal.at = wrong);
        assert_eq!(correlate(&BUILT_IN, &signals), expected, "{wrong}");
    }
}

#[test]
fn one_record_from_another_year_moves_no_clock() {
    let signals = passing_fault();
    for (years, place) in [(9, 0), (-9, 0), (9, 30), (-9, 30)] {
        let mut mixed = signals.clone();
        mixed.insert(place, heartbeat(signals[0].at + SignedDuration::from_hours(24 * 365 * years)));
        let changes = correlate(&BUILT_IN, &mixed);
        assert_eq!(kinds(&changes), [Change::Opened, Change::Resolved], "{years} years at {place}");
        assert!(changes.iter().all(|it| (0..9).contains(&it.at.duration_since(signals[0].at).as_mins())));
    }
}

#[test]
fn the_clock_catches_up_after_a_long_outage_and_comes_back_from_a_mistaken_future() {
    let signals = passing_fault();
    for days in [-400, -1, 400] {
        let quiet = self::signals(&BUILT_IN, &timeline("{on: Node/other, state: ready}", "1m"));
        let earlier = shifted(quiet, SignedDuration::from_hours(24 * days));
        let changes = correlate(&BUILT_IN, &[earlier, signals.clone()].concat());
        assert_eq!(changes, correlate(&BUILT_IN, &signals), "after records from {days} days on");
    }
}

#[test]
fn impossible_times_inside_records_crash_nothing_and_date_no_incident() {
    let signals = signals(&BUILT_IN, &recording("helper-pod-pull"));
    let (start, end) = (signals[0].at, signals[signals.len() - 1].at + SignedDuration::from_mins(1));
    let causes =
        |changes: &[Incident]| conclusions(changes).into_iter().map(|(cause, _)| cause).collect::<Vec<_>>();
    let expected = causes(&correlate(&BUILT_IN, &signals));
    for wrong in impossible_times() {
        let misdate = |signal: &Signal| {
            let mut body = json!(signal.body);
            set_every_time(&mut body, wrong);
            Signal { body: serde_json::from_value(body).unwrap(), ..signal.clone() }
        };
        let changes = correlate(&BUILT_IN, &signals.iter().map(misdate).collect::<Vec<_>>());
        assert!(
            expected.iter().all(|cause| causes(&changes).contains(cause)),
            "{wrong}: {:?}",
            causes(&changes)
        );
        for incident in &changes {
            let evidence = incident.cause.evidence.iter().map(|it| it.at);
            let mut times = evidence.chain([incident.at, incident.since]);
            assert!(times.all(|at| (start..end).contains(&at)), "{wrong}: {incident:#?}");
        }
    }
}

#[test]
fn a_fault_that_predates_the_start_opens_once_with_its_true_age() {
    let claim = "on: PersistentVolumeClaim/shop/data";
    let steps = format!(
        "{{{claim}, set: {{metadata: {{creationTimestamp: '2025-07-28T12:00:00Z'}}}}}}, \
         {{state: unscheduled, set: {{spec: {{volumes: [{{name: d, persistentVolumeClaim: {{claimName: data}}}}]}}}}}}, \
         {{{claim}, event: ProvisioningFailed, count: 15836, over: 200d, repeat: 4, every: 15m, \
           text: 'failed to create volume pvc-1: create process timeout after 120 seconds'}}"
    );
    let changes = replay(&timeline(&steps, "10m"));
    assert_eq!(kinds(&changes), [Change::Opened]);
    assert_eq!(changes[0].at.duration_since(changes[0].since).as_hours(), 216 * 24);
}

#[test]
fn each_link_of_the_chain_is_dated_by_when_it_came_to_hold() {
    let changes = replay(&recording("helper-pod-pull"));
    let last = changes.last().expect("it has changes");
    let minute = |signature: &str| {
        let link = last.chain.iter().find(|link| link.signature == signature);
        link.map(|link| link.since.duration_since(last.since).as_mins())
    };
    let links = ["image.registry-unreachable", "storage.helper-pod-timeout", "storage.retries-exhausted"];
    assert_eq!(links.map(minute), [Some(0), Some(2), Some(9)]);
}
