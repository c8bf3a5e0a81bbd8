//! A value that is worked out from the fields beside it when it is first needed.

use std::cell::OnceCell;

/// It is not stored, not compared and not cloned, so a changed copy of its holder starts afresh.
#[derive(Debug)]
pub(crate) struct Derived<T>(OnceCell<T>);

impl<T> Derived<T> {
    pub fn get(&self, derive: impl FnOnce() -> T) -> &T {
        self.0.get_or_init(derive)
    }
}

impl<T> Default for Derived<T> {
    fn default() -> Self {
        Self(OnceCell::new())
    }
}

impl<T> Clone for Derived<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> PartialEq for Derived<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
