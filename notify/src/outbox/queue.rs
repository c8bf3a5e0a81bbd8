//! The order in which one lane's messages go, and which of them go together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::Timestamp;
use keelwatch_model::wire::Wire;
use serde::{Deserialize, Serialize};

use crate::Reason;
use crate::clock::after;
use crate::journal::Stored;
use crate::message::{Action, Digest, DigestKind, MOST_IN_DIGEST, Message};

/// News that is older than this has been through an outage.
pub(crate) const LATE: Duration = Duration::from_secs(120);
/// The first day's summary goes when nothing has joined it for the one time, or at the latest after the other.
const SUMMARY_QUIET: Duration = Duration::from_secs(30);
const SUMMARY_WAIT: Duration = Duration::from_secs(120);

/// A message in the outbox.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Waiting {
    /// Rises with each message, over all lanes.
    pub number: u64,
    pub queued_at: Timestamp,
    pub message: Message,
    #[serde(default)]
    pub fold: Option<DigestKind>,
    #[serde(default)]
    pub late: bool,
    /// It may have gone out in a flood's digest. The flood lasts while it waits, or a successor that knows
    /// nothing of the receiver's `Retry-After` would repeat that one digest as many messages.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_flood: bool,
    #[serde(skip)]
    pub attempts: u32,
    /// It was read from the store, so `attempts` may not be all of them.
    #[serde(skip)]
    pub restored: bool,
}

impl Waiting {
    /// The receiver cannot have it.
    pub fn is_untried(&self) -> bool {
        self.attempts == 0 && !self.restored
    }

    fn is_late(&self, now: Timestamp) -> bool {
        self.late || after(self.queued_at, LATE) < now
    }
}

impl Wire for Waiting {
    const NAME: &'static str = "outbox message";
}

impl Stored for Waiting {
    const PREFIX: &'static str = "outbox/";
}

/// What one call carries.
pub(crate) enum Parcel {
    One(Box<Message>),
    Digest(Digest),
}

impl Parcel {
    pub fn messages(&self) -> &[Message] {
        match self {
            Self::One(message) => std::slice::from_ref(message),
            Self::Digest(digest) => &digest.entries,
        }
    }
}

/// The waiting messages about one incident for one audience, oldest first. They never overtake each other.
pub(super) struct Run<'a> {
    pub first: &'a Waiting,
    pub all: Vec<&'a Waiting>,
}

impl Run<'_> {
    fn posts(&self) -> impl DoubleEndedIterator<Item = &Waiting> {
        self.all.iter().copied().filter(|waiting| waiting.message.action == Action::Post)
    }

    pub fn is_over(&self) -> bool {
        self.all.last().is_some_and(|last| !last.message.incident.is_open())
    }

    /// It began or reopened, and ended, during an outage, and the audience has heard nothing of it.
    fn was_missed(&self, now: Timestamp) -> bool {
        let reason = self.first.message.reason;
        (reason.is_first() || reason == Reason::Reopened) && self.is_over() && self.first.is_late(now)
    }

    /// It is over, and news from before its end has been through an outage.
    pub fn has_stale_news(&self, now: Timestamp) -> bool {
        self.is_over() && self.all.iter().any(|it| it.message.incident.is_open() && it.is_late(now))
    }

    fn kind(&self, now: Timestamp) -> DigestKind {
        self.first.fold.unwrap_or(if self.was_missed(now) {
            DigestKind::CatchUp
        } else {
            DigestKind::Overflow
        })
    }

    /// The latest state, as a first message if the audience has yet to have one.
    fn entry(&self) -> Option<Message> {
        let mut entry = self.posts().next_back()?.message.clone();
        if self.first.message.reason.is_first() && entry.incident.is_open() {
            entry.reason = self.first.message.reason;
        }
        Some(entry)
    }
}

#[derive(Default)]
pub(super) struct Queue {
    pub waiting: BTreeMap<u64, Waiting>,
    /// The messages that are being sent. They stay in `waiting` until the receiver has answered.
    pub in_flight: Vec<u64>,
    /// Incidents that wait behind the others until something gets through, so that a message which the
    /// receiver chokes on cannot block the lane.
    pub suspects: BTreeSet<String>,
}

