//! What `demo --serve` shows: recordings, correlated and then moved to the present.

use keelwatch_ingest::Redactor;
use keelwatch_model::{Change, Incident, SourceHealth, Timestamp};

use crate::captures::Captures;
use crate::config::Config;
use crate::engines::Engines;
use crate::failure::Failure;
use crate::playback::signals;

struct Recording {
    cluster: &'static str,
    capture: &'static [u8],
    /// Whether to go on to its repair.
    ends: bool,
    /// When its last change is shown, in seconds from the start.
    last_change: i64,
}

const RECORDINGS: [Recording; 4] = [
    Recording { cluster: "prod-eu", capture: super::CAPTURE, ends: false, last_change: -90 },
    Recording {
        cluster: "prod-us",
        capture: include_bytes!("../../../tests/captures/database-cascade/input.jsonl.gz"),
        ends: false,
        last_change: -600,
    },
    Recording {
        cluster: "staging",
        capture: include_bytes!("../../../tests/captures/mount-failure/input.jsonl.gz"),
        ends: true,
        last_change: -3000,
    },
    // It opens while the page is being looked at.
    Recording {
        cluster: "edge",
        capture: include_bytes!("../../../tests/captures/node-lost/input.jsonl.gz"),
        ends: false,
        last_change: 20,
    },
];

pub struct Scene {
    pub changes: Vec<Incident>,
    sources: SourceHealth,
    /// The recording's clock when `sources` was taken.
    ended: Timestamp,
}

pub fn scenes() -> Result<Vec<Scene>, Failure> {
    let (catalogue, mut scenes) = (Config::default().catalogue()?, Vec::new());
    for Recording { cluster, capture, ends, last_change } in RECORDINGS {
        let mut engines = Engines::new(catalogue.clone());
        let records = Captures::of(vec![(cluster.into(), Box::new(capture))], cluster, Redactor::default());
        let all =
            records.flat_map(|record| signals(&catalogue, record)).flat_map(|signal| engines.handle(&signal));
        let mut changes: Vec<_> =
            all.take_while(|incident| ends || incident.change != Change::Resolved).collect();
        let (Some(last), Some((_, engine))) = (changes.last(), engines.iter().next()) else { continue };
        let (seconds, ended) = (Timestamp::now().as_second() + last_change - last.at.as_second(), last.at);
        changes.iter_mut().flat_map(times).for_each(|time| shift(time, seconds));
        scenes.push(Scene { changes, sources: engine.source_health(), ended: engine.now().unwrap_or(ended) });
    }
    Ok(scenes)
}

impl Scene {
    /// As if the recording ended `now`.
    pub fn sources(&self, now: Timestamp) -> SourceHealth {
        let mut sources = self.sources.clone();
        for heard in sources.api.iter_mut().chain(sources.agents.iter_mut().map(|agent| &mut agent.heard)) {
            shift(&mut heard.last_heard, now.as_second() - self.ended.as_second());
        }
        sources
    }
}

fn times(
    Incident { at, since, cause, chain, rollout, .. }: &mut Incident,
) -> impl Iterator<Item = &mut Timestamp> {
    ([at, since].into_iter())
        .chain(cause.evidence.iter_mut().map(|evidence| &mut evidence.at))
        .chain(chain.iter_mut().map(|link| &mut link.since))
        .chain(rollout.iter_mut().map(|rollout| &mut rollout.at))
}

fn shift(time: &mut Timestamp, seconds: i64) {
    *time = Timestamp::from_second(time.as_second() + seconds).unwrap_or(*time);
}
