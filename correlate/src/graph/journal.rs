//! What has changed in the graph and what a conclusion read of it, so that the conclusion can be kept.

use std::cell::RefCell;

use keelwatch_model::ObjectRef;

use super::index::Key;
use super::{Graph, Tag};
use crate::hash::HashSet;

/// What the surveys examine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Object(ObjectRef),
    /// The pods of one family that are given an address.
    Callers(Key),
}

#[derive(Default)]
pub(crate) struct Changes {
    keys: HashSet<Key>,
    /// Those that may be new.
    pub subjects: HashSet<Subject>,
}

/// Everything that was read on the way to a conclusion.
pub(crate) struct Grounds(Box<[Key]>);

impl Changes {
    pub fn touch(&self, grounds: &Grounds) -> bool {
        grounds.0.iter().any(|key| self.keys.contains(key))
    }
}

#[derive(Default)]
pub(super) struct Journal {
    changes: Changes,
    reading: RefCell<Option<Vec<Key>>>,
}

impl Journal {
    pub fn changed(&mut self, key: Key) {
        self.changes.keys.insert(key);
    }

    pub fn introduce(&mut self, subject: Subject) {
        self.changes.subjects.insert(subject);
    }

    pub fn read(&self, key: impl FnOnce() -> Key) {
        if let Some(keys) = &mut *self.reading.borrow_mut() {
            keys.push(key());
        }
    }

    /// Looks for one of many. What it passes over has no bearing on a find, so only the find is noted.
    pub fn any<T>(&self, mut all: impl Iterator<Item = T>, is_it: impl Fn(T) -> bool) -> bool {
        let length = || self.reading.borrow().as_ref().map_or(0, Vec::len);
        let (start, mut passed) = (length(), 0);
        let found = all.any(|each| {
            passed = length();
            is_it(each)
        });
        if let Some(keys) = self.reading.borrow_mut().as_mut().filter(|_| found) {
            keys.drain(start..passed);
        }
        found
    }
}

impl Graph {
    /// Since the last call.
    pub fn take_journal(&mut self) -> Changes {
        std::mem::take(&mut self.store.journal.changes)
    }

    /// The conclusion stands until a change touches its grounds, provided that it read nothing but the graph.
    pub fn with_grounds<T>(&self, conclude: impl FnOnce() -> T) -> (T, Grounds) {
        self.store.journal.reading.replace(Some(Vec::new()));
        let conclusion = conclude();
        let mut keys = self.store.journal.reading.take().unwrap_or_default();
        keys.sort_unstable();
        keys.dedup();
        (conclusion, Grounds(keys.as_slice().into()))
    }

    pub(super) fn note_reading(&self, tag: Tag<'_>) {
        self.store.journal.read(|| self.store.key(tag));
    }
}
