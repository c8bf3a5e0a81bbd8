//! Signals that wait until the time is known: before the clock has started, and after a leap of time.
//!
//! One record cannot tell a long outage from a wrong clock. The next one can, so the leap waits for it.

use keelwatch_model::{Body, Signal, Timestamp};

use crate::clock::{Clock, Leap, gives_time, is_from_the_api, is_plausible};
use crate::limits;
use crate::table::Table;

pub(crate) struct Undated {
    /// In order of arrival. Once the clock runs, the first is the leap.
    pub table: Table<u64, Signal>,
}

impl Undated {
    pub fn new() -> Self {
        Self { table: Table::new("undated", limits::UNDATED) }
    }

    /// The waiting signals that `next` sets free, having set the clock if it bears out their time.
    pub fn release(&mut self, clock: &mut Clock, next: &Signal) -> Vec<Signal> {
        let is_tick = next.body == Body::Tick;
        if clock.now.is_none() {
            if !(gives_time(next) || is_tick && is_plausible(next.at)) {
                return Vec::new();
            }
            clock.set(next.at);
        } else if !is_tick && !is_from_the_api(&next.body) {
            return Vec::new();
        } else if let Some(agreed) = self.agreed(clock, next) {
            clock.set(agreed);
        }
        let numbers: Vec<u64> = self.table.iter().map(|(number, _)| *number).collect();
        numbers.iter().filter_map(|number| self.table.remove(number)).collect()
    }

    /// Keeps `signal` for later, if it must wait. Call it after [`Undated::release`].
    pub fn holds(&mut self, clock: &Clock, signal: &Signal) -> bool {
        let last = self.table.iter().next_back().map(|(number, _)| *number);
        let waits = clock.now.is_none() || last.is_some() || clock.leap(signal).is_some();
        waits && self.table.put(last.map_or(0, |last| last + 1), signal.clone())
    }

    /// If both leap the same way, the shorter leap.
    fn agreed(&self, clock: &Clock, next: &Signal) -> Option<Timestamp> {
        let (_, first) = self.table.iter().next()?;
        match (clock.leap(first)?, clock.leap(next)?) {
            (Leap::Ahead, Leap::Ahead) => Some(first.at.min(next.at)),
            (Leap::Back, Leap::Back) => Some(first.at.max(next.at)),
            _ => None,
        }
    }
}
