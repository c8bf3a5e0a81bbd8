//! The bus against a real broker. Start one with tests/services/kafka and load its `env` file.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

mod bad_records;
#[path = "../common/mod.rs"]
mod common;
mod outage;
mod replicas;
mod security;
mod topics;
mod transactions;

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_bus::{Bus, Error, Settings};
use keelwatch_model::{Signal, wire};
use rdkafka::config::FromClientConfig;
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::message::{Header, Headers, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use common::soon;

const PATIENCE: Duration = Duration::from_secs(60);

fn env(name: &str) -> String {
    std::env::var(name)
        .unwrap_or_else(|_| panic!("{name} is not set; run `tests/services/kafka up DIR; . DIR/env`"))
}

/// A prefix of its own on a broker.
struct World {
    brokers: String,
    prefix: String,
}

impl World {
    fn new() -> Self {
        Self::at(env("KAFKA_PLAINTEXT"))
    }

    fn at(brokers: String) -> Self {
        Self { brokers, prefix: format!("test-{:x}", fastrand::u64(..)) }
    }

    /// `more` holds further keys of `kafka`, with commas between them.
    fn settings(&self, more: &str) -> Settings {
        common::settings(&format!("kafka: {{brokers: '{}', prefix: {}, {more}}}", self.brokers, self.prefix))
    }

    fn plain_settings(&self) -> Settings {
        self.settings("")
    }

    async fn try_open(&self, more: &str) -> Result<Bus, Error> {
        soon(Bus::open(&self.settings(more))).await
    }

    async fn open(&self) -> Bus {
        self.open_with("").await
    }

    async fn open_with(&self, more: &str) -> Bus {
        self.try_open(&format!("partitions: {{logs: 2, signals: 1}}, {more}")).await.unwrap()
    }

    fn name(&self, own: &str) -> String {
        format!("{}.{own}", self.prefix)
    }

    /// A client that is not keelwatch's.
    fn client<T: FromClientConfig>(&self, properties: &[(&str, &str)]) -> T {
        let mut config = ClientConfig::new();
        for (name, value) in [("bootstrap.servers", &*self.brokers)].iter().chain(properties) {
            config.set(*name, *value);
        }
        config.create().unwrap()
    }

    /// The headers and value of each committed record in a topic's first partition.
    fn records(&self, own: &str) -> Vec<(BTreeMap<String, String>, Vec<u8>)> {
        let consumer: BaseConsumer = self.client(&[("group.id", "test"), ("enable.partition.eof", "true")]);
        let mut partition = TopicPartitionList::new();
        partition.add_partition_offset(&self.name(own), 0, Offset::Beginning).unwrap();
        consumer.assign(&partition).unwrap();
        let text = |header: Header<'_, &[u8]>| {
            (header.key.to_owned(), String::from_utf8(header.value.unwrap().to_vec()).unwrap())
        };
        let mut records = Vec::new();
        loop {
            let message = match consumer.poll(PATIENCE).unwrap() {
                Err(KafkaError::PartitionEOF(_)) => return records,
                message => message.unwrap(),
            };
            let headers = message.headers().into_iter().flat_map(Headers::iter).map(text).collect();
            records.push((headers, message.payload().unwrap_or_default().to_vec()));
        }
    }
}

/// A Warning event with this message.
fn event(message: &str) -> Signal {
    let json = r#"{"version":1,"cluster":"eu","at":"2026-03-01T14:03:02Z","body":{"event":{"name":"e",
        "object":{"kind":"Node","name":"n"},"warning":true,"reason":"Failed","message":"MESSAGE","count":1,
        "first":"2026-03-01T14:03:02Z","last":"2026-03-01T14:03:02Z"}}}"#;
    wire::decode(json.replace("MESSAGE", message).as_bytes()).unwrap()
}

/// Writes to a topic's first partition, with a `version` header if one is given.
fn write(producer: &BaseProducer, topic: &str, key: &str, payload: &[u8], version: Option<&str>) {
    let mut record = BaseRecord::to(topic).partition(0).key(key).payload(payload);
    record.headers = version.map(|_| OwnedHeaders::new().insert(Header { key: "version", value: version }));
    producer.send(record).unwrap();
    producer.flush(PATIENCE).unwrap();
}

/// Sends a signal through the bus and commits state for it.
async fn assert_works(bus: Bus) {
    let publisher = common::publish(&bus, [1]).await;
    let mut sessions = bus.correlator().unwrap();
    let mut session = common::next(&mut sessions).await;
    assert_eq!(common::numbers(&common::read(&mut session, 1).await), [1]);
    soon(session.commit(vec![common::put("a", "1")], &[common::incident("a")])).await.unwrap();
    drop((publisher, session, sessions));
    bus.close().await;
}
