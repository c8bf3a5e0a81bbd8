//! Keeps a notifier that has been paused from sending what its successor has sent since.
//!
//! Receivers cannot fence anyone, and a stale edit or page would undo a resolution. A commit fails for a replica
//! that has been replaced, so sending goes on only shortly after one.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use tokio::time::Instant;

/// Well within the time that a silent replica keeps its partition.
const TRUSTED_FOR: Duration = Duration::from_secs(2);
/// The shortest pause in which a replica can be replaced: the default session timeout, less one heartbeat.
const REPLACED_AFTER: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Tenure {
    proven: Option<Instant>,
    last_was_slow: bool,
}

impl Tenure {
    /// A commit proves ownership as of its start, since the pause may have come just before its end. The second
    /// slow one in a row is put down to the bus, or nothing would ever be sent over slow brokers, unless it
    /// took long enough to hide a takeover.
    pub fn committed(&mut self, began: Instant) {
        let ended = Instant::now();
        let is_slow = ended - began > TRUSTED_FOR / 2;
        let is_the_bus = is_slow && self.last_was_slow && ended - began < REPLACED_AFTER;
        self.proven = Some(if is_the_bus { ended } else { began });
        self.last_was_slow = is_slow;
    }

    /// Runs `send`, but ends in its place if it is woken when the last commit is too old. Commit afterwards.
    pub async fn while_proven(&self, send: impl Future<Output = ()>) {
        let mut send = pin!(send);
        let is_proven = || self.proven.is_some_and(|at| at.elapsed() <= TRUSTED_FOR);
        poll_fn(|context| if is_proven() { send.as_mut().poll(context) } else { Poll::Ready(()) }).await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{advance, sleep};

    use super::*;

    async fn sends_after(tenure: &Tenure, seconds: u64) -> bool {
        let mut sent = false;
        let send = async {
            sleep(Duration::from_secs(seconds)).await;
            sent = true;
        };
        tenure.while_proven(send).await;
        sent
    }

    #[tokio::test(start_paused = true)]
    async fn a_retry_that_falls_due_long_after_the_last_commit_needs_another() {
        let mut tenure = Tenure::default();
        tenure.committed(Instant::now());
        assert!(sends_after(&tenure, 1).await);
        assert!(!sends_after(&tenure, 10).await);
        tenure.committed(Instant::now());
        assert!(sends_after(&tenure, 0).await);
    }

    #[tokio::test(start_paused = true)]
    async fn a_pause_inside_a_commit_proves_nothing_but_slow_brokers_do_not_stop_sending() {
        let mut tenure = Tenure::default();
        for (took, sends) in [(4, false), (4, true), (60, false), (6, false), (4, true)] {
            let began = Instant::now();
            advance(Duration::from_secs(took)).await;
            tenure.committed(began);
            assert_eq!(sends_after(&tenure, 0).await, sends);
        }
    }
}
