//! Messages that take more than one line, because a terminal wrapped them or because they quote a program.

use super::row::Row;
use crate::kubectl::text::{Words, indent, is_blank, is_capitalised, is_elision, is_filler, key};

/// No terminal is narrower.
const NARROWEST: usize = 60;

/// The longest lines of a table. If a terminal wrapped it, they are as long as the terminal is wide.
#[derive(Clone, Copy, Default)]
pub struct Margin {
    width: usize,
    reached: usize,
}

impl Margin {
    pub fn note(&mut self, line: &str) {
        let width = width(line);
        if width > self.width + 1 {
            self.reached = 0;
        }
        // A line that was wrapped after a space has lost it.
        if width + 1 >= self.width {
            self.reached += 1;
        }
        self.width = self.width.max(width);
    }

    fn is_reached_by(self, line: &str) -> bool {
        self.width >= NARROWEST && width(line) + 1 >= self.width
    }

    /// What stood between two lines of one message.
    fn joint(self, line: &str, next: &str) -> &'static str {
        let fresh = is_capitalised(next) || is_labelled(next);
        if self.is_reached_by(line) && (self.reached > 1 || !fresh) && indent(next) <= 1 {
            return if width(line) < self.width || indent(next) == 1 { " " } else { "" };
        }
        let word = Words::new(next).next().map_or(0, width);
        let did_not_fit = self.width >= NARROWEST && width(line) + word >= self.width;
        if !fresh && (did_not_fit || indent(next) > 16) { " " } else { "\n" }
    }

    /// The message that begins as `start` on the first of `lines`.
    pub fn join(self, start: &str, lines: &[&str]) -> String {
        let mut message = start.to_owned();
        for (line, next) in lines.iter().zip(lines.iter().skip(1)).filter(|(_, next)| !is_filler(next)) {
            if !message.is_empty() {
                message.push_str(self.joint(line, next));
            }
            message.push_str(next.trim_ascii());
        }
        message
    }
}

/// How many lines of `gap` continue the row on `line`. `enclosed` says that another row follows the gap.
pub fn continuation<'a>(
    row: &Row,
    line: &'a str,
    gap: &[&'a str],
    enclosed: bool,
    mut margin: Margin,
) -> usize {
    let run = gap.iter().take_while(|line| !is_blank(line)).count();
    let quotes = quotes_a_program(row);
    if enclosed && run > 0 && (quotes || gap[run..].iter().all(|line| is_filler(line))) {
        return gap.len();
    }
    // After the last row may come anything, so each line needs a reason to belong.
    let (mut previous, mut open) = (line, is_open(row.message));
    let announced = quotes && ["utput:", "stderr:", "exit status"].iter().any(|it| row.message.contains(it));
    let belongs = |next: &&&'a str| {
        let fits = width(next) <= margin.width;
        margin.note(next);
        let wrapped = fits && margin.is_reached_by(previous) && (margin.reached > 1 || open);
        let belongs = !is_elision(next)
            && if is_log(next) {
                quotes && previous.trim_ascii_end().ends_with(':')
            } else if is_sentence(next) {
                let technical = previous != line && next.contains(['[', '=', '"', '/']);
                let promised = previous.trim_ascii_end().ends_with(':');
                wrapped && open
                    || quotes && (technical || promised)
                    || announced && previous != line && !next.trim_ascii_end().ends_with([':', '?'])
            } else {
                wrapped || quotes || open || indent(next) > indent(line) + 16
            };
        previous = next;
        open = open != has_odd_quotes(next) && !row.message.is_empty();
        belongs
    };
    gap[..run].iter().take_while(belongs).count()
}

fn width(line: &str) -> usize {
    line.trim_ascii_end().chars().count()
}

/// A chain of errors, at whose end a plugin's or a probe's own output may stand.
fn quotes_a_program(row: &Row) -> bool {
    let chain = row.message.contains(": ") || row.message.ends_with(':');
    let fixed = row.message.starts_with("Error: ") && !row.message["Error: ".len()..].contains(' ');
    row.level != Some("Normal") && chain && !fixed && !matches!(row.reason, "BackOff" | "FailedScheduling")
}

fn is_open(message: &str) -> bool {
    message.is_empty() || has_odd_quotes(message)
}

fn has_odd_quotes(text: &str) -> bool {
    text.matches('"').count().abs_diff(text.matches("\\\"").count()) % 2 == 1
}

/// `mount.nfs: ...` or `Mounting command: ...`.
fn is_labelled(line: &str) -> bool {
    key(line).is_some_and(|key| key.matches(' ').count() < 2 && !key.contains('"') && indent(line) == 0)
}

/// Somebody's words rather than a program's.
fn is_sentence(line: &str) -> bool {
    let line = line.trim_ascii();
    let introduces = line.ends_with(':') && !line.contains(": ");
    let opens = is_capitalised(line) || line.starts_with(|c: char| !c.is_ascii() || matches!(c, '#' | '*'));
    introduces || opens && !is_labelled(line) || line.ends_with('?')
}

/// Whether it begins as the lines of common loggers do.
fn is_log(line: &str) -> bool {
    let line = line.trim_ascii_start();
    let digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    match line.trim_start_matches('[').as_bytes() {
        [b'I' | b'W' | b'E' | b'F', a, b, c, d, b' ', ..] => digits(&[*a, *b, *c, *d]),
        [a, b, c, d, b'-' | b'/', _, _, b'-' | b'/', ..] => digits(&[*a, *b, *c, *d]),
        [b'A'..=b'Z', _, _, b' ', _, day, b' ', _, _, b':', ..] => day.is_ascii_digit(),
        _ => ["time=", "ts=", "level=", "{\"", "panic: "].iter().any(|start| line.starts_with(start)),
    }
}
