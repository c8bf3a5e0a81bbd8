//! These stop their broker, so it is one of their own.

use std::net::TcpListener;
use std::process::Command;
use std::time::Duration;

use keelwatch_bus::{Bus, Interrupted, Outage};
use keelwatch_model::Record;
use tempfile::TempDir;
use tokio::time::timeout;

use crate::World;
use crate::common::*;

struct Broker {
    folder: TempDir,
    port: u16,
}

impl Broker {
    fn start() -> Self {
        // Below the range that the system hands out, so that no connection takes one while it is stopped.
        let free = |port: &u16| (0..4).all(|next| TcpListener::bind(("127.0.0.1", port + next)).is_ok());
        let port = std::iter::repeat_with(|| fastrand::u16(21000..28000)).find(free).unwrap();
        let broker = Self { folder: TempDir::new().unwrap(), port };
        assert!(broker.run("up"));
        broker
    }

    fn run(&self, verb: &str) -> bool {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/services/kafka"));
        command.arg(verb).arg(self.folder.path()).env("KAFKA_PORT", self.port.to_string());
        command.status().is_ok_and(|status| status.success())
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.run("down");
    }
}

#[tokio::test]
async fn an_outage_loses_and_repeats_nothing_and_closing_during_one_returns() {
    const A_WHILE: Duration = Duration::from_secs(2);
    let broker = Broker::start();
    let world = World::at(format!("127.0.0.1:{}", broker.port));
    let more = "partitions: {logs: 2, signals: 1}, properties: {queue.buffering.max.messages: 100}";
    let outage = Outage::default();
    let bus = soon(Bus::open_watched(&world.settings(more), &outage)).await.unwrap();
    let mut since = outage.subscribe();
    soon(since.wait_for(Option::is_none)).await.unwrap();
    let publisher = publish(&bus, 0..50).await;
    let (mut sessions, mut scanner) = (bus.correlator().unwrap(), bus.scanner().unwrap());
    let mut session = next(&mut sessions).await;
    let mut seen = numbers(&read(&mut session, 50).await);
    session.commit(vec![put("seen", "50")], &[]).await.unwrap();
    publisher.flush().await.unwrap();

    assert!(broker.run("down"));
    let began = *soon(since.wait_for(Option::is_some)).await.unwrap();
    let send = |number| publisher.publish(Record::Signal(signal("eu", number)));
    for number in 50..150 {
        soon(send(number)).await.unwrap();
    }
    assert!(timeout(A_WHILE, send(150)).await.is_err(), "a full buffer holds the source back");
    assert!(timeout(A_WHILE, publisher.flush_signals()).await.is_err());
    soon(publisher.flush_logs()).await.unwrap();
    // Each line fills a record, and the buffer has room for one more.
    for _ in 0..99 {
        soon(publisher.publish(Record::Logs(logs(["held".into()])))).await.unwrap();
    }
    let lines = ["a", "b", "c"].map(|letter| letter.repeat(600_000));
    assert!(timeout(A_WHILE, publisher.publish(Record::Logs(logs(lines)))).await.is_err());
    assert!(timeout(A_WHILE, scanner.commit(&[signal("eu", -1)])).await.is_err());
    until_logged(&["cannot reach Kafka at", &world.brokers]).await;
    // It cannot commit, and gives up once it can no longer be sure of its place in the group.
    assert!(matches!(soon(session.commit(vec![put("seen", "never")], &[])).await, Err(Interrupted::Lost)));
    drop(session);
    assert_eq!(*since.borrow(), began);

    assert!(broker.run("up"));
    soon(since.wait_for(Option::is_none)).await.unwrap();
    for number in 150..400 {
        soon(send(number)).await.unwrap();
    }
    soon(publisher.flush()).await.unwrap();
    soon(scanner.commit(&[])).await.unwrap();
    let mut session = next(&mut sessions).await;
    assert_eq!(restored(&mut session), ["seen=50"]);
    let (scanned, published): (Vec<_>, Vec<_>) =
        numbers(&read(&mut session, 351).await).into_iter().partition(|&number| number < 0);
    seen.extend(published);
    assert_eq!((seen, scanned), (Vec::from_iter(0..400), vec![-1]));
    until_logged(&[&format!("Kafka at {} answers again", world.brokers)]).await;

    assert!(broker.run("down"));
    send(400).await.unwrap();
    drop((session, sessions, scanner, publisher));
    soon(bus.close()).await;
}
