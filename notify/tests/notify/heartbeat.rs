//! The heartbeat to a dead man's switch.

use std::time::Duration;

use jiff::SignedDuration;
use keelwatch_model::{Command, Request, Timestamp};
use keelwatch_notify::Notifier;
use keelwatch_standins::{Fault, Webhook};
use tokio::time::timeout;

use crate::settings::assert_refused;
use crate::{sample, send, try_notifier};

fn pinging(switch: &Webhook, keys: &str, more: &str) -> Notifier {
    let mut notifier =
        try_notifier(&format!("heartbeat: {{url: '{}', {keys}}}\n{more}", switch.url())).unwrap();
    notifier.go_live();
    notifier
}

/// Gives the notifier a pulse of this age in seconds, and lets the ping end if it makes one.
async fn pulse(notifier: &mut Notifier, cluster: &str, age: i64) {
    let at = Timestamp::now() - SignedDuration::from_secs(age);
    let request = Request::Pulse { cluster: cluster.into() };
    notifier.command(&Command { at, by: String::new(), request }).unwrap();
    notifier.take_changes();
    while timeout(Duration::ZERO, notifier.deliver()).await.is_ok() {
        notifier.take_changes();
    }
    notifier.finish_calls().await;
}

#[tokio::test]
async fn only_a_recent_pulse_pings_and_no_more_often_than_asked() {
    let switch = Webhook::start().await;
    let mut notifier = pinging(&switch, "every: 1h", "");
    for (age, pings) in [(600, 0), (-600, 0), (0, 1), (0, 1)] {
        pulse(&mut notifier, "eu", age).await;
        assert_eq!(switch.accepted().len(), pings, "{age}");
    }
}

#[tokio::test]
async fn a_ping_that_fails_is_made_up_for_at_the_next_pulse() {
    let switch = Webhook::start().await;
    let mut notifier = pinging(&switch, "every: 1h", "");
    switch.script().fail_next(Fault::status(503, "no"));
    for pings in [0, 1] {
        pulse(&mut notifier, "eu", 0).await;
        assert_eq!((switch.refused().len(), switch.accepted().len()), (1, pings));
    }
}

#[tokio::test]
async fn every_cluster_that_is_named_must_be_heard() {
    let switch = Webhook::start().await;
    let mut notifier = pinging(&switch, "clusters: [eu, us]", "");
    for (cluster, age, pings) in [("us", 600, 0), ("eu", 0, 0), ("lab", 0, 0), ("us", 0, 1)] {
        pulse(&mut notifier, cluster, age).await;
        assert_eq!(switch.accepted().len(), pings, "{cluster}");
    }
}

#[tokio::test]
async fn it_stops_while_no_alert_could_reach_anybody() {
    let (switch, feed) = (Webhook::start().await, Webhook::start().await);
    pulse(&mut pinging(&switch, "", "shadow: true"), "eu", 0).await;
    let mut notifier =
        pinging(&switch, "", &format!("receivers: {{feed: {{webhook: {{url: '{}'}}}}}}", feed.url()));
    feed.script().fail_next(Fault::status(403, "no"));
    send(&mut notifier, &[sample()]).await;
    pulse(&mut notifier, "eu", 0).await;
    assert_eq!(switch.accepted().len(), 0);

    send(&mut notifier, &[crate::incidents::escalated(&sample())]).await;
    pulse(&mut notifier, "eu", 0).await;
    assert_eq!(switch.accepted().len(), 1);
}

#[test]
fn bad_settings_are_refused_with_their_line_and_without_the_url() {
    for (keys, line, advice) in [
        ("url: ping.example.com/hunter2", 2, "not a usable URL"),
        ("url: {env: KEELWATCH_TEST_UNSET}", 2, "KEELWATCH_TEST_UNSET is not set"),
        ("url: http://a/hunter2\n  every: 1s", 3, "`10s` or more"),
        ("url: http://a/hunter2\n  clusters: ['prod-*']", 3, "name each cluster"),
    ] {
        assert_refused(&format!("heartbeat:\n  {keys}"), line, advice);
    }
}
