use std::collections::BTreeMap;

use futures::future::join_all;
use keelwatch_model::Record;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;

use crate::common::*;
use crate::{PATIENCE, World, assert_works, event};

type Admin = AdminClient<DefaultClientContext>;

/// Names, partitions and cleanup policies that keelwatch accepts.
const GOOD: [(&str, i32, &str); 8] = [
    ("dead-letters", 1, "delete"),
    ("ingest-state", 1, "compact"),
    ("logs", 4, "delete"),
    ("signals", 1, "delete"),
    ("incidents", 1, "delete"),
    ("commands", 1, "delete"),
    ("correlator-state", 1, "compact"),
    ("notifier-state", 1, "compact"),
];

async fn make(world: &World, topics: impl IntoIterator<Item = (&str, i32, &str)>) {
    let admin: Admin = world.client(&[]);
    for (own, partitions, policy) in topics {
        let name = world.name(own);
        let topic =
            NewTopic::new(&name, partitions, TopicReplication::Fixed(1)).set("cleanup.policy", policy);
        admin.create_topics([&topic], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
        soon(async {
            while self::partitions(&admin, &name) == 0 {
                tokio::task::yield_now().await;
            }
        })
        .await;
    }
}

fn partitions(admin: &Admin, name: &str) -> usize {
    let metadata = admin.inner().fetch_metadata(None, PATIENCE).unwrap();
    metadata.topics().iter().find(|topic| topic.name() == name).map_or(0, |topic| topic.partitions().len())
}

async fn describe(world: &World, own: &str) -> (usize, BTreeMap<String, String>) {
    let (admin, name): (Admin, _) = (world.client(&[]), world.name(own));
    let mut found =
        admin.describe_configs([&ResourceSpecifier::Topic(&name)], &AdminOptions::new()).await.unwrap();
    let entries = found.remove(0).unwrap().entries.into_iter();
    (partitions(&admin, &name), entries.filter_map(|entry| Some((entry.name, entry.value?))).collect())
}

#[tokio::test]
async fn processes_that_start_together_create_the_topics_as_configured() {
    let world = World::new();
    let more = "partitions: {signals: 2}, replication: 1, retention: {logs: 1h}";
    for opened in join_all((0..6).map(|_| world.try_open(more))).await {
        opened.unwrap();
    }
    let expected = [
        ("logs", 6, "delete", "retention.ms", "3600000"),
        ("signals", 2, "delete", "retention.ms", "259200000"),
        ("incidents", 1, "delete", "retention.ms", "604800000"),
        ("commands", 1, "delete", "retention.ms", "259200000"),
        ("correlator-state", 2, "compact", "segment.ms", "600000"),
        ("notifier-state", 1, "compact", "segment.ms", "600000"),
        ("ingest-state", 1, "compact", "segment.ms", "600000"),
        ("dead-letters", 1, "delete", "retention.ms", "259200000"),
    ];
    for (own, count, policy, key, value) in expected {
        let (partitions, config) = describe(&world, own).await;
        assert_eq!((partitions, &*config["cleanup.policy"], &*config[key]), (count, policy, value), "{own}");
    }
}

#[tokio::test]
async fn topics_made_beforehand_are_used_as_they_are() {
    let world = World::new();
    make(&world, GOOD).await;
    assert_works(world.try_open("create_topics: false, retention: {logs: 1h}").await.unwrap()).await;
    assert_eq!(logged(&[&world.name("logs"), "is for new topics only"]).len(), 1);
    let message = world.try_open("partitions: {logs: 8}").await.err().unwrap().to_string();
    assert!(
        message.ends_with("has 4 partitions and must have 8, as bus.kafka.partitions.logs says"),
        "{message}"
    );
}

#[tokio::test]
async fn a_topic_that_is_missing_or_wrong_is_named_with_the_remedy() {
    let cases = [
        ("notifier-state", None, "does not exist at"),
        ("incidents", Some((3, "delete")), "has 3 partitions and must have 1"),
        ("commands", Some((2, "delete")), "has 2 partitions and must have 1"),
        ("correlator-state", Some((2, "compact")), "has 2 partitions and must have 1, one for each of"),
        ("correlator-state", Some((1, "delete")), "must have cleanup.policy=compact"),
        ("notifier-state", Some((1, "compact,delete")), "must have cleanup.policy=compact"),
        ("signals", Some((1, "compact")), "must have cleanup.policy=delete"),
    ];
    for (own, made, expected) in cases {
        let world = World::new();
        let odd = made.map(|(partitions, policy)| (own, partitions, policy));
        make(&world, GOOD.into_iter().filter(|topic| topic.0 != own).chain(odd)).await;
        let message = world.try_open("create_topics: false").await.err().unwrap().to_string();
        assert!(message.contains(&world.name(own)) && message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn more_copies_than_brokers_are_refused() {
    let message = World::new().try_open("replication: 3").await.err().unwrap().to_string();
    assert!(message.contains("cannot exceed the number of brokers"), "{message}");
}

/// The broker measures a batch as it was sent, so a small limit lets only a compressed one through.
#[tokio::test]
async fn each_codec_compresses_and_a_refused_record_fails_the_flush() {
    for codec in ["gzip", "snappy", "lz4", "zstd", "none"] {
        let world = World::new();
        let name = world.name("logs");
        let topic = NewTopic::new(&name, 2, TopicReplication::Fixed(1)).set("max.message.bytes", "20000");
        world.client::<Admin>(&[]).create_topics([&topic], &AdminOptions::new()).await.unwrap();
        let bus = world
            .open_with(&format!("compression: {codec}, properties: {{message.max.bytes: 1000000}}"))
            .await;
        let batch = logs(["again ".repeat(20_000)]);
        let publisher = bus.publisher().unwrap();
        publisher.publish(Record::Logs(batch.clone())).await.unwrap();
        let flushed = soon(publisher.flush()).await;
        if codec == "none" {
            assert!(flushed.unwrap_err().to_string().contains("max.message.bytes"));
            assert!(publisher.flush_logs().await.is_err(), "a later flush may not hide the loss");
        } else {
            flushed.unwrap();
            let mut scanner = bus.scanner().unwrap();
            assert!(soon(scanner.next()).await.unwrap() == [batch], "{codec}");
        }
    }
}

#[tokio::test]
async fn a_topics_own_limit_is_heeded_so_that_no_signal_is_refused() {
    let world = World::new();
    let name = world.name("signals");
    let topic = NewTopic::new(&name, 1, TopicReplication::Fixed(1)).set("max.message.bytes", "20000");
    world.client::<Admin>(&[]).create_topics([&topic], &AdminOptions::new()).await.unwrap();
    let publisher = world.open_with("compression: none").await.publisher().unwrap();
    for _ in 0..10 {
        publisher.publish(Record::Signal(event(&"x".repeat(50_000)))).await.unwrap();
    }
    soon(publisher.flush()).await.unwrap();
    assert_eq!(world.records("signals").len(), 10);
}

#[tokio::test]
async fn a_command_too_large_for_a_record_is_refused_to_its_sender() {
    let control = commands::visit(&World::new()).await;
    let message = control.send(&commands::command(&"x".repeat(1 << 20))).await.unwrap_err().to_string();
    assert!(message.contains("commands takes records of up to"), "{message}");
}
