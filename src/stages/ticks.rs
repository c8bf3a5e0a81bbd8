//! When to write a tick: to move a clock that no API source moves, or to see whether an agent answers or a
//! source catches up.
//!
//! The engine reads no clock. A tick goes through the correlator's own input, so that reprocessing the
//! signals gives what running live gave.

use std::collections::HashMap;
use std::time::Duration;

use keelwatch_correlate::{Engine, gives_time};
use keelwatch_model::{Signal, Timestamp};
use tokio::time::Instant;

/// Several heartbeats, so that a late one causes no tick.
const SILENT_AFTER: Duration = Duration::from_secs(30);
const TICK_EVERY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Ticks(HashMap<String, Pace>);

/// What an engine needs ticks for.
#[derive(Clone, Copy)]
pub struct Needs {
    /// `None` until its clock has started.
    now: Option<Timestamp>,
    has_api_source: bool,
    awaits_an_agent: bool,
    source_lags: bool,
}

impl Needs {
    pub fn of(engine: &Engine) -> Self {
        let (has_api_source, awaits_an_agent) = (engine.has_api_source(), engine.awaits_an_agent());
        Self { now: engine.now(), has_api_source, awaits_an_agent, source_lags: engine.source_lags() }
    }
}

struct Pace {
    /// When the clock last moved, and whether a tick moved it.
    moved: Instant,
    by_tick: bool,
    last_tick: Instant,
}

impl Ticks {
    /// A restored cluster counts as just heard from: how long nobody was listening is unknown.
    fn pace(&mut self, cluster: &str) -> &mut Pace {
        let now = Instant::now();
        self.0.entry(cluster.to_owned()).or_insert(Pace { moved: now, by_tick: false, last_tick: now })
    }

    pub fn observe(&mut self, signal: &Signal) {
        if gives_time(signal) {
            let pace = self.pace(&signal.cluster);
            pace.moved = Instant::now();
            if std::mem::take(&mut pace.by_tick) {
                tracing::info!(cluster = signal.cluster, "the cluster's source is back");
            }
        }
    }

    /// The time of the tick to write now, if one is due. `wall` is this machine's time.
    pub fn due(&mut self, cluster: &str, needs: Needs, wall: Timestamp) -> Option<Timestamp> {
        let pace = self.pace(cluster);
        if pace.last_tick.elapsed() < TICK_EVERY {
            return None;
        }
        let elapsed = pace.moved.elapsed();
        if needs.has_api_source && !pace.by_tick {
            if elapsed < SILENT_AFTER {
                let at = needs.now.filter(|_| needs.awaits_an_agent || needs.source_lags)?;
                pace.last_tick = Instant::now();
                return Some(at);
            }
            tracing::warn!(
                cluster,
                "no time from the cluster for {SILENT_AFTER:?}; check its ingest and that machine's clock"
            );
        }
        *pace = Pace { moved: Instant::now(), by_tick: true, last_tick: Instant::now() };
        // With only agents there is no better time than ours: a machine that never joined may have any.
        let ours = (!needs.has_api_source).then_some(wall);
        needs.now.and_then(|now| now.checked_add(elapsed).ok()).max(ours)
    }
}

#[cfg(test)]
mod tests {
    use keelwatch_model::{Body, Finding, LogLine, LogOrigin, Loss, LossReason};
    use tokio::time::advance;

    use super::*;

    const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);
    const WALL: Timestamp = Timestamp::constant(1_800_005_000, 0);
    const WATCHED: Needs =
        Needs { now: Some(NOW), has_api_source: true, awaits_an_agent: false, source_lags: false };

    fn signal(cluster: &str, body: Body) -> Signal {
        Signal { cluster: cluster.into(), at: NOW, body }
    }

    fn finding() -> Body {
        Body::Finding(Finding {
            rule: "rule".into(),
            step: "step".into(),
            origin: LogOrigin::Journal { node: "node".into(), unit: "unit".into() },
            line: LogLine { at: NOW, text: "text".into() },
            fields: Default::default(),
        })
    }

    /// How far ahead of `NOW` the tick is that is due after the wait.
    async fn after(ticks: &mut Ticks, seconds: u64, needs: Needs) -> Option<i64> {
        advance(Duration::from_secs(seconds)).await;
        ticks.due("eu", needs, WALL).map(|at| at.duration_since(NOW).as_secs())
    }

    #[tokio::test(start_paused = true)]
    async fn each_tick_adds_the_real_time_since_the_last_until_the_source_is_back() {
        let mut ticks = Ticks::default();
        ticks.observe(&signal("eu", Body::Heartbeat));
        assert_eq!(after(&mut ticks, 29, WATCHED).await, None);
        assert_eq!(after(&mut ticks, 4, WATCHED).await, Some(33));
        assert_eq!(after(&mut ticks, 9, WATCHED).await, None);
        ticks.observe(&signal("eu", Body::Tick));
        assert_eq!(after(&mut ticks, 2, WATCHED).await, Some(11));
        ticks.observe(&signal("eu", Body::Heartbeat));
        assert_eq!(after(&mut ticks, 29, WATCHED).await, None);
    }

    #[tokio::test(start_paused = true)]
    async fn neither_agents_nor_a_wrong_time_nor_another_cluster_break_the_silence() {
        let mut ticks = Ticks::default();
        ticks.observe(&signal("eu", Body::Heartbeat));
        advance(SILENT_AFTER).await;
        let loss = Body::Loss(Loss { node: None, origin: None, reason: LossReason::BusDown, lines: None });
        for body in [finding(), Body::AgentHeartbeat { node: "node".into() }, loss] {
            ticks.observe(&signal("eu", body));
        }
        ticks.observe(&Signal { at: Timestamp::UNIX_EPOCH, ..signal("eu", Body::Heartbeat) });
        ticks.observe(&signal("us", Body::Heartbeat));
        assert_eq!(ticks.due("eu", WATCHED, WALL), Some(NOW + SILENT_AFTER));
        assert_eq!(ticks.due("us", WATCHED, WALL), None);
    }

    #[tokio::test(start_paused = true)]
    async fn ticks_for_an_overdue_agent_move_no_clock_and_keep_their_distance() {
        let (mut ticks, overdue) = (Ticks::default(), Needs { awaits_an_agent: true, ..WATCHED });
        let mut written = Vec::new();
        for _ in 0..6 {
            ticks.observe(&signal("eu", Body::Heartbeat));
            written.push(after(&mut ticks, 5, overdue).await);
        }
        assert_eq!(written, [None, Some(0), None, Some(0), None, Some(0)]);
    }

    #[tokio::test(start_paused = true)]
    async fn with_only_agents_the_clock_starts_at_our_time_and_catches_up_with_it() {
        let mut ticks = Ticks::default();
        let unstarted =
            Needs { now: None, has_api_source: false, awaits_an_agent: false, source_lags: false };
        assert_eq!(after(&mut ticks, 0, unstarted).await, None);
        assert_eq!(after(&mut ticks, 10, unstarted).await, Some(5000));
        assert_eq!(after(&mut ticks, 10, Needs { now: Some(NOW), ..unstarted }).await, Some(5000));
    }
}
