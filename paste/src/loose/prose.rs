//! Tells a person's sentences from the output among them, and finds the messages that they quote.

use std::ops::Range;

use serde_json::Value;

use crate::hidden;
use crate::logs::journal::{self, Entry};
use crate::logs::{container, unit_that_wrote};
use crate::shape::{Shape, is_sentence, tells_of_trouble};
use crate::text::{Line, head};

const QUOTES: [(char, char); 5] = [('`', '`'), ('«', '»'), ('「', '」'), ('『', '』'), ('"', '"')];
const LONGEST_SENTENCE: usize = 4000;

/// The part of a paragraph that a program printed. `asked` is whether a command asked for a log, and `first`
/// whether this is the beginning of its answer.
pub(super) fn output_within(paragraph: &[Line], asked: bool, first: bool) -> Range<usize> {
    let written = |line: &Line| line.stamp.is_none() && Shape::of(&line.text) == Shape::Prose;
    let blank = |line: &Line| line.text.is_empty();
    let start = if first { 0 } else { paragraph.iter().take_while(|line| written(line)).count() };
    let after = paragraph.iter().rev().take_while(|line| blank(line) || written(line)).count();
    let end = (paragraph.len() - after).max(usize::from(first));
    let Some(lines) = paragraph.get(start..end) else { return 0..0 };
    match lines.iter().position(is_printed) {
        // What leads up to the first sure line is output too, except for the sentence that introduces it.
        Some(sure) if !asked => {
            let introduces = |line: &Line| is_sentence(&line.text) && line.text.ends_with([':', '.']);
            start + lines[..sure].iter().rposition(introduces).map_or(0, |at| at + 1)..end
        }
        None if !first && lines.iter().all(|line| is_sentence(&line.text)) => 0..0,
        _ => start..end,
    }
}

fn is_printed(line: &Line) -> bool {
    let text = line.text.as_str();
    line.stamp.is_some()
        || Shape::of(text) == Shape::Output
        || journal::is_state(text)
        || container::is_complaint(text)
        || Entry::parse(text).is_some()
        || unit_that_wrote(text).is_some()
}

/// The Events and the other error messages that a sentence quotes.
pub(super) fn quoted(sentence: &str) -> (Vec<Value>, Vec<&str>) {
    let sentence = head(sentence, LONGEST_SENTENCE);
    let (mut events, mut messages) = (Vec::new(), Vec::new());
    for span in spans(sentence) {
        match hidden::bare(span) {
            Some(event) => events.push(event),
            None if tells_of_trouble(span)
                && span.split(' ').count() >= 3
                && Shape::of(span) != Shape::Prose =>
            {
                messages.push(span);
            }
            None => {}
        }
    }
    if events.is_empty()
        && let Some(event) = hidden::bare(sentence)
    {
        return (vec![event], Vec::new());
    }
    (events, messages)
}

/// What stands in the first kind of quotation mark that is used, or else after a colon.
fn spans(sentence: &str) -> Vec<&str> {
    let first = QUOTES.iter().filter_map(|&(open, close)| Some((sentence.find(open)?, open, close))).min();
    let colon = [": ", "："].iter().filter_map(|colon| Some(sentence.find(colon)? + colon.len())).min();
    match (first, colon) {
        (Some((at, open, close)), _) if open != '"' || colon.is_none_or(|colon| at <= colon) => {
            let rest = &sentence[at + open.len_utf8()..];
            match open {
                // A message has quotes of its own, so the last one closes it.
                '"' => Vec::from_iter(rest.rsplit_once(close).map(|(span, _)| span)),
                _ => rest.split([open, close]).step_by(2).map(str::trim).collect(),
            }
        }
        (_, Some(colon)) => {
            Vec::from_iter(Some(sentence[colon..].trim()).filter(|rest| Shape::of(rest) == Shape::Output))
        }
        _ => Vec::new(),
    }
}
