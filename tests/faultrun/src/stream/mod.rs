//! The known stream: overlapping episodes in which something breaks and is repaired.

mod app;
mod episode;

use std::convert::Infallible;
use std::time::{Duration, Instant};

use anyhow::ensure;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::check::Outcome;
use crate::cluster::Cluster;
use crate::{PATIENCE, Setup};
use app::{Act, App, NODE};
use episode::{Episode, Kind};

pub const RULES: &str = include_str!("rules.yaml");
const STEP: Duration = Duration::from_millis(100);
const HUM_EVERY: Duration = Duration::from_millis(500);
/// About how long after its repair the slowest kind of episode resolves.
const AFTERMATH: Duration = Duration::from_secs(35);

/// The `rules` section. Shorter waits let an incident open, change and resolve within two minutes.
pub fn rule_settings() -> Value {
    let quick = json!({"settle": "5s", "clears_for": "10s"});
    let clears = json!({"clears_for": "10s"});
    json!({"overrides": {"image.*": quick, "config.*": quick, "workload.crash-loop": quick, "workload.*": clears}})
}

pub struct Stream<'a> {
    cluster: &'a Cluster,
    /// With the time at which each begins.
    episodes: Vec<(Duration, Episode)>,
}

impl<'a> Stream<'a> {
    pub fn new(setup: &Setup, cluster: &'a Cluster) -> Self {
        let (mut dice, mut at) = (setup.dice("stream"), Duration::ZERO);
        let kinds = dice.deal(&Kind::ALL, &Kind::ALL).take(setup.plan.episodes);
        let episodes = kinds.enumerate().map(|(number, kind)| {
            at += dice.seconds(&setup.plan.episode_gap);
            (at, Episode::new(kind, number))
        });
        Self { cluster, episodes: episodes.collect() }
    }

    /// What the script says must come of it.
    pub fn outcomes(&self) -> Vec<Outcome> {
        self.episodes.iter().map(|(_, episode)| episode.outcome.clone()).collect()
    }

    /// Plays the episodes in real time, which stands still while `is_held`.
    pub async fn play(&self, is_held: impl Fn() -> bool) -> anyhow::Result<()> {
        let mut apps: Vec<Vec<App>> = self.episodes.iter().map(|(_, episode)| episode.apps.clone()).collect();
        let mut steps = Vec::new();
        for (number, (start, episode)) in self.episodes.iter().enumerate() {
            let timed = |(second, app, act): &(u64, usize, Act)| {
                (*start + Duration::from_secs(*second), number, *app, act.clone())
            };
            steps.extend(episode.steps.iter().map(timed));
        }
        steps.sort_by_key(|(at, ..)| *at);
        let (mut played, mut moved) = (Duration::ZERO, Instant::now());
        for (at, episode, app, act) in steps {
            while played < at {
                let before = Instant::now();
                sleep(STEP).await;
                if !is_held() {
                    (played, moved) = (played + before.elapsed(), Instant::now());
                }
                ensure!(moved.elapsed() < PATIENCE, "an installation has committed nothing for {PATIENCE:?}");
            }
            apps[episode][app].act(&act, &mut self.cluster.contents());
        }
        sleep(AFTERMATH).await;
        Ok(())
    }

    /// A healthy node and a healthy, talkative pod, so that ingest, scanner and correlator always have work.
    pub async fn hum(&self) -> Infallible {
        let ready = json!({"type": "Ready", "status": "True", "lastTransitionTime": Timestamp::now()});
        let node = json!({"kind": "Node", "metadata": {"name": NODE}, "status": {"conditions": [ready]}});
        self.cluster.contents().objects.put(node);
        let mut app = App::new("busy", "till", "checkout", 1);
        [Act::Deploy, Act::Run { ready: true }]
            .iter()
            .for_each(|act| app.act(act, &mut self.cluster.contents()));
        loop {
            for act in [Act::Log("sold one".into()), Act::event("Normal", "Synced", "stock is in step")] {
                app.act(&act, &mut self.cluster.contents());
            }
            sleep(HUM_EVERY).await;
        }
    }
}
