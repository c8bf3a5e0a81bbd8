//! Publishing without transactions.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::BoxFuture;
use rdkafka::Message;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseProducer, BaseRecord, DeliveryResult, ProducerContext};
use tokio::sync::watch;
use tokio_util::sync::DropGuard;

use super::client::{Clients, Context, DEAD_LETTERS, POLL, remedy};
use super::headers;
use crate::Error;
use crate::backend::{Outgoing, Outlet};
use crate::dead_letter::DeadLetter;

/// Numbers the records, so that a flush waits for those before it and not for later traffic.
#[derive(Default)]
pub struct Ledger {
    issued: usize,
    unanswered: BTreeSet<usize>,
    /// Once a record is lost, no later flush may claim that all is safe.
    failure: Option<(String, KafkaError)>,
}

impl ProducerContext for Context<watch::Sender<Ledger>> {
    type DeliveryOpaque = usize;

    fn delivery(&self, result: &DeliveryResult<'_>, number: usize) {
        if result.is_ok() {
            self.health.answered();
        }
        self.role.send_modify(|ledger| {
            ledger.unanswered.remove(&number);
            if let Err((error, message)) = result {
                ledger.failure.get_or_insert_with(|| (message.topic().to_owned(), error.clone()));
            }
        });
    }
}

pub struct KafkaOutlet {
    // Before `_stop`, so that the polling thread holds the last reference and destroys the client.
    producer: Arc<BaseProducer<Context<watch::Sender<Ledger>>>>,
    ledger: watch::Sender<Ledger>,
    clients: Arc<Clients>,
    topic: String,
    _stop: DropGuard,
}

impl KafkaOutlet {
    pub fn new(clients: &Arc<Clients>, topic: String) -> Result<Self, Error> {
        let ledger = watch::Sender::default();
        let producer: Arc<BaseProducer<_>> =
            Arc::new(clients.create(&clients.config.producer(), ledger.clone())?);
        let stop = clients.closed.child_token();
        let (polled, stopped) = (producer.clone(), stop.clone());
        clients.spawn(move || {
            while !stopped.is_cancelled() {
                polled.poll(POLL);
            }
        })?;
        Ok(Self { producer, ledger, clients: clients.clone(), topic, _stop: stop.drop_guard() })
    }

    /// Queues a record, or returns `false` if the buffer is full.
    pub fn offer_to(&self, partition: Option<i32>, record: &Outgoing) -> Result<bool, Error> {
        self.enqueue(&self.topic, partition, record)
    }

    /// Returns once the brokers have the record. One that is too large is refused, and not set aside.
    pub async fn deliver(&self, record: &Outgoing) -> Result<(), Error> {
        let (size, limit) = (record.size(), self.limit());
        if size > limit {
            return Err(Error::TooLarge { topic: self.topic.clone(), size, limit });
        }
        self.send(record).await?;
        self.flush().await
    }

    /// Queues a dead letter with the other records, so that a flush covers it.
    pub async fn set_aside(&self, letter: &DeadLetter) -> Result<(), Error> {
        self.when_room(|| self.offer_dead(letter)).await
    }

    fn offer_dead(&self, letter: &DeadLetter) -> Result<bool, Error> {
        self.enqueue(&self.clients.name(DEAD_LETTERS), None, &letter.record(self.limit()))
    }

    async fn when_room(&self, offer: impl Fn() -> Result<bool, Error>) -> Result<(), Error> {
        let mut answers = self.ledger.subscribe();
        while !offer()? {
            // librdkafka frees the room a moment after it reports, so the last report is not enough.
            let _ = tokio::time::timeout(POLL, answers.changed()).await;
        }
        Ok(())
    }

    fn enqueue(&self, topic: &str, partition: Option<i32>, record: &Outgoing) -> Result<bool, Error> {
        self.check()?;
        let mut outcome = Ok(());
        // Under the ledger's lock, so that no acknowledgement can come before its entry. Nobody is woken.
        self.ledger.send_if_modified(|ledger| {
            let mut message =
                BaseRecord::with_opaque_to(topic, ledger.issued).key(&record.key).payload(&record.payload);
            message.partition = partition;
            message.headers = headers::write(record);
            outcome = self.producer.send(message).map_err(|(error, _)| error);
            if outcome.is_ok() {
                ledger.unanswered.insert(ledger.issued);
                ledger.issued += 1;
            }
            false
        });
        match outcome {
            Ok(()) => Ok(true),
            Err(KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull)) => Ok(false),
            Err(error) => Err(self.failed(topic, &error)),
        }
    }

    fn check(&self) -> Result<(), Error> {
        match &self.ledger.borrow().failure {
            _ if self.clients.closed.is_cancelled() => Err(Error::Closed),
            Some((topic, error)) => Err(self.failed(topic, error)),
            None => Ok(()),
        }
    }

    fn failed(&self, topic: &str, error: &KafkaError) -> Error {
        let remedy = error.rdkafka_error_code().and_then(remedy).unwrap_or("check the brokers' logs");
        self.clients.failed(format!("write to {topic}"), format!("{error}; {remedy}"))
    }
}

impl Outlet for KafkaOutlet {
    fn limit(&self) -> usize {
        self.clients.config.record_limit()
    }

    fn send<'a>(&'a self, record: &'a Outgoing) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            if record.size() > self.limit() {
                return self.set_aside(&DeadLetter::oversized(&self.topic, record, self.limit())).await;
            }
            self.when_room(|| self.offer_to(None, record)).await
        })
    }

    fn flush(&self) -> BoxFuture<'_, Result<(), Error>> {
        let mut ledger = self.ledger.subscribe();
        let end = ledger.borrow().issued;
        Box::pin(async move {
            let answered = async {
                let _ = ledger.wait_for(|ledger| ledger.unanswered.range(..end).next().is_none()).await;
            };
            self.clients.closed.run_until_cancelled(answered).await;
            self.check()
        })
    }
}
