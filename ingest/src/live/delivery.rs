//! The live source on a bus: it leads or stands by, resumes from checkpoints, and drains when it stops.
//!
//! A checkpoint travels behind the records that it covers, and is saved only after the bus has accepted them.
//! So whenever a replica stops, and however, the next one repeats a little and skips nothing.

use std::time::Duration;

use keelwatch_model::Command;
use keelwatch_model::wire::DecodeError;
use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::checkpoint::{self, Progress};
use super::fence::Fence;
use super::lease::{Lease, LeaseError};
use super::output::{Output, Parcel};
use super::sink::{Lane, Sink, SinkError};
use super::{Source, Teams, hub};

/// How long a stop waits for the bus to take what is queued, and then for the Lease to be given up.
const DRAIN: Duration = Duration::from_millis(1600);
const RELEASE: Duration = Duration::from_millis(800);
/// The longest that [`Source::deliver`] goes on after it is cancelled, whatever hangs.
pub const STOPS_WITHIN: Duration = DRAIN.saturating_add(RELEASE);
const COMMANDS_QUEUED: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum DeliveryError {
    #[error(transparent)]
    Bus(#[from] SinkError),
    #[error(transparent)]
    Checkpoint(#[from] DecodeError),
    #[error(transparent)]
    Lease(#[from] LeaseError),
}

pub(super) async fn run<S: Sink>(
    source: Source,
    open: impl Fn() -> Result<S, SinkError>,
    stop: CancellationToken,
) -> Result<(), DeliveryError> {
    let Some(mut lease) = Lease::new(&source) else {
        return term(source, &open, &Fence::default(), &stop).await;
    };
    let outcome = loop {
        let Some(fence) = stop.run_until_cancelled(lease.acquire()).await.transpose()? else { break Ok(()) };
        tokio::select! {
            biased;
            () = lease.keep(&fence) => {}
            outcome = term(source.clone(), &open, &fence, &stop) => break outcome,
        }
    };
    lease.release(RELEASE).await;
    outcome
}

/// One spell of work. Nothing of it outlives it, the sink's buffers included.
async fn term<S: Sink>(
    mut source: Source,
    open: &impl Fn() -> Result<S, SinkError>,
    fence: &Fence,
    stop: &CancellationToken,
) -> Result<(), DeliveryError> {
    let (sink, cluster) = (open()?, source.name.clone());
    let Some(progress) = stop.run_until_cancelled(Progress::load(&sink, &cluster)).await.transpose()? else {
        return Ok(());
    };
    let (output, [signals, logs]) = Output::lanes();
    let (commands, requested) = mpsc::channel(COMMANDS_QUEUED);
    source.teams = source.policy.take().map(|policy| Teams { policy, commands }).or(source.teams.take());
    let observe = async {
        // Only writing a capture can fail.
        let _ = hub::run(source, output, None, progress, stop.clone()).await;
        Ok(())
    };
    let carry = |lane, parcels| carry(&sink, fence, lane, checkpoint::key(&cluster, lane), parcels);
    let commands = pass_on(&sink, fence, requested);
    let work =
        async { tokio::try_join!(observe, carry(Lane::Signals, signals), carry(Lane::Logs, logs), commands) };
    let overdue = async {
        stop.cancelled().await;
        tokio::time::sleep(DRAIN).await;
    };
    tokio::select! {
        outcome = work => outcome.map(drop)?,
        () = overdue => {
            tracing::warn!("the bus did not take ingest's last records; they will be read again from the checkpoint");
        }
    }
    Ok(())
}

/// A deposed leader's list of subscriptions would undo its successor's.
async fn pass_on(sink: &impl Sink, fence: &Fence, mut commands: Receiver<Command>) -> Result<(), SinkError> {
    while let Some(command) = commands.recv().await {
        fence.guard(sink.command(command)).await;
    }
    Ok(())
}

/// Publishing goes on while a checkpoint waits for the bus. Of those that come meanwhile, the newest is kept.
async fn carry(
    sink: &impl Sink,
    fence: &Fence,
    lane: Lane,
    key: String,
    mut parcels: UnboundedReceiver<Parcel>,
) -> Result<(), SinkError> {
    let (due, mut checkpoints) = watch::channel(Vec::new());
    let publish = async move {
        while let Some(parcel) = parcels.recv().await {
            match parcel {
                Parcel::Record(record, _place) => fence.guard(sink.publish(record)).await?,
                Parcel::Checkpoint(checkpoint) => _ = due.send_replace(checkpoint),
            }
        }
        Ok::<_, SinkError>(())
    };
    let save = async {
        while checkpoints.changed().await.is_ok() {
            let checkpoint = checkpoints.borrow_and_update().clone();
            sink.flush(lane).await?;
            fence.guard(sink.save(&key, checkpoint)).await?;
        }
        Ok(())
    };
    tokio::try_join!(publish, save).map(drop)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use keelwatch_model::{Record, Request, Timestamp};
    use tokio::time::{Instant, sleep, timeout};

    use super::*;

    /// Takes two seconds over each command.
    #[derive(Default)]
    struct Slow(Mutex<Vec<String>>);

    impl Sink for Slow {
        async fn command(&self, command: Command) {
            sleep(Duration::from_secs(2)).await;
            self.0.lock().unwrap().push(command.by);
        }

        async fn publish(&self, _: Record) -> Result<(), SinkError> {
            unreachable!()
        }

        async fn flush(&self, _: Lane) -> Result<(), SinkError> {
            unreachable!()
        }

        async fn load(&self, _: &str) -> Result<Option<Vec<u8>>, SinkError> {
            unreachable!()
        }

        async fn save(&self, _: &str, _: Vec<u8>) -> Result<(), SinkError> {
            unreachable!()
        }
    }

    #[tokio::test(start_paused = true)]
    async fn commands_still_queued_at_the_end_of_a_term_are_not_passed_on() {
        let (sink, (commands, requested)) = (Slow::default(), mpsc::channel(2));
        for by in ["in time", "late"] {
            let request = Request::AllSubscriptions { cluster: "eu".into(), subscriptions: Vec::new() };
            commands.send(Command { at: Timestamp::now(), by: by.into(), request }).await.unwrap();
        }
        let fence = Fence::until(Instant::now() + Duration::from_secs(3));
        let _ = timeout(Duration::from_secs(60), pass_on(&sink, &fence, requested)).await;
        assert_eq!(*sink.0.lock().unwrap(), ["in time"]);
    }
}
