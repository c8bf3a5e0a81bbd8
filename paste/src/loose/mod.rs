//! Reads the lines that are not kubectl's: logs, journals, bare Events, and the prose between them.

mod prose;
mod refusal;
mod units;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::command::Command;
use crate::document::{Seen, Showing};
use crate::hidden;
use crate::logs::{Excerpt, Said, Writer, container, unit_that_wrote};
use crate::shape::{Shape, is_frame, is_record, is_setting, tells_of_trouble};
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
    /// Lines that nothing has yet named a writer for.
    nameless: Vec<Said>,
    /// Whether any of those is surely a program's.
    is_log: bool,
    events: Vec<Seen>,
    /// The line before was part of the last of them.
    event_is_open: bool,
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
            nameless: Vec::new(),
            is_log: false,
            events: Vec::new(),
            event_is_open: false,
            units: units::Units::default(),
            sentence: String::new(),
        }
    }

    pub fn read(mut self, lines: &[Line]) {
        let mut talk = prose::Talk::new(lines);
        for paragraph in lines.split_inclusive(|line| line.text.is_empty()) {
            let asked = self.asked().is_some();
            let output = match self.setting {
                Setting::Text if self.transcript.carried && !paragraph.iter().any(prose::is_printed) => 0..0,
                Setting::Text => talk.output_within(paragraph, asked, asked && !self.transcript.answered),
                Setting::Code | Setting::Gathered => 0..paragraph.len(),
            };
            for (index, line) in paragraph.iter().enumerate() {
                let interrupts = || self.setting == Setting::Text && !asked && prose::is_written(line);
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
        self.finish();
    }

    /// Reads the sentence that named the command, and may quote its answer.
    pub fn read_sentence(mut self, line: &Line) {
        self.quotations(line, self.asked().cloned());
        self.finish();
    }

    /// The writer whose log the command asked for.
    fn asked(&self) -> Option<&Writer> {
        match &self.transcript.command {
            Command::Logs(writer @ (Writer::Container { .. } | Writer::Unit { .. })) => Some(writer),
            _ => None,
        }
    }

    fn finish(mut self) {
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
        self.event_is_open = false;
        self.units.end_entry();
        // It introduces something else.
        if line.text.trim_end_matches('*').ends_with([':', '：']) || line.text.starts_with('#') {
            self.close_nameless();
            self.sentence.clone_from(&line.text);
            if self.transcript.answered {
                self.transcript.forget_command();
            }
        }
        self.quotations(line, None);
    }

    fn quotations(&mut self, line: &Line, writer: Option<Writer>) {
        let (events, messages) = prose::quoted(&line.text);
        events.into_iter().for_each(|event| self.event(event, line));
        for message in messages {
            match &writer {
                Some(writer) => self.add(writer, said(line, message)),
                None => {
                    self.nameless.push(said(line, message));
                    self.is_log = true;
                }
            }
        }
    }

    fn output(&mut self, line: &Line) {
        let text = line.text.as_str();
        self.transcript.answered |= !text.is_empty();
        let was_open = std::mem::take(&mut self.event_is_open);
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
                return match container::is_complaint(text) {
                    true if self.setting == Setting::Gathered || self.logs.contains_key(&writer) => {}
                    true => self.transcript.forget_command(),
                    false => self.add(&writer, said(line, text)),
                };
            }
        }
        if let Some(event) = refusal::event(text) {
            self.event(event, line);
            // The reasons may follow as a list.
            self.event_is_open = text.ends_with(':');
            return;
        }
        let record = is_record(text.trim_start());
        // `Error: ErrImagePull` looks like a record, but a record with a time is a log's.
        if let Some(event) = hidden::bare(text).filter(|_| !record || time::written(text).is_none()) {
            self.event(event, line);
            self.event_is_open = true;
            return;
        }
        // The output of a mount helper or a plugin makes a message several lines long.
        if was_open && !record && !text.is_empty() && self.extend_event(text) {
            self.event_is_open = true;
            return;
        }
        let wanted = self.transcript.command != Command::Other || unit_that_wrote(text).is_some();
        if wanted && !container::is_complaint(text) {
            let set_apart = self.setting == Setting::Code
                && tells_of_trouble(text)
                && !is_setting(text)
                && !text.trim_start().starts_with('#');
            self.is_log |= set_apart || line.stamp.is_some() || Shape::of(text) == Shape::Output;
            self.nameless.push(said(line, text));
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
        self.events.push(Seen { json, lines: vec![line.beginning()] });
    }

    fn extend_event(&mut self, text: &str) -> bool {
        const LONGEST: usize = 4000;
        match self.events.last_mut().and_then(|event| event.json.get_mut("message")) {
            Some(Value::String(message)) if message.len() < LONGEST && !is_frame(text) => {
                message.extend(["\n", text])
            }
            _ => return false,
        }
        true
    }

    /// Gives the nameless lines to the node's program whose wording they have, or to an unknown container.
    fn close_nameless(&mut self) {
        let (lines, sure) = (std::mem::take(&mut self.nameless), std::mem::take(&mut self.is_log));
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
        for mut line in lines {
            line.text.drain(..shared.unwrap_or(0).min(line.text.len()));
            self.add(&writer, line);
        }
    }
}

fn said(line: &Line, text: &str) -> Said {
    let written = line.stamp.or_else(|| time::written(text));
    Said { text: text.to_owned(), number: line.number, written, current: false }
}
