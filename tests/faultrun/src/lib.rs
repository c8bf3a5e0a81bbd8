//! The fault run: keelwatch's real processes under kills, stops and outages. docs/reliability.md has the method.
//!
//! One scripted cluster is watched by three installations at once: two replicas of each service over Kafka,
//! `keelwatch run` with a state file, and another `keelwatch run` that is left in peace.

mod check;
mod cluster;
mod embedded;
mod faults;
mod installation;
mod kafka;
mod plan;
mod process;
mod receivers;
mod report;
mod stream;

use std::time::{Duration, Instant};

use anyhow::bail;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use check::Outcome;
use cluster::Cluster;
use embedded::Embedded;
use installation::Installation;
use kafka::OverKafka;
pub use plan::{Plan, Setup};
pub use report::Report;
use report::{Load, Mode};
use stream::Stream;

/// For what takes seconds on an idle machine. It is reached only by a run that fails.
const PATIENCE: Duration = Duration::from_secs(300);
/// The stream waits for an installation that has committed nothing for this long. A fault that came and went
/// unwatched would otherwise make the result depend on the machine's speed.
const STALLED: Duration = Duration::from_secs(20);

/// An error means that the run could not be carried through. What the checks find is in the report.
///
/// Every process that it starts ends when the future is dropped, or with the thread that polls it.
pub async fn run(setup: &Setup) -> anyhow::Result<Report> {
    eprintln!("fault run with seed {}, in {}", setup.seed, setup.folder.display());
    let (began, cluster) = (Instant::now(), Cluster::start().await?);
    let stream = Stream::new(setup, &cluster);
    let install = |name| Installation::new(setup, &cluster, name);
    let (kafka, embedded, calm) =
        tokio::try_join!(install("kafka"), install("embedded"), install("undisturbed"))?;
    let mut load = Load::default();
    let work = async {
        let kafka = OverKafka::start(&kafka).await?;
        let (embedded, calm) = tokio::try_join!(Embedded::start(&embedded), Embedded::start(&calm))?;
        let over = CancellationToken::new();
        let play = async {
            let idle = || kafka.idle().max(embedded.idle()).max(calm.idle());
            let played = stream.play(|| idle() > STALLED).await;
            over.cancel();
            played
        };
        tokio::try_join!(play, kafka.disturb(&over), embedded.disturb(&over))?;

        let (expected, waiting) = (stream.outcomes(), Instant::now());
        // What is still amiss when patience ends is for the checks to name.
        while waiting.elapsed() < PATIENCE
            && !(check::is_finished(kafka.installation, &kafka.incidents().await?, &expected)
                && check::is_finished(embedded.installation, &embedded.incidents().await?, &expected)
                && check::is_finished(calm.installation, &calm.incidents().await?, &expected))
        {
            sleep(Duration::from_secs(3)).await;
        }
        tokio::try_join!(kafka.finish(), embedded.finish(), calm.finish())
    };
    let (over_kafka, in_file, undisturbed) = tokio::select! {
        committed = work => committed?,
        never = stream.hum() => match never {},
        never = load.sample() => match never {},
    };

    let reference = Outcome::all(&check::decode(&undisturbed.incidents)?);
    let modes = vec![
        Mode::judge(&kafka, &over_kafka, (&reference, "the undisturbed run"))?,
        Mode::judge(&embedded, &in_file, (&reference, "the undisturbed run"))?,
        Mode::judge(&calm, &undisturbed, (&stream.outcomes(), "the script"))?,
    ];
    Ok(Report { seed: setup.seed, took: began.elapsed(), load, modes })
}

/// Asks until there is an answer.
async fn wait_for<T>(
    what: &str,
    mut ask: impl AsyncFnMut() -> anyhow::Result<Option<T>>,
) -> anyhow::Result<T> {
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        if let Some(answer) = ask().await? {
            return Ok(answer);
        }
        sleep(Duration::from_millis(100)).await;
    }
    bail!("gave up after {PATIENCE:?} waiting for {what}")
}

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
