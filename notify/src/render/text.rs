//! Makes text from a cluster safe to show.

use keelwatch_model::text::cut_middle;

/// The lines of `text`, without colour codes, and with any other character that could move a cursor or
/// reorder its neighbours spelt out. Nothing else is removed, so a stray escape cannot hide what follows it.
pub(crate) fn lines(text: &str) -> Vec<String> {
    text.lines().map(neutralise).filter(|line| !line.trim().is_empty()).collect()
}

/// Text that can neither add a row nor command a terminal.
pub fn one_line(text: &str) -> String {
    lines(text).join(" ")
}

/// Cuts the text before it is encoded, so that no escape is split, until the result's `length` is within `limit`.
pub(super) fn fit(text: &str, limit: usize, encode: fn(&str) -> String, length: fn(&str) -> usize) -> String {
    let mut kept = text.chars().count().min(limit);
    loop {
        let encoded = encode(&cut_middle(text, kept));
        if length(&encoded) <= limit || kept == 0 {
            return encoded;
        }
        kept = kept * limit / length(&encoded);
    }
}

fn neutralise(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    let mut rest = line.trim_end().chars();
    while let Some(c) = rest.next() {
        match c {
            '\u{1b}' if let Some(after) = after_colour(rest.as_str()) => rest = after.chars(),
            '\t' => shown.push_str("  "),
            _ if c.is_control() || moves_text(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

fn after_colour(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
}

/// Unicode's line separators and direction overrides.
fn moves_text(c: char) -> bool {
    matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
