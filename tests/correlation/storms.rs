//! In a storm most replicas are set aside, and the incidents are still those that following them all gives.

use std::sync::Arc;

use keelwatch_correlate::Engine;
use keelwatch_model::{Body, Change, Incident, Object, Signal};

use crate::replay::{BUILT_IN, CLUSTER, Store, correlate, kinds, load, signals, timeline};

const PULL: &str =
    "Failed to pull image \\\"registry.example.com/web:1.0\\\": dial tcp 10.9.0.4:443: i/o timeout";
const REFUSED: &str = "FATAL: password authentication failed for user orders";
const FULL: &str = "0/3 nodes are available: 3 Insufficient cpu.";
/// A container with no readiness probe is ready for as long as it runs.
const RESTARTS: &str = "at: 115s, repeat: 4, every: 1m, state: ready";

/// The steps, once for each of these pods of `web`, which all start out ready.
fn on_pods(pods: impl IntoIterator<Item = u32>, steps: &[&str]) -> String {
    let each = |pod| steps.iter().map(move |step| format!("{{on: Pod/shop/web-{pod}, {step}}}, "));
    pods.into_iter().flat_map(each).collect()
}

/// The same signals, while more than 1,000 muted pods elsewhere are failing.
fn in_a_storm(calm: &[Signal]) -> Vec<Signal> {
    let muted = "set: {metadata: {annotations: {keelwatch.io/mute: 'true'}}}";
    let model = signals(&BUILT_IN, &timeline(&format!("{{on: Pod/other/noise-1, {muted}}}"), "1s"));
    let pod = model.into_iter().find_map(|signal| match signal.body {
        Body::Object(object) if object.pod().is_some() => Some(*object),
        _ => None,
    });
    let pod = pod.expect("the timeline has a pod");
    let noise = (0..1001).map(|number| {
        let mut object = Object { uid: Some(format!("noise-{number}")), ..pod.clone() };
        object.id.name = format!("noise-{number}");
        Signal { body: Body::Object(Box::new(object)), ..calm[0].clone() }
    });
    // A listing would show that they do not exist.
    let rest = calm.iter().filter(|it| !matches!(it.body, Body::ListingStarted(_) | Body::ListingEnded(_)));
    noise.chain(rest.cloned()).collect()
}

fn gist(changes: &[Incident]) -> Vec<String> {
    let news = changes.iter().filter(|it| it.change != Change::Updated);
    let told = |it: &Incident| {
        let chain: Vec<_> = it.chain.iter().map(|link| &link.summary).collect();
        format!(
            "{:?} {} {:?} {} {chain:?} {:?}",
            it.change, it.cause.signature, it.severity, it.title, it.affected
        )
    };
    news.map(told).collect()
}

