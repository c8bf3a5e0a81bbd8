//! The tables of `kubectl get`.

mod columns;
mod layout;
mod objects;
mod pod;

use columns::{Cells, Columns};

use super::kinds::kind_named;
use super::listing::proven;
use super::text::{cells, is_blank, is_elision, is_filler, is_rule};
use super::{Hint, Output, Sighting, Verb};

/// How many lines that are no rows may stand between two rows.
const LONGEST_BREAK: usize = 3;

pub(super) fn begins(line: &str) -> bool {
    Columns::from_header(line).is_some() || layout::of_line(line, None).is_some()
}

pub(super) fn recognise(lines: &[&str], hint: &Hint) -> Option<Output> {
    let hinted = hint.kind().filter(|_| hint.verb == Verb::Get);
    let line = lines.first()?;
    if let Some(columns) = Columns::from_header(line) {
        return Some(headed(lines, &columns, hinted, hint));
    }
    let rows = lines.iter().map_while(|line| layout::of_line(line, hinted)).enumerate();
    let mut output = Output::default();
    for (at, (kind, cells)) in rows {
        output.taken = at + 1;
        output.sightings.extend(sighting(kind, &cells, hint, at));
    }
    (output.taken > 0).then_some(output)
}

fn headed(lines: &[&str], columns: &Columns, hinted: Option<&str>, hint: &Hint) -> Output {
    let (mut rows, mut taken, mut whole) = (Vec::new(), 1, true);
    for (at, line) in lines.iter().enumerate().skip(1) {
        if at > taken + LONGEST_BREAK {
            break;
        }
        let adjacent = at == taken;
        // After a break may come another table's rows, or prose that happens to fit.
        let row = columns.cut(line).filter(|row| adjacent || row.get("AGE").is_some());
        if let Some(row) = row {
            whole &= lines[taken..at].iter().all(|line| is_blank(line) || is_rule(line));
            rows.push((at, row));
            taken = at + 1;
        } else if !is_filler(line)
            && !is_rule(line)
            && (cells(line).nth(1).is_none() && line.len() > 40 || begins(line))
        {
            break;
        }
    }
    // What follows directly and is in columns too is a row that could not be read.
    let broken = |line: &&str| {
        is_elision(line) || cells(line).nth(2).is_some() && Columns::from_header(line).is_none()
    };
    whole &= !lines.get(taken).is_some_and(broken);

    let first = rows.first().map(|(_, cells)| cells);
    let prefix = first.and_then(prefix_of).map(|word| kind_named(word).unwrap_or(word));
    let Some(kind) = layout::of_header(columns, prefix.or(hinted), first) else {
        return Output { taken, ..Output::default() };
    };
    let sightings: Vec<_> = rows.iter().filter_map(|(at, cells)| sighting(kind, cells, hint, *at)).collect();
    whole &= sightings.len() == rows.len() && fills_name_column(columns, &rows);
    Output {
        taken,
        sightings,
        listings: proven(kind, hint).filter(|_| whole).into_iter().collect(),
        clues: Vec::new(),
    }
}

/// kubectl makes a column just wide enough, so one that is wider has lost its longest row.
fn fills_name_column(columns: &Columns, rows: &[(usize, Cells)]) -> bool {
    const PADDING: usize = 3;
    const NARROWEST: usize = 10;
    let longest = rows.iter().filter_map(|(_, cells)| cells.get("NAME")).map(str::len).max();
    longest
        .zip(columns.name_width())
        .is_some_and(|(longest, width)| width <= NARROWEST.max(longest + PADDING))
}

fn prefix_of<'a>(cells: &Cells<'a>) -> Option<&'a str> {
    cells.get("NAME")?.split_once('/').map(|(kind, _)| kind)
}

fn sighting(kind: &str, cells: &Cells, hint: &Hint, at: usize) -> Option<Sighting> {
    let kind = if let Some(prefix) = prefix_of(cells) { kind_named(prefix)? } else { kind };
    Some(Sighting { json: objects::object(kind, cells, hint)?, first: at, last: at })
}
