//! Keeping a wrong `at` from moving a replay's clock, which only ever goes forward.
//!
//! One record from 2099 would end every window and incident, and in a merge it would hold back the rest of its
//! file. Such a record is kept, at the time of those around it.

use std::collections::VecDeque;
use std::io::Read;

use jiff::SignedDuration;
use keelwatch_model::Timestamp;

use super::file::File;
use super::format::Item;
use super::{CaptureError, Problem};

/// From 2014, when Kubernetes began, until 2090.
const PLAUSIBLE: std::ops::Range<i64> = 1_388_534_400..3_786_912_000;
/// A longer step forward is believed only if what follows does not go back on it.
const LEAP: SignedDuration = SignedDuration::from_hours(1);
const WITNESSES: usize = 32;

type Line = Result<(Timestamp, Item), CaptureError>;

pub(super) struct Dated<R> {
    file: File<R>,
    /// Lines that were read as witnesses, with their numbers.
    ahead: VecDeque<(u64, Line)>,
    /// The record whose wrong time has just been reported.
    corrected: Option<(Timestamp, Item)>,
    /// The latest time of a record that is not a log line. Those may be late or shuffled, and so prove nothing.
    clock: Option<Timestamp>,
    last_line: Option<Timestamp>,
}

impl<R: Read> Dated<R> {
    pub(super) fn new(file: File<R>) -> Self {
        Self { file, ahead: VecDeque::new(), corrected: None, clock: None, last_line: None }
    }

    fn read(&mut self) -> Option<(u64, Line)> {
        self.file.next().map(|line| (self.file.line(), line))
    }

    /// The time to use instead, if `at` is wrong.
    fn correction(&mut self, at: Timestamp, is_line: bool) -> Option<Timestamp> {
        let now = if is_line { self.clock.max(self.last_line) } else { self.clock.or(self.last_line) };
        let trusted = now.filter(is_plausible);
        if trusted.is_some() && !is_plausible(&at) {
            return trusted;
        }
        if now.is_some_and(|now| at.duration_since(now) <= LEAP) {
            return None;
        }
        while self.ahead.len() < WITNESSES
            && let Some(line) = self.read()
        {
            self.ahead.push_back(line);
        }
        let mut following =
            self.ahead.iter().filter_map(|(_, line)| line.as_ref().ok()).filter(|(at, _)| is_plausible(at));
        if !is_plausible(&at) {
            // A capture that is wrong throughout is at least consistent.
            return following.next().map(|(at, _)| *at);
        }
        let (against, agreeing): (Vec<_>, Vec<_>) = following
            .filter(|(_, item)| !matches!(item, Item::Line { .. }))
            .map(|(later, _)| *later)
            .partition(|later| at.duration_since(*later) > LEAP);
        trusted.or(against.first().copied()).filter(|_| against.len() > agreeing.len())
    }
}

impl<R: Read> Iterator for Dated<R> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        if let Some(record) = self.corrected.take() {
            return Some(Ok(record));
        }
        let (number, line) = self.ahead.pop_front().or_else(|| self.read())?;
        let Ok((found, mut item)) = line else { return Some(line) };
        let is_line = matches!(item, Item::Line { .. });
        let at = self.correction(found, is_line).unwrap_or(found);
        if is_line {
            self.last_line = Some(at);
        } else {
            self.clock = self.clock.max(Some(at));
        }
        if at == found {
            return Some(Ok((at, item)));
        }
        if let Item::Line { written, .. } = &mut item
            && *written == found
        {
            *written = at;
        }
        self.corrected = Some((at, item));
        Some(Err(self.file.error(number, Problem::Misdated { found, taken_as: at })))
    }
}

fn is_plausible(at: &Timestamp) -> bool {
    PLAUSIBLE.contains(&at.as_second())
}
