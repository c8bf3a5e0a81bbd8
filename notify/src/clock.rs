//! The time of day, read through Tokio so that tests can pause it.

use std::time::Duration;

use keelwatch_model::Timestamp;
use tokio::time::Instant;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    origin: Timestamp,
    started: Instant,
}

impl Clock {
    pub fn start() -> Self {
        Self { origin: Timestamp::now(), started: Instant::now() }
    }

    #[cfg(test)]
    pub fn start_at(origin: Timestamp) -> Self {
        Self { origin, ..Self::start() }
    }

    pub fn now(&self) -> Timestamp {
        self.origin.checked_add(self.started.elapsed()).unwrap_or(Timestamp::MAX)
    }

    /// When `time` comes, or a day from now if that is sooner: it may be too far off for a timer.
    pub fn instant(&self, time: Timestamp) -> Instant {
        let wait: Duration = time.duration_since(self.now()).try_into().unwrap_or_default();
        Instant::now() + wait.min(Duration::from_secs(86_400))
    }

    /// How long ago `then` was; zero if it is yet to come.
    pub fn since(&self, then: Timestamp) -> Duration {
        self.now().duration_since(then).try_into().unwrap_or_default()
    }
}

impl governor::clock::Clock for Clock {
    type Instant = Duration;

    fn now(&self) -> Duration {
        self.started.elapsed()
    }
}

pub(crate) fn after(time: Timestamp, wait: Duration) -> Timestamp {
    time.checked_add(wait).unwrap_or(Timestamp::MAX)
}
