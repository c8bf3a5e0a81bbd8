//! Facts: what the rules hold to be wrong with an object, and whether it still is.

mod fields;
mod intake;
mod newcomer;
mod probe_fields;
mod proof;
mod recovery;
mod rivalry;
mod settling;
mod standing;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Evidence, ObjectRef, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use fields::{BUILT_IN_FIELDS, Fields};
use intake::{Parked, Remembered};
pub(crate) use proof::STILL_RECURRING;

use crate::detect::{LastWords, Observation};
use crate::limits;
use crate::table::{Stored, Table};
use crate::window::Window;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FactKey {
    pub object: ObjectRef,
    pub family: String,
    /// The container, or the rule's `key`.
    pub part: String,
}

/// The rule, and the object and container or else the rule's `key`.
type WindowKey = (String, Option<ObjectRef>, String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fact {
    /// The best record so far.
    pub seen: Observation,
    pub since: Timestamp,
    /// When its present rule came to hold, where that is later: after a wait, or in place of a rival.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated: Option<Timestamp>,
    /// When it last happened.
    pub last: Timestamp,
    /// When the engine first and last heard of it.
    noticed: Timestamp,
    heard: Timestamp,
    pub standing: Standing,
    /// The rule's `held` and its comparisons with the clock have been met.
    pub ripe: bool,
    /// When a record said that it was over.
    told: Option<Timestamp>,
    /// When a later failed run said something else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    doubted: Option<Timestamp>,
    pub membership: Option<Membership>,
}

impl Wire for Fact {
    const NAME: &'static str = "stored fact";
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Standing {
    Active,
    /// There has been evidence of recovery since then, but not yet for long enough.
    Cleared(Timestamp),
    /// Its object went then, which proves nothing. It can still explain other facts.
    Gone(Timestamp),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Membership {
    pub incident: String,
    /// It is, or stands beside, the cause that was announced. The incident goes where these go.
    pub anchor: bool,
    /// What it blamed as a root. A repair can remove the only clue to that, such as a node's cordon.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blamed: Option<ObjectRef>,
    /// Since when the incident's cause has no longer explained it.
    pub adrift: Option<Timestamp>,
}

impl Fact {
    pub fn is_active(&self) -> bool {
        self.standing == Standing::Active
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.standing, Standing::Gone(_))
    }

    pub fn evidence(&self) -> &Evidence {
        &self.seen.evidence
    }

    pub fn rests_on_the_api(&self) -> bool {
        crate::sources::comes_through_the_api(self.evidence())
    }
}

/// The facts, and what is on its way to becoming one.
pub(crate) struct Facts {
    pub table: Table<FactKey, Fact>,
    windows: Table<WindowKey, Window>,
    /// By pod and container.
    last_words: Table<(ObjectRef, String), LastWords>,
    /// By UID, rule and step.
    parked: Table<(String, String, String), Parked>,
    remembered: Table<String, Remembered>,
}

impl Facts {
    pub fn new() -> Self {
        Self {
            table: Table::by_object("facts", limits::FACTS, |key| Some(&key.object)),
            windows: Table::by_object("windows", limits::WINDOWS, |(_, object, _)| object.as_ref()),
            last_words: Table::by_object("failed-runs", limits::LAST_WORDS, |(pod, _)| Some(pod)),
            parked: Table::new("parked", limits::PARKED),
            remembered: Table::new("remembered", limits::RULES),
        }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 5] {
        [&mut self.table, &mut self.windows, &mut self.last_words, &mut self.parked, &mut self.remembered]
    }

    pub fn on<'a>(&'a self, object: &'a ObjectRef) -> impl Iterator<Item = (&'a FactKey, &'a Fact)> {
        self.table.on(object)
    }

    pub fn has_any_on(&self, object: &ObjectRef) -> bool {
        self.on(object).next().is_some()
    }

    /// For each of the pod's containers.
    pub fn last_words<'a>(&'a self, pod: &ObjectRef) -> impl Iterator<Item = (&'a str, &'a LastWords)> {
        self.last_words.on(pod).map(|((_, container), words)| (container.as_str(), words))
    }

    pub fn set_membership(&mut self, key: &FactKey, membership: Option<Membership>) {
        if self.table.get(key).is_some_and(|fact| fact.membership != membership)
            && let Some(fact) = self.table.edit(key)
        {
            fact.membership = membership;
        }
    }

    fn remembered(&self, field: &str) -> Option<&str> {
        self.remembered.get(&field.to_owned()).map(|remembered| remembered.value.as_str())
    }
}
