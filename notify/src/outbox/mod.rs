//! Messages that wait to be sent, in one lane per receiver so that none delays another.
//!
//! A message leaves when it is delivered, alone or in a digest, when events overtake it, or as a kept
//! [`Failure`]. Digests are put together at the moment of sending, so all that is stored of one is a mark on a message in it.

mod failures;
mod lane;
mod queue;
mod retry;
mod settle;

use std::collections::{BTreeMap, BTreeSet};

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::time::Instant;

pub use failures::Failure;
use failures::Failures;
use lane::Lane;
pub(crate) use lane::{Answer, attempt};
pub(crate) use queue::{LATE, Parcel, Waiting};
pub(crate) use settle::{Attempt, Fate};

use crate::clock::Clock;
use crate::destination::Connected;
use crate::journal::Journal;
use crate::ledger::{Ledger, Planned};
use crate::message::{Action, Message};
use crate::render::one_line;
use crate::{Reason, Summary, Suppression};

pub(crate) const MOST_WAITING: usize = 10_000;
const NO_RECEIVER: &str = "the receiver is no longer in the configuration";

pub(crate) struct Outbox {
    lanes: BTreeMap<String, Lane>,
    pub failures: Failures,
    next_number: u64,
    clock: Clock,
    delivered: usize,
    failed: usize,
    pub journal: Journal,
}

impl Outbox {
    pub fn new(clock: Clock) -> Self {
        let (lanes, failures, journal) = Default::default();
        Self { lanes, failures, next_number: 0, clock, delivered: 0, failed: 0, journal }
    }

    /// Makes these the receivers. One that was there before keeps its messages.
    pub fn connect(&mut self, receivers: Vec<Connected>, ledger: &mut Ledger) {
        let stays = |name: &str| receivers.iter().any(|receiver| receiver.name == name);
        self.refuse(|message| !stays(&message.receiver), NO_RECEIVER, ledger);
        self.lanes.retain(|name, _| stays(name));
        for receiver in receivers {
            match self.lanes.get_mut(&receiver.name) {
                Some(lane) => lane.reconnect(receiver),
                None => drop(self.lanes.insert(receiver.name.clone(), Lane::new(receiver, self.clock))),
            }
        }
    }

    pub fn restore_waiting(&mut self, waiting: Waiting) {
        self.next_number = self.next_number.max(waiting.number.saturating_add(1));
        self.file(Waiting { restored: true, ..waiting });
    }

    pub fn restore_failure(&mut self, failure: Failure) {
        self.next_number = self.next_number.max(failure.number.saturating_add(1));
        self.failures.0.insert(failure.number, failure);
    }

    pub fn push(&mut self, Planned { message, fold, late, .. }: Planned, ledger: &mut Ledger) {
        let receiver = message.receiver.clone();
        let is_post = |waiting: &Waiting| waiting.message.action == Action::Post;
        if let Some(Lane { queue, .. }) = self.lanes.get_mut(&receiver) {
            match (message.action, message.reason) {
                (Action::Edit, _) => self.supersede(&message),
                (_, Reason::Refreshed | Reason::Reminder) if queue.like(&message).any(is_post) => return,
                // It has got worse, so it does not wait for the summary.
                (_, Reason::Escalated) if fold.is_none() => {
                    for number in queue.like(&message).map(|earlier| earlier.number).collect::<Vec<_>>() {
                        let Some(earlier) = queue.waiting.get_mut(&number) else { continue };
                        earlier.fold = None;
                        self.journal.put(number, earlier);
                    }
                }
                _ => {}
            }
        }
        let (number, queued_at) = (self.next_number, self.clock.now());
        let waiting =
            Waiting { number, queued_at, message, fold, late, in_flood: false, attempts: 0, restored: false };
        self.next_number += 1;
        self.journal.put(number, &waiting);
        self.file(waiting);
        let full = self.lanes.get(&receiver).filter(|lane| lane.queue.waiting.len() > MOST_WAITING);
        if let Some(number) = full.and_then(|lane| lane.queue.least_urgent()) {
            self.give_up(
                &receiver,
                number,
                format!("more than {MOST_WAITING} messages were waiting"),
                ledger,
            );
        }
    }

    fn file(&mut self, waiting: Waiting) {
        match self.lanes.get_mut(&waiting.message.receiver) {
            Some(lane) => drop(lane.queue.waiting.insert(waiting.number, waiting)),
            None => self.keep(waiting, NO_RECEIVER.into()),
        }
    }