impl Queue {
    /// The messages about the same incident for the same audience, oldest first.
    pub fn like(&self, it: &Message) -> impl DoubleEndedIterator<Item = &Waiting> {
        let alike = |other: &Message| other.incident.id == it.incident.id && other.team == it.team;
        self.waiting.values().filter(move |waiting| alike(&waiting.message))
    }

    pub fn runs(&self) -> Vec<Run<'_>> {
        let mut runs = BTreeMap::new();
        for waiting in self.waiting.values() {
            let key = (&waiting.message.incident.id, &waiting.message.team);
            runs.entry(key).or_insert_with(|| Run { first: waiting, all: Vec::new() }).all.push(waiting);
        }
        runs.into_values().collect()
    }

    /// When the first day's summary is complete, if it is still gathering.
    pub fn summary_at(&self, now: Timestamp) -> Option<Timestamp> {
        let gathered = self.waiting.values().filter(|waiting| waiting.fold == Some(DigestKind::FirstDay));
        let mut times = gathered.map(|waiting| waiting.queued_at);
        let first = times.next()?;
        let at = after(times.next_back().unwrap_or(first), SUMMARY_QUIET).min(after(first, SUMMARY_WAIT));
        (at > now).then_some(at)
    }

    /// The next call, and the messages that it settles. `is_flood` is asked about the number of incidents that
    /// wait, and is `None` for a receiver that takes no digests.
    pub fn next(
        &mut self,
        now: Timestamp,
        is_flood: Option<impl Fn(usize) -> bool>,
    ) -> Option<(Parcel, Vec<u64>)> {
        if self.waiting.values().all(|waiting| self.suspects.contains(&waiting.message.incident.id)) {
            self.suspects.clear();
        }
        let gathering = self.summary_at(now).is_some();
        let mut runs = self.runs();
        runs.retain(|run| !gathering || run.first.fold != Some(DigestKind::FirstDay));
        runs.sort_by_cached_key(|run| {
            let urgency = run.all.iter().map(|one| (Reverse(one.message.priority), one.number)).min();
            let can_wait = run.posts().next().is_none() || run.kind(now) != DigestKind::Overflow;
            (self.suspects.contains(&run.first.message.incident.id), can_wait, urgency)
        });
        let head = runs.first()?;
        let (kind, team) = (head.kind(now), &head.first.message.team);
        let posting: Vec<&Run> = runs.iter().filter(|run| run.posts().next().is_some()).collect();
        let mut alike = posting.clone();
        alike.retain(|run| run.kind(now) == kind && run.first.message.team == *team);
        let was_flood = alike.iter().any(|run| run.all.iter().any(|waiting| waiting.in_flood));
        let folds = |is_flood: &dyn Fn(usize) -> bool| {
            head.posts().next().is_some()
                && (kind != DigestKind::Overflow
                    || (alike.len() > 1 && (was_flood || is_flood(posting.len()))))
        };
        if !is_flood.is_some_and(|is_flood| folds(&is_flood)) {
            return Some((Parcel::One(Box::new(head.first.message.clone())), vec![head.first.number]));
        }
        let remaining = alike.len().saturating_sub(MOST_IN_DIGEST);
        alike.truncate(MOST_IN_DIGEST);
        let entries = alike.iter().filter_map(|run| run.entry()).collect();
        let numbers = alike.iter().flat_map(|run| run.posts()).map(|waiting| waiting.number).collect();
        Some((Parcel::Digest(Digest { kind, entries, remaining }), numbers))
    }

    /// Marks one of a digest's messages and gives it, unless one is marked already.
    pub fn mark_flood(&mut self, numbers: &[u64]) -> Option<&Waiting> {
        if numbers.iter().any(|number| self.waiting.get(number).is_some_and(|it| it.in_flood)) {
            return None;
        }
        let waiting = self.waiting.get_mut(numbers.first()?)?;
        waiting.in_flood = true;
        Some(waiting)
    }

    /// The oldest of the least severe messages.
    pub fn least_urgent(&self) -> Option<u64> {
        let idle = self.waiting.values().filter(|waiting| !self.in_flight.contains(&waiting.number));
        idle.min_by_key(|waiting| waiting.message.priority).map(|waiting| waiting.number)
    }
}
