//! Keeps a process's stages alive together, and stops them in order.

use std::time::Duration;

use anyhow::{Context, anyhow};
use futures::future::select_all;
use tokio::task::JoinError;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// For all the stages together, which leaves 3 s for the bus to close before the process must have gone.
const GRACE_OF_ALL: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Supervisor {
    stages: Vec<Stage>,
}

struct Stage {
    name: &'static str,
    /// How long it may take to drain.
    grace: Duration,
    stop: CancellationToken,
    task: AbortOnDropHandle<anyhow::Result<()>>,
}

impl Supervisor {
    /// `stage` must run until its token is cancelled.
    pub fn start<F>(
        &mut self,
        name: &'static str,
        grace: Duration,
        stage: impl FnOnce(CancellationToken) -> F,
    ) where
        F: Future<Output = anyhow::Result<()>> + Send + 'static,
    {
        let stop = CancellationToken::new();
        let task = AbortOnDropHandle::new(tokio::spawn(stage(stop.clone())));
        self.stages.push(Stage { name, grace, stop, task });
    }

    /// Waits for `shutdown` or for any stage to end, then stops the rest in the order they were started.
    /// Gives the first error.
    pub async fn run_until(mut self, shutdown: &CancellationToken) -> anyhow::Result<()> {
        let any_end = select_all(self.stages.iter_mut().map(|stage| &mut stage.task));
        let ended = shutdown.run_until_cancelled(any_end).await.map(|(ended, index, _)| (ended, index));
        let mut result = ended.map_or(Ok(()), |(ended, index)| {
            let name = self.stages.remove(index).name;
            outcome(name, ended).and(Err(anyhow!("{name} stopped without being asked to")))
        });
        let deadline = Instant::now() + GRACE_OF_ALL;
        for stage in self.stages {
            result = result.and(stage.drain(deadline).await);
        }
        result
    }
}

impl Stage {
    async fn drain(mut self, deadline: Instant) -> anyhow::Result<()> {
        self.stop.cancel();
        match timeout_at(deadline.min(Instant::now() + self.grace), &mut self.task).await {
            Ok(ended) => outcome(self.name, ended),
            Err(_) => {
                tracing::warn!("{} did not finish its work in time, and was stopped", self.name);
                Ok(())
            }
        }
    }
}

fn outcome(name: &str, ended: Result<anyhow::Result<()>, JoinError>) -> anyhow::Result<()> {
    ended.unwrap_or_else(|panic| Err(panic.into())).with_context(|| format!("{name} failed"))
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;

    const GRACE: Duration = Duration::from_secs(2);

    type Drained = Arc<Mutex<Vec<&'static str>>>;

    /// Stages that each take the given time to drain.
    fn supervise(stages: &[(&'static str, Duration)]) -> (Supervisor, Drained) {
        let (mut supervisor, drained) = (Supervisor::default(), Drained::default());
        for &(name, time) in stages {
            let drained = drained.clone();
            supervisor.start(name, GRACE, |stop| async move {
                stop.cancelled().await;
                tokio::time::sleep(time).await;
                drained.lock().unwrap().push(name);
                Ok(())
            });
        }
        (supervisor, drained)
    }

    #[tokio::test(start_paused = true)]
    async fn stages_drain_in_order_and_a_stuck_one_is_passed_over() {
        let (supervisor, drained) =
            supervise(&[("slow", GRACE / 2), ("stuck", GRACE * 100), ("quick", Duration::ZERO)]);
        let shutdown = CancellationToken::new();
        shutdown.cancel();
        supervisor.run_until(&shutdown).await.unwrap();
        assert_eq!(*drained.lock().unwrap(), ["slow", "quick"]);
    }

    #[tokio::test(start_paused = true)]
    async fn however_many_stages_hang_they_take_no_more_than_the_grace_of_all() {
        let (supervisor, drained) = supervise(&[("stuck", GRACE * 100); 20]);
        let (shutdown, asked) = (CancellationToken::new(), Instant::now());
        shutdown.cancel();
        supervisor.run_until(&shutdown).await.unwrap();
        assert_eq!((asked.elapsed().as_secs(), drained.lock().unwrap().len()), (6, 0));
    }

    async fn error_with(stage: impl Future<Output = anyhow::Result<()>> + Send + 'static) -> String {
        let (mut supervisor, drained) = supervise(&[("healthy", Duration::ZERO)]);
        supervisor.start("the patient", GRACE, |_| stage);
        let error = supervisor.run_until(&CancellationToken::new()).await.unwrap_err();
        assert_eq!(*drained.lock().unwrap(), ["healthy"]);
        format!("{error:#}")
    }

    #[tokio::test(start_paused = true)]
    async fn a_stage_that_ends_in_any_way_takes_the_rest_with_it() {
        assert_eq!(error_with(async { Err(anyhow!("disk full")) }).await, "the patient failed: disk full");
        assert_eq!(error_with(async { Ok(()) }).await, "the patient stopped without being asked to");
        let panicked = error_with(async { panic!("a bug") }).await;
        assert!(panicked.starts_with("the patient failed") && panicked.contains("a bug"), "{panicked}");
    }
}
