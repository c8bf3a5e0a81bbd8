//! Holds the objects. Most are at rest most of the time, and are then packed.
//!
//! Reading an entry unpacks it, so only memory and speed depend on which are packed. Every read and change is
//! told to the journal.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use keelwatch_model::wire::{self, DecodeError};
use keelwatch_model::{Object, ObjectRef, Packed, StateChange, kind};

use super::brief::Brief;
use super::index::{Index, Key, Tag};
use super::journal::{Journal, Subject};
use super::{Entry, crowd};
use crate::analysis::Analysis;
use crate::hash::HashMap;
use crate::limits;
use crate::table::{Stored, own_key, stored_key};

const NAME: &str = "objects";
/// How many entries stay unpacked after their last use.
const AT_HAND: usize = if cfg!(test) { 4 } else { 4096 };
/// These are gone through too often to be packed.
const NEVER_PACKED: [&str; 3] = [kind::NODE, kind::SERVICE, kind::NAMESPACE];

/// A slot's number.
pub(super) type Place = u32;

struct Slot {
    brief: Brief,
    key: Key,
    /// One of the two is always there.
    whole: OnceCell<Box<Entry>>,
    packed: Option<Packed>,
    /// The bus holds a value for it.
    is_stored: bool,
}

#[derive(Default)]
pub(super) struct Store {
    slots: Vec<Option<Slot>>,
    vacant: Vec<Place>,
    places: HashMap<ObjectRef, Place>,
    ordered: BTreeMap<ObjectRef, Place>,
    index: Index,
    pub journal: Journal,
    /// In the order in which they were unpacked, and how many of them were kept at the last packing.
    unpacked: RefCell<VecDeque<Place>>,
    kept: usize,
    /// The last of each kind to be packed, which the next is likely to resemble.
    models: HashMap<String, Packed>,
    /// Since the last commit.
    changed: BTreeSet<Place>,
    removed: Vec<ObjectRef>,
    limit_hits: u64,
}

impl Store {
    pub fn key(&self, tag: Tag<'_>) -> Key {
        self.index.key(tag)
    }

    pub fn find(&self, id: &ObjectRef) -> Option<Place> {
        let place = self.places.get(id).copied();
        self.journal.read(|| self.key(Tag::Object(id)));
        place
    }

    pub fn brief(&self, place: Place) -> &Brief {
        &self.read(place).brief
    }

    pub fn entry(&self, place: Place) -> &Entry {
        let slot = self.read(place);
        slot.whole.get_or_init(|| {
            self.unpacked.borrow_mut().push_back(place);
            Box::new(slot.unpack())
        })
    }

