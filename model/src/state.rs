//! How a stateful stage describes its memory to the bus.

use std::collections::{BTreeMap, btree_map};
use std::iter::Map;

use crate::Packed;

/// One entry of a stage's state that changed since the last commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateChange {
    pub key: String,
    /// `None` removes the entry.
    pub value: Option<Vec<u8>>,
}

/// The latest value of each entry, on its way back into a stage. The values are packed, since those of a large
/// cluster would otherwise take more memory than the stage itself.
#[derive(Debug, Default)]
pub struct StoredState(BTreeMap<String, Packed>);

impl StoredState {
    pub fn insert(&mut self, key: String, value: &[u8]) {
        // Entries with similar keys have similar values.
        let before = self.0.range::<String, _>(..=&key).next_back();
        let packed = Packed::new(value, before.or_else(|| self.0.first_key_value()).map(|(_, like)| like));
        self.0.insert(key, packed);
    }

    pub fn remove(&mut self, key: &str) -> Option<Vec<u8>> {
        self.0.remove(key).as_ref().map(Packed::unpack)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl FromIterator<(String, Vec<u8>)> for StoredState {
    fn from_iter<All: IntoIterator<Item = (String, Vec<u8>)>>(entries: All) -> Self {
        let mut state = Self::default();
        entries.into_iter().for_each(|(key, value)| state.insert(key, &value));
        state
    }
}

/// In the order of the keys.
impl IntoIterator for StoredState {
    type Item = (String, Vec<u8>);
    type IntoIter = Map<btree_map::IntoIter<String, Packed>, fn((String, Packed)) -> Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().map(|(key, value)| (key, value.unpack()))
    }
}
