//! The cluster's objects as last seen, and how they relate. Deleted objects stay for a while, because the
//! explanation is often on something that is already gone.

mod address;
mod brief;
mod crowd;
mod health;
mod history;
mod index;
mod journal;
mod listing;
mod placement;
pub(crate) mod probes;
mod relations;
pub(crate) mod servers;
mod store;
#[cfg(test)]
pub(crate) mod tests;
mod wiring;

use std::borrow::Cow;
use std::time::Duration;
use std::vec;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Object, ObjectRef, Rollout, Timestamp, kind};
use serde::{Deserialize, Serialize};

pub(crate) use address::Address;
use brief::Brief;
pub(crate) use health::{Health, is_finished, is_ready};
use history::Runs;
pub(crate) use index::Key;
use index::Tag;
pub(crate) use journal::{Grounds, Subject};
use listing::{Listed, Unconfirmed};
pub(crate) use relations::{selects, uids_in};
use store::{Place, Store};

use crate::hash::HashMap;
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
    /// Of a pod that others stand for: when its status was last written down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<Timestamp>,
}

impl Wire for Entry {
    const NAME: &'static str = "stored object";
}

pub(crate) struct Graph {
    store: Store,
    listed: Table<(String, String), Listed>,
    unconfirmed: Table<ObjectRef, Unconfirmed>,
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
            store: Store::default(),
            listed: Table::new("listings", limits::OBJECTS),
            unconfirmed: Table::new("unconfirmed", limits::OBJECTS),
        }
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 3] {
        [&mut self.store, &mut self.listed, &mut self.unconfirmed]
    }

    pub fn entry(&self, id: &ObjectRef) -> Option<&Entry> {
        self.store.find(id).map(|place| self.store.entry(place))
    }

    /// The object's last known state, even if it is gone.
    pub fn object(&self, id: &ObjectRef) -> Option<&Object> {
        self.entry(id).map(|entry| &entry.object)
    }

    pub fn existing(&self, id: &ObjectRef) -> Option<&Object> {
        self.store.find(id).filter(|&place| self.exists_at(place)).map(|place| self.at(place))
    }

    /// It unpacks them all, so it is for snapshots.
    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.places().map(|place| self.at(place))
    }

    /// The same objects, with none of them left unpacked.
    pub fn one_by_one(&self) -> impl Iterator<Item = Cow<'_, Entry>> {
        self.places().map(|place| self.store.peek(place))
    }

    /// The objects of one kind that exist, in one namespace or in all.
    pub fn of_kind<'a>(
        &'a self,
        kind: &'a str,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = &'a Object> {
        self.places_of_kind(kind, namespace).map(|place| self.at(place))
    }

    /// The objects that are not in their settled, healthy state. Analyses need look at no others.
    pub fn troubled(&self) -> impl Iterator<Item = &Object> {
        self.tagged(Tag::Troubled).map(|place| self.at(place))
    }

    pub fn free_volumes(&self) -> impl Iterator<Item = &Object> {
        self.tagged(Tag::Free).map(|place| self.at(place))
    }

    /// In every namespace.
    pub fn services_named(&self, name: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.tagged(Tag::Named(name)).map(|place| self.at(place))
    }

    /// An equal reference that shares the graph's memory, and so compares with it at once.
    pub fn shared(&self, id: &ObjectRef) -> ObjectRef {
        self.brief(id).map_or(id, |brief| &brief.id).clone()
    }

    pub fn with_uid(&self, uid: &str) -> Option<&ObjectRef> {
        self.members(Tag::Uid(uid)).map(|place| self.id(place)).min()
    }

    /// By its own annotation or its namespace's.
    pub fn is_muted(&self, id: &ObjectRef) -> bool {
        let muted = self.store.key(Tag::Muted);
        let says_so = |id: &ObjectRef| self.brief(id).is_some_and(|it| it.has(muted));
        self.store.members(muted).next().is_some()
            && (says_so(id) || says_so(&ObjectRef::cluster_scoped(kind::NAMESPACE, &id.namespace)))
    }

    pub fn update(&mut self, object: &Object, now: Timestamp) -> Update {
        self.unconfirmed.remove(&object.id);
        let Some(place) = self.store.find(&object.id) else {
            return self
                .store
                .insert(Entry::first_sight(object, now))
                .map_or(Update::Unchanged, |_| Update::New);
        };
        if !self.exists_at(place) || self.at(place).uid != object.uid {
            self.store.edit(place, |entry| *entry = Entry::first_sight(object, now));
            Update::New
        } else if self.is_another_retry(place, object, now) || self.at(place) == object {
            Update::Unchanged
        } else {
            Update::Changed(Box::new(self.store.edit(place, |entry| entry.advance(object, now))))
        }
    }

    /// Whether `object` is an earlier holder of a name that has since been reused.
    pub fn is_superseded(&self, object: &Object) -> bool {
        self.existing(&object.id).is_some_and(|held| held.uid != object.uid && held.created >= object.created)
    }

    pub fn mark_gone(&mut self, id: &ObjectRef, now: Timestamp) {
        self.unconfirmed.remove(id);
        if let Some(place) = self.store.find(id).filter(|&place| self.exists_at(place)) {
            self.store.edit(place, |entry| entry.gone = Some(now));
        }
    }

    /// Forgets objects that have been gone for long, unless they are still `needed`.
    pub fn expire(&mut self, now: Timestamp, needed: impl Fn(&ObjectRef) -> bool) {
        let oldest = Some(now.minus(KEEP_DELETED));
        let is_old = |it: &Brief| it.gone < oldest && !needed(&it.id);
        let old = self.members(Tag::Gone).filter(|&place| is_old(self.store.brief(place)));
        self.in_order(old).for_each(|place| self.store.remove(place));
    }

    /// Saves memory and changes nothing. What is `needed` is likely to be read again soon.
    pub fn pack(&mut self, needed: impl Fn(&ObjectRef) -> bool) {
        self.store.pack(needed);
    }

    fn brief(&self, id: &ObjectRef) -> Option<&Brief> {
        self.store.find(id).map(|place| self.store.brief(place))
    }

    fn at(&self, place: Place) -> &Object {
        &self.store.entry(place).object
    }

    fn id(&self, place: Place) -> &ObjectRef {
        &self.store.brief(place).id
    }

    fn exists_at(&self, place: Place) -> bool {
        self.store.brief(place).gone.is_none()
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        self.store.from(ObjectRef::default()).map(|(_, place)| place).filter(|&place| self.exists_at(place))
    }

    fn places_of_kind<'a>(
        &'a self,
        kind: &'a str,
        namespace: Option<&'a str>,
    ) -> impl Iterator<Item = Place> {
        self.note_reading(Tag::Kind(kind, namespace));
        let all = self.store.from(ObjectRef::new(kind, namespace.unwrap_or_default(), ""));
        let within =
            all.take_while(move |(id, _)| id.kind == kind && namespace.is_none_or(|it| it == id.namespace));
        within.map(|(_, place)| place).filter(|&place| self.exists_at(place))
    }

    /// In no order.
    fn members<'a>(&'a self, tag: Tag<'_>) -> impl Iterator<Item = Place> + use<'a> {
        self.store.members(self.store.key(tag))
    }

    fn tagged(&self, tag: Tag<'_>) -> vec::IntoIter<Place> {
        self.in_order(self.members(tag))
    }

    fn in_order(&self, places: impl IntoIterator<Item = Place>) -> vec::IntoIter<Place> {
        let mut named: Vec<_> = places.into_iter().map(|place| (self.id(place), place)).collect();
        named.sort_unstable();
        named.into_iter().map(|(_, place)| place).collect::<Vec<_>>().into_iter()
    }

    /// In order, and of pods that are wired and placed alike and are equally well, only the first.
    fn unalike(&self, places: impl IntoIterator<Item = Place>) -> impl Iterator<Item = &Object> {
        let mut firsts: HashMap<Key, Place> = HashMap::default();
        for place in places {
            let first = firsts.entry(self.store.brief(place).likeness).or_insert(place);
            if self.id(place) < self.id(*first) {
                *first = place;
            }
        }
        self.in_order(firsts.into_values()).map(|place| self.at(place))
    }
}
