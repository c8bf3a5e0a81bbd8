//! `replay --deliver`, against stand-in receivers.

use keelwatch_model::{Incident, wire};
use keelwatch_standins::{Fault, Webhook};

use crate::process::{Run, capture};
use crate::workspace::Workspace;

fn workspace(webhook: &Webhook, subscriptions: &str) -> Workspace {
    let config = format!(
        "notify:
           receivers:
             screen: {{terminal: {{}}}}
             feed: {{webhook: {{url: {{file: url}}}}}}
           teams: {{receivers: [screen]}}
           subscriptions: {subscriptions}"
    );
    Workspace::new()
        .with("etc/keelwatch.yaml", config)
        .with("etc/url", webhook.url())
        .with("capture", std::fs::read(capture("flapping-operator")).expect("the capture exists"))
}

const REPLAY: &str = "replay capture --config etc/keelwatch.yaml --output json";

// The stand-ins run on the worker threads while the test's own thread waits for the binary.
#[tokio::test(flavor = "multi_thread")]
async fn a_replay_sends_only_when_asked_and_then_outlasts_a_failure() {
    let webhook = Webhook::start().await;
    let workspace = workspace(&webhook, "[{receivers: [screen]}, {receivers: [screen, feed]}]");
    let quiet = workspace.keelwatch(REPLAY).exits_with(0);
    assert!(webhook.accepted().is_empty() && !quiet.stdout.is_empty());

    webhook.script().fail_next(Fault::status(503, "restarting"));
    let delivering = workspace.keelwatch(REPLAY).arg("--deliver").exits_with(0);
    let sent: Vec<Incident> =
        webhook.accepted().iter().map(|request| wire::decode(&request.body).unwrap()).collect();
    assert_eq!(sent, quiet.incidents());
    assert_eq!(delivering.stdout, quiet.stdout, "the terminal receiver must stay out of the JSON");
    assert!(delivering.holds(&format!("Delivered {} messages.", sent.len())), "{}", delivering.stderr);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_message_fails_the_command_and_names_its_receiver() {
    let webhook = Webhook::start().await;
    webhook.script().fail_next(Fault::status(400, "no thanks"));
    let replay = workspace(&webhook, "[]").keelwatch(REPLAY).arg("--deliver").exits_with(1);
    assert!(
        replay.holds("could not be delivered") && replay.holds("`feed` did not get"),
        "{}",
        replay.stderr
    );
    assert!(!replay.holds(Webhook::KEY));
}

#[tokio::test(flavor = "multi_thread")]
async fn delivering_to_nobody_is_refused() {
    let webhook = Webhook::start().await;
    let workspace = workspace(&webhook, "[{receivers: [screen]}]");
    for replay in [REPLAY, "replay capture"] {
        assert!(workspace.keelwatch(replay).arg("--deliver").exits_with(2).holds("nobody to send to"));
    }
    assert!(webhook.accepted().is_empty());
}
