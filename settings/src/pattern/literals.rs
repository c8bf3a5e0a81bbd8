//! The fixed text that a regular expression cannot match without.
//!
//! `regex-syntax` extracts only prefixes and suffixes, and spells out every mixture of case.

use std::cmp::Reverse;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// The most characters that a class may hold, and texts that a sequence may spell, to be written out.
const WIDEST_CLASS: usize = 4;
const MOST_SPELLINGS: usize = 48;
/// Beyond this length a literal is rare enough, and fewer are better than longer.
const LONG_ENOUGH: usize = 12;
/// The long s and the Kelvin sign, which `(?i)` takes for `s` and `k`.
const LOOKALIKES: [(char, char); 2] = [('\u{17f}', 's'), ('\u{212a}', 'k')];

/// Every match holds one of these, whatever the case of its ASCII letters. The empty text is in every match.
#[derive(Clone, Debug)]
pub struct Literals(Vec<String>);

impl Literals {
    pub(super) fn of(hir: &Hir) -> Self {
        let mut all = known(hir).texts;
        all.sort_by_key(String::len);
        let mut needed: Vec<String> = Vec::new();
        for text in all {
            if !needed.iter().any(|shorter| text.contains(shorter)) {
                needed.push(text);
            }
        }
        Self(needed)
    }

    /// For a pattern that is compiled without Unicode.
    pub fn of_bytes_pattern(source: &str) -> Self {
        let hir = ParserBuilder::new().unicode(false).utf8(false).build().parse(source);
        Self::of(&hir.unwrap_or_else(|_| Hir::empty()))
    }

    /// In lower case.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether the pattern could match in `text`.
    pub fn allow(&self, text: &str) -> bool {
        if self.iter().any(str::is_empty) || has_lookalike(text) {
            return true;
        }
        let text = text.to_ascii_lowercase();
        self.iter().any(|literal| text.contains(literal))
    }
}

/// Literals say nothing about such a text.
pub(super) fn has_lookalike(text: &str) -> bool {
    !text.is_ascii() && LOOKALIKES.iter().any(|(odd, _)| text.contains(*odd))
}

/// What a part of a pattern matches: one of `texts` if it is `whole`, and otherwise something that holds one.
struct Known {
    texts: Vec<String>,
    whole: bool,
}

impl Known {
    fn empty(whole: bool) -> Self {
        Self { texts: vec![String::new()], whole }
    }

    fn worth(&self) -> impl Ord + use<> {
        let shortest = self.texts.iter().map(String::len).min().unwrap_or(usize::MAX);
        (shortest.min(LONG_ENOUGH), Reverse(self.texts.len()), shortest)
    }
}

fn known(hir: &Hir) -> Known {
    let whole = |texts: Option<Vec<String>>| match texts {
        Some(texts) => Known { texts, whole: true },
        None => Known::empty(false),
    };
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Known::empty(true),
        HirKind::Literal(bytes) => {
            whole(str::from_utf8(&bytes.0).ok().map(|it| vec![it.to_ascii_lowercase()]))
        }
        HirKind::Class(class) => whole(members(class)),
        HirKind::Capture(group) => known(&group.sub),
        HirKind::Repetition(times) => match (times.min, times.max) {
            (0, Some(1)) => either([known(&times.sub), Known::empty(true)]),
            (0, _) => Known::empty(false),
            _ => Known { whole: false, ..known(&times.sub) },
        },
        HirKind::Alternation(branches) => either(branches.iter().map(known)),
        HirKind::Concat(parts) => sequence(parts),
    }
}

fn members(class: &Class) -> Option<Vec<String>> {
    let enough = 3 * WIDEST_CLASS + 1;
    let mut members: Vec<char> = match class {
        Class::Unicode(class) => class.iter().flat_map(|it| it.start()..=it.end()).take(enough).collect(),
        Class::Bytes(class) if class.is_ascii() => {
            class.iter().flat_map(|it| it.start()..=it.end()).map(char::from).take(enough).collect()
        }
        Class::Bytes(_) => return None,
    };
    for member in &mut members {
        let plain = LOOKALIKES.iter().find(|(odd, _)| odd == member).map(|(_, plain)| *plain);
        *member = plain.unwrap_or(member.to_ascii_lowercase());
    }
    members.sort_unstable();
    members.dedup();
    (members.len() <= WIDEST_CLASS).then(|| members.iter().map(char::to_string).collect())
}

fn either(branches: impl IntoIterator<Item = Known>) -> Known {
    let mut all = Known { texts: Vec::new(), whole: true };
    for branch in branches {
        all.whole &= branch.whole;
        all.texts.extend(branch.texts);
    }
    all
}

/// The best among the runs of whole parts and the other parts.
fn sequence(parts: &[Hir]) -> Known {
    let mut closed = Vec::new();
    let mut run = Known::empty(true);
    for part in parts.iter().map(known) {
        if !part.whole {
            closed.extend([std::mem::replace(&mut run, Known::empty(true)), part]);
        } else if let [only] = &part.texts[..] {
            run.texts.iter_mut().for_each(|text| text.push_str(only));
        } else if run.texts.len() * part.texts.len() > MOST_SPELLINGS {
            closed.push(std::mem::replace(&mut run, part));
        } else {
            let longer = |head| part.texts.iter().map(move |tail| [head, tail.as_str()].concat());
            run.texts = run.texts.iter().map(String::as_str).flat_map(longer).collect();
        }
    }
    match closed.into_iter().max_by_key(Known::worth) {
        None => run,
        Some(best) => Known { whole: false, ..std::cmp::max_by_key(best, run, Known::worth) },
    }
}
