//! Removing credentials from text while leaving the diagnosis readable.
//!
//! Redaction is idempotent, so a recorded capture replays to the same text. A text that holds nothing costs
//! one pass, which looks for the fixed words of every pattern at once.

mod assignment;
mod key_block;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use keelwatch_model::text::cut_middle;
use keelwatch_settings::Pattern;

pub use key_block::KeyBlock;
pub(crate) use shapes::names_credential;

/// What stands in for a credential.
pub(crate) const MARK: &str = "[redacted]";
/// The most characters of one log line or message that are kept.
const LONGEST_TEXT: usize = 8192;

/// The built-in patterns, which are always on, and the user's.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    patterns: Vec<Pattern>,
}

impl Redactor {
    /// Of a pattern with a group named `secret` only that group is removed, and otherwise the whole match.
    pub fn new(patterns: Vec<Pattern>) -> Self {
        Self { patterns }
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut spans = shapes::find(text);
        for pattern in self.patterns.iter().filter(|pattern| pattern.is_match(text)) {
            spans.extend(pattern.spans(text, "secret"));
        }
        match replace(text, spans) {
            Cow::Owned(redacted) => Cow::Owned(settle(redacted)),
            untouched => untouched,
        }
    }

    pub(crate) fn clean(&self, text: &str) -> String {
        self.cleaned(text).into_owned()
    }

    /// Cleans the next line of a log, of which `block` remembers whether it is inside a private key.
    pub fn clean_line(&self, line: &str, block: &mut KeyBlock) -> String {
        self.cleaned_line(line, block).into_owned()
    }

    /// The same, with no copy of a line that stays as it is.
    pub fn cleaned_line<'a>(&self, line: &'a str, block: &mut KeyBlock) -> Cow<'a, str> {
        match replace(line, block.advance(line)) {
            Cow::Borrowed(line) => self.cleaned(line),
            Cow::Owned(line) => self.clean(&line).into(),
        }
    }

    /// Redacts and then shortens: a cut could leave part of a credential that no pattern would know.
    fn cleaned<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let text = self.redact(text);
        if text.len() <= LONGEST_TEXT { text } else { cut_middle(&text, LONGEST_TEXT).into_owned().into() }
    }
}

/// A mark changes what stands beside it, and that can make another word look like a credential. The user's
/// patterns are not repeated: one of a fixed width would eat its way along the line.
fn settle(mut text: String) -> String {
    const MOST_PASSES: usize = 8;
    for _ in 0..MOST_PASSES {
        match replace(&text, shapes::find(&text)) {
            Cow::Owned(next) if next != text => text = next,
            _ => return text,
        }
    }
    MARK.to_owned()
}

fn replace(text: &str, mut spans: Vec<Range<usize>>) -> Cow<'_, str> {
    spans.retain(|span| !span.is_empty() && !within_mark(text, span));
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let mut redacted = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        let start = text.floor_char_boundary(span.start);
        if start >= done {
            redacted.push_str(&text[done..start]);
            redacted.push_str(MARK);
        }
        done = done.max(text.ceil_char_boundary(span.end));
    }
    redacted.push_str(&text[done..]);
    Cow::Owned(redacted)
}

fn within_mark(text: &str, span: &Range<usize>) -> bool {
    (span.end.saturating_sub(MARK.len())..=span.start)
        .any(|start| text.get(start..).is_some_and(|rest| rest.starts_with(MARK)))
}
