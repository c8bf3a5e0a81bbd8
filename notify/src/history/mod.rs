//! What happened to each incident and who was told, kept for people to look at. No decision rests on it.

mod story;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{SourceHealth, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use story::short;
pub use story::{Delivery, DeliveryStatus, Moment, Occurrence, Story};

use crate::clock::after;
use crate::journal::{Journal, Stored};
use crate::ledger::Ledger;

const KEEP: Duration = Duration::from_secs(7 * 86_400);
pub(crate) const MOST_CLOSED: usize = 500;
const MOST_CLUSTERS: usize = 1000;

#[derive(Default)]
pub(crate) struct History {
    /// By incident.
    pub stories: BTreeMap<String, Story>,
    /// By cluster.
    pub sources: BTreeMap<String, SourceReport>,
    /// The stories to be stored. One change touches its story many times, which is then encoded once.
    touched: BTreeSet<String>,
}

/// The correlator's latest word on a cluster's sources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceReport {
    pub reported_at: Timestamp,
    #[serde(flatten)]
    pub health: SourceHealth,
}

impl Wire for SourceReport {
    const NAME: &'static str = "report on sources";
}

impl Stored for SourceReport {
    const PREFIX: &'static str = "sources/";
}

impl History {
    /// The story of an incident, to add to.
    pub fn of(&mut self, id: &str) -> &mut Story {
        self.touched.insert(id.to_owned());
        self.stories.entry(id.to_owned()).or_default()
    }

    pub fn save(&mut self, journal: &mut Journal) {
        if self.touched.iter().any(|id| self.stories.get(id).is_some_and(|story| story.closed.is_some())) {
            self.forget_the_oldest();
        }
        for id in std::mem::take(&mut self.touched) {
            match self.stories.get(&id) {
                Some(story) => journal.put(id, story),
                None => journal.remove::<Story>(id),
            }
        }
    }

    fn forget_the_oldest(&mut self) {
        let closed =
            self.stories.iter().filter_map(|(id, story)| Some((story.closed.as_ref()?.kept_since, id)));
        let mut closed: Vec<_> = closed.collect();
        closed.sort_unstable();
        for id in closed.iter().rev().skip(MOST_CLOSED).map(|&(_, id)| id.clone()).collect::<Vec<_>>() {
            self.stories.remove(&id);
            self.touched.insert(id);
        }
    }

    pub fn hear(&mut self, report: SourceReport, journal: &mut Journal) {
        let cluster = report.health.cluster.clone();
        if self.sources.len() < MOST_CLUSTERS || self.sources.contains_key(&cluster) {
            journal.put(&cluster, &report);
            self.sources.insert(cluster, report);
        }
    }

    /// An open incident's story lasts as long as the ledger's record of it.
    pub fn expire(&mut self, ledger: &Ledger, now: Timestamp, journal: &mut Journal) {
        let is_over = |id: &String, story: &mut Story| match &story.closed {
            Some(closed) => after(closed.kept_since, KEEP) < now,
            None => ledger.open(id).is_none(),
        };
        self.touched.extend(self.stories.extract_if(.., is_over).map(|(id, _)| id));
        for (cluster, _) in self.sources.extract_if(.., |_, report| after(report.reported_at, KEEP) < now) {
            journal.remove::<SourceReport>(cluster);
        }
    }
}
