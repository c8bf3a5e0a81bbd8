//! Finds the file and line that a piece of evidence was read from.

use std::collections::HashMap;

use keelwatch_model::{Evidence, EvidenceSource, ObjectRef, Timestamp};

use crate::text::{Line, head};

/// Evidence may be cut, redacted or part of a line, so only this much of its beginning is compared.
const COMPARED_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct Places {
    pub(crate) files: Vec<String>,
    /// The fullest sighting first.
    pub(crate) objects: HashMap<ObjectRef, Vec<Passage>>,
    pub(crate) events: Vec<(ObjectRef, String, Passage)>,
    /// No two lines of one log have the same time.
    pub(crate) logs: Vec<(ObjectRef, Vec<LogPlace>)>,
}

#[derive(Debug)]
pub(crate) struct Passage {
    pub file: usize,
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub(crate) struct LogPlace {
    pub at: Timestamp,
    pub file: usize,
    pub line: usize,
    pub text: String,
}

impl LogPlace {
    pub fn new(at: Timestamp, file: usize, line: usize, text: &str) -> Self {
        Self { at, file, line, text: head(text, COMPARED_BYTES).to_owned() }
    }
}

impl Places {
    /// The file's name and the line's number.
    pub fn find(&self, evidence: &Evidence) -> Option<(&str, usize)> {
        let (file, line) = match evidence.source {
            EvidenceSource::Log | EvidenceSource::Journal => self.of_line(evidence),
            EvidenceSource::Event => self.of_event(evidence),
            EvidenceSource::Status => self.of_status(evidence),
        }?;
        Some((self.files.get(file)?, line))
    }

    /// The engine may have given a nameless record its object, so the object only breaks ties.
    fn of_line(&self, evidence: &Evidence) -> Option<(usize, usize)> {
        let candidates = self.logs.iter().filter_map(|(writer, lines)| {
            let place = &lines[lines.binary_search_by_key(&evidence.at, |line| line.at).ok()?];
            Some(((shared(&place.text, &evidence.text), *writer == evidence.object), place))
        });
        candidates.max_by_key(|(fit, _)| *fit).map(|(_, place)| (place.file, place.line))
    }

    fn of_event(&self, evidence: &Evidence) -> Option<(usize, usize)> {
        let fit = |(subject, message, _): &&(ObjectRef, String, Passage)| {
            let message = message.trim_start_matches("(combined from similar events): ");
            (shared(message, &evidence.text), *subject == evidence.object)
        };
        let (.., passage) = self.events.iter().rev().max_by_key(fit).filter(|best| fit(best).0 > 0)?;
        passage.holding(&evidence.text).or_else(|| passage.start())
    }

    fn of_status(&self, evidence: &Evidence) -> Option<(usize, usize)> {
        let passages = self.objects.get(&evidence.object)?;
        // A status is often told as `reason: message`.
        let parts = [evidence.text.as_str()].into_iter().chain(evidence.text.splitn(2, ": "));
        let mut holding = parts.flat_map(|part| passages.iter().filter_map(|passage| passage.holding(part)));
        holding.next().or_else(|| passages.first()?.start())
    }
}

impl Passage {
    fn start(&self) -> Option<(usize, usize)> {
        Some((self.file, self.lines.first()?.number))
    }

    fn holding(&self, text: &str) -> Option<(usize, usize)> {
        // JSON and YAML escape quotes and fold long lines.
        let start = head(text, 40).split(['"', '\'', '\n']).next().filter(|start| start.len() >= 5)?;
        self.lines.iter().find(|line| line.text.contains(start)).map(|line| (self.file, line.number))
    }
}

fn shared(one: &str, other: &str) -> usize {
    one.trim_start().bytes().zip(other.trim_start().bytes()).take_while(|(one, other)| one == other).count()
}
