//! From a capture's lines to the records that a live source would have sent.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use jiff::SignedDuration;
use keelwatch_model::{
    Body, ContainerRun, FailedRun, Lines, Listing, LogBatch, LogLine, LogOrigin, Object, Record, Signal,
    Timestamp, kind,
};

use super::format::Item;
use crate::Redactor;
use crate::changes::Changes;
use crate::entry::Entry;
use crate::redact::KeyBlock;
use crate::tail::{RECORD_BYTES, Tail, Tails, failure, weight};

const TAILS_BUDGET: usize = 64 << 20;
/// Batching reorders the lines of different writers, by no more than this.
const BATCH_SPAN: SignedDuration = SignedDuration::from_secs(1);
/// Keys that never end are forgotten once this many logs are in the middle of one.
const MOST_KEY_BLOCKS: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// Listings and failed runs are inferred.
    Bare,
    /// The capture says where they are.
    Recorded,
}

/// Log lines that wait to be sent together.
#[derive(Default)]
struct Batches {
    /// With each writer's rank by first line, so that the output does not depend on hashing.
    lines: HashMap<LogOrigin, (usize, Lines)>,
    bytes: usize,
    since: Option<Timestamp>,
}

pub(super) struct Replay {
    cluster: String,
    redactor: Redactor,
    changes: Changes,
    ready: VecDeque<Record>,
    listed: HashSet<String>,
    batches: Batches,
    key_blocks: HashMap<LogOrigin, KeyBlock>,
    tails: Tails,
    /// Failed runs whose tails have grown since they were sent.
    grown: BTreeSet<ContainerRun>,
    /// The lines recorded for the next `RUN_FAILED`.
    fetched: Option<(ContainerRun, Tail)>,
    last_signal: Timestamp,
    last_line: Timestamp,
}

impl Replay {
    pub(super) fn new(cluster: &str, redactor: Redactor) -> Self {
        Self {
            cluster: cluster.to_owned(),
            changes: Changes::new(redactor.clone()),
            redactor,
            ready: VecDeque::new(),
            listed: HashSet::new(),
            batches: Batches::default(),
            key_blocks: HashMap::new(),
            tails: Tails::new(TAILS_BUDGET),
            grown: BTreeSet::new(),
            fetched: None,
            last_signal: Timestamp::MIN,
            last_line: Timestamp::MIN,
        }
    }

    pub(super) fn pop(&mut self) -> Option<Record> {
        self.ready.pop_front()
    }

    pub(super) fn push(&mut self, at: Timestamp, item: Item, style: Style) {
        match item {
            Item::Header => {}
            Item::Signal(body) => {
                self.send_batches();
                self.signal(at, *body);
            }
            Item::Entry(entry) => self.entry(at, entry, style),
            Item::Line { origin, written, text, tail } => {
                let line = LogLine { at: written, text: self.clean(&origin, &text) };
                match origin {
                    LogOrigin::Container(run) if tail && style == Style::Recorded => {
                        self.fetched.take_if(|(held, _)| *held != run);
                        self.fetched.get_or_insert_with(|| (run, Tail::default())).1.add(line);
                    }
                    origin => self.line(at, origin, line, style),
                }
            }
            Item::RunFailed(run) => {
                if let Some((run, tail)) = self.fetched.take().filter(|(held, _)| *held == run) {
                    self.entry(at, Entry::FailedRun(FailedRun { run, lines: tail.lines() }), style);
                }
            }
        }
    }

    pub(super) fn finish(&mut self) {
        self.send_batches();
        self.send_grown(self.last_signal);
    }

    fn clean(&mut self, origin: &LogOrigin, text: &str) -> String {
        let mut block = self.key_blocks.remove(origin).unwrap_or_default();
        let text = self.redactor.clean_line(text, &mut block);
        if block != KeyBlock::Outside {
            if self.key_blocks.len() >= MOST_KEY_BLOCKS {
                self.key_blocks.clear();
            }
            self.key_blocks.insert(origin.clone(), block);
        }
        text
    }

    fn line(&mut self, at: Timestamp, origin: LogOrigin, line: LogLine, style: Style) {
        if let (LogOrigin::Container(id), Style::Bare) = (&origin, style)
            && self.tails.with(id, |run| run.tail.add(line.clone()) && run.failed)
        {
            self.grown.insert(id.clone());
            self.last_line = self.last_line.max(at);
        }
        let stale = self.batches.since.is_some_and(|since| at.duration_since(since) > BATCH_SPAN);
        if stale || self.batches.bytes + weight(&line) > RECORD_BYTES {
            self.send_batches();
        }
        self.batches.since.get_or_insert(at);
        self.batches.bytes += weight(&line);
        let rank = self.batches.lines.len();
        self.batches.lines.entry(origin).or_insert((rank, Lines::default())).1.push(line.at, &line.text);
    }

    fn entry(&mut self, at: Timestamp, entry: Entry, style: Style) {
        let Some(body) = self.changes.apply(at, entry) else { return };
        self.send_batches();
        // Between the signals on either side, so that a log's skewed time cannot move the clock.
        self.send_grown(self.last_line.min(at).max(self.last_signal));
        let mut failed = Vec::new();
        match &body {
            Body::ListingStarted(listing) => _ = self.listed.insert(listing.kind.clone()),
            Body::Event(_) => self.ensure_listed(at, kind::EVENT),
            Body::Object(object) | Body::Deleted(object) => {
                self.ensure_listed(at, &object.id.kind);
                if style == Style::Bare {
                    failed = self.new_failures(object);
                }
            }
            _ => {}
        }
        self.signal(at, body);
        failed.into_iter().for_each(|run| self.send_tail(at, run));
    }

    fn ensure_listed(&mut self, at: Timestamp, kind: &str) {
        if !self.listed.contains(kind) {
            self.listed.insert(kind.to_owned());
            let listing = Listing { kind: kind.to_owned(), namespace: None, filtered: false };
            self.signal(at, Body::ListingStarted(listing.clone()));
            self.signal(at, Body::ListingEnded(listing));
        }
    }

    fn new_failures(&mut self, object: &Object) -> Vec<ContainerRun> {
        let containers = object.containers().iter();
        let failures = containers.filter_map(|container| failure(object, container)).map(|(id, _)| id);
        failures.filter(|id| !self.tails.with(id, |run| std::mem::replace(&mut run.failed, true))).collect()
    }

    fn send_batches(&mut self) {
        let mut batches: Vec<_> = std::mem::take(&mut self.batches).lines.into_iter().collect();
        batches.sort_by_key(|(_, (rank, _))| *rank);
        for (origin, (_, lines)) in batches {
            self.ready.push_back(Record::Logs(LogBatch { cluster: self.cluster.clone(), origin, lines }));
        }
    }

    fn send_grown(&mut self, at: Timestamp) {
        std::mem::take(&mut self.grown).into_iter().for_each(|run| self.send_tail(at, run));
        self.last_line = Timestamp::MIN;
    }

    fn send_tail(&mut self, at: Timestamp, id: ContainerRun) {
        let (uid, lines) = self.tails.with(&id, |run| (run.uid.clone(), run.tail.lines()));
        if !lines.is_empty() {
            self.signal(at, Body::FailedRun(FailedRun { run: ContainerRun { uid, ..id }, lines }));
        }
    }

    fn signal(&mut self, at: Timestamp, body: Body) {
        self.last_signal = at;
        self.ready.push_back(Record::Signal(Signal { cluster: self.cluster.clone(), at, body }));
    }
}
