//! State that an earlier process committed. The frozen sample is dated ahead, so that it never expires.

use std::time::Duration;

use keelwatch_notify::{Stored, Suppression, Verdict};
use keelwatch_standins::{Slack, SlackMethod};
use serde_json::Value;

use crate::{life, send, slack, try_notifier};

const HISTORY: &str = include_str!("../samples/state-history.jsonl");

#[tokio::test]
async fn a_frozen_sample_of_each_entry_is_restored_and_carried_on() {
    let server = Slack::start().await;
    let [first, grown, ..] = life();
    // The message that the sample's thread refers to.
    send(&mut slack::bot(&server), &[first]).await;
    let frozen: Vec<(String, Value)> = include_str!("../samples/state.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut notifier = slack::bot(&server);
    notifier.restore(frozen.iter().map(|(key, value)| (key, value.to_string()))).unwrap();

    assert_eq!(notifier.accept(&grown)[0].verdict, Verdict::Suppress(Suppression::StaleRevision));
    let summary = notifier.flush(Duration::from_secs(60)).await;
    assert_eq!((summary.delivered, summary.failures[0].error.as_str()), (1, "Slack answered `is_archived`"));
    let calls = server.accepted();
    assert_eq!((calls[1].method, &calls[1].ts), (SlackMethod::Update, &calls[0].ts));
}

#[test]
fn each_frozen_entry_is_read_and_a_newer_version_of_it_is_refused() {
    let samples =
        [include_str!("../samples/state.jsonl"), include_str!("../samples/state-more.jsonl"), HISTORY];
    for line in samples.concat().lines() {
        let (key, mut value): (String, Value) = serde_json::from_str(line).unwrap();
        let restore = |value: &Value| try_notifier("{}").unwrap().restore([(&key, value.to_string())]);
        restore(&value).unwrap();
        value["version"] = 2.into();
        let error = restore(&value).unwrap_err().to_string();
        assert!(error.contains(&key) && error.contains("format version 2"), "{error}");
    }
}

#[tokio::test]
async fn a_thread_survives_a_restart() {
    let server = Slack::start().await;
    let (mut before, mut after) = (slack::bot(&server), slack::bot(&server));
    let [first, .., resolved] = life();
    before.accept(&first);
    before.take_changes();
    before.deliver().await;
    after
        .restore(before.take_changes().into_iter().filter_map(|change| Some((change.key, change.value?))))
        .unwrap();
    send(&mut after, &[resolved]).await;
    let calls = server.accepted();
    assert_eq!((calls.len(), calls[2].thread_ts.as_ref()), (3, Some(&calls[0].ts)));
}

#[test]
fn an_entry_that_cannot_be_read_is_refused_by_name() {
    for (value, reason) in [(r#"{"version":2}"#, "upgrade keelwatch"), ("{", "not a valid outbox message")] {
        let error = try_notifier("{}").unwrap().restore([("outbox/7", value)]).unwrap_err().to_string();
        assert!(error.contains("`outbox/7`") && error.contains(reason), "{error}");
    }
}

#[test]
fn the_frozen_history_is_shown_whole() {
    let frozen: Vec<(String, Value)> =
        HISTORY.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let stored = Stored::read(frozen.iter().map(|(key, value)| (key, value.to_string()))).unwrap();
    let overview = stored.overview(keelwatch_model::Timestamp::now());
    let shown = serde_json::to_value(&overview.incidents["a"].story).unwrap();
    for field in ["timeline", "deliveries", "omitted"] {
        assert_eq!(shown[field], frozen[0].1[field]);
    }
    assert_eq!(overview.incidents["a"].incident.title, frozen[0].1["closed"]["incident"]["title"]);
    assert_eq!(serde_json::to_value(&overview.sources[0]).unwrap()["agents"], frozen[1].1["agents"]);
}
