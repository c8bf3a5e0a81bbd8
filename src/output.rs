//! What the commands that run once print.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, ErrorKind, Write};

use anyhow::Context;
use keelwatch_model::{Change, Incident, wire};
use keelwatch_notify::{one_line, terminal};
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// As a person reads it
    #[default]
    Text,
    /// One JSON object per line, and nothing else
    Json,
}

/// Standard output. Once its reader has gone, as `head` does, the rest is discarded.
pub struct Output {
    format: Format,
    closed: bool,
    /// Each open incident as it was last shown in text.
    shown: HashMap<String, Incident>,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format, closed: false, shown: HashMap::new() }
    }

    pub fn text() -> Self {
        Self::new(Format::Text)
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// Prints a paragraph for people; JSON output leaves it out.
    pub fn prose(&mut self, text: &str) -> anyhow::Result<()> {
        match self.format {
            Format::Text => self.check(writeln!(anstream::stdout().lock(), "{text}\n")),
            Format::Json => Ok(()),
        }
    }

    /// Prints `text` and a line ending, whatever the format.
    pub fn line(&mut self, text: impl fmt::Display) -> anyhow::Result<()> {
        self.check(writeln!(io::stdout(), "{text}"))
    }

    /// Prints a table, or each row as JSON. `none` is what people are told in place of an empty table.
    pub fn list<T: Serialize, const N: usize>(
        &mut self,
        rows: &[T],
        none: &str,
        headings: [&str; N],
        cells: impl Fn(&T) -> [String; N],
    ) -> anyhow::Result<()> {
        match self.format {
            Format::Json => rows.iter().try_for_each(|row| self.line(serde_json::to_string(row)?))?,
            Format::Text if rows.is_empty() => note(none),
            Format::Text => self.line(table(headings, rows.iter().map(cells)))?,
        }
        Ok(())
    }

    pub fn incident(&mut self, incident: &Incident) -> anyhow::Result<()> {
        match self.format {
            Format::Text if self.shown.get(&incident.id).is_some_and(|shown| is_repeat(shown, incident)) => {
                Ok(())
            }
            Format::Text => {
                if incident.is_open() {
                    self.shown.insert(incident.id.clone(), incident.clone());
                } else {
                    self.shown.remove(&incident.id);
                }
                self.prose(terminal::render(incident, terminal::WIDTH).trim_end())
            }
            Format::Json => {
                let mut line = wire::encode(incident);
                line.push(b'\n');
                self.check(io::stdout().write_all(&line))
            }
        }
    }

    fn check(&mut self, written: io::Result<()>) -> anyhow::Result<()> {
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                self.closed = true;
                Ok(())
            }
            other => other.context("cannot write to standard output"),
        }
    }
}

/// Whether only counts and wording have changed, which is not worth reading the whole alert again.
fn is_repeat(shown: &Incident, next: &Incident) -> bool {
    fn gist(incident: &Incident) -> impl PartialEq {
        let Incident { severity, escalation, cause, chain, affected, .. } = incident;
        let chain: Vec<_> = chain.iter().map(|link| &link.signature).collect();
        let affected: Vec<_> = affected.iter().map(|affected| &affected.object).collect();
        (severity, escalation, &cause.signature, &cause.object, chain, affected)
    }
    next.change == Change::Updated && gist(shown) == gist(next)
}

/// Aligned columns, with no line ending after the last row.
pub fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows = rows.map(|row| row.map(|cell| one_line(&cell)));
    let rows: Vec<[String; N]> = [headings.map(str::to_owned)].into_iter().chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let pad = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width - cell.chars().count());
        row.iter().zip(widths).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic when nobody is reading.
pub fn note(line: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// `1 message`, `2 messages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
