//! The correlator: signals in, incidents out.

use std::sync::Arc;
use std::time::Duration;

use keelwatch_bus::{Interrupted, Session, Sessions};
use keelwatch_correlate::Catalogue;
use keelwatch_model::{Incident, Signal, Timestamp};
use tokio::sync::watch;
use tokio::time::{MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;

use super::sessions::serve;
use super::ticks::{Needs, Ticks};
use crate::engines::Engines;

pub const GRACE: Duration = Duration::from_secs(1);
const LOOK_FOR_SILENCE_EVERY: Duration = Duration::from_secs(1);
const WARN_OF_LIMITS_EVERY: Duration = Duration::from_secs(60);

pub async fn run(
    sessions: Sessions<Signal>,
    rules: watch::Receiver<Arc<Catalogue>>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    serve("the correlator", sessions, &stop, |mut session| {
        let mut rules = rules.clone();
        let catalogue = rules.borrow_and_update().clone();
        let engines = Engines::restore(catalogue, session.take_restored())?;
        Ok(correlate(session, engines, rules, stop.clone()))
    })
    .await
}

async fn correlate(
    mut session: Session<Signal>,
    mut engines: Engines,
    mut rules: watch::Receiver<Arc<Catalogue>>,
    stop: CancellationToken,
) -> Result<(), Interrupted> {
    let mut ticks = Ticks::default();
    let [mut silence, mut limits] = [LOOK_FOR_SILENCE_EVERY, WARN_OF_LIMITS_EVERY].map(|period| {
        let mut timer = interval(period);
        timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
        timer
    });
    loop {
        tokio::select! {
            signals = session.next() => {
                let mut incidents = Vec::new();
                for signal in signals? {
                    ticks.observe(&signal);
                    incidents.extend(engines.handle(&signal));
                }
                session.commit(engines.take_changes(), &incidents).await?;
                incidents.iter().for_each(log);
            }
            // A backlog is not silence: the source's next heartbeat may be waiting in it.
            _ = silence.tick() => if session.caught_up() {
                for (cluster, engine) in engines.iter() {
                    if let Some(at) = ticks.due(cluster, Needs::of(engine), Timestamp::now()) {
                        session.tick(cluster, at)?;
                    }
                }
            },
            Ok(()) = rules.changed() => {
                let catalogue = rules.borrow().clone();
                engines.set_catalogue(catalogue);
            }
            _ = limits.tick() => engines.warn_of_limits(),
            () = stop.cancelled() => return Ok(()),
        }
    }
}

fn log(Incident { id, cluster, change, cause, .. }: &Incident) {
    tracing::debug!(incident = id, cluster, ?change, signature = cause.signature, "published");
}

#[cfg(test)]
mod tests {
    use keelwatch_bus::Bus;
    use keelwatch_model::{Body, Record};

    use super::*;

    /// Runs the correlator for a while, and gives the clock that it leaves in the store.
    async fn clock_after(bus: &Bus, time: Duration) -> Timestamp {
        let catalogue = Arc::new(Catalogue::load(&Default::default(), "test.yaml", &[]).unwrap());
        let stop = CancellationToken::new();
        let stage =
            tokio::spawn(run(bus.correlator().unwrap(), watch::channel(catalogue.clone()).1, stop.clone()));
        tokio::time::sleep(time).await;
        stop.cancel();
        stage.await.unwrap().unwrap();
        let stored = bus.correlator().unwrap().next().await.unwrap().take_restored();
        Engines::restore(catalogue, stored).unwrap().clocks().next().unwrap().1
    }

    #[tokio::test(start_paused = true)]
    async fn the_clock_of_a_silent_cluster_goes_on_and_does_so_after_a_restart() {
        let (bus, at) = (Bus::in_memory().unwrap(), Timestamp::from_second(1_800_000_000).unwrap());
        let heartbeat = Signal { cluster: "eu".into(), at, body: Body::Heartbeat };
        bus.publisher().unwrap().publish(Record::Signal(heartbeat)).await.unwrap();

        let first = clock_after(&bus, Duration::from_secs(125)).await;
        assert!((115..=125).contains(&first.duration_since(at).as_secs()), "{first}");
        let second = clock_after(&bus, Duration::from_secs(65)).await;
        assert!((55..=65).contains(&second.duration_since(first).as_secs()), "{second}");
    }
}
