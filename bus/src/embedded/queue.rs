//! A topic in memory: one partition, one reader at a time, and records kept until they are committed.

use std::collections::VecDeque;
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::{Mutex, OwnedMutexGuard, watch};

use crate::Error;
use crate::backend::{BATCH, Incoming, Outgoing, Outlet, Traceparent};

/// Publishers wait while this many bytes are unread. Records that are read and not yet committed do not
/// count, so a reader that commits late cannot starve itself.
const ROOM: usize = 8 << 20;

#[derive(Default)]
struct Log {
    records: VecDeque<(Arc<[u8]>, Traceparent)>,
    /// The offset of the first record.
    committed: i64,
    /// How many of the records the reader has been given.
    read: usize,
    unread_bytes: usize,
}

impl Log {
    fn end(&self) -> i64 {
        self.committed + self.records.len() as i64
    }

    fn push(&mut self, payload: &[u8], traceparent: Traceparent) {
        self.unread_bytes += payload.len();
        self.records.push_back((payload.into(), traceparent));
    }
}

#[derive(Default)]
pub struct Queue {
    log: watch::Sender<Log>,
    reader: Arc<Mutex<()>>,
    /// Where the reader puts what it makes of the records, if that is no safer than they are.
    downstream: Option<Arc<Queue>>,
}

impl Queue {
    pub fn feeding(downstream: Arc<Self>) -> Self {
        Self { downstream: Some(downstream), ..Self::default() }
    }

    /// Appends whether or not there is room.
    pub fn push(&self, record: &Outgoing) {
        self.log.send_modify(|log| log.push(&record.payload, record.traceparent.clone()));
    }

    /// Appends a record from the store, which keeps no trace context.
    pub fn push_stored(&self, payload: &[u8]) {
        self.log.send_modify(|log| log.push(payload, None));
    }

    pub fn unread(&self) -> u64 {
        let log = self.log.borrow();
        (log.records.len() - log.read) as u64
    }

    /// Waits for the previous reader to go, and starts again from the last commit.
    pub async fn reader(self: Arc<Self>) -> Reader {
        let turn = self.reader.clone().lock_owned().await;
        self.log.send_modify(|log| {
            log.read = 0;
            log.unread_bytes = log.records.iter().map(|(payload, _)| payload.len()).sum();
        });
        Reader { queue: self, _turn: turn }
    }

    async fn until(&self, ready: impl FnMut(&Log) -> bool) {
        // The sender is `self`, so the channel cannot close.
        let _ = self.log.subscribe().wait_for(ready).await;
    }
}

impl Outlet for Queue {
    fn limit(&self) -> usize {
        usize::MAX
    }

    fn send<'a>(&'a self, record: &'a Outgoing) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            self.until(|log| log.unread_bytes < ROOM).await;
            self.push(record);
            Ok(())
        })
    }

    fn flush(&self) -> BoxFuture<'_, Result<(), Error>> {
        let end = self.log.borrow().end();
        Box::pin(async move {
            self.until(|log| log.committed >= end).await;
            match &self.downstream {
                Some(downstream) => downstream.flush().await,
                None => Ok(()),
            }
        })
    }
}

pub struct Reader {
    pub queue: Arc<Queue>,
    _turn: OwnedMutexGuard<()>,
}

impl Reader {
    /// Cancel-safe.
    pub async fn fetch(&self) -> Vec<Incoming> {
        self.queue.until(|log| log.read < log.records.len()).await;
        let mut batch = Vec::new();
        self.queue.log.send_modify(|log| {
            for (offset, (payload, traceparent)) in
                (log.committed + log.read as i64..).zip(log.records.range(log.read..).take(BATCH))
            {
                log.unread_bytes -= payload.len();
                batch.push(Incoming {
                    partition: 0,
                    offset,
                    payload: payload.clone(),
                    traceparent: traceparent.clone(),
                });
            }
            log.read += batch.len();
        });
        batch
    }

    pub fn caught_up(&self) -> bool {
        let log = self.queue.log.borrow();
        log.read == log.records.len()
    }

    /// How many records a commit at `position` would remove.
    pub fn before(&self, position: i64) -> usize {
        usize::try_from(position - self.queue.log.borrow().committed).unwrap_or(0)
    }

    /// The records that a commit at `position` would remove.
    pub fn records_before(&self, position: i64) -> Vec<Arc<[u8]>> {
        let count = self.before(position);
        self.queue.log.borrow().records.range(..count).map(|(payload, _)| payload.clone()).collect()
    }

    pub fn commit(&self, position: i64) {
        let count = self.before(position);
        self.queue.log.send_modify(|log| {
            log.records.drain(..count);
            log.read -= count;
            log.committed += count as i64;
        });
    }
}
