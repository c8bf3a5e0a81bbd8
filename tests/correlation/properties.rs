//! What must not depend on how records happen to be delivered. Every seed is fixed.

use std::collections::BTreeSet;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use keelwatch_correlate::Engine;
use keelwatch_model::{Body, Change, Incident, Loss, LossReason, Signal, wire};
use serde_json::{Value, json};

use crate::replay::{BUILT_IN, CLUSTER, Store, conclusions, for_each_recording, keelwatch, replay, signals};

/// `KEELWATCH_SEEDS=50` searches further.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("KEELWATCH_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(2)
}

fn pages(changes: &[Incident]) -> usize {
    changes.iter().filter(|incident| incident.change == Change::Opened).count()
}

#[test]
fn repeated_records_change_no_cause_and_nothing_affected() {
    for_each_recording(|name, capture| {
        let (expected, lines) = (replay(capture), capture.lines().collect::<Vec<_>>());
        for seed in seeds() {
            let mut random = Rng::with_seed(seed);
            let mut repeated = Vec::new();
            for (at, line) in lines.iter().enumerate() {
                repeated.push(*line);
                // One record again, or a source going back to its checkpoint.
                let back = match random.u32(..100) {
                    0 => random.usize(..40),
                    1..20 => 0,
                    _ => continue,
                };
                repeated.extend(&lines[at.saturating_sub(back)..=at]);
            }
            let found = replay(&repeated.join("\n"));
            assert_eq!(conclusions(&found), conclusions(&expected), "{name}, seed {seed}");
            assert_eq!(pages(&found), pages(&expected), "{name}, seed {seed}");
        }
    });
}

#[test]
fn log_records_up_to_30_seconds_late_change_no_cause_and_nothing_affected() {
    for_each_recording(|name, capture| {
        let expected = conclusions(&replay(capture));
        for seed in seeds() {
            let mut random = Rng::with_seed(seed);
            let mut lag = SignedDuration::ZERO;
            let mut delayed = Vec::new();
            for line in capture.lines() {
                let mut record: Value = serde_json::from_str(line).expect("a record");
                let mut at: Timestamp = record["at"].as_str().and_then(|at| at.parse().ok()).expect("a time");
                let kind = record["type"].as_str().unwrap_or_default().to_owned();
                // A recording holds a failed run's last lines as one record. Odd seeds take that apart.
                let as_lines = seed % 2 == 1;
                if as_lines && matches!(&*kind, "CAPTURE" | "RUN_FAILED") {
                    continue;
                }
                if matches!(&*kind, "LOG" | "JOURNAL" | "RUN_FAILED") {
                    record["written"] = record.get("written").unwrap_or(&record["at"]).clone();
                    at += lag;
                    record["at"] = json!(at);
                    if as_lines || record["tail"] != true {
                        record["tail"] = json!(false);
                        lag = SignedDuration::from_millis(random.i64(0..=30_000));
                    }
                }
                delayed.push((at, record.to_string()));
            }
            delayed.sort_by_key(|(at, _)| *at);
            let delayed: Vec<String> = delayed.into_iter().map(|(_, line)| line).collect();
            assert_eq!(conclusions(&replay(&delayed.join("\n"))), expected, "{name}, seed {seed}");
        }
    });
}

#[test]
fn two_replays_print_the_same_bytes() {
    for format in ["json", "text"] {
        let run = || {
            keelwatch(&["replay", "tests/captures/everything-at-once/input.jsonl.gz", "-o", format]).stdout
        };
        let first = run();
        assert!(first.len() > 1000);
        assert!(first == run());
    }
}

/// The same signals with an agent that falls silent, a silence of the API, losses and wrong times among them.
fn with_failing_sources(signals: Vec<Signal>, random: &mut Rng) -> Vec<Signal> {
    let node = signals.iter().find_map(|signal| match &signal.body {
        Body::Object(object) if object.node().is_some() => Some(object.id.name.clone()),
        _ => None,
    });
    let beats = signals.iter().filter(|signal| signal.body == Body::Heartbeat).count();
    let (api_stops, agent_stops) = (random.usize(..beats), random.usize(..beats));
    let (mut all, mut beat) = (Vec::new(), 0);
    for signal in signals {
        if signal.body != Body::Heartbeat {
            all.push(signal);
            continue;
        }
        beat += 1;
        let unless_stopped = |from, body| if (from..from + 50).contains(&beat) { Body::Tick } else { body };
        let agent = Body::AgentHeartbeat { node: node.clone().unwrap_or_default() };
        let bodies = [unless_stopped(api_stops, Body::Heartbeat), unless_stopped(agent_stops, agent)];
        all.extend(bodies.map(|body| Signal { body, ..signal.clone() }));
        let loss = Loss { node: node.clone(), origin: None, reason: LossReason::BusDown, lines: Some(70) };
        match random.u8(..20) {
            0 => all.push(Signal { body: Body::Loss(loss), ..signal }),
            1 => all.push(Signal { at: signal.at + SignedDuration::from_hours(9000), ..signal }),
            _ => {}
        }
    }
    all
}

/// A stop loses all that came after the last commit, and those signals are then read again.
#[test]
fn stopping_and_restoring_at_any_point_gives_the_same_bytes() {
    for_each_recording(|name, capture| {
        let recorded = signals(&BUILT_IN, capture);
        let bytes = |changes: &[Incident]| changes.iter().map(wire::encode).collect::<Vec<_>>();
        for seed in seeds() {
            let mut random = Rng::with_seed(seed);
            let signals = if seed % 2 == 1 {
                with_failing_sources(recorded.clone(), &mut random)
            } else {
                recorded.clone()
            };
            let (mut undisturbed, mut final_state) =
                (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
            let expected: Vec<Incident> =
                signals.iter().flat_map(|signal| undisturbed.handle(signal)).collect();
            final_state.commit(&mut undisturbed);

            let mut stops: BTreeSet<usize> = (0..20).map(|_| random.usize(1..signals.len())).collect();
            let (mut engine, mut store) = (Engine::new(BUILT_IN.clone(), CLUSTER), Store::default());
            let (mut published, mut pending, mut position, mut committed) = (Vec::new(), Vec::new(), 0, 0);
            while let Some(signal) = signals.get(position) {
                pending.extend(engine.handle(signal));
                position += 1;
                let stops_here = stops.remove(&position);
                if position == signals.len()
                    || random.usize(..signals.len()) < 60
                    || (stops_here && random.bool())
                {
                    store.commit(&mut engine);
                    published.append(&mut pending);
                    committed = position;
                }
                if stops_here {
                    (engine, position) = (store.restore(&BUILT_IN), committed);
                    pending.clear();
                }
            }
            assert!(bytes(&published) == bytes(&expected), "{name}, seed {seed}");
            assert!(store.0 == final_state.0, "the stored state of {name}, seed {seed}");
        }
    });
}
