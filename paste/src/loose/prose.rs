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

/// Judges the paragraphs of one stretch of text. Programs print sentences too, so a plain one is a person's only
/// where no output has begun, or where a person is known to be writing.
pub(super) struct Talk<'a> {
    lines: &'a [Line],
    has_person: Option<bool>,
    has_output: bool,
}

impl<'a> Talk<'a> {
    pub fn new(lines: &'a [Line]) -> Self {
        Self { lines, has_person: None, has_output: false }
    }

    /// The part of a paragraph that a program printed. `asked` is whether a command asked for a log, and `first`
    /// whether this is the beginning of its answer.
    pub fn output_within(&mut self, paragraph: &[Line], asked: bool, first: bool) -> Range<usize> {
        let lines = &paragraph
            [..paragraph.len() - usize::from(paragraph.last().is_some_and(|it| it.text.is_empty()))];
        let is_said = |line: &&Line| line.stamp.is_none() && is_sentence(&line.text) && !is_printed(line);
        let leading = if first { 0 } else { lines.iter().take_while(is_said).count() };
        let trailing = lines[leading..].iter().skip(usize::from(first)).rev().take_while(is_said).count();
        let end = lines.len() - trailing;
        let opens =
            !asked && !self.has_output && lines[..leading].iter().any(|it| it.text.ends_with([':', '.']));
        if opens {
            self.has_person = Some(true);
        }
        let mut is_talk =
            |run: &[Line]| !run.is_empty() && (run.iter().any(is_written) || self.has_person(asked));
        let start = if is_talk(&lines[..leading]) { leading } else { 0 };
        let end = if is_talk(&lines[end..]) { end } else { lines.len() };
        self.has_output |= start < end;
        start..end
    }

    /// In the answer to a command, one personal word elsewhere is too little to go by.
    fn has_person(&mut self, asked: bool) -> bool {
        !asked && *self.has_person.get_or_insert_with(|| self.lines.iter().any(is_written))
    }
}

pub(super) fn is_written(line: &Line) -> bool {
    line.stamp.is_none() && Shape::of(&line.text) == Shape::Prose && !is_printed(line)
}

pub(super) fn is_printed(line: &Line) -> bool {
    let text = line.text.as_str();
    line.stamp.is_some()
        || Shape::of(text) == Shape::Output
        || journal::is_state(text)
        || super::refusal::event(text).is_some()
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
