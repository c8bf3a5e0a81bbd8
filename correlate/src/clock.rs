//! The engine's time: the running maximum of the API source's records, and of ticks when those stop.

use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Body, Signal, Timestamp};
use serde::{Deserialize, Serialize};

use crate::time::{Moment, seconds};

/// Several missed heartbeats.
const SILENCE: Duration = seconds(30);
/// After a longer gap, whatever looked recovered before it must prove that again.
const OUTAGE: Duration = seconds(120);
/// How long after it was written a record may still arrive. An absence is believed only after this.
pub(crate) const LATENESS: Duration = seconds(35);
const TOLERATED_LEAD: Duration = seconds(15);
const REVIEW_EVERY: Duration = seconds(1);
const SWEEP_EVERY: Duration = seconds(60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Clock {
    pub now: Option<Timestamp>,
    last_heard: Option<Timestamp>,
    /// When the API source came back from its last outage.
    pub resumed: Option<Timestamp>,
    reviewed: Option<Timestamp>,
    swept: Option<Timestamp>,
}

impl Wire for Clock {
    const NAME: &'static str = "stored clock";
}

impl Clock {
    pub fn advance(&mut self, signal: &Signal) {
        match signal.body {
            // These carry a node's or a pod's idea of the time.
            Body::Finding(_) | Body::FailedRun(_) | Body::AgentHeartbeat { .. } | Body::Loss(_) => {}
            Body::Tick => self.now = self.now.max(Some(signal.at)),
            _ => {
                let now = self.now.map_or(signal.at, |now| now.max(signal.at));
                if self.last_heard.is_some_and(|last| now.past(last) > OUTAGE) {
                    self.resumed = Some(now);
                }
                (self.now, self.last_heard) = (Some(now), Some(now));
            }
        }
    }

    /// What the API source last said may be out of date, so nothing that rests on it opens or resolves.
    pub fn is_api_silent(&self) -> bool {
        self.now.zip(self.last_heard).is_none_or(|(now, last)| now.past(last) > SILENCE)
    }

    /// `at`, or the end of the last outage if that is later: time unwatched proves nothing.
    pub fn watched_since(&self, at: Timestamp) -> Timestamp {
        self.resumed.map_or(at, |resumed| resumed.max(at))
    }

    pub fn take_review(&mut self) -> bool {
        take_turn(&mut self.reviewed, self.now, REVIEW_EVERY)
    }

    pub fn take_sweep(&mut self) -> bool {
        take_turn(&mut self.swept, self.now, SWEEP_EVERY)
    }
}

/// Another machine's time for a record, unless it is so far ahead of ours that it must be wrong. Our own
/// time trails the truth by up to a heartbeat, and the order of records within that must survive.
pub(crate) fn believed(at: Timestamp, now: Timestamp) -> Timestamp {
    if at.past(now) <= TOLERATED_LEAD { at } else { now }
}

fn take_turn(last: &mut Option<Timestamp>, now: Option<Timestamp>, every: Duration) -> bool {
    let due = now.is_some_and(|now| last.is_none_or(|last| now.past(last) >= every));
    if due {
        *last = now;
    }
    due
}
