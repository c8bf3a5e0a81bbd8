//! A bounded, ordered map that knows which of its entries have changed since they were last stored.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeFrom;

use keelwatch_model::wire::{self, DecodeError, Wire};
use keelwatch_model::{ObjectRef, StateChange};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::hash::HashMap;

/// What the engine does with every table, whatever it holds.
pub(crate) trait Stored {
    fn take_changes(&mut self, changes: &mut Vec<StateChange>);
    /// Takes in a stored entry; false if it belongs to another table.
    fn restore(&mut self, key: &str, value: &[u8]) -> Result<bool, DecodeError>;
    /// The table's name and how often its limit has bitten since the last call.
    fn take_limit_hits(&mut self) -> (&'static str, u64);
    /// The table's name and how many entries it has.
    fn size(&self) -> (&'static str, usize);
}

/// The table's name, a slash and the key as JSON.
pub(crate) fn stored_key(table: &str, key: &impl Serialize) -> String {
    let mut text = Vec::with_capacity(128);
    text.extend(table.bytes().chain([b'/']));
    serde_json::to_writer(&mut text, key).expect("keys are strings and structs of strings");
    String::from_utf8(text).expect("JSON is UTF-8")
}

/// The JSON of a stored key, if it is this table's.
pub(crate) fn own_key<'a>(table: &str, stored: &'a str) -> Option<&'a str> {
    stored.strip_prefix(table)?.strip_prefix('/')
}

/// A slot's number.
type Place = usize;

struct Slot<K, V> {
    key: K,
    value: V,
    /// The bus holds a value for it.
    is_stored: bool,
}

pub(crate) struct Table<K, V> {
    name: &'static str,
    limit: usize,
    slots: Vec<Option<Box<Slot<K, V>>>>,
    vacant: Vec<Place>,
    ordered: BTreeMap<K, Place>,
    object_of: fn(&K) -> Option<&ObjectRef>,
    /// Each list is in the order of its keys. Going down a large tree of names misses the cache at every step.
    by_object: HashMap<ObjectRef, Vec<Place>>,
    /// Since the last commit. An entry that came and went in between leaves no trace, so churn costs no memory.
    changed: BTreeSet<Place>,
    removed: Vec<K>,
    limit_hits: u64,
}

impl<K: Ord + Clone, V> Table<K, V> {
    pub fn new(name: &'static str, limit: usize) -> Self {
        Self::by_object(name, limit, |_| None)
    }