/// Gives the changes in a storm, and the most pods of `web` that had facts at once. It is restored as it goes.
fn stormy(calm: &[Signal]) -> (Vec<Incident>, usize) {
    let (mut engine, mut store) = (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
    let (all, mut changes, mut most) = (in_a_storm(calm), Vec::new(), 0);
    // Not within a crash, whose log line is a fact until the status follows.
    for part in all.chunk_by(|one, next| one.at.as_second() / 150 == next.at.as_second() / 150) {
        changes.extend(part.iter().flat_map(|signal| engine.handle(signal)));
        store.commit(&mut engine);
        engine = store.restore(&BUILT_IN);
        let has_facts = |pod: &u32| {
            store.0.keys().any(|key| key.starts_with("facts/") && key.contains(&format!("\"web-{pod}\"")))
        };
        most = most.max((1..=12).filter(has_facts).count());
    }
    assert_eq!(changes, correlate(&BUILT_IN, &all));
    (changes, most)
}

#[test]
fn three_replicas_stand_for_twelve_from_the_first_alert_to_the_resolution() {
    let pull = [
        &format!("at: 1m, repeat: 5, every: 1m, event: Failed, text: \"{PULL}\""),
        &format!("at: 1m, repeat: 5, every: 1m, waiting: ErrImagePull, text: \"{PULL}\""),
        "at: 65s, repeat: 5, every: 1m, waiting: ImagePullBackOff, text: Back-off pulling image",
    ];
    let crash = format!("at: 1m, repeat: 5, every: 1m, crash: '{REFUSED}'");
    let full = format!("at: 0s, state: unscheduled, event: FailedScheduling, text: '{FULL}'");
    let ready = "at: 0s, state: ready";
    for steps in [&[ready, pull[0], pull[1], pull[2]][..], &[ready, &crash, RESTARTS], &[&full]] {
        // The stand-ins recover first.
        let repair = on_pods(1..=3, &["at: 6m, state: ready"]) + &on_pods(4..=12, &["at: 9m, state: ready"]);
        let calm = signals(&BUILT_IN, &timeline(&(on_pods(1..=12, steps) + &repair), "12m"));
        let (expected, (found, followed)) = (correlate(&BUILT_IN, &calm), stormy(&calm));
        assert_eq!(expected[0].affected[0].pods.map(|it| it.failing), Some(12), "{steps:?}");
        assert_eq!((gist(&found[..1]), followed), (gist(&expected[..1]), 3), "{steps:?}");
        let mut life = kinds(&found);
        life.retain(|change| *change != Change::Updated);
        assert_eq!(life, [Change::Opened, Change::Resolved], "{steps:?}");
        assert!(found[found.len() - 1].at > calm[0].at + jiff::SignedDuration::from_mins(9));
    }
}

#[test]
fn a_replica_that_fails_in_another_way_is_followed() {
    let crash = |code, log| format!("at: 1m, repeat: 5, every: 1m, crash: '{log}', exit_code: {code}");
    let steps = on_pods(1..=12, &["at: 0s, state: ready", RESTARTS])
        + &on_pods(1..=11, &[&crash(1, REFUSED)])
        + &on_pods([12], &[&crash(2, "x509: certificate signed by unknown authority")]);
    let calm = signals(&BUILT_IN, &timeline(&steps, "1m"));
    let (found, followed) = stormy(&calm);
    assert_eq!((gist(&found), followed), (gist(&correlate(&BUILT_IN, &calm)), 4));
}

#[test]
fn a_pod_that_stays_stuck_after_its_stand_ins_have_started_is_found() {
    let stuck = format!("at: 0s, waiting: ErrImagePull, text: \"{PULL}\"");
    let steps = on_pods(1..=4, &[&stuck]) + &on_pods(1..=3, &["at: 20s, state: ready"]);
    let calm = signals(&BUILT_IN, &timeline(&steps, "20m"));
    let (found, expected) = (correlate(&BUILT_IN, &in_a_storm(&calm)), correlate(&BUILT_IN, &calm));
    assert_eq!(kinds(&expected), [Change::Opened]);
    assert_eq!((kinds(&found), &found[0].cause.signature), (kinds(&expected), &expected[0].cause.signature));
    let ten_minutes = calm[0].at + jiff::SignedDuration::from_mins(10);
    assert!(expected[0].at < ten_minutes && found[0].at > ten_minutes);
}

#[test]
fn your_own_rules_read_the_events_of_a_pod_that_is_set_aside() {
    let rule = "rules: [{name: audit.shell, title: T, settle: 0s, when: [{from: event, reason: Shell}]}]";
    let catalogue = Arc::new(load("{}", rule).expect("the rule loads"));
    let steps =
        on_pods(1..=4, &["at: 0s, state: starting"]) + &on_pods([4], &["at: 30s, repeat: 3, event: Shell"]);
    let found = correlate(&catalogue, &in_a_storm(&signals(&catalogue, &timeline(&steps, "1m"))));
    assert!(found.iter().any(|it| it.cause.signature == "audit.shell"), "{found:?}");
}
