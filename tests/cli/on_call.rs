//! The commands that reach a running notifier, here through the state file.

use std::fs;

use keelwatch_bus::Bus;
use keelwatch_model::Incident;
use keelwatch_standins::{Fault, Slack, Webhook};
use serde_json::Value;

use crate::process::{PATIENCE, Process, Run, capture, keelwatch, wait_for};
use crate::workspace::Workspace;

/// A workspace in whose state file one recorded incident waits for the notifier.
async fn with_an_incident(notify: &str) -> (Workspace, Incident) {
    let config =
        format!("bus: {{state_file: state.db}}\ningest: {{kubeconfig: kubeconfig}}\nnotify: {{{notify}}}");
    let workspace = Workspace::new().with_kubeconfig().with("k.yaml", config);
    let incident = store_an_incident(&workspace).await;
    (workspace, incident)
}

pub async fn store_an_incident(workspace: &Workspace) -> Incident {
    let incident =
        keelwatch(["replay", "-o", "json", &capture("mount-failure")]).exits_with(0).incidents().remove(0);
    let settings = serde_json::json!({"state_file": workspace.path().join("state.db")}).to_string();
    let bus =
        Bus::open(&keelwatch_settings::parse("bus", &settings).expect("settings")).await.expect("a bus");
    let mut session = bus.correlator().expect("a correlator").next().await.expect("a session");
    session.commit(Vec::new(), std::slice::from_ref(&incident)).await.expect("it is stored");
    drop(session);
    bus.close().await;
    incident
}

pub fn rows(workspace: &Workspace, listing: &str) -> Vec<Value> {
    let printed = workspace.configured(listing).args(["--output", "json"]).exits_with(0);
    printed.stdout.lines().map(|line| serde_json::from_str(line).expect("the line is JSON")).collect()
}

fn first_row(workspace: &Workspace, listing: &str) -> Value {
    wait_for(listing, PATIENCE, || rows(workspace, listing).into_iter().next())
}

#[tokio::test(flavor = "multi_thread")]
async fn an_acknowledgement_shows_in_slack_with_its_author() {
    let slack = Slack::start().await;
    let chat = format!("token: {}, channel: alerts, api_url: '{}'", Slack::TOKEN, slack.api_url());
    let (workspace, incident) =
        with_an_incident(&format!("first_day: false, receivers: {{chat: {{slack: {{{chat}}}}}}}")).await;
    let run = Process::start(&mut workspace.configured("run"));
    wait_for("the alert", PATIENCE, || slack.accepted().pop());

    let mistyped = workspace.configured(&format!("ack {}x", incident.id)).exits_with(2);
    assert!(mistyped.holds(&format!("did you mean `{}`?", incident.id)), "{}", mistyped.stderr);
    workspace.configured(&format!("ack {}", incident.id)).env("USER", "night-shift").exits_with(0);
    wait_for("the edit", PATIENCE, || {
        slack.accepted().into_iter().find(|call| call.text().contains("night-shift"))
    });
    run.stop("TERM");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_silence_holds_an_alert_back_until_it_is_ended() {
    let chat = Slack::start().await;
    let receivers = format!("chat: {{slack: {{webhook_url: '{}'}}}}", chat.webhook_url());
    let (workspace, incident) =
        with_an_incident(&format!("first_day: false, receivers: {{{receivers}}}")).await;
    let signature = &incident.cause.signature;
    let mut add = workspace.configured(&format!("silence add --topic {signature} --for 2h --by night-shift"));
    let added = add.args(["--comment", "two\nlines"]).exits_with(0);
    assert!(added.holds("takes effect once a notifier runs"), "{}", added.stderr);
    let id = added.stdout.trim();

    let run = Process::start(&mut workspace.configured("run"));
    assert_eq!(first_row(&workspace, "silence list")["id"], id);
    let table = workspace.configured("silence list").exits_with(0).stdout;
    assert!(table.ends_with(&format!("night-shift  --topic {signature}  two lines\n")), "{table}");
    let route = first_row(&workspace, &format!("route test --live --signature {signature}"));
    assert!(route["routes"][0]["why"].as_str().is_some_and(|why| why.contains(id)), "{route}");
    assert!(chat.accepted().is_empty());

    workspace.configured(&format!("silence end {id}")).exits_with(0);
    wait_for("the alert", PATIENCE, || chat.accepted().pop());
    assert!(workspace.configured(&format!("silence end {id}")).exits_with(2).holds("no silence in force"));
    run.stop("TERM");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refused_message_is_listed_and_goes_out_after_its_secret_is_rotated() {
    let (revoked, fresh) = (Webhook::start().await, Webhook::start().await);
    revoked.script().fail_next(Fault::status(401, "revoked"));
    let (workspace, incident) = with_an_incident("receivers: {feed: {webhook: {url: {file: url}}}}").await;
    let workspace = workspace.with("url", revoked.url());
    let mut run = Process::start(&mut workspace.configured("run"));

    let kept = first_row(&workspace, "failed list --receiver feed");
    assert!(kept["incident"] == incident.id && kept["error"].to_string().contains("401"), "{kept}");
    for (mistake, message) in
        [("", "say which"), (" 99999", "no message 99999"), (" --receiver fed", "`feed`?")]
    {
        assert!(
            workspace.configured(&format!("failed retry{mistake}")).exits_with(2).holds(message),
            "{mistake}"
        );
    }
    fs::write(workspace.path().join("url"), fresh.url()).unwrap();
    run.wait_for_log("reloaded the `notify` section");
    workspace.configured(&format!("failed retry {}", kept["number"])).exits_with(0);
    wait_for("the message", PATIENCE, || {
        fresh.accepted().into_iter().find(|sent| sent.json()["id"] == incident.id)
    });
    assert!(rows(&workspace, "failed list").iter().all(|row| row["number"] != kept["number"]));
    assert!(!run.stop("TERM").holds(Webhook::KEY));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_shadow_report_counts_what_was_not_sent() {
    let webhook = Webhook::start().await;
    let notify = format!("shadow: true, receivers: {{feed: {{webhook: {{url: '{}'}}}}}}", webhook.url());
    let (workspace, incident) = with_an_incident(&notify).await;
    let run = Process::start(&mut workspace.configured("run"));
    let row = first_row(&workspace, "shadow");
    run.stop("TERM");
    assert!(
        row["signature"] == incident.cause.signature && row["receiver"] == "feed" && row["incidents"] == 1,
        "{row}"
    );
    assert!(workspace.configured("shadow").exits_with(0).stdout.starts_with("SIGNATURE "));
    assert!(webhook.accepted().is_empty());
}

#[test]
fn what_could_have_no_effect_is_refused() {
    for (arguments, message) in [
        ("ack 1234", "set bus.state_file or bus.kafka.brokers"),
        ("silence add --for 1h", "--topic"),
        ("silence add --namespace shop", "--for"),
        ("silence add --namespace shop --for 2", "write `2s`"),
        ("silence add --namespace shop --until 2001-01-01T00:00:00Z", "already be over"),
        ("silence add --topic a[ --for 1h", "not a valid glob"),
        ("silence add --label tier --for 1h", "KEY=VALUE"),
        ("silence add --label a=1 --label a=2 --for 1h", "given twice"),
    ] {
        let workspace = Workspace::new().with("k.yaml", "console: {enabled: false}");
        let error = workspace.configured(arguments).exits_with(2).stderr;
        assert!(error.contains(message), "{arguments}: {error}");
    }
}