    /// Leaves it packed, if it is.
    pub fn peek(&self, place: Place) -> Cow<'_, Entry> {
        let slot = self.read(place);
        slot.whole.get().map_or_else(|| Cow::Owned(slot.unpack()), |entry| Cow::Borrowed(&**entry))
    }

    /// In no order.
    pub fn members(&self, key: Key) -> impl Iterator<Item = Place> {
        self.journal.read(|| key);
        self.index.get(key)
    }

    pub fn count(&self, key: Key) -> usize {
        self.journal.read(|| key);
        self.index.count(key)
    }

    /// See [`crowd::manner`].
    pub fn manner(&self, object: &Object) -> Option<Key> {
        crowd::manner(object, &self.index, self.index.family(object))
    }

    /// Whether it holds for any member. If so, that rests on the one member alone.
    pub fn any_member(&self, key: Key, holds: impl Fn(Place) -> bool) -> bool {
        let found = self.journal.any(self.index.get(key), holds);
        if !found {
            self.journal.read(|| key);
        }
        found
    }

    /// Those that have every one of the tags, in no order. With no tag there are none.
    pub fn with_all(&self, keys: &[Key]) -> Vec<Place> {
        let rarest = keys.iter().min_by_key(|&&key| self.index.count(key));
        let some = rarest.into_iter().flat_map(|&key| self.members(key));
        some.filter(|&place| keys.iter().all(|&key| self.brief(place).has(key))).collect()
    }

    /// In order, from `first` on. The caller tells the journal what range it stands for.
    pub fn from(&self, first: ObjectRef) -> impl Iterator<Item = (&ObjectRef, Place)> {
        self.ordered.range(first..).map(|(id, place)| (id, *place))
    }

    /// Gives what `change` gives.
    pub fn edit<T>(&mut self, place: Place, change: impl FnOnce(&mut Entry) -> T) -> T {
        self.entry(place);
        let mut slot = self.slots[place as usize].take().expect("the place is taken");
        let mut entry = slot.whole.take().expect("it was just unpacked");
        let result = change(&mut entry);
        self.settle(place, entry, Some(slot));
        self.changed.insert(place);
        result
    }

    /// For an object that is not there yet. `None` if there is no room.
    pub fn insert(&mut self, entry: Entry) -> Option<Place> {
        if self.places.len() >= limits::OBJECTS {
            self.limit_hits += 1;
            return None;
        }
        let place = self.admit(entry);
        self.changed.insert(place);
        Some(place)
    }

    pub fn remove(&mut self, place: Place) {
        let Some(Slot { brief, key, is_stored, .. }) = self.slots[place as usize].take() else { return };
        self.retag(place, &brief.tags, &[]);
        self.journal.changed(key);
        self.places.remove(&brief.id);
        self.ordered.remove(&brief.id);
        self.changed.remove(&place);
        self.vacant.push(place);
        self.removed.extend(is_stored.then_some(brief.id));
    }

    /// Packs the entries that were unpacked longest ago, but for those in trouble or otherwise `needed`.
    pub fn pack(&mut self, needed: impl Fn(&ObjectRef) -> bool) {
        let waiting = self.unpacked.get_mut().len();
        // In rounds, so that those which are needed are not gone through for every signal.
        if waiting <= (self.kept + AT_HAND / 8).max(AT_HAND) {
            return;
        }
        let troubled = self.key(Tag::Troubled);
        for place in self.unpacked.get_mut().drain(..waiting - AT_HAND).collect::<Vec<_>>() {
            let Some(slot) = self.slots[place as usize].as_mut() else { continue };
            if slot.whole.get().is_none() || NEVER_PACKED.contains(&slot.brief.id.kind.as_str()) {
                continue;
            }
            if slot.brief.has(troubled) || needed(&slot.brief.id) {
                self.unpacked.get_mut().push_back(place);
            } else if let Some(entry) = slot.whole.take().filter(|_| slot.packed.is_none()) {
                slot.pack(&wire::encode(&*entry), &mut self.models);
            }
        }
        self.kept = self.unpacked.get_mut().len();
    }

    fn read(&self, place: Place) -> &Slot {
        let slot = self.slots[place as usize].as_ref().expect("the place is taken");
        self.journal.read(|| slot.key);
        slot
    }

    fn admit(&mut self, entry: Entry) -> Place {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            Place::try_from(self.slots.len() - 1).expect("there are fewer objects than their limit")
        });
        self.places.insert(entry.object.id.clone(), place);
        self.ordered.insert(entry.object.id.clone(), place);
        self.unpacked.get_mut().push_back(place);
        self.settle(place, Box::new(entry), None);
        place
    }

    /// Fills a slot, and brings all that is derived from it up to date.
    fn settle(&mut self, place: Place, mut entry: Box<Entry>, old: Option<Slot>) {
        if let Some(old) = &old {
            entry.object.id = old.brief.id.clone();
        }
        self.share_owner(&mut entry, old.as_ref());
        let family = self.index.family(&entry.object);
        let brief = Brief::of(&entry, &self.index, family);
        let key = old.as_ref().map_or_else(|| self.key(Tag::Object(&brief.id)), |old| old.key);
        self.journal.changed(key);
        self.retag(place, old.as_ref().map_or(&[], |old| &old.brief.tags), &brief.tags);
        if old.as_ref().is_none_or(|old| old.brief.gone.is_some() != brief.gone.is_some()) {
            for namespace in [None, Some(brief.id.namespace.as_str())] {
                self.journal.changed(self.key(Tag::Kind(&brief.id.kind, namespace)));
            }
            if Analysis::SURVEYED_KINDS.contains(&brief.id.kind.as_str()) {
                self.journal.introduce(Subject::Object(brief.id.clone()));
            }
        }
        if brief.has(self.key(Tag::Caller(family))) {
            self.journal.introduce(Subject::Callers(self.key(Tag::Caller(family))));
        }
        let is_stored = old.is_some_and(|old| old.is_stored);
        self.slots[place as usize] = Some(Slot { brief, key, whole: entry.into(), packed: None, is_stored });
    }

    /// So that an owner's name is in memory once for all its children.
    fn share_owner(&self, entry: &mut Entry, old: Option<&Slot>) {
        let Some(owner) = &mut entry.object.owner else { return };
        let sibling = || self.slots[self.index.get(self.key(Tag::OwnedBy(owner))).next()? as usize].as_ref();
        if let Some(same) =
            old.or_else(sibling).and_then(|it| it.brief.owner.clone()).filter(|it| it == owner)
        {
            *owner = same;
        }
    }

    fn retag(&mut self, place: Place, old: &[Key], new: &[Key]) {
        if old == new {
            return;
        }
        for &key in old.iter().filter(|key| new.binary_search(key).is_err()) {
            self.index.remove(key, place);
            self.journal.changed(key);
        }
        for &key in new.iter().filter(|key| old.binary_search(key).is_err()) {
            self.index.add(key, place);
            self.journal.changed(key);
        }
    }
}

