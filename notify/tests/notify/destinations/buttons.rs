//! Slack's buttons, over Socket Mode.

use std::time::Duration;

use keelwatch_model::{Command, Request};
use keelwatch_notify::Buttons;
use keelwatch_settings::parse;
use keelwatch_standins::{Fault, Slack, SlackCall};
use serde_json::json;

use super::until;
use crate::incidents::escalated;
use crate::{life, only, sample, send, slack};

pub fn app(api_url: &str) -> String {
    let (token, app_token) = (Slack::TOKEN, Slack::APP_TOKEN);
    format!(
        "slack: {{token: {token}, app_token: {app_token}, channel: alerts, silence_for: 4h, api_url: '{api_url}'}}"
    )
}

/// Two receivers that share the app.
pub fn listener(keys: &str) -> Buttons {
    Buttons::new(
        &parse("k.yaml", &format!("receivers: {{it: {{{keys}}}, twin: {{{keys}}}}}")).unwrap(),
        "k.yaml",
    )
    .unwrap()
}

pub async fn pressed(buttons: &mut Buttons) -> Command {
    let command = unconfirmed(buttons).await;
    buttons.confirm();
    command
}

async fn unconfirmed(buttons: &mut Buttons) -> Command {
    tokio::time::timeout(Duration::from_secs(120), buttons.next()).await.expect("a press arrives")
}

async fn posted() -> (Slack, SlackCall) {
    let slack = Slack::start().await;
    send(&mut only(&app(&slack.api_url())), &[sample()]).await;
    let message = slack.accepted().remove(0);
    (slack, message)
}

#[tokio::test]
async fn only_the_first_message_of_an_open_incident_has_buttons_and_only_with_an_app_token() {
    let (with, without) = (Slack::start().await, Slack::start().await);
    send(&mut only(&app(&with.api_url())), &life()).await;
    send(&mut slack::bot(&without), &[sample()]).await;
    let counts: Vec<_> = with.accepted().iter().map(|call| call.buttons().len()).collect();
    // The post, two edits, a reply, and the closing edit and reply.
    assert_eq!(counts, [2, 2, 2, 0, 0, 0]);
    assert_eq!(with.accepted()[0].buttons(), ["Acknowledge", "Silence for 4 h"]);
    assert!(without.accepted()[0].buttons().is_empty());
}

#[tokio::test]
async fn presses_become_commands_and_every_envelope_is_acknowledged() {
    let (slack, message) = posted().await;
    let (socket, mut buttons) = (slack.socket_mode(), listener(&app(&slack.api_url())));
    for foreign in [json!(null), json!({"actions": [{"value": "other"}, 1]})] {
        socket.send(foreign);
    }
    socket.press(&message, "Acknowledge", "alice");
    socket.press(&message, "Silence", "bob");
    let Command { by, request, .. } = pressed(&mut buttons).await;
    assert_eq!(
        (by.as_str(), request),
        ("alice", Request::Acknowledge { incident: "a".into(), escalation: Some(0) })
    );
    let Command { at, by, request: Request::Silence(silence) } = pressed(&mut buttons).await else {
        panic!()
    };
    assert_eq!((by.as_str(), silence.until.duration_since(at).as_hours()), ("bob", 4));
    assert_eq!(silence.matchers.incidents, ["a"]);
    until(|| socket.unacknowledged() == 0).await;
    assert_eq!(socket.connections(), 1);
}

#[tokio::test]
async fn a_press_that_was_not_stored_is_not_acknowledged_and_reaches_the_next_owner() {
    let (slack, message) = posted().await;
    let (socket, mut crashing) = (slack.socket_mode(), listener(&app(&slack.api_url())));
    socket.press(&message, "Acknowledge", "alice");
    unconfirmed(&mut crashing).await;
    tokio::time::sleep(Duration::from_millis(300)).await;
    drop(crashing);
    assert_eq!(socket.unacknowledged(), 1);

    let mut successor = listener(&app(&slack.api_url()));
    assert_eq!(pressed(&mut successor).await.by, "alice");
    until(|| socket.unacknowledged() == 0).await;
}

#[tokio::test]
async fn it_connects_again_after_a_refusal_a_request_a_hang_up_and_a_silent_loss() {
    let (slack, message) = posted().await;
    slack.script().fail_next(Fault::slack_error("invalid_auth"));
    let mut buttons = listener(&format!("{}, timeout: 3s", app(&slack.api_url())));
    let socket = slack.socket_mode();
    let troubles: [&dyn Fn(); 4] =
        [&|| {}, &|| socket.disconnect(), &|| socket.hang_up(), &|| socket.freeze()];
    for (number, trouble) in troubles.into_iter().enumerate() {
        let (before, user) = (socket.connections(), format!("user-{number}"));
        trouble();
        socket.press(&message, "Acknowledge", &user);
        while pressed(&mut buttons).await.by != user {}
        assert!(socket.connections() > before);
        until(|| socket.unacknowledged() == 0).await;
    }
}

#[tokio::test]
async fn the_message_shows_who_pressed_and_an_escalation_brings_the_button_back() {
    let slack = Slack::start().await;
    let (mut notifier, mut buttons) = (only(&app(&slack.api_url())), listener(&app(&slack.api_url())));
    let shown = || slack.accepted().into_iter().rfind(|call| call.thread_ts.is_none()).unwrap();
    send(&mut notifier, &[sample()]).await;
    slack.socket_mode().press(&shown(), "Acknowledge", "alice");
    notifier.command(&pressed(&mut buttons).await).unwrap();
    send(&mut notifier, &[]).await;
    assert!(shown().text().contains("Acknowledged by alice at"), "{}", shown().text());
    assert_eq!(shown().buttons(), ["Silence for 4 h"]);

    send(&mut notifier, &[escalated(&sample())]).await;
    assert!(!shown().text().contains("alice"));
    assert_eq!(shown().buttons(), ["Acknowledge", "Silence for 4 h"]);

    slack.socket_mode().press(&shown(), "Silence", "bob");
    notifier.command(&pressed(&mut buttons).await).unwrap();
    send(&mut notifier, &[]).await;
    assert!(shown().text().contains("Silenced by bob until"), "{}", shown().text());
}
