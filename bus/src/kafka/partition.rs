//! The stage's end of a session: what the readers have fetched, and the way to the writer.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::client::Clients;
use super::fetch::Fetched;
use super::outlet::KafkaOutlet;
use super::reader::Reader;
use crate::backend::{Batch, Commit, Incoming, Outgoing, Partition, Topic};
use crate::{Error, Interrupted};

pub type Request = (Commit, oneshot::Sender<Result<(), Interrupted>>);

/// The batches of one reader.
pub struct Feed {
    batches: mpsc::Receiver<Result<Fetched, Error>>,
    at_end: bool,
    /// The end has been reached at least once.
    backlog_read: bool,
}

impl Feed {
    pub fn start(clients: &Clients, topic: Topic, reader: Reader) -> Result<Self, Error> {
        let (fetched, batches) = mpsc::channel(1);
        clients.spawn(move || reader.run(topic, &fetched))?;
        Ok(Self { batches, at_end: false, backlog_read: false })
    }

    /// Cancel-safe. Empty if there is only word of the end.
    async fn next(&mut self) -> Result<Vec<Incoming>, Interrupted> {
        let fetched = self.batches.recv().await.ok_or(Interrupted::Lost)??;
        self.at_end = fetched.at_end;
        self.backlog_read |= fetched.at_end;
        Ok(fetched.records)
    }

    fn caught_up(&self) -> bool {
        self.at_end && self.batches.is_empty()
    }
}

pub struct KafkaPartition {
    pub topic: String,
    pub command_topic: String,
    pub number: i32,
    pub limit: usize,
    pub input: Feed,
    pub commands: Option<Feed>,
    pub commits: std::sync::mpsc::Sender<Request>,
    pub ticks: Option<Arc<KafkaOutlet>>,
    pub ended: CancellationToken,
    pub _end: DropGuard,
}

async fn next_batch(input: &mut Feed, commands: Option<&mut Feed>) -> Result<Batch, Interrupted> {
    let Some(commands) = commands else { return input.next().await.map(Batch::Input) };
    // A silence or a subscription that is waiting must be known before the incidents that it concerns.
    let may_read_input = commands.backlog_read;
    tokio::select! {
        biased;
        records = commands.next() => records.map(Batch::Commands),
        records = input.next(), if may_read_input => records.map(Batch::Input),
    }
}

impl Partition for KafkaPartition {
    fn topic(&self) -> &str {
        &self.topic
    }

    fn command_topic(&self) -> &str {
        &self.command_topic
    }

    fn number(&self) -> i32 {
        self.number
    }

    fn limit(&self) -> usize {
        self.limit
    }

    fn fetch(&mut self) -> BoxFuture<'_, Result<Batch, Interrupted>> {
        Box::pin(async {
            loop {
                let next = next_batch(&mut self.input, self.commands.as_mut());
                let batch = self.ended.run_until_cancelled(next).await.ok_or(Interrupted::Lost)??;
                let (Batch::Input(records) | Batch::Commands(records)) = &batch;
                if !records.is_empty() {
                    return Ok(batch);
                }
            }
        })
    }

    fn caught_up(&self) -> bool {
        self.input.caught_up()
            && self.commands.as_ref().is_none_or(Feed::caught_up)
            && !self.ended.is_cancelled()
    }

    fn append(&mut self, record: Outgoing) -> Result<(), Error> {
        // A tick that finds no room is not needed: the buffer is full of others.
        if let Some(ticks) = &self.ticks
            && ticks.offer_to(Some(self.number), &record)?
        {
            self.input.at_end = false;
        }
        Ok(())
    }

    fn commit(&mut self, commit: Commit) -> BoxFuture<'_, Result<(), Interrupted>> {
        Box::pin(async {
            let (reply, outcome) = oneshot::channel();
            self.commits.send((commit, reply)).map_err(|_| Interrupted::Lost)?;
            tokio::select! {
                biased;
                outcome = outcome => outcome.unwrap_or(Err(Interrupted::Lost)),
                () = self.ended.cancelled() => Err(Interrupted::Lost),
            }
        })
    }
}
