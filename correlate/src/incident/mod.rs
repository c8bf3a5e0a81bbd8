//! The life of an incident: it opens, changes when a person would care, merges, resolves and reopens.

mod candidate;
mod chain;
mod impact;
mod news;
mod ownership;
mod resolution;
mod story;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::text::digest;
use keelwatch_model::wire::Wire;
use keelwatch_model::{Change, Incident, ObjectRef, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use candidate::{Candidate, Support};
use resolution::Recovery;
use story::Story;

use crate::blame::{Blame, Group, Suspect};
use crate::fact::{Fact, FactKey, Membership};
use crate::limits;
use crate::table::Table;
use crate::time::{Moment, minutes};

const REOPEN_WITHIN: Duration = minutes(30);
/// A recurrence that began in time may take this much longer to settle.
const KEEP_RESOLVED: Duration = minutes(45);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracked {
    announced: Incident,
    opened: Timestamp,
    shared_key: Option<String>,
    /// Everything that has been affected, which must all recover.
    subjects: BTreeSet<ObjectRef>,
    has_new_subjects: bool,
    /// The signatures that have been in an announced chain.
    signatures: BTreeSet<String>,
    /// The escalating rules that people have been told of.
    escalated: BTreeSet<String>,
    /// A digest of the details that are worth a quiet update.
    progress: String,
    recovery: Recovery,
}

impl Wire for Tracked {
    const NAME: &'static str = "stored incident";
}

/// What a review decided.
#[derive(Default)]
pub(crate) struct Decisions {
    pub changes: Vec<Incident>,
    pub memberships: BTreeMap<FactKey, Option<Membership>>,
    /// Facts that ended with their incident.
    pub finished: Vec<FactKey>,
}

impl Decisions {
    /// The fact's membership as this review has left it so far.
    fn membership<'a>(&'a self, key: &FactKey, fact: &'a Fact) -> Option<&'a Membership> {
        self.memberships.get(key).unwrap_or(&fact.membership).as_ref()
    }
}

pub(crate) struct Incidents {
    pub table: Table<String, Tracked>,
}

impl Incidents {
    pub fn new() -> Self {
        Self { table: Table::new("incidents", limits::INCIDENTS) }
    }

    pub fn any_open(&self) -> bool {
        self.open().next().is_some()
    }

    pub fn announced_open(&self) -> impl Iterator<Item = &Incident> {
        self.open().map(|tracked| &tracked.announced)
    }

    fn open(&self) -> impl Iterator<Item = &Tracked> {
        self.table.iter().map(|(_, tracked)| tracked).filter(|tracked| tracked.announced.is_open())
    }

    pub fn review(&mut self, blame: &Blame<'_>) -> Decisions {
        let mut decisions = Decisions::default();
        let owners = ownership::assign(blame, self.open());
        let mut opened = Vec::new();
        for (group, owners) in blame.groups.iter().zip(owners) {
            match owners.split_first() {
                Some((survivor, absorbed)) => self.carry_on(blame, group, survivor, absorbed, &mut decisions),
                None => opened.extend(self.consider(blame, group, &mut decisions)),
            }
        }
        self.close_recovered(blame, &mut decisions);
        // What ended comes before what began, as it did in the cluster.
        decisions.changes.extend(opened);
        decisions
    }

    pub fn expire(&mut self, now: Timestamp) {
        self.table.remove_if(|_, tracked| {
            !tracked.announced.is_open() && now.past(tracked.announced.at) > KEEP_RESOLVED
        });
    }

    /// Opens an incident for a group that has none, if it is due.
    fn consider(&mut self, blame: &Blame<'_>, group: &Group, decisions: &mut Decisions) -> Option<Incident> {
        // A fact that has only now lost its incident's cause must settle again.
        let is_cut_loose =
            |it: &Suspect<'_>| it.fact.membership.as_ref().is_some_and(|old| old.adrift.is_none());
        let mut members = group.members().map(|at| &blame.suspects[at]);
        let due = members.clone().any(|it| it.due) && !members.any(is_cut_loose);
        let opened = due.then(|| Story::tell(blame, group, None)).flatten().and_then(|story| {
            let tracked = self.reopen(&story).unwrap_or_else(|| Tracked::open(&story));
            if tracked.subjects.len() >= limits::SUBJECTS {
                self.table.count_limit_hit();
            }
            let announced = tracked.announced.clone();
            self.table.put(announced.id.clone(), tracked).then(|| {
                story.enrol(&announced, true, decisions);
                announced
            })
        });
        if opened.is_none() {
            ownership::set_adrift(blame, group, decisions);
        }
        opened
    }

    fn reopen(&self, story: &Story<'_, '_>) -> Option<Tracked> {
        let (tree, since) = (story.cause, story.since());
        let recurs = |old: &&Tracked| {
            let same_thing = old.announced.cause.object == tree.blamed
                || (old.shared_key.is_some() && old.shared_key == tree.shared_key);
            old.announced.change == Change::Resolved
                && since.past(old.announced.at) <= REOPEN_WITHIN
                && same_thing
                && old.signatures.contains(story.signature())
        };
        let old = self.table.iter().map(|(_, old)| old).filter(recurs).max_by_key(|old| old.announced.at)?;
        let mut tracked = Tracked {
            opened: old.opened,
            recovery: old.recovery.relapsed(story.blame.scene.now),
            ..Tracked::open(story)
        };
        tracked.announced = Incident {
            id: old.announced.id.clone(),
            revision: old.announced.revision + 1,
            change: Change::Reopened,
            since: old.announced.since.min(since),
            escalation: old.announced.escalation + 1,
            ..tracked.announced
        };
        Some(tracked)
    }

    fn carry_on(
        &mut self,
        blame: &Blame<'_>,
        group: &Group,
        id: &str,
        absorbed: &[String],
        decisions: &mut Decisions,
    ) {
        let Some(mut tracked) = self.table.get(&id.to_owned()).cloned() else { return };
        let absorbed: Vec<Tracked> = absorbed.iter().filter_map(|other| self.table.remove(other)).collect();
        for other in &absorbed {
            tracked.absorb(other);
            ownership::hand_over(blame, &other.announced.id, id, decisions);
        }
        if let Some(story) = Story::tell(blame, group, Some(&tracked)) {
            let had_room = tracked.subjects.len() < limits::SUBJECTS;
            let update = tracked.update(&story, !absorbed.is_empty());
            if had_room && tracked.subjects.len() >= limits::SUBJECTS {
                self.table.count_limit_hit();
            }
            story.enrol(&tracked.announced, update.is_some(), decisions);
            decisions.changes.extend(update);
        }
        decisions.changes.extend(absorbed.iter().map(|other| Incident {
            merged_into: Some(id.to_owned()),
            ..other.next(Change::Merged, blame.scene.now)
        }));
        self.table.put(id.to_owned(), tracked);
    }
}

impl Tracked {
    fn open(story: &Story<'_, '_>) -> Self {
        let now = story.blame.scene.now;
        let subjects: BTreeSet<ObjectRef> = story.subjects().into_iter().take(limits::SUBJECTS).collect();
        let mut announced = story.announcement(&subjects);
        let cause = &announced.cause;
        announced.id =
            digest(&[&announced.cluster, &cause.signature, &cause.object.to_string(), &now.to_string()]);
        Self {
            signatures: story.signatures(),
            announced,
            opened: now,
            shared_key: story.cause.shared_key.clone(),
            subjects,
            has_new_subjects: false,
            escalated: story.escalating(),
            progress: story.progress(),
            recovery: Recovery::default(),
        }
    }

    fn absorb(&mut self, other: &Self) {
        let room = limits::SUBJECTS.saturating_sub(self.subjects.len());
        self.subjects.extend(other.subjects.iter().take(room).cloned());
        self.signatures.extend(other.signatures.iter().cloned());
        self.escalated.extend(other.escalated.iter().cloned());
        self.announced.since = self.announced.since.min(other.announced.since);
        // People have been paged for the other already, so its severity is no news, and must not be lost.
        self.announced.severity = self.announced.severity.max(other.announced.severity);
    }

    /// The last announcement again, as a new change.
    fn next(&self, change: Change, now: Timestamp) -> Incident {
        Incident { revision: self.announced.revision + 1, change, at: now, ..self.announced.clone() }
    }
}