    /// A table that finds the entries of one object at once.
    pub fn by_object(name: &'static str, limit: usize, object_of: fn(&K) -> Option<&ObjectRef>) -> Self {
        let (slots, vacant, ordered, by_object, changed, removed) = Default::default();
        Self { name, limit, slots, vacant, ordered, object_of, by_object, changed, removed, limit_hits: 0 }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key).map(|place| self.at(place).1)
    }

    pub fn len(&self) -> usize {
        self.ordered.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> + Clone {
        self.ordered.values().map(|&place| self.at(place))
    }

    pub fn range(&self, keys: RangeFrom<K>) -> impl Iterator<Item = (&K, &V)> {
        self.ordered.range(keys).map(|(_, &place)| self.at(place))
    }

    /// In order. Only a table [`by_object`](Self::by_object) has any.
    pub fn on<'a>(&'a self, object: &ObjectRef) -> impl Iterator<Item = (&'a K, &'a V)> + use<'a, K, V> {
        self.by_object.get(object).into_iter().flatten().map(|&place| self.at(place))
    }

    /// Stores `value`, unless the key is new and the table is full.
    pub fn put(&mut self, key: K, value: V) -> bool
    where
        V: PartialEq,
    {
        match self.find(&key) {
            Some(place) if *self.at(place).1 == value => {}
            Some(place) => *self.edit_at(place) = value,
            None if self.len() >= self.limit => {
                self.limit_hits += 1;
                return false;
            }
            None => {
                let place = self.admit(Slot { key, value, is_stored: false });
                self.changed.insert(place);
            }
        }
        true
    }

    /// Edits an entry in place; it counts as changed.
    pub fn edit(&mut self, key: &K) -> Option<&mut V> {
        self.find(key).map(|place| self.edit_at(place))
    }

    /// Edits an entry in place, if there is one. `change` says whether it did change it.
    pub fn amend(&mut self, key: &K, change: impl FnOnce(&mut V) -> bool) {
        let Some(place) = self.find(key) else { return };
        if self.slots[place].as_mut().is_some_and(|slot| change(&mut slot.value)) {
            self.changed.insert(place);
        }
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let place = self.ordered.remove(key)?;
        if let Some(object) = (self.object_of)(key)
            && let Some(places) = self.by_object.get_mut(object)
        {
            places.retain(|&other| other != place);
            if places.is_empty() {
                self.by_object.remove(object);
            }
        }
        self.changed.remove(&place);
        self.vacant.push(place);
        let Slot { key, value, is_stored } = *self.slots[place].take()?;
        self.removed.extend(is_stored.then_some(key));
        if self.ordered.is_empty() {
            (self.slots, self.vacant, self.by_object) = Default::default();
        }
        Some(value)
    }

    pub fn remove_if(&mut self, mut doomed: impl FnMut(&K, &V) -> bool) {
        let found = self.iter().filter(|(key, value)| doomed(key, value));
        self.remove_all(found.map(|(key, _)| key.clone()).collect());
    }

    pub fn remove_on(&mut self, object: &ObjectRef, doomed: impl Fn(&K, &V) -> bool) {
        let found = self.on(object).filter(|(key, value)| doomed(key, value));
        self.remove_all(found.map(|(key, _)| key.clone()).collect());
    }

    fn remove_all(&mut self, keys: Vec<K>) {
        keys.iter().for_each(|key| drop(self.remove(key)));
    }

    /// For a limit inside one entry.
    pub fn count_limit_hit(&mut self) {
        self.limit_hits += 1;
    }

    fn find(&self, key: &K) -> Option<Place> {
        let Some(object) = (self.object_of)(key) else { return self.ordered.get(key).copied() };
        let places = self.by_object.get(object)?;
        places.binary_search_by(|&place| self.at(place).0.cmp(key)).ok().map(|at| places[at])
    }

    fn at(&self, place: Place) -> (&K, &V) {
        let slot = self.slots[place].as_ref().expect("the place is taken");
        (&slot.key, &slot.value)
    }

    fn edit_at(&mut self, place: Place) -> &mut V {
        self.changed.insert(place);
        &mut self.slots[place].as_mut().expect("the place is taken").value
    }

    /// For a key that is not there yet.
    fn admit(&mut self, slot: Slot<K, V>) -> Place {
        let place = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        if let Some(object) = (self.object_of)(&slot.key) {
            let places = self.by_object.entry(object.clone()).or_default();
            let is_before = |&other: &Place| self.slots[other].as_ref().is_some_and(|it| it.key < slot.key);
            places.insert(places.partition_point(is_before), place);
        }
        self.ordered.insert(slot.key.clone(), place);
        self.slots[place] = Some(Box::new(slot));
        place
    }
}

impl<K: Ord + Clone + Serialize + DeserializeOwned, V: Wire> Stored for Table<K, V> {
    fn take_changes(&mut self, changes: &mut Vec<StateChange>) {
        let removed = std::mem::take(&mut self.removed).into_iter().filter(|key| self.find(key).is_none());
        changes.extend(removed.map(|key| StateChange { key: stored_key(self.name, &key), value: None }));
        for place in std::mem::take(&mut self.changed) {
            let Some(slot) = self.slots[place].as_mut() else { continue };
            // Without its spare room, as a storm changes tens of thousands in one commit.
            let value = Some(wire::encode(&slot.value).as_slice().to_vec());
            changes.push(StateChange { key: stored_key(self.name, &slot.key), value });
            slot.is_stored = true;
        }
    }

