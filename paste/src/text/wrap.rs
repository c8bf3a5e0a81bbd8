//! Joins the lines that a terminal or a mail program wrapped.
//!
//! Nothing marks a wrap. The widest line of a block gives the only width it can have been wrapped at, and
//! lines of that width that are followed by no line's beginning show that it was.

use super::{Block, Line, indent};

use crate::shape::{Shape, is_field, is_frame, is_record};
use crate::{command, time};

const NARROWEST: usize = 40;
/// At these widths one wrapped line is proof enough.
const USUAL: [usize; 5] = [80, 100, 120, 132, 160];
const WORD_WRAP: std::ops::RangeInclusive<usize> = 60..=132;

#[derive(Clone, Copy)]
enum Wrap {
    /// At the last column, even within a word.
    Hard,
    /// After the last blank that fitted, which is kept.
    Blanks,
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
    let wrap = detect(&block.lines, &widths, widest);
    let mut joined: Vec<Line> = Vec::with_capacity(block.lines.len());
    let mut before = 0;
    for (line, width) in std::mem::take(&mut block.lines).into_iter().zip(widths) {
        let gap = joined.last().and_then(|last| match wrap {
            None => {
                (before == last.text.len() && is_unfinished(&last.text) && continues(&last.text, &line.text))
                    .then_some("")
            }
            // Copying drops a blank in the last column.
            Some(Wrap::Hard) if before + 1 == widest && continues(&last.text, &line.text) => Some(" "),
            Some(Wrap::Hard) => {
                (before == widest && !line.text.is_empty() && !begins(&last.text, &line.text)).then_some("")
            }
            Some(Wrap::Blanks) => {
                let broken =
                    before == widest || (last.text.ends_with(' ') && overflows(before, &line.text, widest));
                (broken
                    && !line.text.is_empty()
                    && !begins(&last.text, &line.text)
                    && !is_row_after(&last.text, &line.text))
                .then_some("")
            }
            Some(Wrap::Words) => (overflows(before, &line.text, widest) && continues(&last.text, &line.text))
                .then_some(if is_split(last, before, widest) { "" } else { " " }),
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
    let broken = |(line, next, width): &(&String, &String, usize)| {
        WORD_WRAP.contains(&widest) && overflows(*width, next, widest) && continues(line, next)
    };
    let (blanks, words): (Vec<_>, Vec<_>) =
        pairs().filter(broken).partition(|(line, ..)| line.ends_with(' '));
    let short = words.iter().filter(|(line, _, width)| *width + 1 < widest && is_output(line)).count();
    if blanks.iter().any(|(.., width)| *width < widest) && blanks.len() > short {
        Some(Wrap::Blanks)
    } else if short >= 2 && short >= wrapped.len() {
        Some(Wrap::Words)
    } else {
        let hard = match wrapped.as_slice() {
            [(line, next, _)] => {
                let at_blank = line.ends_with(' ') != next.starts_with(' ') && !line.ends_with("  ");
                USUAL.contains(&widest) || (at_blank && widest > USUAL[0])
            }
            several => several.len() * 2 > apart.len(),
        };
        hard.then_some(Wrap::Hard)
    }
}

/// A long record that ends inside a quotation was broken, even where it is the only one.
fn is_unfinished(line: &str) -> bool {
    line.len() >= USUAL[0] && !line.starts_with('{') && line.matches('"').count() % 2 == 1 && is_record(line)
}

fn is_row_after(line: &str, next: &str) -> bool {
    is_field(next) || aligned(line, next)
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

/// Whether `next` is surely no piece of `line`.
fn begins(line: &str, next: &str) -> bool {
    let bare = next.trim_start();
    let is_dated = |line: &str| {
        line.starts_with("{\"")
            || line.starts_with("time=")
            || time::klog(line).or(time::iso(line)).or(time::syslog(line)).is_some()
    };
    let labelled = indent(next) > 1
        && bare.starts_with(char::is_uppercase)
        && bare.split(' ').next().is_some_and(|it| it.ends_with(':'));
    // A level or a time of day is also found inside a line, so it begins only a record like the one before.
    let alike = is_record(next) && is_record(line) && !is_dated(line);
    ["Normal ", "Warning "].iter().any(|start| bare.starts_with(start))
        || labelled
        || is_dated(next)
        || alike
        || command::read(&[next]).is_some()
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
        && !begins(line, next)
        && !is_frame(next)
        && !is_row_after(line, next)
}

/// Whether two lines are rows of one table: two of their cells begin in the same columns.
fn aligned(line: &str, next: &str) -> bool {
    let starts = |three: &[u8]| three[..2] == *b"  " && three[2] != b' ';
    let columns = line.as_bytes().windows(3).zip(next.as_bytes().windows(3));
    columns.filter(|(one, other)| starts(one) && starts(other)).nth(1).is_some()
}