    /// An edit holds the whole incident, so the one just before it need not be sent.
    fn supersede(&mut self, newer: &Message) {
        let Message { receiver, incident, .. } = newer;
        let Some(Lane { queue, .. }) = self.lanes.get(receiver) else { return };
        let last = queue.like(newer).next_back().filter(|last| last.message.action == Action::Edit);
        if let Some(number) = last.map(|last| last.number).filter(|number| !queue.in_flight.contains(number))
        {
            tracing::debug!(receiver, incident = incident.id, reason = %Suppression::Superseded, "suppressed");
            self.discard(receiver, vec![number]);
        }
    }

    fn discard(&mut self, receiver: &str, numbers: Vec<u64>) {
        let Some(lane) = self.lanes.get_mut(receiver) else { return };
        for number in numbers {
            lane.queue.waiting.remove(&number);
            self.journal.remove::<Waiting>(number);
        }
    }

    /// Gives up the messages that may no longer be sent.
    pub fn refuse(&mut self, is_barred: impl Fn(&Message) -> bool, why: &str, ledger: &mut Ledger) {
        let barred = self.all().filter(|waiting| is_barred(&waiting.message));
        for (receiver, number) in
            barred.map(|it| (it.message.receiver.clone(), it.number)).collect::<Vec<_>>()
        {
            self.give_up(&receiver, number, why.to_owned(), ledger);
        }
    }

    /// Takes back the announcements of open incidents that have not been tried yet, and gives them.
    pub fn withdraw(&mut self, is_unwanted: impl Fn(&Message) -> bool) -> Vec<Message> {
        let runs = self.lanes.values().flat_map(|lane| {
            lane.queue.runs().into_iter().filter(|run| !lane.queue.in_flight.contains(&run.first.number))
        });
        let unwanted: Vec<(Message, Vec<u64>)> = runs
            .filter(|run| {
                run.first.message.reason == Reason::First && run.first.is_untried() && !run.is_over()
            })
            .filter(|run| is_unwanted(&run.first.message))
            .map(|run| (run.first.message.clone(), run.all.iter().map(|waiting| waiting.number).collect()))
            .collect();
        self.discard_runs(unwanted)
    }

    /// Nobody is woken for what began, came back or got worse, and then ended, during an outage. The closing message still goes, in case an
    /// attempt that seemed to fail did not. Gives what was left out.
    pub fn spare_pagers(&mut self) -> Vec<Message> {
        let (now, mut spared) = (self.clock.now(), Vec::new());
        let pagers = self
            .lanes
            .iter()
            .filter(|(_, lane)| lane.receiver.destination.style().pages() && lane.is_ready());
        for (receiver, lane) in pagers {
            for mut run in lane.queue.runs().into_iter().filter(|run| run.has_stale_news(now)) {
                let incident = &run.first.message.incident;
                tracing::warn!(
                    receiver,
                    incident = incident.id,
                    "over before it could page: {}",
                    one_line(&incident.title)
                );
                run.all.pop();
                let numbers = run.all.iter().map(|waiting| waiting.number).collect();
                spared.push((run.first.message.clone(), numbers));
            }
        }
        self.discard_runs(spared)
    }

    /// Each run is given by its first message and all its numbers. Gives those messages.
    fn discard_runs(&mut self, runs: Vec<(Message, Vec<u64>)>) -> Vec<Message> {
        let discard = |(first, numbers): (Message, _)| {
            self.discard(&first.receiver, numbers);
            first
        };
        runs.into_iter().map(discard).collect()
    }

    /// Starts a call on every lane that is free to make one, and gives the time at which to do so again.
    pub fn start(&mut self, ledger: &Ledger) -> Option<Instant> {
        self.lanes.values_mut().filter_map(|lane| lane.start(ledger, &self.clock, &mut self.journal)).min()
    }

    /// Waits for any call to end. Cancel-safe.
    pub async fn answer(&mut self) -> Option<Answer> {
        self.lanes.values_mut().map(Lane::answer).collect::<FuturesUnordered<_>>().next().await
    }

    pub fn summary(&self) -> Summary {
        let failures = self.failures.0.values().cloned().collect();
        Summary { delivered: self.delivered, failed: self.failed, failures }
    }

    pub fn len(&self) -> usize {
        self.lanes.values().map(|lane| lane.queue.waiting.len()).sum()
    }

    pub fn is_sending(&self) -> bool {
        self.lanes.values().any(|lane| !lane.queue.in_flight.is_empty())
    }

    /// The incidents that have a message waiting or kept.
    pub fn incidents(&self) -> BTreeSet<&str> {
        let kept = self.failures.0.values().map(|failure| &failure.message);
        self.all()
            .map(|waiting| &waiting.message)
            .chain(kept)
            .map(|message| message.incident.id.as_str())
            .collect()
    }

    fn all(&self) -> impl Iterator<Item = &Waiting> {
        self.lanes.values().flat_map(|lane| lane.queue.waiting.values())
    }
}