    fn restore(&mut self, key: &str, value: &[u8]) -> Result<bool, DecodeError> {
        let Some(key) = own_key(self.name, key) else {
            return Ok(false);
        };
        let value = wire::decode(value)?;
        let key =
            serde_json::from_str(key).map_err(|reason| DecodeError::Malformed { name: V::NAME, reason })?;
        match self.find(&key) {
            Some(place) => *self.edit_at(place) = value,
            None => drop(self.admit(Slot { key, value, is_stored: true })),
        }
        Ok(true)
    }

    fn take_limit_hits(&mut self) -> (&'static str, u64) {
        (self.name, std::mem::take(&mut self.limit_hits))
    }

    fn size(&self) -> (&'static str, usize) {
        (self.name, self.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, serde::Deserialize)]
    struct Count {
        n: u32,
    }

    impl Wire for Count {
        const NAME: &'static str = "count";
    }

    fn changes(table: &mut Table<u32, Count>) -> Vec<(String, bool)> {
        let mut changes = Vec::new();
        table.take_changes(&mut changes);
        changes.into_iter().map(|change| (change.key, change.value.is_some())).collect()
    }

    #[test]
    fn only_what_differs_from_the_store_is_written() {
        let mut table = Table::new("t", 10);
        table.put(1, Count { n: 1 });
        table.put(2, Count { n: 1 });
        table.remove(&2);
        assert_eq!(changes(&mut table), [("t/1".into(), true)]);
        table.put(1, Count { n: 1 });
        assert_eq!(changes(&mut table), []);
        table.remove(&1);
        table.put(1, Count { n: 2 });
        table.remove(&1);
        assert_eq!(changes(&mut table), [("t/1".into(), false)]);
    }

    #[test]
    fn a_table_by_object_and_its_store_agree_with_a_plain_map() {
        type Key = (Option<ObjectRef>, u8);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut table = Table::<Key, Count>::by_object("t", 100, |key| key.0.as_ref());
        let (mut plain, mut store) = (BTreeMap::new(), BTreeMap::new());
        for n in 0..5000 {
            let object = ObjectRef::new("Pod", "shop", rng.u8(..2).to_string());
            let key = (Some(object.clone()).filter(|_| rng.u8(..4) > 0), rng.u8(..3));
            match rng.u8(..4) {
                0 => {
                    table.put(key.clone(), Count { n });
                    plain.insert(key, Count { n });
                }
                _ => assert_eq!(table.remove(&key), plain.remove(&key)),
            }
            assert!(table.iter().eq(&plain));
            assert!(table.on(&object).eq(plain.iter().filter(|(key, _)| key.0.as_ref() == Some(&object))));
            assert!(plain.iter().all(|(key, value)| table.get(key) == Some(value)));
            if rng.u8(..8) == 0 {
                let mut changes = Vec::new();
                table.take_changes(&mut changes);
                for StateChange { key, value } in changes {
                    match value {
                        Some(value) => drop(store.insert(key, value)),
                        None => assert!(store.remove(&key).is_some(), "{key}"),
                    }
                }
                let stored = plain.iter().map(|(key, value)| (stored_key("t", key), wire::encode(value)));
                assert_eq!(store, stored.collect());
            }
        }
    }

    #[test]
    fn a_full_table_refuses_new_keys_and_counts_them() {
        let mut table = Table::new("t", 1);
        assert!(table.put(1, Count { n: 1 }));
        assert!(!table.put(2, Count { n: 1 }));
        assert!(table.put(1, Count { n: 2 }));
        assert_eq!(table.take_limit_hits(), ("t", 1));
        assert_eq!(table.take_limit_hits(), ("t", 0));
    }
}
