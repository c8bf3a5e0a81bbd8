//! A description's keys with their values.

use crate::kubectl::text::{field, shown};

pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a str,
    /// The lines beneath it, without blanks and elisions.
    pub below: Vec<&'a str>,
    pub indent: usize,
}

#[derive(Default)]
pub struct Fields<'a>(pub Vec<Field<'a>>);

impl<'a> Field<'a> {
    /// The value and the lines beneath it.
    pub fn lines(&self) -> impl Iterator<Item = &'a str> + '_ {
        std::iter::once(self.value).chain(self.below.iter().map(|line| line.trim_ascii())).filter_map(shown)
    }
}

impl<'a> Fields<'a> {
    pub fn find(&self, key: &str) -> Option<&Field<'a>> {
        self.0.iter().find(|field| field.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        shown(self.find(key)?.value)
    }

    pub fn lines<'s>(&'s self, key: &str) -> impl Iterator<Item = &'a str> + use<'a, 's> {
        self.find(key).into_iter().flat_map(Field::lines)
    }

    /// The lines under `key` that are `key: value` themselves.
    pub fn pairs<'s>(&'s self, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a, 's> {
        self.lines(key).filter_map(field)
    }

    pub fn below(&self, key: &str, inner: &str) -> Option<&'a str> {
        self.pairs(key).find(|(key, _)| *key == inner).and_then(|(_, value)| shown(value))
    }
}
