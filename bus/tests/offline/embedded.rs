use std::time::Duration;

use keelwatch_bus::{Bus, Control, Error, Interrupted, Journal, Outage};
use keelwatch_model::{Record, wire};
use tokio::time::timeout;

use crate::World;
use crate::common::*;
use crate::state_file::FROZEN;

const AN_HOUR: Duration = Duration::from_secs(3600);

#[tokio::test(start_paused = true)]
async fn a_flood_of_logs_holds_its_publisher_back_and_leaves_room_for_signals() {
    let bus = Bus::in_memory().unwrap();
    let publisher = bus.publisher().unwrap();
    let megabyte = || Record::Logs(logs(["x".repeat(1 << 20)]));
    for _ in 0..8 {
        timeout(AN_HOUR, publisher.publish(megabyte())).await.unwrap().unwrap();
    }
    assert!(timeout(AN_HOUR, publisher.publish(megabyte())).await.is_err());
    let late = || publisher.publish(Record::Logs(logs(["late".into()])));
    assert!(timeout(AN_HOUR, late()).await.is_err());
    publish(&bus, [1]).await;

    let mut scanner = bus.scanner().unwrap();
    assert_eq!(scanner.next().await.unwrap().len(), 8);
    timeout(AN_HOUR, late()).await.unwrap().unwrap();
    assert_eq!(scanner.next().await.unwrap(), [logs(["late".into()])]);
    timeout(AN_HOUR, publisher.publish(megabyte())).await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_flush_waits_until_the_correlator_has_committed_what_the_logs_led_to() {
    let bus = Bus::in_memory().unwrap();
    let publisher = bus.publisher().unwrap();
    publisher.publish(Record::Logs(logs(["error".into()]))).await.unwrap();
    assert!(timeout(AN_HOUR, publisher.flush()).await.is_err());
    timeout(AN_HOUR, publisher.flush_signals()).await.unwrap().unwrap();

    let mut scanner = bus.scanner().unwrap();
    scanner.next().await.unwrap();
    scanner.commit(&[signal("eu", 1)]).await.unwrap();
    let mut session = next(&mut bus.correlator().unwrap()).await;
    read(&mut session, 1).await;
    assert!(timeout(AN_HOUR, publisher.flush_logs()).await.is_err());
    assert!(timeout(AN_HOUR, publisher.flush_signals()).await.is_err());

    session.commit(Vec::new(), &[]).await.unwrap();
    timeout(AN_HOUR, publisher.flush()).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_bad_record_is_skipped_and_a_newer_one_stops_the_stage_without_being_passed() {
    let world = World::new();
    let connection = world.database(FROZEN);
    for record in [b"junk".to_vec(), wire::encode(&incident("good")), br#"{"version":9}"#.to_vec()] {
        connection.execute("INSERT INTO incidents (record) VALUES (?)", [record]).unwrap();
    }
    drop(connection);

    let bus = world.open().await;
    let mut sessions = bus.notifier().unwrap();
    let mut session = next(&mut sessions).await;
    assert_eq!(restored(&mut session), ["thread=42"]);
    assert_eq!(session.next().await.unwrap(), [incident("good")]);
    until_logged(&["skipped incidents, partition 0, offset 0: not a valid incident"]).await;
    session.commit(Vec::new()).await.unwrap();
    drop(session);
    let kept =
        world.database("").query_row("SELECT record FROM dead_letters", [], |row| row.get::<_, Vec<u8>>(0));
    assert_eq!(kept.unwrap(), b"junk");
    let stopped = next(&mut sessions).await.next().await;
    assert!(matches!(stopped, Err(Interrupted::Failed(Error::Newer { offset: 2, .. }))), "{stopped:?}");
}

#[tokio::test]
async fn a_commit_that_fails_half_way_stores_nothing() {
    let world = World::new();
    let refuse = "CREATE TRIGGER refuse BEFORE INSERT ON incidents BEGIN SELECT RAISE(ABORT, 'no'); END";
    world.database(&format!("{FROZEN} {refuse}"));
    let bus = world.open().await;
    publish(&bus, [1]).await;
    let mut sessions = bus.correlator().unwrap();
    let mut session = next(&mut sessions).await;
    read(&mut session, 1).await;
    let failed = session.commit(vec![put("a", "1")], &[incident("a")]).await;
    assert!(matches!(failed, Err(Interrupted::Failed(Error::StateFile { .. }))), "{failed:?}");
    drop(session);

    let mut session = next(&mut sessions).await;
    assert!(restored(&mut session).is_empty());
    assert_eq!(numbers(&read(&mut session, 1).await), [1]);
}

#[tokio::test]
async fn the_journal_holds_what_was_committed_across_restarts_and_only_when_asked_for() {
    let world = World::new();
    for (journal, number) in [(false, 0), (true, 10), (true, 20)] {
        let yaml = format!("{{state_file: {:?}, journal: {journal}}}", world.file());
        let bus = Bus::open(&settings(&yaml)).await.unwrap();
        let mut session = next(&mut bus.correlator().unwrap()).await;
        publish(&bus, [number]).await;
        session.tick("eu", second(number + 1)).unwrap();
        read(&mut session, 2).await;
        publish(&bus, [number + 2]).await;
        session.commit(Vec::new(), &[incident(&number.to_string())]).await.unwrap();
        read(&mut session, 1).await;
        let mut notifier = next(&mut bus.notifier().unwrap()).await;
        read(&mut notifier, 1).await;
        notifier.commit(Vec::new()).await.unwrap();
    }
    let Journal { signals, incidents } = Journal::read(&world.file()).unwrap();
    let signals: Vec<_> = signals.iter().map(|signal| wire::decode(signal).unwrap()).collect();
    assert_eq!(numbers(&signals), [10, 11, 20, 21]);
    assert_eq!(incidents, ["10", "20"].map(|id| wire::encode(&incident(id))));
}

#[tokio::test]
async fn an_embedded_bus_has_no_outage() {
    let outage = Outage::default();
    let _bus = Bus::open_watched(&settings("{}"), &outage).await.unwrap();
    assert_eq!(*outage.subscribe().borrow(), None);
}

#[tokio::test]
async fn another_process_is_told_when_there_is_no_state_to_reach_and_makes_none() {
    let message = Control::open(&settings("{}")).await.err().unwrap().to_string();
    assert!(message.contains("set bus.state_file or bus.kafka.brokers"), "{message}");

    let world = World::new();
    let message = Control::open(&world.plain_settings()).await.err().unwrap().to_string();
    assert!(message.contains("state.db") && message.contains("check bus.state_file"), "{message}");
    assert!(!world.file().exists());
}
