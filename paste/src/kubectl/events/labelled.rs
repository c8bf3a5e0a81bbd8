//! Events whose cells are named: by a header of custom columns, or by a key on each line.

use super::row::{Row, is_level};
use crate::kubectl::text::{Words, cells, field, number, shown};
use crate::kubectl::time::When;

/// A line under a header whose layout is the user's own.
pub fn under_header<'a>(header: &str, line: &'a str) -> Option<Row<'a>> {
    const MOST_COLUMNS: usize = 16;
    let (mut row, mut words) = (Row::default(), Words::new(line));
    let mut titles = cells(header).take(MOST_COLUMNS).peekable();
    while let Some(title) = titles.next() {
        let cell = if titles.peek().is_some() { words.cell()? } else { shown(words.rest())? };
        fill(&mut row, title, cell);
    }
    (!row.reason.is_empty() && !row.reason.contains(' ') && row.level.is_none_or(is_level)).then_some(row)
}

/// An Event written one cell to a line, and how many lines it takes.
pub fn card<'a>(lines: &[&'a str]) -> Option<(Row<'a>, usize)> {
    const MOST_LINES: usize = 10;
    field(lines.first()?).filter(|(key, value)| *key == "Type" && is_level(value))?;
    let mut row = Row::default();
    for (at, line) in lines.iter().enumerate().take(MOST_LINES) {
        let (key, value) = field(line)?;
        fill(&mut row, key, value);
        if key == "Message" {
            return Some((row, at + 1));
        }
    }
    None
}

pub fn fill<'a>(row: &mut Row<'a>, title: &str, cell: &'a str) {
    let Some(cell) = shown(cell) else { return };
    let letters = title.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase());
    match letters.collect::<String>().as_str() {
        "type" => row.level = Some(cell),
        "reason" => row.reason = cell,
        "message" | "msg" | "note" => row.message = cell,
        "namespace" | "ns" => row.subject.namespace = Some(cell),
        "kind" => row.subject.kind = Some(cell),
        "object" if cell.contains('/') => row.about(cell),
        "object" | "name" => row.named(cell),
        "fieldpath" | "subobject" => row.field_path = Some(cell),
        "count" => row.count = number(cell),
        "from" | "source" | "component" => row.component = cell.split(',').next(),
        "firstseen" | "firsttimestamp" => row.first = When::of(cell),
        "lastseen" | "lasttimestamp" => row.last = When::of(cell),
        "age" | "time" | "timestamp" | "eventtime" => {
            row.seen(&mut Words::new(cell));
        }
        _ => {}
    }
}
