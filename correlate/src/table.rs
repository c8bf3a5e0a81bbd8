//! A bounded, ordered map that knows which of its entries have changed since they were last stored.

use std::collections::{BTreeMap, btree_map};
use std::ops::RangeFrom;

use keelwatch_model::StateChange;
use keelwatch_model::wire::{self, DecodeError, Wire};
use serde::Serialize;
use serde::de::DeserializeOwned;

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

pub(crate) struct Table<K, V> {
    name: &'static str,
    limit: usize,
    /// Boxed, since a tree's nodes are about half empty.
    entries: BTreeMap<K, Box<V>>,
    /// For each changed key, whether the store holds an older value.
    changed: BTreeMap<K, bool>,
    limit_hits: u64,
}

impl<K: Ord + Clone, V> Table<K, V> {
    pub fn new(name: &'static str, limit: usize) -> Self {
        Self { name, limit, entries: BTreeMap::new(), changed: BTreeMap::new(), limit_hits: 0 }
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key).map(Box::as_ref)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> + Clone {
        self.entries.iter().map(|(key, value)| (key, &**value))
    }

    pub fn range(&self, keys: RangeFrom<K>) -> impl Iterator<Item = (&K, &V)> {
        self.entries.range(keys).map(|(key, value)| (key, &**value))
    }

    /// Stores `value`, unless the key is new and the table is full.
    pub fn put(&mut self, key: K, value: V) -> bool
    where
        V: PartialEq,
    {
        let is_full = self.entries.len() >= self.limit;
        match self.entries.entry(key) {
            btree_map::Entry::Occupied(old) if **old.get() == value => {}
            btree_map::Entry::Occupied(mut old) => {
                self.changed.entry(old.key().clone()).or_insert(true);
                **old.get_mut() = value;
            }
            btree_map::Entry::Vacant(_) if is_full => {
                self.limit_hits += 1;
                return false;
            }
            btree_map::Entry::Vacant(room) => {
                self.changed.entry(room.key().clone()).or_insert(false);
                room.insert(Box::new(value));
            }
        }
        true
    }

    /// Edits an entry in place; it counts as changed.
    pub fn edit(&mut self, key: &K) -> Option<&mut V> {
        let value = self.entries.get_mut(key)?;
        self.changed.entry(key.clone()).or_insert(true);
        Some(value)
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let value = self.entries.remove(key)?;
        // An entry that came and went between commits leaves no trace, so churn costs no memory.
        if !*self.changed.entry(key.clone()).or_insert(true) {
            self.changed.remove(key);
        }
        Some(*value)
    }

    pub fn remove_if(&mut self, mut doomed: impl FnMut(&K, &V) -> bool) {
        let keys: Vec<K> =
            self.iter().filter(|(key, value)| doomed(key, value)).map(|(key, _)| key.clone()).collect();
        for key in keys {
            self.remove(&key);
        }
    }

    /// For a limit inside one entry.
    pub fn count_limit_hit(&mut self) {
        self.limit_hits += 1;
    }
}

impl<K: Ord + Serialize + DeserializeOwned, V: Wire> Stored for Table<K, V> {
    fn take_changes(&mut self, changes: &mut Vec<StateChange>) {
        for key in std::mem::take(&mut self.changed).into_keys() {
            let value = self.entries.get(&key).map(|value| wire::encode(&**value));
            changes.push(StateChange { key: stored_key(self.name, &key), value });
        }
    }

    fn restore(&mut self, key: &str, value: &[u8]) -> Result<bool, DecodeError> {
        let Some(key) = own_key(self.name, key) else {
            return Ok(false);
        };
        let value = wire::decode(value)?;
        let key =
            serde_json::from_str(key).map_err(|reason| DecodeError::Malformed { name: V::NAME, reason })?;
        self.entries.insert(key, Box::new(value));
        Ok(true)
    }

    fn take_limit_hits(&mut self) -> (&'static str, u64) {
        (self.name, std::mem::take(&mut self.limit_hits))
    }

    fn size(&self) -> (&'static str, usize) {
        (self.name, self.entries.len())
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
    fn a_full_table_refuses_new_keys_and_counts_them() {
        let mut table = Table::new("t", 1);
        assert!(table.put(1, Count { n: 1 }));
        assert!(!table.put(2, Count { n: 1 }));
        assert!(table.put(1, Count { n: 2 }));
        assert_eq!(table.take_limit_hits(), ("t", 1));
        assert_eq!(table.take_limit_hits(), ("t", 0));
    }
}
