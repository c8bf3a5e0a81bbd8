//! Joins the lines that a terminal or a mail program wrapped.
//!
//! Nothing marks a wrap. The widest line of a block gives the only width it can have been wrapped at, and
//! lines of that width that are followed by no line's beginning show that it was.

use super::{Block, Line, indent};
use crate::command;
use crate::shape::{Shape, is_field, is_frame, is_record};

const NARROWEST: usize = 40;
/// At these widths one wrapped line is proof enough.
const USUAL: [usize; 5] = [80, 100, 120, 132, 160];
const WORD_WRAP: std::ops::RangeInclusive<usize> = 60..=132;

#[derive(Clone, Copy)]
enum Wrap {
    /// At the last column, even within a word.
    Hard,
    /// Before the word that did not fit.
    Words,
}

pub(super) fn join(block: &mut Block) {
    let widths: Vec<usize> = block.lines.iter().map(|line| line.text.chars().count()).collect();
    let mut widest = 0;
    for (line, width) in block.lines.iter().zip(&widths) {
        if *width > widest && (block.code || Shape::of(&line.text) != Shape::Prose) {
            widest = *width;
        }
    }
    let Some(wrap) = detect(&block.lines, &widths, widest) else { return };
    let mut joined: Vec<Line> = Vec::with_capacity(block.lines.len());
    let mut before = 0;
    for (line, width) in std::mem::take(&mut block.lines).into_iter().zip(widths) {
        let gap = joined.last().and_then(|last| match wrap {
            // Copying drops a blank in the last column.
            Wrap::Hard if before + 1 == widest && continues(&last.text, &line.text) => Some(" "),
            Wrap::Hard => (before == widest && !line.text.is_empty() && !begins(&line.text)).then_some(""),
            Wrap::Words => (overflows(before, &line.text, widest) && continues(&last.text, &line.text))
                .then_some(if last.text.ends_with(' ') || is_split(last, before, widest) { "" } else { " " }),
        });
        match (gap, joined.last_mut()) {
            (Some(gap), Some(last)) => last.text.extend([gap, &line.text]),
            _ => joined.push(line),
        }
        before = width;
    }
    block.lines = joined;
}

fn detect(lines: &[Line], widths: &[usize], widest: usize) -> Option<Wrap> {
    if widest < NARROWEST {
        return None;
    }
    let pairs = || lines.windows(2).zip(widths).map(|(pair, width)| (&pair[0].text, &pair[1].text, *width));
    let full = pairs().filter(|(.., width)| *width == widest);
    let (wrapped, apart): (Vec<_>, Vec<_>) = full.partition(|(line, next, _)| continues(line, next));
    let short = pairs().filter(|(line, next, width)| {
        *width + 1 < widest && overflows(*width, next, widest) && is_output(line) && continues(line, next)
    });
    let short = if WORD_WRAP.contains(&widest) { short.count() } else { 0 };
    let hard = match wrapped.as_slice() {
        [] => false,
        [(line, ..)] => USUAL.contains(&widest) || (is_record(line) && line.matches('"').count() % 2 == 1),
        several => several.len() * 2 > apart.len(),
    };
    if short >= 2 && short >= wrapped.len() { Some(Wrap::Words) } else { hard.then_some(Wrap::Hard) }
}

/// A word longer than a line is cut wherever the line ends.
fn is_split(line: &Line, last_piece: usize, widest: usize) -> bool {
    last_piece == widest && !line.text.chars().rev().take(widest).any(|c| c == ' ')
}

fn overflows(width: usize, next: &str, widest: usize) -> bool {
    let word = next.split(' ').next().unwrap_or_default().chars().count();
    width > 0 && width <= widest && width + 1 + word >= widest
}

/// Whether a line is a record or a row, of which a later piece is easy to tell.
fn is_output(line: &str) -> bool {
    is_record(line) || line.trim().contains("  ")
}

fn begins(line: &str) -> bool {
    let bare = line.trim_start();
    let row = ["Normal ", "Warning "].iter().any(|start| bare.starts_with(start));
    row || (is_record(line) && !line.starts_with(char::is_lowercase))
        || line.starts_with("time=")
        || command::read(&[line]).is_some()
}

fn continues(line: &str, next: &str) -> bool {
    let shared = line.bytes().zip(next.bytes()).take_while(|(one, other)| one == other).count();
    // Joining the lines of a key would hide it from redaction.
    let encoded = line.bytes().take(200).all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
    !next.trim().is_empty()
        && indent(next) < 2
        && !next.starts_with('\t')
        && shared < 6
        && !encoded
        && !begins(next)
        && !is_field(next)
        && !is_frame(next)
        && !aligned(line, next)
}

/// Whether two lines are rows of one table: two of their cells begin in the same columns.
fn aligned(line: &str, next: &str) -> bool {
    let starts = |three: &[u8]| three[..2] == *b"  " && three[2] != b' ';
    let columns = line.as_bytes().windows(3).zip(next.as_bytes().windows(3));
    columns.filter(|(one, other)| starts(one) && starts(other)).nth(1).is_some()
}
