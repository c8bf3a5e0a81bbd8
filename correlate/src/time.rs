//! Arithmetic on times that came from outside, which must not overflow.

use std::time::Duration;

use keelwatch_model::Timestamp;

pub(crate) const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

pub(crate) const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

pub(crate) fn whole_second(at: Timestamp) -> Timestamp {
    Timestamp::from_second(at.as_second()).unwrap_or(at)
}

pub(crate) trait Moment {
    fn plus(self, span: Duration) -> Timestamp;
    fn minus(self, span: Duration) -> Timestamp;
    /// The time since `earlier`, or zero if that is in fact later.
    fn past(self, earlier: Timestamp) -> Duration;
}

impl Moment for Timestamp {
    fn plus(self, span: Duration) -> Timestamp {
        self.checked_add(span).unwrap_or(Timestamp::MAX)
    }

    fn minus(self, span: Duration) -> Timestamp {
        self.checked_sub(span).unwrap_or(Timestamp::MIN)
    }

    fn past(self, earlier: Timestamp) -> Duration {
        self.duration_since(earlier).try_into().unwrap_or_default()
    }
}
