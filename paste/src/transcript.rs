//! Divides a file into commands and what each of them printed.

use crate::command::{self, Command, Typed};
use crate::document::{Document, Seen, Showing};
use crate::json::is_event;
use crate::kubectl::{self, Hint, Output};
use crate::logs::{Writer, container};
use crate::loose::{Loose, Setting};
use crate::text::{self, Line};

/// Within a log, only what begins like this can be kubectl's output.
const HEADINGS: [&str; 8] =
    ["Name:  ", "Name:\t", "Events:", "NAME ", "NAMESPACE ", "LAST SEEN ", "apiVersion:", "Type  "];

pub(crate) fn read(name: &str, text: &str) -> Document {
    let (of_file, gathered) = command::of_path(name);
    let mut transcript = Transcript {
        document: Document { name: name.to_owned(), ..Document::default() },
        command: of_file.clone(),
        of_file,
        answered: false,
        carried: false,
        host: None,
    };
    if let (Command::Logs(writer), true) = (&transcript.command, gathered) {
        transcript.gathered(writer.clone(), text::lines(text));
    } else {
        transcript.mixed(text);
    }
    transcript.document
}

pub(crate) struct Transcript {
    pub document: Document,
    /// The command whose output is being read.
    pub command: Command,
    /// Whether it has printed anything. Until it has, it holds across the end of a block.
    pub answered: bool,
    /// The machine of the last prompt that named one.
    pub host: Option<String>,
    /// The command stood in an earlier block, so a sentence may come before its answer.
    pub carried: bool,
    of_file: Command,
}

impl Transcript {
    /// Text that may hold the logs of a dump, which are taken as they are.
    fn mixed(&mut self, text: &str) {
        let (mut rest, mut passed) = (text.trim_start_matches('\u{feff}'), 0);
        let renumber =
            |lines: &mut [Line], passed: usize| lines.iter_mut().for_each(|line| line.number += passed);
        let count = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        loop {
            let (before, log, after) = container::split_dump(rest);
            for mut block in text::blocks(before) {
                renumber(&mut block.lines, passed);
                self.block(&block.lines, block.code);
            }
            let Some((writer, log)) = log else { return };
            let mut lines = text::lines(log);
            renumber(&mut lines, passed + count(before) + 1);
            self.gathered(writer, lines);
            passed += count(&rest[..rest.len() - after.len()]);
            rest = after;
        }
    }

    fn gathered(&mut self, writer: Writer, mut lines: Vec<Line>) {
        lines.iter_mut().for_each(Line::finish);
        let asked = std::mem::replace(&mut self.command, Command::Logs(writer));
        Loose::new(self, Setting::Gathered).read(&lines);
        self.command = asked;
    }

    pub fn forget_command(&mut self) {
        self.ask(self.of_file.clone());
    }

    fn ask(&mut self, command: Command) {
        (self.command, self.answered, self.carried) = (command, false, false);
    }

    fn block(&mut self, lines: &[Line], code: bool) {
        let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        let (mut start, mut index) = (0, 0);
        while index < texts.len() {
            let Some(Typed { command, host, taken }) = command::read(&texts[index..]) else {
                index += 1;
                continue;
            };
            self.section(&lines[start..index], &texts[start..index], code);
            self.ask(command);
            self.host = host.or(self.host.take());
            index += taken;
            start = index;
        }
        self.section(&lines[start..], &texts[start..], code);
        if self.answered {
            self.forget_command();
        }
        self.carried = self.command != self.of_file;
    }

    /// The lines between two prompts.
    fn section(&mut self, lines: &[Line], texts: &[&str], code: bool) {
        let setting = if code { Setting::Code } else { Setting::Text };
        let (mut start, mut index) = (0, 0);
        let mut table = None;
        while index < texts.len() {
            if !code && let Some(command) = command::mentioned(texts[index]) {
                Loose::new(self, setting).read(&lines[start..index]);
                self.ask(command);
                Loose::new(self, setting).read_sentence(&lines[index]);
                index += 1;
                (start, table) = (index, None);
                continue;
            }
            let Some(output) = self.recognise(&texts[index..]) else {
                index += 1;
                continue;
            };
            Loose::new(self, setting).read(&lines[start..index]);
            let end = (index + output.taken.max(1)).min(texts.len());
            table = self.show(output, &lines[index..end], table);
            (start, index) = (end, end);
        }
        Loose::new(self, setting).read(&lines[start..]);
    }

    fn recognise(&self, texts: &[&str]) -> Option<Output> {
        let first = texts.first().filter(|first| !first.is_empty())?;
        match &self.command {
            Command::Show(hint) => kubectl::recognise(texts, hint),
            Command::Logs(Writer::Container { .. })
                if !HEADINGS.iter().any(|heading| first.trim_start().starts_with(heading)) =>
            {
                None
            }
            _ => kubectl::recognise(texts, &Hint::default()),
        }
    }

    /// `table` is the showing that ended in Events before it. Rows with no heading of their own go on with it,
    /// and so have the same subject.
    fn show(&mut self, output: Output, lines: &[Line], table: Option<usize>) -> Option<usize> {
        if matches!(self.command, Command::Show(_)) {
            self.answered = true;
        } else {
            self.forget_command();
        }
        let continues = output.sightings.first().is_some_and(|it| it.first == 0 && is_event(&it.json));
        let showings = &mut self.document.showings;
        let position = table.filter(|_| continues).unwrap_or_else(|| {
            showings.push(Showing::default());
            showings.len() - 1
        });
        let showing = &mut showings[position];
        showing.seen.extend(output.sightings.into_iter().map(|sighting| {
            Seen {
                lines: lines
                    .get(sighting.first..=sighting.last)
                    .unwrap_or(&lines[..1])
                    .iter()
                    .map(Line::beginning)
                    .collect(),
                json: sighting.json,
            }
        }));
        showing.listings.extend(output.listings);
        showing.clue = showing.clue.max(output.clues.into_iter().max());
        showing.seen.last().is_some_and(|seen| is_event(&seen.json)).then_some(position)
    }
}
