//! The lines of a node's units.

use super::{Loose, said};
use crate::command::Command;
use crate::logs::journal::{self, Entry};
use crate::logs::{Said, Writer, unit_that_wrote};
use crate::shape::is_record;
use crate::text::Line;

#[derive(Default)]
pub(super) struct Units {
    /// The unit whose `systemctl status` is being read, and whether its journal lines have begun.
    status: Option<(String, bool)>,
    /// Who wrote the line before, if it was a journal's.
    last: Option<Writer>,
}

impl Units {
    pub fn end_entry(&mut self) {
        self.last = None;
    }
}

impl Loose<'_> {
    /// Takes the line if it is of a journal or of `systemctl status`.
    pub(super) fn of_unit(&mut self, line: &Line) -> bool {
        let text = line.text.as_str();
        let (asked_node, asked) = match &self.transcript.command {
            Command::Logs(Writer::Unit { node, unit }) => (node.clone(), Some(unit.clone())),
            _ => (None, None),
        };
        let in_container = matches!(self.transcript.command, Command::Logs(Writer::Container { .. }));
        if in_container && self.setting == super::Setting::Gathered {
            return false;
        }
        let status = self.units.status.clone();
        let unit = status.as_ref().map(|(unit, _)| unit.clone()).or(asked.clone().flatten());
        let node = asked_node.or_else(|| self.transcript.host.clone());
        if let Some(entry) = Entry::parse(text).filter(|entry| !in_container || entry.is_of_node()) {
            let node = entry.host.as_deref().map(str::to_owned).or(node);
            let writer = Writer::Unit { node, unit: Some(entry.unit(unit.as_deref())) };
            let own = said(line, &entry.message);
            self.add(&writer, Said { written: entry.written.or(own.written), ..own });
            self.units.last = Some(writer);
            self.units.status = status.map(|(unit, _)| (unit, true));
        } else if let Some(unit) = journal::status_of(text) {
            self.units = Units { status: Some((unit.to_owned(), false)), last: None };
        } else if text.is_empty() {
            self.units.end_entry();
            return asked.is_some();
        } else if unit.is_some() && journal::is_state(text) {
            let state = Said { current: true, written: None, ..said(line, text.trim_start()) };
            self.add(&Writer::Unit { node, unit }, state);
        } else if asked.is_none() && status.is_none() && self.units.last.is_none() {
            return text.starts_with("-- Logs begin") || text.starts_with("-- Journal begins");
        } else if journal::is_remark(text) || status.is_some_and(|(_, journal)| !journal) {
            // Nothing that a rule reads.
        } else if let Some(writer) = self.units.last.clone() {
            self.continue_entry(&writer, line);
        } else if asked.is_some() {
            let unit = unit.or_else(|| unit_that_wrote(text));
            self.add(&Writer::Unit { node, unit }, said(line, text));
        } else {
            return false;
        }
        true
    }

    /// The journal indents a message's later lines, so one that is not indented was broken off by hand.
    fn continue_entry(&mut self, writer: &Writer, line: &Line) {
        const LONGEST: usize = 4000;
        let broken = !line.text.starts_with([' ', '\t']) && !is_record(&line.text);
        let last = self.logs.get_mut(writer).and_then(|lines| lines.last_mut());
        match last.filter(|last| broken && last.text.len() < LONGEST) {
            Some(last) => last.text.extend([" ", &line.text]),
            None => self.add(writer, said(line, line.text.trim_start())),
        }
    }
}
