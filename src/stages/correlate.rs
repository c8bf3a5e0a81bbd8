//! The correlator: signals in, incidents out.

use std::sync::Arc;
use std::time::Duration;

use keelwatch_bus::{Control, Interrupted, Session, Sessions};
use keelwatch_correlate::Catalogue;
use keelwatch_model::{Incident, Signal, Timestamp};
use tokio::sync::watch;
use tokio::time::{MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::meters::{CorrelatorMeter, Role};
use super::pulses::Pulses;
use super::sessions::serve;
use super::ticks::{Needs, Ticks};
use crate::engines::Engines;

pub const GRACE: Duration = Duration::from_secs(1);
const LOOK_FOR_SILENCE_EVERY: Duration = Duration::from_secs(1);
const WARN_OF_LIMITS_EVERY: Duration = Duration::from_secs(60);

pub async fn run(
    sessions: Sessions<Signal>,
    control: Control,
    rules: watch::Receiver<Arc<Catalogue>>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let (pulses, sending) = Pulses::new(control);
    let _sending = AbortOnDropHandle::new(tokio::spawn(sending));
    Role::CORRELATOR.stand_by();
    serve("the correlator", sessions, &stop, |mut session| {
        let mut rules = rules.clone();
        let catalogue = rules.borrow_and_update().clone();
        let engines = Engines::restore(catalogue, session.take_packed())?;
        Ok(correlate(session, engines, pulses.clone(), rules, stop.clone()))
    })
    .await
}

async fn correlate(
    mut session: Session<Signal>,
    mut engines: Engines,
    mut pulses: Pulses,
    mut rules: watch::Receiver<Arc<Catalogue>>,
    stop: CancellationToken,
) -> Result<(), Interrupted> {
    let (mut ticks, mut meter) = (Ticks::default(), CorrelatorMeter::start());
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
                    pulses.observe(&signal);
                    meter.observe(&signal);
                    incidents.extend(engines.handle(&signal));
                }
                Role::CORRELATOR.commit(engines.take_changes(), |changes| session.commit(changes, &incidents)).await?;
                meter.committed(&incidents);
                pulses.pass_on(&engines);
                incidents.iter().for_each(log);
            }
            _ = silence.tick() => {
                meter.take_census(&mut engines);
                // A backlog is not silence: the source's next heartbeat may be waiting in it.
                if !session.caught_up() {
                    continue;
                }
                for (cluster, engine) in engines.iter() {
                    if let Some(at) = ticks.due(cluster, Needs::of(engine), Timestamp::now()) {
                        session.tick(cluster, at)?;
                    }
                }
            }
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
    use keelwatch_model::{Body, LogBatch, LogLine, LogOrigin, Record};

    use super::*;

    /// Runs the correlator for a while, and gives the clock that it leaves in the store.
    async fn clock_after(bus: &Bus, time: Duration) -> Timestamp {
        let catalogue = Arc::new(Catalogue::load(&Default::default(), "test.yaml", &[]).unwrap());
        let stop = CancellationToken::new();
        let stage = tokio::spawn(run(
            bus.correlator().unwrap(),
            bus.control().unwrap(),
            watch::channel(catalogue.clone()).1,
            stop.clone(),
        ));
        tokio::time::sleep(time).await;
        stop.cancel();
        stage.await.unwrap().unwrap();
        let stored = bus.correlator().unwrap().next().await.unwrap().take_packed();
        Engines::restore(catalogue, stored).unwrap().iter().next().unwrap().1.now().unwrap()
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

    /// Starts the correlator, and feeds it `beats` every ten seconds for some minutes. Gives what it published.
    async fn causes(bus: &Bus, minutes: i64, beats: impl Fn(i64) -> Vec<Signal>) -> Vec<String> {
        let rules =
            watch::channel(Arc::new(Catalogue::load(&Default::default(), "test.yaml", &[]).unwrap())).1;
        let (stop, publisher) = (CancellationToken::new(), bus.publisher().unwrap());
        let stage = tokio::spawn(run(bus.correlator().unwrap(), bus.control().unwrap(), rules, stop.clone()));
        for second in (0..minutes * 60).step_by(10) {
            for signal in beats(second) {
                publisher.publish(Record::Signal(signal)).await.unwrap();
            }
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
        stop.cancel();
        stage.await.unwrap().unwrap();
        let (mut session, mut causes) = (bus.notifier().unwrap().next().await.unwrap(), Vec::new());
        while let Ok(incidents) = tokio::time::timeout(Duration::from_secs(1), session.next()).await {
            let describe =
                |it: Incident| format!("{:?} {} {}", it.change, it.cause.signature, it.cause.object);
            causes.extend(incidents.unwrap().into_iter().map(describe));
            session.take_commands().unwrap();
            session.commit(Vec::new()).await.unwrap();
        }
        causes
    }

    fn at(second: i64, body: Body) -> Signal {
        Signal { cluster: "eu".into(), at: Timestamp::from_second(1_700_000_000 + second).unwrap(), body }
    }

    #[tokio::test(start_paused = true)]
    async fn alerts_go_on_after_a_corrected_clock() {
        let beats = |second| {
            let error = if (30..60).contains(&second) { 3 * 3600 } else { 0 };
            let beat = at(second + error, Body::Heartbeat);
            if second < 240 { vec![beat, agent()] } else { vec![beat] }
        };
        let published = causes(&Bus::in_memory().unwrap(), 10, beats).await;
        assert_eq!(published, ["Opened keelwatch.source-silent Agent node-1"]);
    }

    /// From a node whose clock was never set.
    fn agent() -> Signal {
        Signal { at: Timestamp::UNIX_EPOCH, ..at(0, Body::AgentHeartbeat { node: "node-1".into() }) }
    }

    #[tokio::test(start_paused = true)]
    async fn silence_is_announced_once_across_a_restart_and_resolves() {
        let bus = Bus::in_memory().unwrap();
        let beats = |second| vec![at(second, Body::Heartbeat), agent()];
        let stopping = causes(&bus, 5, |second| if second < 60 { beats(second) } else { Vec::new() }).await;
        assert_eq!(stopping, ["Opened keelwatch.source-silent Ingest eu"]);
        assert_eq!(causes(&bus, 5, |_| Vec::new()).await, [""; 0]);
        let back = causes(&bus, 3, |second| beats(600 + second)).await;
        assert_eq!(back, ["Resolved keelwatch.source-silent Ingest eu"]);
        let alone = causes(&bus, 5, |second| vec![at(780 + second, Body::Heartbeat)]).await;
        assert_eq!(alone, ["Opened keelwatch.source-silent Agent node-1"]);
    }

    #[tokio::test(start_paused = true)]
    async fn an_agent_whose_heartbeats_are_behind_an_hour_of_backlog_is_not_silent() {
        let beats = |second| match second {
            0 => [agent()].into_iter().chain((0..720).map(|beat| at(beat * 5, Body::Heartbeat))).collect(),
            _ => vec![at(3600 + second, Body::Heartbeat), agent()],
        };
        assert_eq!(causes(&Bus::in_memory().unwrap(), 5, beats).await, [""; 0]);
    }

    #[tokio::test(start_paused = true)]
    async fn with_only_an_agent_a_failed_bootstrap_opens_and_nothing_else() {
        let catalogue = Catalogue::load(&Default::default(), "test.yaml", &[]).unwrap();
        let text = "util.py[WARNING]: Running module scripts-user (<module 'cc_scripts_user'>) failed".into();
        let failure = catalogue.scan(&LogBatch {
            cluster: "eu".into(),
            origin: LogOrigin::Journal { node: "node-1".into(), unit: "cloud-final.service".into() },
            lines: vec![LogLine { at: Timestamp::UNIX_EPOCH, text }].into(),
        });
        let beats = |second| failure.iter().filter(|_| second == 0).cloned().chain([agent()]).collect();
        let published = causes(&Bus::in_memory().unwrap(), 10, beats).await;
        assert_eq!(published, ["Opened node.bootstrap-failed Node node-1"]);
    }
}
