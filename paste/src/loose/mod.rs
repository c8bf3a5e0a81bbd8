//! Reads the lines that are not kubectl's: logs, journals, bare Events, and the prose between them.

mod prose;
mod units;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::command::{self, Command};
use crate::document::{Seen, Showing};
use crate::hidden;
use crate::logs::{Excerpt, Said, Writer, container, unit_that_wrote};
use crate::shape::{Shape, is_record, tells_of_trouble};
use crate::text::{Line, indent};
use crate::time;
use crate::transcript::Transcript;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Setting {
    /// Any line may be a person's.
    Text,
    /// Set apart as output.
    Code,
    /// One log, saved by a tool.
    Gathered,
}

pub(crate) struct Loose<'a> {
    transcript: &'a mut Transcript,
    setting: Setting,
    logs: BTreeMap<Writer, Vec<Said>>,
    /// Lines that nothing has yet named a writer for, and whether any of them is surely a program's.
    nameless: (Vec<Said>, bool),
    events: Vec<Seen>,
    units: units::Units,
    /// The last sentence, which may say whose log follows.
    sentence: String,
}

impl<'a> Loose<'a> {
    pub fn new(transcript: &'a mut Transcript, setting: Setting) -> Self {
        Self {
            transcript,
            setting,
            logs: BTreeMap::new(),
            nameless: Default::default(),
            events: Vec::new(),
            units: units::Units::default(),
            sentence: String::new(),
        }
    }

    pub fn read(mut self, lines: &[Line]) {
        for paragraph in lines.split_inclusive(|line| line.text.is_empty()) {
            let asked = matches!(
                self.transcript.command,
                Command::Logs(Writer::Container { .. } | Writer::Unit { .. })
            );
            let output = match self.setting {
                Setting::Text => prose::output_within(paragraph, asked, asked && !self.transcript.answered),
                Setting::Code | Setting::Gathered => 0..paragraph.len(),
            };
            for (index, line) in paragraph.iter().enumerate() {
                let interrupts =
                    || self.setting == Setting::Text && !asked && Shape::of(&line.text) == Shape::Prose;
                if line.text.is_empty() || (output.contains(&index) && !interrupts()) {
                    self.output(line);
                } else {
                    self.prose(line);
                }
            }
            if self.transcript.command == Command::Other && self.transcript.answered {
                self.transcript.forget_command();
            }
        }
        self.close_nameless();
        let Self { transcript, logs, events, setting, .. } = self;
        let gathered = setting == Setting::Gathered;
        let excerpts = logs.into_iter().map(|(writer, lines)| Excerpt { writer, gathered, lines });
        transcript.document.excerpts.extend(excerpts);
        if !events.is_empty() {
            transcript.document.showings.push(Showing { seen: events, ..Showing::default() });
        }
    }

    fn prose(&mut self, line: &Line) {
        self.units.end_entry();
        if let Some(command) = command::mentioned(&line.text) {
            self.close_nameless();
            (self.transcript.command, self.transcript.answered) = (command, false);
            return;
        }
        let (events, messages) = prose::quoted(&line.text);
        events.into_iter().for_each(|event| self.event(event, line));
        if Shape::of(&line.text) == Shape::Prose || line.text.ends_with(':') {
            self.close_nameless();
            self.sentence.clone_from(&line.text);
            if self.transcript.answered {
                self.transcript.forget_command();
            }
        }
        self.nameless.1 |= !messages.is_empty();
        self.nameless.0.extend(messages.into_iter().map(|message| said(line, message)));
    }

    fn output(&mut self, line: &Line) {
        let text = line.text.as_str();
        self.transcript.answered |= !text.is_empty();
        if self.of_unit(line) {
            return;
        }
        if let Command::Logs(writer) = &mut self.transcript.command {
            if container::note_choice(text, writer) {
                return;
            }
            if let Some((writer, rest)) = container::prefixed(text, writer) {
                let mut line = Line { text: rest.to_owned(), ..*line };
                line.finish();
                return self.add(&writer, said(&line, &line.text));
            }
            if matches!(writer, Writer::Container { .. }) {
                let writer = writer.clone();
                return if container::is_complaint(text) {
                } else {
                    self.add(&writer, said(line, text))
                };
            }
        }
        let record = is_record(text.trim_start());
        // `Error: ErrImagePull` looks like a record, but a record with a time is a log's.
        if let Some(event) = hidden::bare(text).filter(|_| !record || time::written(text).is_none()) {
            return self.event(event, line);
        }
        let wanted = self.transcript.command != Command::Other || unit_that_wrote(text).is_some();
        if wanted && !container::is_complaint(text) {
            let set_apart = self.setting == Setting::Code && tells_of_trouble(text);
            self.nameless.1 |= set_apart || line.stamp.is_some() || Shape::of(text) == Shape::Output;
            self.nameless.0.push(said(line, text));
        }
    }

    fn add(&mut self, writer: &Writer, said: Said) {
        match self.logs.get_mut(writer) {
            Some(lines) => lines.push(said),
            None if said.text.is_empty() => {}
            None => _ = self.logs.insert(writer.clone(), vec![said]),
        }
    }

    fn event(&mut self, json: Value, line: &Line) {
        self.events.push(Seen { json, lines: vec![line.clone()] });
    }

    /// Gives the nameless lines to the node's program whose wording they have, or to an unknown container.
    fn close_nameless(&mut self) {
        let (mut lines, sure) = std::mem::take(&mut self.nameless);
        let unit = lines.iter().find_map(|line| unit_that_wrote(&line.text));
        let writer = match (unit, &self.transcript.command) {
            (None, _) if !sure => return,
            (Some(unit), _) => Writer::Unit { node: self.transcript.host.clone(), unit: Some(unit) },
            (None, Command::Logs(Writer::Unknown { clue })) => {
                Writer::Unknown { clue: format!("{} {clue}", self.sentence) }
            }
            (None, _) => Writer::Unknown { clue: self.sentence.clone() },
        };
        let shared = lines.iter().filter(|line| !line.text.is_empty()).map(|line| indent(&line.text)).min();
        for mut line in lines.drain(..) {
            line.text.drain(..shared.unwrap_or(0).min(line.text.len()));
            self.add(&writer, line);
        }
    }
}

fn said(line: &Line, text: &str) -> Said {
    let written = line.stamp.or_else(|| time::written(text));
    Said { text: text.to_owned(), number: line.number, written, current: false }
}
