use std::collections::BTreeMap;

use keelwatch_bus::Interrupted;
use keelwatch_model::{Record, wire};
use rdkafka::producer::{BaseProducer, Producer};

use crate::common::*;
use crate::{PATIENCE, World, write};

/// Takes the transactional id of the first partition's correlator, as a new owner does.
fn rival(world: &World) -> BaseProducer {
    let producer: BaseProducer = world.client(&[("transactional.id", &world.name("correlator-0"))]);
    producer.init_transactions(PATIENCE).unwrap();
    producer
}

#[tokio::test]
async fn a_fenced_owner_commits_nothing_and_starts_again_from_its_successors_state() {
    let world = World::new();
    let bus = world.open().await;
    let mut sessions = bus.correlator().unwrap();
    let mut old = next(&mut sessions).await;
    let _publisher = publish(&bus, [1]).await;
    read(&mut old, 1).await;

    let successor = rival(&world);
    successor.begin_transaction().unwrap();
    write(&successor, &world.name("correlator-state"), "owner", b"new", Some("1"));
    successor.commit_transaction(PATIENCE).unwrap();
    let fenced = soon(old.commit(vec![put("owner", "old")], &[incident("stale")])).await;
    assert!(matches!(fenced, Err(Interrupted::Lost)), "{fenced:?}");
    drop(old);

    let mut fresh = next(&mut sessions).await;
    assert_eq!(restored(&mut fresh), ["owner=new"]);
    assert_eq!(numbers(&read(&mut fresh, 1).await), [1]);
    fresh.commit(Vec::new(), &[incident("fresh")]).await.unwrap();
    let mut notifiers = bus.notifier().unwrap();
    assert_eq!(read(&mut next(&mut notifiers).await, 1).await, [incident("fresh")]);
}

#[tokio::test]
async fn a_transaction_that_a_dead_owner_left_open_is_aborted_and_never_seen() {
    let world = World::new();
    let bus = world.open().await;
    let dead = rival(&world);
    dead.begin_transaction().unwrap();
    write(&dead, &world.name("correlator-state"), "kept", b"1", Some("1"));
    dead.commit_transaction(PATIENCE).unwrap();
    dead.begin_transaction().unwrap();
    write(&dead, &world.name("correlator-state"), "kept", b"2", Some("1"));
    write(&dead, &world.name("incidents"), "a", &wire::encode(&incident("aborted")), Some("1"));

    let (mut correlators, mut notifiers) = (bus.correlator().unwrap(), bus.notifier().unwrap());
    let mut correlator = next(&mut correlators).await;
    assert_eq!(restored(&mut correlator), ["kept=1"]);
    assert!(dead.commit_transaction(PATIENCE).is_err());
    correlator.commit(Vec::new(), &[incident("committed")]).await.unwrap();
    assert_eq!(read(&mut next(&mut notifiers).await, 1).await, [incident("committed")]);
}

#[tokio::test]
async fn a_second_replica_takes_one_partition_with_its_state_and_the_first_is_told() {
    let world = World::new();
    let bus = world.try_open("partitions: {signals: 2}").await.unwrap();
    let mut first = bus.correlator().unwrap();
    let (mut a, mut b) = (next(&mut first).await, next(&mut first).await);
    for session in [&mut a, &mut b] {
        session.commit(vec![put("partition", session.partition().to_string())], &[]).await.unwrap();
    }

    let mut second = bus.correlator().unwrap();
    let mut moved = next(&mut second).await;
    assert_eq!(restored(&mut moved), [format!("partition={}", moved.partition())]);
    let (mut revoked, mut kept) = if a.partition() == moved.partition() { (a, b) } else { (b, a) };
    assert!(matches!(soon(revoked.next()).await, Err(Interrupted::Lost)));
    assert!(matches!(soon(revoked.commit(Vec::new(), &[])).await, Err(Interrupted::Lost)));
    kept.tick("eu", crate::common::second(9)).unwrap();
    assert_eq!(numbers(&read(&mut kept, 1).await), [9]);
    moved.commit(vec![put("a", "1")], &[]).await.unwrap();
}

#[tokio::test]
async fn each_cluster_stays_on_one_partition_in_order() {
    let world = World::new();
    let bus = world.try_open("partitions: {signals: 2}").await.unwrap();
    let publisher = bus.publisher().unwrap();
    for number in 0..800 {
        publisher.publish(Record::Signal(signal(&format!("cluster-{}", number % 8), number))).await.unwrap();
    }
    let mut sessions = bus.correlator().unwrap();
    let (mut a, mut b) = (next(&mut sessions).await, next(&mut sessions).await);
    let mut seen = BTreeMap::<(String, bool), Vec<i64>>::new();
    while seen.values().map(Vec::len).sum::<usize>() < 800 {
        let either = async {
            tokio::select! { batch = a.next() => (true, batch), batch = b.next() => (false, batch) }
        };
        let (on_a, batch) = soon(either).await;
        for signal in batch.unwrap() {
            seen.entry((signal.cluster, on_a)).or_default().push(signal.at.as_second());
        }
    }
    assert!(seen.values().all(|numbers| numbers.len() == 100 && numbers.is_sorted()), "{seen:?}");
    assert!(seen.keys().any(|key| key.1) && seen.keys().any(|key| !key.1));
}
