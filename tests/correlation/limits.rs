//! State is bounded: limits bite and are counted, and what is over expires.

use std::sync::Arc;

use keelwatch_correlate::Engine;
use keelwatch_model::{Body, Signal};

use crate::replay::{BUILT_IN, CLUSTER, Store, correlate, load, recording, signals, timeline};

fn table(key: &str) -> &str {
    key.split('/').next().unwrap_or_default()
}

#[test]
fn a_limit_that_bites_is_counted() {
    let rule =
        "rules: [{name: a.b, title: T, about: 'uid/{uid}', when: [{from: log, text: 'lost (?<uid>.+)'}]}]";
    let catalogue = Arc::new(load("{}", rule).expect("the rule loads"));
    let lines: Vec<String> = (0..1005).map(|number| format!("lost {number}")).collect();
    let capture = timeline(&format!("{{log: {:?}}}", lines.join("\n")), "5m");
    let (mut engine, mut store) = (Engine::new(catalogue.clone(), CLUSTER), Store::default());
    let mut most = 0;
    for signal in signals(&catalogue, &capture) {
        engine.handle(&signal);
        store.commit(&mut engine);
        most = most.max(store.0.keys().filter(|key| table(key) == "parked").count());
    }
    assert_eq!((most, engine.take_limit_hits()), (1000, vec![("parked", 5)]));
    assert!(store.0.keys().all(|key| table(key) != "parked"));
}

#[test]
fn of_a_crowd_of_possible_causes_the_oldest_is_blamed() {
    let rules = "rules:
      - {name: a.rot, title: T, role: explanation, blame: itself, clears: {for: 1h}, when: [{from: event, reason: Rot}]}
      - {name: a.ache, title: T, role: symptom, clears: {for: 1h}, when: [{from: event, reason: Ache}],
         caused_by: [{signature: a.rot, via: replicas}]}";
    let catalogue = Arc::new(load("{}", rules).expect("the rules load"));
    // The oldest is in the middle by name.
    let rot = (0..60).map(|it| {
        format!("{{at: {it}s, on: Pod/shop/web-{}, state: ready, event: Rot}}, ", 10 + (it + 30) % 60)
    });
    let steps = rot.collect::<String>() + "{at: 70s, on: Pod/shop/web-1, event: Ache}";
    let changes = correlate(&catalogue, &signals(&catalogue, &timeline(&steps, "10m")));
    let causes: Vec<_> = changes.iter().map(|it| (&*it.cause.signature, &*it.cause.object.name)).collect();
    assert_eq!(causes, [("a.rot", "web-40")]);
}

#[test]
fn hours_after_the_last_fault_only_living_objects_are_stored() {
    for name in ["helper-pod-pull", "database-cascade", "healthy-churn"] {
        let (mut engine, mut store) = (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
        signals(&BUILT_IN, &recording(name)).iter().for_each(|signal| drop(engine.handle(signal)));
        let end = engine.now().expect("the clock has started");
        for minute in 1..180 {
            let at = end + jiff::SignedDuration::from_mins(minute);
            assert_eq!(engine.handle(&Signal { cluster: CLUSTER.into(), at, body: Body::Heartbeat }), []);
        }
        store.commit(&mut engine);
        let is_lasting = |key: &str, value: &[u8]| match table(key) {
            "objects" => !String::from_utf8_lossy(value).contains(r#""gone":"#),
            // A failed pod that is kept keeps its last words.
            other => ["clock", "listings", "remembered", "rules", "failed-runs"].contains(&other),
        };
        let left: Vec<_> =
            store.0.iter().filter(|(key, value)| !is_lasting(key, value)).map(|(key, _)| key).collect();
        assert!(left.is_empty(), "{name}: {left:#?}");
    }
}
