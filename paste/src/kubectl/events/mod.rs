//! Event tables, of `describe`, `get events` and `kubectl events`.

mod labelled;
mod message;
mod row;

pub(super) use labelled::fill;
use message::Margin;
pub(super) use row::{Row, Subject};

use super::text::{Words, is_filler, is_rule, key};
use super::time::When;
use super::{Hint, Output, Sighting, Verb, table};

/// The most lines that a message may take.
const LONGEST_MESSAGE: usize = 60;

struct Entry<'a> {
    row: Row<'a>,
    first: usize,
    /// The line on which the message begins.
    message: usize,
    last: usize,
}

pub(super) struct Events<'a> {
    lines: &'a [&'a str],
    entries: Vec<Entry<'a>>,
    margin: Margin,
    pub taken: usize,
}

pub(super) fn recognise(lines: &[&str], hint: &Hint) -> Option<Output> {
    let events = Events::read(lines)?;
    let described = if hint.verb == Verb::Describe { Subject::hinted(hint) } else { Subject::default() };
    let subject = Subject { namespace: hint.namespace.as_deref(), ..described };
    Some(Output { taken: events.taken, sightings: events.sightings(subject, 0), ..Output::default() })
}

impl<'a> Subject<'a> {
    /// The one object that the command named.
    pub fn hinted(hint: &'a Hint) -> Self {
        let name = if let [name] = hint.names.as_slice() { Some(name.as_str()) } else { None };
        Self { kind: hint.kind(), namespace: hint.namespace.as_deref(), name }
    }
}

impl<'a> Events<'a> {
    pub fn read(lines: &'a [&'a str]) -> Option<Self> {
        let header = lines.first().copied().filter(|line| is_header(line));
        let mut events = Self { lines, entries: Vec::new(), margin: Margin::default(), taken: 0 };
        let row_at = |at: usize| {
            let line = lines.get(at)?;
            let row = Row::read(line)
                .or_else(|| labelled::under_header(header?, line).filter(|_| !is_header(line)));
            row.map(|row| (row, 1)).or_else(|| labelled::card(&lines[at..]))
        };
        let mut at = 0;
        if header.is_some() {
            // A narrow terminal wraps the header too.
            let trim =
                |line: &&&str| is_rule(line) || is_filler(line) || "Message".ends_with(line.trim_ascii());
            at = 1 + lines[1..].iter().take(6).take_while(trim).count();
            events.taken = at;
        }
        let mut next = row_at(at);
        while let Some((row, height)) = next.take() {
            let (message, below) = (at + height - 1, at + height);
            events.margin.note(lines[message]);
            let mut end = below;
            while end < lines.len().min(below + LONGEST_MESSAGE) {
                next = row_at(end);
                if next.is_some() || begins_other_output(lines[end]) {
                    break;
                }
                end += 1;
            }
            let gap = &lines[below..end];
            let more = message::continuation(&row, lines[message], gap, next.is_some(), events.margin);
            gap[..more].iter().for_each(|line| events.margin.note(line));
            let text = gap[..more].iter().rposition(|line| !is_filler(line));
            events.entries.push(Entry {
                row,
                first: at,
                message,
                last: text.map_or(message, |it| below + it),
            });
            events.taken = below + more;
            next = next.filter(|_| gap[more..].iter().all(|line| is_filler(line)));
            at = end;
        }
        events.date_scheduling();
        (events.taken > 0).then_some(events)
    }

    /// Some versions print no age for the scheduler's Events. Once the pod has a node, they are its oldest.
    fn date_scheduling(&mut self) {
        let Some(oldest) = self.oldest(|_| true) else { return };
        let scheduled = self.entries.iter().rposition(|entry| entry.row.reason == "Scheduled");
        let before = self.entries.iter_mut().take(scheduled.map_or(0, |at| at + 1));
        for Entry { row, .. } in
            before.filter(|it| it.row.last == When::Unknown && it.row.subject.kind.is_none())
        {
            (row.first, row.last) = (When::Ago(oldest), When::Ago(oldest));
        }
    }

    /// The greatest age, in seconds, among the rows that count.
    pub fn oldest(&self, counts: impl Fn(&Row) -> bool) -> Option<u32> {
        let rows = self.entries.iter().map(|entry| &entry.row).filter(|row| counts(row));
        rows.filter_map(|row| if let When::Ago(seconds) = row.first { Some(seconds) } else { None }).max()
    }

    /// `offset` is the position of the table's first line.
    pub fn sightings(&self, subject: Subject, offset: usize) -> Vec<Sighting> {
        let sighting = |entry: &Entry| {
            let message = self.margin.join(entry.row.message, &self.lines[entry.message..=entry.last]);
            Sighting {
                json: entry.row.json(message, subject),
                first: offset + entry.first,
                last: offset + entry.last,
            }
        };
        self.entries.iter().map(sighting).collect()
    }
}

pub(super) fn begins(line: &str) -> bool {
    is_header(line) || Row::read(line).is_some()
}

fn is_header(line: &str) -> bool {
    const MOST_WORDS: usize = 20;
    let (mut reason, mut message, mut timed) = (false, false, false);
    for word in Words::new(line).take(MOST_WORDS) {
        let among = |titles: &[&str]| titles.iter().any(|title| word.eq_ignore_ascii_case(title));
        if !word.starts_with(|c: char| c.is_ascii_uppercase()) || word.contains(':') || among(&["Status"]) {
            return false;
        }
        reason |= among(&["Reason"]);
        message |= among(&["Message", "Msg"]);
        timed |= among(&["From", "Seen", "LastSeen"]);
    }
    reason && (message || timed)
}

fn begins_other_output(line: &str) -> bool {
    let text = line.trim_ascii_start();
    ["```", "$ ", "kubectl ", "oc "].iter().any(|start| text.starts_with(start))
        || matches!(key(line), Some("Name" | "Events" | "Conditions" | "Containers" | "State" | "apiVersion"))
        || is_header(line)
        || table::begins(line)
}
