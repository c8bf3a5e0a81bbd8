//! A scripted bus, and replicas that deliver to it.

use std::collections::{HashMap, HashSet};
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::Poll;

use keelwatch_ingest::{DeliveryError, Lane, Sink, SinkError, Source};
use keelwatch_model::Record;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::pass;

/// How many records a sink holds for a lane that is down.
pub const BUFFER: usize = 4;

#[derive(Clone, Default)]
pub struct Bus {
    down: watch::Sender<HashSet<Lane>>,
    /// With the replica that sent each.
    accepted: Arc<Mutex<Vec<(&'static str, Record)>>>,
    checkpoints: Arc<Mutex<HashMap<String, Vec<u8>>>>,
}

impl Bus {
    pub fn set_down(&self, lanes: &[Lane]) {
        self.down.send_replace(lanes.iter().copied().collect());
    }

    /// What is accepted until so many seconds from now.
    pub async fn after(&self, seconds: u64) -> Vec<Record> {
        pass(seconds).await;
        self.accepted.lock().unwrap().drain(..).map(|(_, record)| record).collect()
    }

    /// The same, but only who sent it, turn by turn.
    pub async fn senders_after(&self, seconds: u64) -> Vec<&'static str> {
        pass(seconds).await;
        let mut senders: Vec<_> = self.accepted.lock().unwrap().drain(..).map(|(name, _)| name).collect();
        senders.dedup();
        senders
    }

    pub fn checkpoint(&self, key: &str) -> Value {
        serde_json::from_slice(&self.checkpoints.lock().unwrap()[key]).unwrap()
    }

    pub fn store(&self, key: &str, checkpoint: impl Into<Vec<u8>>) {
        self.checkpoints.lock().unwrap().insert(key.to_owned(), checkpoint.into());
    }
}

struct Connection {
    bus: Bus,
    replica: &'static str,
    buffers: Mutex<HashMap<Lane, Vec<Record>>>,
}

impl Sink for Connection {
    async fn command(&self, command: keelwatch_model::Command) {
        panic!("no teams are served, yet {command:?} was sent");
    }

    async fn publish(&self, record: Record) -> Result<(), SinkError> {
        let lane = if matches!(record, Record::Logs(_)) { Lane::Logs } else { Lane::Signals };
        let held = {
            let mut buffers = self.buffers.lock().unwrap();
            let buffer = buffers.entry(lane).or_default();
            buffer.push(record);
            buffer.len()
        };
        if held >= BUFFER || !self.bus.down.borrow().contains(&lane) {
            self.flush(lane).await?;
        }
        Ok(())
    }

    async fn flush(&self, lane: Lane) -> Result<(), SinkError> {
        self.bus.down.subscribe().wait_for(|down| !down.contains(&lane)).await?;
        let records = self.buffers.lock().unwrap().remove(&lane).unwrap_or_default();
        self.bus.accepted.lock().unwrap().extend(records.into_iter().map(|record| (self.replica, record)));
        Ok(())
    }

    async fn load(&self, key: &str) -> Result<Option<Vec<u8>>, SinkError> {
        Ok(self.bus.checkpoints.lock().unwrap().get(key).cloned())
    }

    /// It works with both lanes down, so that a checkpoint that ran ahead would be seen.
    async fn save(&self, key: &str, checkpoint: Vec<u8>) -> Result<(), SinkError> {
        self.bus.store(key, checkpoint);
        Ok(())
    }
}

/// Dropping it is `kill -9`.
pub struct Replica {
    task: AbortOnDropHandle<Result<(), DeliveryError>>,
    stop: CancellationToken,
    paused: watch::Sender<bool>,
}

impl Replica {
    pub fn start(replica: &'static str, source: Source, bus: &Bus) -> Self {
        let (bus, stop, paused) = (bus.clone(), CancellationToken::new(), watch::Sender::new(false));
        let open = move || Ok(Connection { bus: bus.clone(), replica, buffers: Mutex::default() });
        let (mut work, mut pause) = (Box::pin(source.deliver(open, stop.clone())), paused.subscribe());
        let task = tokio::spawn(async move {
            loop {
                let is_paused = *pause.borrow_and_update();
                let step =
                    poll_fn(|context| if is_paused { Poll::Pending } else { work.as_mut().poll(context) });
                tokio::select! {
                    outcome = step => return outcome,
                    Ok(()) = pause.changed() => {}
                }
            }
        });
        Self { task: AbortOnDropHandle::new(task), stop, paused }
    }

    /// Like SIGSTOP and SIGCONT. Its watches go on filling its queue, as they would its sockets.
    pub fn set_paused(&self, paused: bool) {
        self.paused.send_replace(paused);
    }

    pub async fn stop(self) {
        self.stop.cancel();
        self.task.await.unwrap().unwrap();
    }

    pub async fn failure(self) -> String {
        let hour = std::time::Duration::from_secs(3600);
        tokio::time::timeout(hour, self.task).await.unwrap().unwrap().unwrap_err().to_string()
    }
}
