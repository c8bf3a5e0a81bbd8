//! When an incident is over: nothing in it is failing, all it affected has recovered, and that has held.

use std::time::Duration;

use keelwatch_model::{Change, Incident, ObjectRef, Resolution, Timestamp, kind};
use serde::{Deserialize, Serialize};

use super::{Decisions, Incidents, Tracked};
use crate::blame::{Blame, Suspect};
use crate::graph::Health;
use crate::hash::{HashMap, HashSet};
use crate::rule::{ClearedBy, Role};
use crate::sources::comes_through_the_api;
use crate::time::{Moment, minutes, seconds};

/// However often it has relapsed.
const LONGEST_DOUBT: Duration = minutes(8);
const LONGEST_PATIENCE: Duration = minutes(45);
/// A shorter calm is only one record arriving before another.
const REAL_CALM: Duration = seconds(10);
/// An incident with no fact left, whose objects never report again, is let go in the end.
const LONGEST_EMPTY: Duration = minutes(7 * 24 * 60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Recovery {
    calm_since: Option<Timestamp>,
    /// The seconds of calm that its facts ask for.
    hold: u64,
    /// Each one doubles the calm required, which keeps an intermittent fault one incident.
    relapses: u32,
    /// The seconds of calm that would have outlasted the last recurrence.
    #[serde(default)]
    patience: u64,
    empty_since: Option<Timestamp>,
}

impl Recovery {
    pub fn relapsed(&self, now: Timestamp) -> Self {
        let calm = self.calm_since.map_or(Duration::ZERO, |since| now.past(since));
        Self {
            relapses: self.relapses + 1,
            patience: (calm * 3 / 2).min(LONGEST_PATIENCE).as_secs(),
            ..Self::default()
        }
    }

    fn required(&self) -> Duration {
        let doubted = seconds(self.hold << self.relapses.min(8)).min(LONGEST_DOUBT);
        doubted.max(seconds(self.hold.max(self.patience)))
    }
}

impl Incidents {
    pub(super) fn close_recovered(&mut self, blame: &Blame<'_>, decisions: &mut Decisions) {
        let mut members: HashMap<String, Vec<&Suspect<'_>>> = HashMap::default();
        let mut explained = HashSet::default();
        for suspect in &blame.suspects {
            if let Some(membership) = decisions.membership(suspect.key, suspect.fact) {
                members.entry(membership.incident.clone()).or_default().push(suspect);
                explained.extend(suspect.is_alive().then_some(&suspect.subject));
            }
        }
        for mut tracked in self.open().cloned().collect::<Vec<_>>() {
            let id = tracked.announced.id.clone();
            let members = members.remove(&id).unwrap_or_default();
            if let Some(resolution) = tracked.judge(blame, &members, &explained) {
                let resolved = tracked.next(Change::Resolved, blame.scene.now);
                tracked.announced = Incident { resolution: Some(resolution), ..resolved };
                decisions.changes.push(tracked.announced.clone());
                for (key, fact) in blame.facts.table.iter() {
                    let membership = decisions.membership(key, fact);
                    if membership.is_some_and(|membership| membership.incident == id) {
                        decisions.memberships.insert(key.clone(), None);
                        decisions.finished.extend((!fact.is_active()).then(|| key.clone()));
                    }
                }
            }
            self.table.put(id, tracked);
        }
    }
}

/// An effect counts only for as long as the incident's cause explains it.
fn keeps_open(suspect: &Suspect<'_>) -> bool {
    let is_adrift = suspect.fact.membership.as_ref().is_some_and(|it| it.adrift.is_some());
    suspect.rule.role().opens() || (suspect.rule.role() == Role::Effect && !is_adrift)
}

impl Tracked {
    /// `explained` holds the subjects whose trouble belongs to some incident.
    fn judge(
        &mut self,
        blame: &Blame<'_>,
        members: &[&Suspect<'_>],
        explained: &HashSet<&ObjectRef>,
    ) -> Option<Resolution> {
        let (scene, now) = (blame.scene, blame.scene.now);
        let decisive = self.announced.decisive();
        let needs_api =
            decisive.is_none_or(comes_through_the_api) || members.iter().any(|it| it.fact.rests_on_the_api());
        let lacks_agent = decisive.is_some_and(|it| scene.is_journal_unheard(it))
            || members.iter().any(|it| scene.is_unheard(it.fact));
        if (needs_api && scene.clock.is_api_silent()) || lacks_agent {
            self.recovery.calm_since = None;
            return None;
        }
        let own: HashSet<&ObjectRef> =
            members.iter().filter(|it| it.is_alive()).map(|it| &it.subject).collect();
        let is_ill = |id: &ObjectRef| {
            let is_anothers = explained.contains(id) && !own.contains(id);
            scene.graph.health(id) == Health::Unhealthy && !is_anothers && !scene.graph.is_muted(id)
        };
        let failing: Vec<_> =
            members.iter().filter(|it| it.fact.is_active() && !it.muted && keeps_open(it)).collect();
        let hold = members.iter().map(|it| it.fact.hold(scene, it.rule).as_secs()).max();
        let recovery = &mut self.recovery;
        recovery.empty_since = members.is_empty().then(|| recovery.empty_since.unwrap_or(now));
        if recovery.empty_since.is_some_and(|since| now.past(since) > LONGEST_EMPTY) {
            return Some(Resolution::Removed);
        }
        if !failing.is_empty() || self.subjects.iter().any(is_ill) {
            // A crash loop is calm between crashes by nature, and its own run lengths set the hold.
            let is_relapse = failing
                .iter()
                .any(|it| it.rule.role() == Role::Cause && it.rule.cleared_by() != ClearedBy::Stable);
            let was_calm = recovery.calm_since.is_some_and(|since| now.past(since) >= REAL_CALM);
            recovery.relapses += u32::from(was_calm && is_relapse);
            recovery.calm_since = None;
            recovery.hold =
                if failing.is_empty() { recovery.hold.max(hold.unwrap_or(0)) } else { hold.unwrap_or(0) };
            return None;
        }
        recovery.hold = recovery.hold.max(hold.unwrap_or(0));
        let calm_since = scene.clock.watched_since(*recovery.calm_since.get_or_insert(now));
        (now.past(calm_since) >= recovery.required()).then(|| self.resolution(blame))
    }

    fn resolution(&self, blame: &Blame<'_>) -> Resolution {
        let graph = blame.scene.graph;
        let any_workload = self.subjects.iter().any(|id| kind::is_workload(&id.kind));
        let deciding = || self.subjects.iter().filter(|id| !any_workload || kind::is_workload(&id.kind));
        if self.subjects.is_empty() {
            Resolution::Recovered
        } else if deciding().all(|id| graph.health(id) == Health::Removed)
            || blame.scene.sources.is_retired(&self.announced.cause.object)
        {
            Resolution::Removed
        } else if deciding().all(|id| graph.is_muted(id)) {
            Resolution::Muted
        } else {
            Resolution::Recovered
        }
    }
}
