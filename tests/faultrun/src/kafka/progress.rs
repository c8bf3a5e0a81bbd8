//! Each service's latest committed work, seen from outside as it becomes readable.

use std::collections::BTreeMap;
use std::time::Instant;

use keelwatch_model::{Body, Signal, wire};
use rdkafka::consumer::Consumer;
use rdkafka::message::BorrowedMessage;
use rdkafka::{Message, Offset, TopicPartitionList};
use tokio::sync::watch;

use super::broker::OFFSET_PARTITIONS;
use super::topics::{self, POLL, SIGNAL_PARTITIONS, SIGNALS, group_and_input, text};
use crate::faults::Service;

/// Every transaction of the correlator and the notifier writes its position here.
const OFFSETS: &str = "__consumer_offsets";

#[derive(Clone, Copy)]
pub struct Work {
    /// In Unix milliseconds.
    pub written: i64,
    pub seen: Instant,
    /// Of the topic that the service writes, for ingest, or reads.
    pub partition: i32,
}

pub struct Progress(watch::Receiver<BTreeMap<Service, Work>>);

impl Progress {
    /// The topics must exist. Its thread ends when it is dropped.
    pub fn follow(address: &str) -> anyhow::Result<Self> {
        let (consumer, mut assignment) = (topics::consumer(address)?, TopicPartitionList::new());
        for (topic, partitions) in [(SIGNALS, SIGNAL_PARTITIONS), (OFFSETS, OFFSET_PARTITIONS)] {
            assignment.add_partition_range(topic, 0, partitions - 1);
        }
        assignment.set_all_offsets(Offset::Beginning)?;
        consumer.assign(&assignment)?;
        let (latest, progress) = watch::channel(BTreeMap::new());
        std::thread::spawn(move || {
            while !latest.is_closed() {
                if let Some(Ok(record)) = consumer.poll(POLL)
                    && let Some((service, partition)) = whose(&record)
                    && let Some(written) = record.timestamp().to_millis()
                {
                    latest.send_modify(|all| {
                        _ = all.insert(service, Work { written, seen: Instant::now(), partition })
                    });
                }
            }
        });
        Ok(Self(progress))
    }

    pub fn latest(&self, service: Service) -> Option<Work> {
        self.0.borrow().get(&service).copied()
    }
}

fn whose(record: &BorrowedMessage<'_>) -> Option<(Service, i32)> {
    if record.topic() == SIGNALS {
        let Signal { body, .. } = wire::decode(record.payload()?).ok()?;
        // Scanners and the correlator write to this topic too.
        let is_from_ingest = matches!(body, Body::Heartbeat | Body::Event(_) | Body::Object(_));
        return is_from_ingest.then_some((Service::Ingest, record.partition()));
    }
    // A position's key is its version, the group, the topic and the partition.
    let (group, rest) = text(record.key()?.get(2..)?)?;
    let (topic, partition) = text(rest)?;
    let is_its = |service: &Service| {
        let (its_group, its_input) = group_and_input(*service);
        (group, topic) == (its_group.as_bytes(), its_input.as_bytes())
    };
    let service = [Service::Correlate, Service::Notify].into_iter().find(is_its)?;
    Some((service, i32::from_be_bytes(partition.try_into().ok()?)))
}
