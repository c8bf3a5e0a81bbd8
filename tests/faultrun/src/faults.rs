//! What was done to an installation, and when.

use std::fmt;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Ingest,
    Correlate,
    Notify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Service(Service),
    /// `keelwatch run`.
    Whole,
    Broker,
    Receiver,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blow {
    Kill,
    Stop,
    Terminate,
    Outage,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub target: Target,
    pub blow: Blow,
    pub began: Instant,
    /// When the target was whole again.
    pub ended: Instant,
    /// Until the first committed work of the other replica, or of the restarted process.
    pub failover: Option<Duration>,
}

impl Service {
    pub const ALL: [Self; 3] = [Self::Ingest, Self::Correlate, Self::Notify];

    pub fn command(self) -> &'static str {
        match self {
            Self::Ingest => "ingest",
            Self::Correlate => "correlate",
            Self::Notify => "notify",
        }
    }
}

impl Fault {
    /// Whether it can come between sending a message and recording that it was sent.
    pub fn may_repeat_a_message(&self) -> bool {
        matches!(self.target, Target::Service(Service::Notify) | Target::Whole | Target::Broker)
    }

    /// The failover, unless the broker was away for part of it: nothing can be committed then.
    pub fn timed(&self, all: &[Self]) -> Option<Duration> {
        let took = self.failover?;
        let overlaps = |other: &Self| other.began < self.began + took && self.began < other.ended;
        (!all.iter().any(|other| other.target == Target::Broker && overlaps(other))).then_some(took)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Service(service) => service.command(),
            Self::Whole => "run",
            Self::Broker => "broker",
            Self::Receiver => "receivers",
        })
    }
}
