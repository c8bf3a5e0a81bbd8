//! One receiver's messages, and the one call to it that may be under way.

use std::sync::Arc;

use keelwatch_model::Timestamp;
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::queue::{Parcel, Queue};
use super::retry::Pace;
use crate::clock::Clock;
use crate::destination::{Connected, Outcome};
use crate::journal::Journal;
use crate::ledger::Ledger;
use crate::message::{DigestKind, Thread};

pub(super) struct Lane {
    pub receiver: Arc<Connected>,
    call: Option<Call>,
    pub queue: Queue,
    pub pace: Pace,
}

struct Call {
    /// A task of its own, so that it goes on while the driver commits.
    task: JoinHandle<Outcome>,
    parcel: Arc<Parcel>,
    started: Timestamp,
}

/// How a call ended.
pub(crate) struct Answer {
    pub(super) receiver: String,
    pub(super) parcel: Arc<Parcel>,
    pub(super) numbers: Vec<u64>,
    pub(super) started: Timestamp,
    pub(super) outcome: Outcome,
}

impl Lane {
    pub fn new(receiver: Connected, clock: Clock) -> Self {
        let pace = Pace::new(receiver.quota, clock);
        Self { receiver: Arc::new(receiver), call: None, queue: Queue::default(), pace }
    }

    /// A call that is under way ends with the settings that it began with.
    pub fn reconnect(&mut self, receiver: Connected) {
        self.pace.set_quota(receiver.quota);
        self.receiver = Arc::new(receiver);
    }

    /// Whether it has messages, and nothing that it knows of keeps it from sending one.
    pub fn is_ready(&self) -> bool {
        self.call.is_none() && !self.queue.waiting.is_empty() && self.pace.closed_until().is_none()
    }

    /// Starts the next call if it may, or else gives the time at which it may.
    pub fn start(&mut self, ledger: &Ledger, clock: &Clock, journal: &mut Journal) -> Option<Instant> {
        if !self.is_ready() {
            return self
                .pace
                .closed_until()
                .filter(|_| self.call.is_none() && !self.queue.waiting.is_empty());
        }
        let now = clock.now();
        let is_flood = self.receiver.destination.takes_digests().then_some(|count| self.pace.is_flood(count));
        let Some((parcel, numbers)) = self.queue.next(now, is_flood) else {
            return self.queue.summary_at(now).map(|at| clock.instant(at));
        };
        if matches!(&parcel, Parcel::Digest(digest) if digest.kind == DigestKind::Overflow)
            && let Some(marked) = self.queue.mark_flood(&numbers)
        {
            // The mark is committed before the digest goes.
            journal.put(marked.number, marked);
            return Some(Instant::now());
        }
        if let Err(later) = self.pace.admit() {
            return Some(later);
        }
        let thread = parcel.messages().first().and_then(|message| ledger.thread(message));
        let (receiver, parcel) = (self.receiver.clone(), Arc::new(parcel));
        let sent = parcel.clone();
        let task = tokio::spawn(async move { attempt(&receiver, &sent, thread.as_ref()).await });
        (self.call, self.queue.in_flight) = (Some(Call { task, parcel, started: now }), numbers);
        None
    }

    /// Waits for the call under way, for ever if there is none. Cancel-safe.
    pub async fn answer(&mut self) -> Answer {
        let Some(Call { task, parcel, started }) = &mut self.call else {
            return std::future::pending().await;
        };
        let outcome = task.await.unwrap_or_else(|error| {
            Outcome::Rejected(self.receiver.secrets.scrub(&format!("sending failed: {error}")))
        });
        let (parcel, started) = (parcel.clone(), *started);
        self.call = None;
        let numbers = std::mem::take(&mut self.queue.in_flight);
        Answer { receiver: self.receiver.name.clone(), parcel, numbers, started, outcome }
    }
}

/// Makes one call, within the receiver's deadline.
pub(crate) async fn attempt(receiver: &Connected, parcel: &Parcel, thread: Option<&Thread>) -> Outcome {
    let Connected { destination, deadline, secrets, .. } = receiver;
    let call = match parcel {
        Parcel::One(message) => destination.send(message, thread),
        Parcel::Digest(digest) => destination.send_digest(digest),
    };
    let answer = tokio::time::timeout(*deadline, call).await;
    let mut outcome = answer.unwrap_or_else(|_| Outcome::retry(format!("no answer within {deadline:?}")));
    // Every word from a receiver passes here, so no destination can leak a secret by quoting it.
    if let Outcome::Delivered { warning: Some(text), .. }
    | Outcome::Retry { error: text, .. }
    | Outcome::Rejected(text) = &mut outcome
    {
        *text = secrets.scrub(text);
    }
    outcome
}

/// A notifier that has lost its place to another replica must stop sending.
impl Drop for Lane {
    fn drop(&mut self) {
        if let Some(call) = &self.call {
            call.task.abort();
        }
    }
}
