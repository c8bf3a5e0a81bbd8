//! A session's producer: each commit is one transaction.

use std::time::Duration;

use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{BaseProducer, BaseRecord, Producer};
use rdkafka::{Offset, TopicPartitionList};
use tokio_util::sync::CancellationToken;

use super::changelog::{Changelog, VERSION, VERSION_HEADER};
use super::client::{Context, DEAD_LETTERS, POLL, REQUEST, pause};
use super::group::Group;
use super::headers;
use crate::Interrupted;
use crate::backend::{Commit, Outgoing, Topic};
use crate::dead_letter::DeadLetter;

/// The producer's polls always run to their timeout, so waiting for acknowledgements takes short ones.
const BRIEF: Duration = Duration::from_millis(2);

pub struct Writer<'a> {
    group: &'a Group,
    producer: BaseProducer<Context>,
    id: String,
    partition: i32,
    changelog: Changelog,
    position: i64,
    /// `None` for a stage that takes no commands.
    command_position: Option<i64>,
    ended: &'a CancellationToken,
}

impl<'a> Writer<'a> {
    /// Shuts out the partition's previous owner, and aborts any transaction that it left open.
    pub fn fence(
        group: &'a Group,
        partition: i32,
        ended: &'a CancellationToken,
    ) -> Result<Self, Interrupted> {
        let id = group.clients.name(&format!("{}-{partition}", group.stage.name()));
        let producer = group.clients.create(&group.clients.config.transactional(&id), ())?;
        let writer = Self {
            group,
            producer,
            id,
            partition,
            changelog: Changelog::default(),
            position: 0,
            command_position: None,
            ended,
        };
        writer.call(|| writer.producer.init_transactions(REQUEST))?;
        Ok(writer)
    }

    /// Takes up from what was restored.
    pub fn resume(&mut self, changelog: Changelog, position: i64, command_position: Option<i64>) {
        (self.changelog, self.position, self.command_position) = (changelog, position, command_position);
    }

    pub fn commit(&mut self, commit: &Commit) -> Result<(), Interrupted> {
        let clients = &self.group.clients;
        self.position = commit.position.unwrap_or(self.position);
        self.command_position = commit.command_position.or(self.command_position);
        self.call(|| self.producer.begin_transaction())?;
        // First, since the broker refuses a transaction while it finishes the last one. librdkafka repeats this
        // request after `retry.backoff.ms`, but that for a record's partition only after 20 ms.
        self.send_position()?;
        let (changelog, limit) = (clients.changelog(self.group.stage), clients.config.record_limit());
        for change in &commit.changes {
            for (key, value) in self.changelog.pieces(change, limit) {
                let version =
                    OwnedHeaders::new().insert(Header { key: VERSION_HEADER, value: Some(VERSION) });
                let mut record =
                    BaseRecord::to(&changelog).partition(self.partition).key(&*key).headers(version);
                record.payload = value;
                self.send(record)?;
            }
        }
        let (incidents, dead_letters) = (clients.topic(Topic::Incidents), clients.name(DEAD_LETTERS));
        for incident in &commit.incidents {
            if incident.size() <= limit {
                self.publish(&incidents, incident)?;
            } else {
                self.publish(
                    &dead_letters,
                    &DeadLetter::oversized(&incidents, incident, limit).record(limit),
                )?;
            }
        }
        for letter in &commit.dead_letters {
            self.publish(&dead_letters, &letter.record(limit))?;
        }
        while self.producer.flush(BRIEF).is_err() {
            self.check_owned()?;
        }
        self.call(|| self.producer.commit_transaction(REQUEST))?;
        clients.health.answered();
        Ok(())
    }

    /// Sent even when it has not moved: the group refuses it from a member that it has expelled, which
    /// stops one that woke up and took the transactional id back.
    fn send_position(&self) -> Result<(), Interrupted> {
        let mut offsets = TopicPartitionList::new();
        let input = (self.group.stage.input(), self.partition, self.position);
        let commands = self.command_position.map(|position| (Topic::Commands, 0, position));
        for (topic, partition, position) in commands.into_iter().chain([input]) {
            let topic = self.group.clients.topic(topic);
            let added = offsets.add_partition_offset(&topic, partition, Offset::Offset(position));
            added.map_err(|error| self.interrupted(&error))?;
        }
        let membership = self.group.consumer.group_metadata().ok_or(Interrupted::Lost)?;
        self.call(|| self.producer.send_offsets_to_transaction(&offsets, &membership, REQUEST))
    }

    /// Frees the readers that a failed transaction holds back. If it fails too, the next `fence` does that.
    pub fn abort(&self) {
        let _ = self.producer.flush(POLL);
        let _ = self.producer.abort_transaction(POLL * 10);
    }

    /// Passes on the client's errors.
    pub fn poll(&self) {
        self.producer.poll(BRIEF);
    }

    fn publish(&self, topic: &str, outgoing: &Outgoing) -> Result<(), Interrupted> {
        let record = BaseRecord::to(topic).key(outgoing.key.as_bytes()).payload(&*outgoing.payload);
        self.send(BaseRecord { headers: headers::write(outgoing), ..record })
    }

    fn send(&self, mut record: BaseRecord<'_, [u8], [u8]>) -> Result<(), Interrupted> {
        loop {
            match self.producer.send(record) {
                Ok(()) => return Ok(()),
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), again)) => record = again,
                Err((error, _)) => return Err(self.interrupted(&error)),
            }
            self.check_owned()?;
            self.poll();
        }
    }

    /// Repeats a transactional call for as long as librdkafka says it may be.
    fn call(&self, call: impl Fn() -> KafkaResult<()>) -> Result<(), Interrupted> {
        loop {
            self.check_owned()?;
            match call() {
                Ok(()) => return Ok(()),
                Err(KafkaError::Transaction(error)) if error.is_retriable() => {
                    self.poll();
                    self.group
                        .clients
                        .health
                        .mention(&format!("the transactions of {} wait: {error}", self.id));
                }
                Err(KafkaError::Flush(_)) => {}
                Err(error) => return Err(self.interrupted(&error)),
            }
            pause(self.ended, POLL);
        }
    }

    fn check_owned(&self) -> Result<(), Interrupted> {
        if self.ended.is_cancelled() { Err(Interrupted::Lost) } else { Ok(()) }
    }

    fn interrupted(&self, error: &KafkaError) -> Interrupted {
        let clients = &self.group.clients;
        if let Err(error) = clients.tolerate(format_args!("commit as {}", self.id), error) {
            return Interrupted::Failed(error);
        }
        tracing::warn!(
            "{} goes back to its last commit: {}",
            self.id,
            clients.health.scrub(&error.to_string())
        );
        Interrupted::Lost
    }
}
