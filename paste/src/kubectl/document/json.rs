//! JSON that may be cut off or elided. A strict parser would keep nothing of it, nor say on which lines
//! each item stood.

use serde_json::{Map, Value};

use super::{DEEPEST, Document, opens_document};
use crate::kubectl::text::{is_blank, is_elision, is_filler};

/// An array or object that has not been closed yet.
struct Open {
    value: Value,
    /// The key that waits for its value.
    key: Option<String>,
    first: usize,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    document: Document,
    done: bool,
}

pub fn read(lines: &[&str]) -> Option<Document> {
    let start = lines.first()?.trim_ascii();
    let mut builder = Builder::default();
    let first_key = match start.strip_prefix('{') {
        Some("") => lines.iter().skip(1).take(3).find(|line| !is_filler(line))?,
        Some(rest) => rest,
        None if start.ends_with(['{', '[']) => start,
        None => return None,
    };
    let (key, _) = first_key.trim_ascii_start().strip_prefix('"')?.split_once('"')?;
    // Loggers write a line of JSON for each record, and a record may begin with `status` or `data`.
    let compact = start.len() > 1 && start.starts_with('{');
    if !opens_document(key) || compact && !matches!(key, "apiVersion" | "kind" | "metadata" | "items") {
        return None;
    }
    if !start.starts_with('{') {
        builder.begin(Value::Object(Map::new()), 0)?;
    }
    let mut at = 0;
    while at < lines.len() && !builder.done {
        let line = lines[at];
        if compact && at > 0 && line.starts_with('{') {
            break;
        }
        if is_elision(line) && !line.contains(['{', '}']) {
            builder.document.elisions.push(at);
        } else if !is_blank(line) {
            let Some(last) = builder.line(lines, at) else { break };
            at = last;
            builder.document.taken = at + 1;
        }
        at += 1;
    }
    let last = builder.document.taken.checked_sub(1)?;
    if !builder.done {
        builder.document.elisions.push(last);
    }
    while builder.end(last).is_some() {}
    Some(builder.document)
}

impl Builder {
    /// Reads one line, and those that a string runs on to. `None` if it is not JSON.
    fn line(&mut self, lines: &[&str], mut at: usize) -> Option<usize> {
        let mut rest = lines[at].trim_ascii();
        let mut begun = false;
        while let Some(next) = rest.chars().next().filter(|_| !self.done) {
            let mut length = next.len_utf8();
            match next {
                '{' => self.begin(Value::Object(Map::new()), at)?,
                '[' => self.begin(Value::Array(Vec::new()), at)?,
                '}' | ']' => self.end(at)?,
                ',' | ':' | ' ' | '\t' => {}
                '"' => {
                    let text;
                    (text, rest, at) = string(&rest[1..], lines, at);
                    self.add(text.into());
                    length = 0;
                }
                _ => {
                    length = rest.find([',', '}', ']']).unwrap_or(rest.len());
                    match serde_json::from_str(&rest[..length]) {
                        Ok(value) => self.add(value),
                        Err(_) if !begun => return None,
                        Err(_) => {
                            self.document.elisions.push(at);
                            self.open.last_mut()?.key = None;
                        }
                    }
                }
            }
            begun = true;
            rest = &rest[length..];
        }
        Some(at)
    }

    fn begin(&mut self, value: Value, first: usize) -> Option<()> {
        (self.open.len() < DEEPEST).then(|| self.open.push(Open { value, key: None, first }))
    }

    fn end(&mut self, last: usize) -> Option<()> {
        let closed = self.open.pop()?;
        match self.open.as_slice() {
            [] => (self.document.root, self.done) = (closed.value, true),
            [root, _] if root.key.as_deref() == Some("items") => {
                self.document.items.push((closed.value, closed.first, last));
            }
            _ => self.add(closed.value),
        }
        Some(())
    }

    fn add(&mut self, value: Value) {
        let Some(parent) = self.open.last_mut() else { return };
        match (&mut parent.value, parent.key.take(), value) {
            (Value::Array(items), _, value) => items.push(value),
            (Value::Object(fields), Some(key), value) => drop(fields.insert(key, value)),
            (_, None, Value::String(key)) => parent.key = Some(key),
            _ => {}
        }
    }
}

/// The string that `rest` is the inside of, what follows it, and the line on which it ends. It runs on to the
/// next line if a terminal wrapped it, and ends with this one if it was cut.
fn string<'a>(mut rest: &'a str, lines: &[&'a str], mut at: usize) -> (String, &'a str, usize) {
    let mut raw = String::new();
    let mut escaped = false;
    let after = loop {
        let end = rest.bytes().position(|byte| {
            let ends = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            ends
        });
        raw.push_str(&rest[..end.unwrap_or(rest.len())]);
        let runs_on = |next: &&&str| {
            !is_blank(next) && !next.starts_with("  ") && !next.starts_with(['\t', '{', '}', '`'])
        };
        match (end, lines.get(at + 1).filter(runs_on)) {
            (Some(end), _) => break &rest[end + 1..],
            (None, Some(next)) => (rest, at) = (next, at + 1),
            (None, None) => break "",
        }
    };
    let unescaped = raw.contains('\\').then(|| serde_json::from_str(&format!("\"{raw}\"")).ok()).flatten();
    (unescaped.unwrap_or(raw), after, at)
}
