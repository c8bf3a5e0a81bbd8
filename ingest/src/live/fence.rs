//! Until when a leader may act.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

/// Once closed it stays closed. The default one never closes.
#[derive(Default)]
pub(super) struct Fence(watch::Sender<Option<Instant>>);

impl Fence {
    pub(super) fn until(deadline: Instant) -> Self {
        Self(watch::Sender::new(Some(deadline)))
    }

    pub(super) fn extend(&self, deadline: Instant) {
        if self.is_open() {
            self.0.send_replace(Some(deadline));
        }
    }

    /// It reads the clock and not a timer, which in a process that was paused may not have fired yet.
    fn is_open(&self) -> bool {
        self.0.borrow().is_none_or(|deadline| Instant::now() < deadline)
    }

    pub(super) async fn closed(&self) {
        while self.is_open() {
            let Some(deadline) = *self.0.borrow() else { return std::future::pending().await };
            sleep_until(deadline).await;
        }
    }

    /// Lets `work` take a step only while the fence is open. After that it never ends.
    pub(super) async fn guard<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        poll_fn(|context| if self.is_open() { work.as_mut().poll(context) } else { Poll::Pending }).await
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use futures::FutureExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn work_that_was_waiting_takes_no_step_after_the_deadline_and_a_late_renewal_changes_nothing() {
        let second = Duration::from_secs(1);
        let fence = Fence::until(Instant::now() + second);
        assert_eq!(fence.guard(async { 1 }).now_or_never(), Some(1));
        let (room, waits) = tokio::sync::oneshot::channel();
        let mut publish = pin!(fence.guard(waits));
        assert!(publish.as_mut().now_or_never().is_none());

        tokio::time::advance(second).await;
        fence.extend(Instant::now() + second);
        room.send(()).unwrap();
        assert!(publish.now_or_never().is_none());
    }
}
