//! Removes from one line what a terminal, a browser or a word processor put there.

/// How the escape character looks once something has made it printable.
const SPELT_ESCAPES: [&str; 8] = ["^[", "\\x1b", "\\e", "\\033", "#033", "␛", "←", "\u{fffd}"];
const ENTITIES: [(&str, &str); 7] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&nbsp;", " "),
    ("&amp;", "&"),
];

/// The line as it was seen on the screen.
pub(super) fn visible(line: &str) -> String {
    let plain = line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t'));
    let mut text = if plain { line.to_owned() } else { without_controls(line) };
    if ["[0m", "[m", "[39m", "[00m"].iter().any(|reset| text.contains(reset)) {
        text = without_spelt_colours(&text);
    }
    if text.contains('&') && ENTITIES[..6].iter().any(|(entity, _)| text.contains(entity)) {
        text = ENTITIES.iter().fold(text, |text, (entity, meaning)| text.replace(entity, meaning));
    }
    text
}

fn without_controls(line: &str) -> String {
    let mut shown = String::with_capacity(line.len());
    let mut rest = line.chars();
    let mut returned = false;
    while let Some(c) = rest.next() {
        let c = match c {
            '\u{1b}' => {
                rest = after_escape(rest.as_str()).chars();
                continue;
            }
            '\r' => {
                returned = true;
                continue;
            }
            '\u{8}' => {
                shown.pop();
                continue;
            }
            '\t' => c,
            '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => ' ',
            '“' | '”' | '„' => '"',
            '\u{feff}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{ad}' => continue,
            _ if c.is_control() => continue,
            _ => c,
        };
        // What follows a carriage return was written over the line.
        if std::mem::take(&mut returned) {
            shown.clear();
        }
        shown.push(c);
    }
    shown
}

/// What follows the sequence that an escape character began.
fn after_escape(text: &str) -> &str {
    let mut rest = text.chars();
    match rest.next() {
        Some('[') => {
            let last = rest.as_str().trim_start_matches(|c| matches!(c, '0'..='?'));
            last.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(last)
        }
        // A window's title or a link, which ends at a bell or at the next escape.
        Some(']' | 'P' | '_') => text.find(['\u{7}', '\u{1b}']).map_or(rest.as_str(), |end| &text[end..]),
        Some('(' | ')') => rest.as_str().strip_prefix(|c: char| c.is_ascii()).unwrap_or(rest.as_str()),
        Some('0'..='~') => rest.as_str(),
        _ => text,
    }
}

fn without_spelt_colours(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut shown = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        let Some(after) = after.strip_prefix('m').filter(|rest| {
            let coded = rest.len() + 1 < piece.len();
            coded || !rest.starts_with(char::is_alphabetic)
        }) else {
            shown.push('[');
            shown.push_str(piece);
            continue;
        };
        if let Some(kept) = SPELT_ESCAPES.iter().find_map(|escape| shown.strip_suffix(escape)) {
            shown.truncate(kept.len());
        }
        shown.push_str(after);
    }
    shown
}
