//! Regular expressions: checked when they are read, and compiled when a text first needs them.

mod literals;
mod sieve;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

pub use literals::Literals;
pub use sieve::Sieve;

/// A pattern that weighs less is far below the `regex` crate's size limit.
const SURELY_SMALL: usize = 10_000;

thread_local! {
    static TRUSTING: Cell<bool> = const { Cell::new(false) };
}

/// A regular expression in the syntax of the `regex` crate.
#[derive(Clone)]
pub struct Pattern(Arc<Checked>);

#[derive(Default)]
struct Checked {
    source: String,
    outline: OnceLock<Outline>,
    /// For ASCII text, in which it finds the same. It costs a small part of the other's time and memory.
    ascii: OnceLock<Option<Regex>>,
    unicode: OnceLock<Regex>,
}

/// What is known of a pattern without compiling it.
struct Outline {
    names: Vec<String>,
    literals: Literals,
}

impl Outline {
    fn of(hir: &Hir) -> Self {
        let mut names = Vec::new();
        add_names(hir, &mut names);
        Self { names, literals: Literals::of(hir) }
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}

impl Pattern {
    /// The patterns that `read` reads are not looked at until they are used, and a bad one then panics. So it is
    /// only for text that is part of the program.
    pub fn trusting<T>(read: impl FnOnce() -> T) -> T {
        let before = TRUSTING.replace(true);
        let result = read();
        TRUSTING.set(before);
        result
    }

    pub fn as_str(&self) -> &str {
        &self.0.source
    }

    pub fn literals(&self) -> &Literals {
        &self.outline().literals
    }

    /// The names of its groups.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.outline().names.iter().map(String::as_str)
    }

    pub fn is_match(&self, text: &str) -> bool {
        let compiled =
            if text.is_ascii() { self.0.ascii.get().is_some() } else { self.0.unicode.get().is_some() };
        (compiled || self.literals().allow(text)) && self.regex(text).is_match(text.as_bytes())
    }

    /// The named groups that take part in the first match.
    pub fn groups<'t>(&self, text: &'t str) -> impl Iterator<Item = (&str, &'t str)> {
        let found =
            if self.outline().names.is_empty() { None } else { self.regex(text).captures(text.as_bytes()) };
        self.names().filter_map(move |name| Some((name, text.get(found.as_ref()?.name(name)?.range())?)))
    }

    /// Of each match, the place of `group`, or of the whole where that takes no part.
    pub fn spans(&self, text: &str, group: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.regex(text).captures_iter(text.as_bytes());
        matches.map(move |found| found.name(group).unwrap_or_else(|| found.get_match()).range())
    }

    fn outline(&self) -> &Outline {
        let parse = || regex_syntax::parse(self.as_str()).expect("a trusted pattern is valid");
        self.0.outline.get_or_init(|| Outline::of(&parse()))
    }

    fn regex(&self, text: &str) -> &Regex {
        let Checked { source, ascii, unicode, .. } = &*self.0;
        let build = |unicode| RegexBuilder::new(source).unicode(unicode).size_limit(usize::MAX).build();
        if text.is_ascii()
            && let Some(regex) = ascii.get_or_init(|| source.is_ascii().then(|| build(false).ok()).flatten())
        {
            return regex;
        }
        unicode.get_or_init(|| build(true).expect("the syntax has been checked, and the size has no limit"))
    }
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unchecked = Checked { source: text.to_owned(), ..Checked::default() };
        if TRUSTING.get() {
            return Ok(Self(Arc::new(unchecked)));
        }
        let refusal = |error: &dyn ToString| {
            // The crate's message draws the pattern over several lines and ends with the reason.
            let error = error.to_string();
            let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!(
                "`{text}` is not a valid regular expression: {reason}; to match a character such as ( [ * or ? \
                 itself, put a backslash before it"
            )
        };
        let hir = regex_syntax::parse(text).map_err(|error| refusal(&error))?;
        if weight(&hir) > SURELY_SMALL {
            regex::Regex::new(text).map_err(|error| refusal(&error))?;
        }
        Ok(Self(Arc::new(Checked { outline: Outline::of(&hir).into(), ..unchecked })))
    }
}

crate::text_setting!(Pattern, "a regular expression");

fn add_names(hir: &Hir, names: &mut Vec<String>) {
    if let HirKind::Capture(group) = hir.kind() {
        names.extend(group.name.as_deref().map(str::to_owned));
    }
    hir.kind().subs().iter().for_each(|part| add_names(part, names));
}

/// Roughly the states that it compiles to.
fn weight(hir: &Hir) -> usize {
    let parts = hir.kind().subs().iter().map(weight).fold(1, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len() + if class.is_ascii() { 0 } else { 30 },
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        HirKind::Repetition(times) => parts.saturating_mul(times.max.unwrap_or(times.min).max(1) as usize),
        _ => parts,
    }
}
