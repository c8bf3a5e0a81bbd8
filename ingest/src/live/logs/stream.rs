//! Starting, informing and stopping the task that follows one container's log.

use std::sync::Arc;
use std::time::Duration;

use keelwatch_model::ContainerRun;
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::cursor::Cursor;
use super::follow::Follower;
use super::reader::LogReader;

/// How long a log that is no longer wanted may take to reach its end. Without a limit, the followers of
/// deleted pods would pile up behind a bus that takes no logs.
const DRAIN: Duration = Duration::from_secs(5);

/// What the pod's status last said of the container.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Latest {
    pub restart: u32,
    pub running: bool,
    /// Between two runs, when the kubelet gives the last one as the previous one too.
    pub waiting: bool,
}

/// Locked by the follower for its whole life, so that its successor starts where it really stopped.
pub(super) type Position = Arc<Mutex<Option<Cursor>>>;

/// The handle of a follower. Dropping it lets the follower read to the end of the log first.
pub(super) struct Stream {
    latest: watch::Sender<Latest>,
    stop: CancellationToken,
}

/// The follower's end of a [`Stream`].
pub(super) struct Orders {
    pub latest: watch::Receiver<Latest>,
    pub stop: CancellationToken,
    /// Implies `stop`, and that nobody will take up the log where this follower leaves it.
    pub overdue: CancellationToken,
}

impl Stream {
    /// `unwatched` is how long no replica was there to follow it.
    pub(super) fn start(
        reader: Arc<LogReader>,
        (run, latest): (ContainerRun, Latest),
        position: Position,
        unwatched: Duration,
        tasks: &mut JoinSet<()>,
    ) -> Self {
        let ((sender, mut handle), overdue) = (watch::channel(latest), CancellationToken::new());
        let stop = overdue.child_token();
        let orders = Orders { latest: handle.clone(), stop: stop.clone(), overdue: overdue.clone() };
        tasks.spawn(async move {
            let follow = async {
                Follower::new(reader, run, orders, position.lock_owned().await, unwatched).run().await;
            };
            let drained = async {
                while handle.changed().await.is_ok() {}
                tokio::time::sleep(DRAIN).await;
                overdue.cancel();
                std::future::pending().await
            };
            tokio::select! {
                () = follow => {}
                () = drained => {}
            }
        });
        Self { latest: sender, stop }
    }

    pub(super) fn update(&self, latest: Latest) {
        self.latest.send_if_modified(|held| std::mem::replace(held, latest) != latest);
    }

    pub(super) fn stop(self) {
        self.stop.cancel();
    }
}
