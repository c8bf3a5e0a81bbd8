//! The alert about lost brokers.

use keelwatch_model::Timestamp;
use tokio::sync::watch;
use tokio::time::timeout;

use super::*;
use crate::BrokerAlarm;

struct Replica {
    alarm: BrokerAlarm,
    outage: watch::Sender<Option<Instant>>,
    receivers: [Arc<Scripted>; 2],
}

impl Replica {
    /// `r0` is a chat and `r1` a pager. Its time of day begins at a whole hour.
    fn new(yaml: &str, behaviour: Behaviour) -> Self {
        let receivers = [Style::Posts, Style::Pages].map(|style| Scripted::new(style, behaviour));
        let clock = crate::clock::Clock::start_at(Timestamp::constant(1_800_000_000, 0));
        let mut notifier = Notifier { clock, outbox: crate::outbox::Outbox::new(clock), ..Notifier::empty() };
        let lanes = vec![connected("r0", receivers[0].clone()), connected("r1", receivers[1].clone())];
        notifier.configure(&keelwatch_settings::parse("k.yaml", yaml).unwrap(), lanes);
        Self { alarm: BrokerAlarm::around(notifier, "eu"), outage: watch::Sender::new(None), receivers }
    }

    fn working(yaml: &str) -> Self {
        Self::new(yaml, |_, _| Some(Outcome::DELIVERED))
    }

    async fn lose_brokers_for(&mut self, seconds: u64) {
        self.run(Some(Instant::now()), seconds).await;
    }

    async fn run(&mut self, outage: Option<Instant>, seconds: u64) {
        self.outage.send_replace(outage);
        timeout(Duration::from_secs(seconds), self.alarm.watch(&mut self.outage.subscribe()))
            .await
            .unwrap_err();
    }

    /// The incident and the reason of each call.
    fn heard(&self, receiver: usize) -> (Vec<String>, Vec<String>) {
        let split = |call: &String| {
            let (change, reason) = call.split_once(' ').unwrap();
            (change[..change.len() - 1].to_owned(), reason.to_owned())
        };
        self.receivers[receiver].calls().iter().map(split).unzip()
    }
}

#[tokio::test(start_paused = true)]
async fn two_minutes_without_brokers_are_announced_once_and_closed_and_less_is_not() {
    let mut replica = Replica::working("{}");
    replica.lose_brokers_for(119).await;
    replica.run(None, 1).await;
    replica.lose_brokers_for(3600).await;
    replica.run(None, 80).await;
    replica.lose_brokers_for(121).await;
    assert_eq!(replica.receivers[1].seconds(), [240, 3720, 3920]);
    for receiver in 0..2 {
        let (ids, reasons) = replica.heard(receiver);
        assert_eq!(reasons, ["first", "resolved", "first"]);
        assert!(ids[0] == ids[1] && ids[1] != ids[2], "{ids:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn replicas_that_notice_seconds_apart_name_the_same_incident() {
    let (mut one, mut other) = (Replica::working("{}"), Replica::working("{}"));
    let later = async {
        other.run(None, 4).await;
        other.lose_brokers_for(130).await;
    };
    tokio::join!(one.lose_brokers_for(130), later);
    assert_eq!(one.heard(1).1, ["first"]);
    assert_eq!(one.heard(1), other.heard(1));
}

#[tokio::test(start_paused = true)]
async fn it_goes_to_the_subscribers_of_any_cluster_or_else_to_everybody() {
    for (yaml, calls) in [
        (
            "subscriptions: [{receivers: [r1], clusters: [prod]}, {receivers: [r0], namespaces: [shop]}]",
            [0, 1],
        ),
        ("subscriptions: [{receivers: [r1], topics: ['storage.*']}]", [1, 1]),
        ("shadow: true", [0, 0]),
    ] {
        let mut replica = Replica::working(yaml);
        replica.lose_brokers_for(300).await;
        assert_eq!(replica.receivers.each_ref().map(|it| it.calls().len()), calls, "{yaml}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_receiver_that_is_away_too_is_tried_again() {
    let mut replica =
        Replica::new("{}", |_, before| if before < 2 { unavailable() } else { Some(Outcome::DELIVERED) });
    replica.lose_brokers_for(600).await;
    assert_eq!(replica.heard(1).1, ["first"; 3]);
}
