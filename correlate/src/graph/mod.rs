//! The cluster's objects as last seen, and how they relate. Deleted objects stay for a while, because the
//! explanation is often on something that is already gone.

mod address;
mod health;
mod history;
mod index;
mod listing;
mod placement;
pub(crate) mod probes;
mod relations;
pub(crate) mod servers;
mod wiring;

use std::collections::BTreeSet;
use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Object, ObjectRef, Rollout, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use address::Address;
pub(crate) use health::{Health, is_finished, is_ready, is_workload_kind};
use history::Runs;
use index::{Index, Tag};
use listing::{Listed, Unconfirmed};
pub(crate) use relations::{selects, uids_in};

use crate::limits;
use crate::table::{Stored, Table};
use crate::time::{Moment, minutes};

const KEEP_DELETED: Duration = minutes(30);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub object: Object,
    pub first_seen: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gone: Option<Timestamp>,
    /// A workload's latest change of pod template.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rollout: Option<Rollout>,
    #[serde(default, skip_serializing_if = "Runs::is_empty")]
    pub runs: Runs,
}

impl Wire for Entry {
    const NAME: &'static str = "stored object";
}

pub(crate) struct Graph {
    entries: Table<ObjectRef, Entry>,
    listed: Table<(String, String), Listed>,
    unconfirmed: Table<ObjectRef, Unconfirmed>,
    index: Index,
}

/// What an update replaced.
pub(crate) enum Update {
    Unchanged,
    New,
    Changed(Box<Object>),
}

impl Graph {
    pub fn new() -> Self {
        Self {
            entries: Table::new("objects", limits::OBJECTS),
            listed: Table::new("listings", limits::OBJECTS),
            unconfirmed: Table::new("unconfirmed", limits::OBJECTS),
            index: Index::default(),
        }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 3] {
        [&mut self.entries, &mut self.listed, &mut self.unconfirmed]
    }

    /// Rebuilds what is derived from the tables, after a restore.
    pub fn reindex(&mut self) {
        self.index = Index::default();
        self.entries.iter().for_each(|(_, entry)| self.index.add(entry));
    }

    pub fn entry(&self, id: &ObjectRef) -> Option<&Entry> {
        self.entries.get(id)
    }

    /// The object's last known state, even if it is gone.
    pub fn object(&self, id: &ObjectRef) -> Option<&Object> {
        self.entry(id).map(|entry| &entry.object)
    }

    pub fn existing(&self, id: &ObjectRef) -> Option<&Object> {
        self.entry(id).filter(|entry| entry.gone.is_none()).map(|entry| &entry.object)
    }

    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.entries.iter().filter(|(_, entry)| entry.gone.is_none()).map(|(_, entry)| &entry.object)
    }

    /// The objects of one kind that exist, in one namespace or in all.
    pub fn of_kind<'a>(
        &'a self,
        kind: &'a str,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Object> {
        let from = ObjectRef::new(kind, namespace.unwrap_or_default(), "");
        let within =
            move |id: &ObjectRef| id.kind == kind && namespace.is_none_or(|name| name == id.namespace);
        let entries = self.entries.range(from..).take_while(move |(id, _)| within(id));
        entries.filter(|(_, entry)| entry.gone.is_none()).map(|(_, entry)| &entry.object)
    }

    /// The objects that are not in their settled, healthy state. Analyses need look at no others.
    pub fn troubled(&self) -> impl Iterator<Item = &Object> {
        self.tagged(&Tag::Troubled).filter_map(|id| self.existing(id))
    }

    pub fn with_uid(&self, uid: &str) -> Option<&ObjectRef> {
        self.tagged(&Tag::Uid(uid.to_owned())).next()
    }

    fn tagged<'a>(&'a self, tag: &Tag) -> impl Iterator<Item = &'a ObjectRef> + use<'a> {
        self.index.get(tag).into_iter().flat_map(BTreeSet::iter)
    }

    pub fn update(&mut self, object: &Object, now: Timestamp) -> Update {
        self.unconfirmed.remove(&object.id);
        let same = self.entry(&object.id).filter(|old| old.gone.is_none() && old.object.uid == object.uid);
        let (entry, update) = match same {
            Some(old) if old.object == *object => return Update::Unchanged,
            Some(old) => (old.succeeded_by(object, now), Update::Changed(Box::new(old.object.clone()))),
            None => (Entry::first_sight(object, now), Update::New),
        };
        if self.store(entry) { update } else { Update::Unchanged }
    }

    /// Whether `object` is an earlier holder of a name that has since been reused.
    pub fn is_superseded(&self, object: &Object) -> bool {
        self.existing(&object.id).is_some_and(|held| held.uid != object.uid && held.created >= object.created)
    }

    pub fn mark_gone(&mut self, id: &ObjectRef, now: Timestamp) {
        self.unconfirmed.remove(id);
        if let Some(entry) = self.entry(id).filter(|entry| entry.gone.is_none()) {
            self.store(Entry { gone: Some(now), ..entry.clone() });
        }
    }

    /// Forgets objects that have been gone for long, unless they are still `needed`.
    pub fn expire(&mut self, now: Timestamp, needed: impl Fn(&ObjectRef) -> bool) {
        let is_old = |id: &&ObjectRef| {
            self.entry(id).and_then(|entry| entry.gone).is_some_and(|gone| now.past(gone) > KEEP_DELETED)
        };
        let old: Vec<ObjectRef> =
            self.tagged(&Tag::Gone).filter(is_old).filter(|id| !needed(id)).cloned().collect();
        for id in old {
            if let Some(entry) = self.entries.remove(&id) {
                self.index.remove(&entry);
            }
        }
    }

    fn store(&mut self, entry: Entry) -> bool {
        let id = entry.object.id.clone();
        if let Some(old) = self.entries.get(&id) {
            self.index.remove(old);
        }
        let stored = self.entries.put(id.clone(), entry);
        if let Some(new) = self.entries.get(&id) {
            self.index.add(new);
        }
        stored
    }
}
