//! The topics and groups as another client sees them. Every call here blocks.

use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::KafkaError;
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};

use crate::PATIENCE;
use crate::faults::Service;

pub const SIGNALS: &str = "keelwatch.signals";
pub const INCIDENTS: &str = "keelwatch.incidents";
pub const SIGNAL_PARTITIONS: i32 = 3;
pub const POLL: Duration = Duration::from_millis(200);

/// The consumer group of a stateful service, and the topic that it shares out.
pub fn group_and_input(service: Service) -> (&'static str, &'static str) {
    match service {
        Service::Notify => ("keelwatch.notifier", INCIDENTS),
        _ => ("keelwatch.correlator", SIGNALS),
    }
}

/// It never subscribes or commits, so the group's name only lets it look up the correlator's position.
pub fn consumer(address: &str) -> anyhow::Result<BaseConsumer> {
    let properties = [
        ("bootstrap.servers", address),
        ("group.id", group_and_input(Service::Correlate).0),
        ("isolation.level", "read_committed"),
        ("enable.auto.commit", "false"),
        ("enable.partition.eof", "true"),
        ("fetch.wait.max.ms", "100"),
        ("reconnect.backoff.max.ms", "500"),
    ];
    Ok(ClientConfig::from_iter(properties.map(|(name, value)| (name.into(), value.into()))).create()?)
}

/// The committed records of a partition, up to an offset or else to its end.
pub fn read(address: &str, topic: &str, partition: i32, before: Option<i64>) -> anyhow::Result<Vec<Vec<u8>>> {
    let (consumer, mut assignment) = (consumer(address)?, TopicPartitionList::new());
    assignment.add_partition_offset(topic, partition, Offset::Beginning)?;
    consumer.assign(&assignment)?;
    let (mut records, began) = (Vec::new(), Instant::now());
    while began.elapsed() < PATIENCE {
        match consumer.poll(POLL) {
            Some(Ok(record)) if before.is_some_and(|end| record.offset() >= end) => return Ok(records),
            Some(Ok(record)) => records.push(record.payload().unwrap_or_default().to_vec()),
            Some(Err(KafkaError::PartitionEOF(_))) => return Ok(records),
            Some(Err(_)) | None => {}
        }
    }
    bail!("cannot read {topic} to its end")
}

/// The offset of the first signal that no committed transaction has taken.
pub fn correlator_position(address: &str, partition: i32) -> anyhow::Result<i64> {
    let mut wanted = TopicPartitionList::new();
    wanted.add_partition(SIGNALS, partition);
    let found = consumer(address)?.committed_offsets(wanted, PATIENCE)?;
    match found.find_partition(SIGNALS, partition).context("the broker left out the partition")?.offset() {
        Offset::Offset(position) => Ok(position),
        _ => bail!("the correlator has committed nothing"),
    }
}

pub struct Member {
    pub client_id: String,
    pub partitions: Vec<i32>,
}

/// `None` while the group is rebalancing or the broker is away.
pub fn members(consumer: &BaseConsumer, service: Service) -> Option<Vec<Member>> {
    let list = consumer.fetch_group_list(Some(group_and_input(service).0), POLL * 10).ok()?;
    let group = list.groups().first().filter(|group| group.state() == "Stable")?;
    let members = group.members().iter().map(|member| Member {
        client_id: member.client_id().to_owned(),
        partitions: member.assignment().and_then(assigned_partitions).unwrap_or_default(),
    });
    Some(members.collect())
}

/// An assignment of one topic: a version, the number of topics, the name, and then the partitions.
fn assigned_partitions(assignment: &[u8]) -> Option<Vec<i32>> {
    let (&[_, _, 0, 0, 0, 1], rest) = assignment.split_first_chunk()? else { return None };
    let (count, rest) = text(rest)?.1.split_first_chunk()?;
    let partitions = rest.as_chunks().0.iter().take(u32::from_be_bytes(*count) as usize);
    Some(partitions.map(|bytes| i32::from_be_bytes(*bytes)).collect())
}

/// One of Kafka's length-prefixed strings, and what follows it.
pub fn text(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(u16::from_be_bytes(*length).into())
}