impl Slot {
    fn pack(&mut self, bytes: &[u8], models: &mut HashMap<String, Packed>) {
        let kind = &self.brief.id.kind;
        let packed = Packed::new(bytes, models.get(kind));
        models.insert(kind.clone(), packed.clone());
        self.packed = Some(packed);
    }

    fn unpack(&self) -> Entry {
        let bytes = self.packed.as_ref().expect("it is packed if it is not whole").unpack();
        let mut entry: Entry = wire::decode(&bytes).expect("it was encoded or decoded before");
        (entry.object.id, entry.object.owner) = (self.brief.id.clone(), self.brief.owner.clone());
        entry
    }
}

impl Stored for Store {
    fn take_changes(&mut self, changes: &mut Vec<StateChange>) {
        let removed = self.removed.drain(..).filter(|id| !self.places.contains_key(id));
        changes.extend(removed.map(|id| StateChange { key: stored_key(NAME, &id), value: None }));
        for place in std::mem::take(&mut self.changed) {
            let Some(slot) = self.slots[place as usize].as_mut() else { continue };
            let encode = || slot.whole.get().map(|entry| wire::encode(&**entry));
            let value = slot.packed.as_ref().map(Packed::unpack).or_else(encode);
            changes.push(StateChange { key: stored_key(NAME, &slot.brief.id), value });
            slot.is_stored = true;
        }
    }

    fn restore(&mut self, key: &str, value: &[u8]) -> Result<bool, DecodeError> {
        if own_key(NAME, key).is_none() {
            return Ok(false);
        }
        let entry: Entry = wire::decode(value)?;
        if let Some(repeated) = self.find(&entry.object.id) {
            self.remove(repeated);
        }
        let place = self.admit(entry);
        if let Some(slot) = self.slots[place as usize].as_mut() {
            slot.is_stored = true;
            if !NEVER_PACKED.contains(&slot.brief.id.kind.as_str()) {
                slot.pack(value, &mut self.models);
                slot.whole.take();
            }
        }
        self.unpacked.get_mut().pop_back();
        Ok(true)
    }

    fn take_limit_hits(&mut self) -> (&'static str, u64) {
        (NAME, std::mem::take(&mut self.limit_hits))
    }

    fn size(&self) -> (&'static str, usize) {
        (NAME, self.places.len())
    }
}
