//! The notifier's state, read when it is asked for and shared by all who ask.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use keelwatch_model::{Command, Timestamp};
use keelwatch_notify::{Overview, Stored};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, timeout};

use crate::Problem;

/// A reading serves for this long, or for `REST` times what it took, so that viewers cannot keep a core busy.
pub(crate) const GOOD_FOR: Duration = Duration::from_secs(1);
const REST: u32 = 4;
const LONGEST_GOOD: Duration = Duration::from_secs(15);
const LONGEST_READ: Duration = Duration::from_secs(60);
const FORGET_AFTER: Duration = Duration::from_secs(30);

/// The notifier's stored entries.
pub type Entries = BTreeMap<String, Vec<u8>>;

/// The way to the notifier, wherever it runs. A call may wait for ever, and is dropped if it takes too long.
pub trait Backend: Send + Sync + 'static {
    /// As of the notifier's last commit.
    fn state(&self) -> BoxFuture<'_, Result<Entries, String>>;
    /// Ends once a crash can no longer lose the command.
    fn send(&self, command: Command) -> BoxFuture<'_, Result<(), String>>;
}

type Outcome = Result<Arc<Overview>, Problem>;

#[derive(Default)]
struct Reading {
    number: u64,
    /// With the time until which it serves. `None` once nobody is looking.
    outcome: Option<(Outcome, Instant)>,
}

/// Readings are numbered from 1.
#[derive(Default)]
pub(crate) struct Feed {
    latest: watch::Sender<Reading>,
    wanted: watch::Sender<u64>,
    begun: AtomicU64,
}

impl Feed {
    /// The state as it was a moment ago.
    pub async fn recent(&self) -> Outcome {
        let next = match &*self.latest.borrow() {
            Reading { outcome: Some((outcome, until)), .. } if *until > Instant::now() => {
                return outcome.clone();
            }
            stale => stale.number + 1,
        };
        self.reading(next).await
    }

    /// The state with all that was committed before the call.
    pub async fn current(&self) -> Outcome {
        self.reading(self.begun.load(Ordering::SeqCst) + 1).await
    }

    async fn reading(&self, number: u64) -> Outcome {
        self.wanted.send_modify(|wanted| *wanted = number.max(*wanted));
        let mut latest = self.latest.subscribe();
        let found = latest.wait_for(|reading| reading.number >= number).await;
        let outcome = found.ok().and_then(|reading| reading.outcome.clone());
        outcome.map_or_else(|| Err(Problem::unavailable("the reading came too late; try again")), |it| it.0)
    }

    /// Makes the readings that are asked for. With none, it sets no timer and holds no memory.
    pub async fn run(&self, backend: &dyn Backend) {
        let mut wanted = self.wanted.subscribe();
        for number in 1.. {
            let is_wanted = |wanted: &u64| *wanted >= number;
            if timeout(FORGET_AFTER, wanted.wait_for(is_wanted)).await.is_err() {
                self.latest.send_modify(|reading| reading.outcome = None);
                let _ = wanted.wait_for(is_wanted).await;
            }
            self.begun.store(number, Ordering::SeqCst);
            let began = Instant::now();
            let outcome = read(backend)
                .await
                .map_err(|why| Problem::unavailable(format!("cannot read the notifier's state: {why}")));
            let until = Instant::now() + (began.elapsed() * REST).clamp(GOOD_FOR, LONGEST_GOOD);
            self.latest.send_replace(Reading { number, outcome: Some((outcome, until)) });
        }
    }
}

async fn read(backend: &dyn Backend) -> Result<Arc<Overview>, String> {
    let entries = timeout(LONGEST_READ, backend.state()).await.map_err(|_| "the bus does not answer")??;
    let decode = || Stored::read(entries).map(|stored| Arc::new(stored.overview(Timestamp::now())));
    spawn_blocking(decode).await.map_err(|panic| panic.to_string())?.map_err(|error| error.to_string())
}
