//! A table's columns, and the cutting of a line into their cells.

use crate::kubectl::text::{Words, cells, is_capitalised, is_name, is_number, shown};
use crate::kubectl::time::is_age;
use crate::kubectl::values::{access_mode, commas, fraction, is_ip};

const MOST_COLUMNS: usize = 24;

/// Titles of two words.
const PAIRS: [(&str, &str); 11] = [
    ("NOMINATED", "NODE"),
    ("READINESS", "GATES"),
    ("ACCESS", "MODES"),
    ("RECLAIM", "POLICY"),
    ("NODE", "SELECTOR"),
    ("LAST", "SCHEDULE"),
    ("MIN", "AVAILABLE"),
    ("MAX", "UNAVAILABLE"),
    ("ALLOWED", "DISRUPTIONS"),
    ("TRIGGERED", "BY"),
    ("STORAGE", "CLASS"),
];

#[derive(Clone)]
pub struct Columns {
    /// Only their letters, since versions differ in spaces, dashes and brackets.
    titles: Vec<String>,
    /// Where each began in the header, if there was one.
    starts: Vec<usize>,
    /// How many of them a line must have.
    required: usize,
}

pub struct Cells<'a> {
    titles: &'a [String],
    cells: Vec<&'a str>,
}

impl<'a> Cells<'a> {
    /// `None` if the column is missing, which is not the same as an empty cell.
    pub fn raw(&self, title: &str) -> Option<&'a str> {
        self.cells.get(self.titles.iter().position(|it| it == title)?).copied()
    }

    pub fn get(&self, title: &str) -> Option<&'a str> {
        self.raw(title).and_then(shown)
    }

    pub fn count(&self, title: &str) -> Option<u32> {
        Words::new(self.get(title)?).next()?.parse().ok()
    }
}

impl Columns {
    pub fn from_header(line: &str) -> Option<Self> {
        if !line.trim_ascii_start().starts_with("NAME") {
            return None;
        }
        let (mut titles, mut starts) = (Vec::new(), Vec::new());
        let (mut words, end) = (Words::new(line), line.trim_ascii_end().len());
        while titles.len() < MOST_COLUMNS {
            let start = end - words.rest().len();
            let Some(first) = words.next() else { break };
            // `kubectl top` gives units in brackets.
            if first.split('(').next()?.contains(|c: char| c.is_lowercase() || matches!(c, ':' | '=')) {
                return None;
            }
            let gap = words.at_gap();
            let second = words.next_if(|second| !gap && PAIRS.contains(&(first, second))).unwrap_or_default();
            titles.push(first.chars().chain(second.chars()).filter(char::is_ascii_alphabetic).collect());
            starts.push(start);
        }
        let name = titles.iter().take(2).position(|title| title == "NAME")?;
        (titles.len() > name + 1).then(|| Self { required: titles.len().min(name + 3), titles, starts })
    }

    /// From titles as [`Columns::titles`] has them. Those after `|` may be missing.
    pub fn assumed(layout: &str) -> Self {
        let required = Words::new(layout).take_while(|title| *title != "|").count();
        let titles = Words::new(layout).filter(|title| *title != "|").map(str::to_owned).collect();
        Self { titles, starts: Vec::new(), required }
    }

    pub fn has(&self, title: &str) -> bool {
        self.titles.iter().any(|it| it == title)
    }

    /// How much room the header leaves for names.
    pub fn name_width(&self) -> Option<usize> {
        let name = self.titles.iter().position(|title| title == "NAME")?;
        Some(self.starts.get(name + 1)? - self.starts.get(name)?)
    }

    pub fn cut<'a>(&'a self, line: &'a str) -> Option<Cells<'a>> {
        let sound = |cells: &Vec<&str>| {
            let vital = |title: &str| matches!(title, "NAME" | "NAMESPACE" | "READY" | "AGE" | "RESTARTS");
            let fits = |(title, cell): (&String, &&str)| !vital(title) || is_sound(title, cell);
            cells.len() >= self.required && self.titles.iter().zip(cells).all(fits)
        };
        let cells = self.by_position(line).filter(sound).or_else(|| self.by_gaps(line).filter(sound));
        let cells = cells.or_else(|| self.by_shape(line).filter(sound))?;
        Some(Cells { titles: &self.titles, cells })
    }

    fn by_position<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let line = line.trim_ascii_end();
        let mut cells = Vec::with_capacity(self.starts.len());
        for (at, start) in self.starts.iter().enumerate().take_while(|(_, start)| **start < line.len()) {
            let end = self.starts.get(at + 1).copied().filter(|end| *end < line.len());
            let cell = line.get(*start..end.unwrap_or(line.len()))?;
            let text = cell.trim_ascii_end();
            let padded = end.is_none() || cell.ends_with("  ");
            if !padded || text.starts_with(' ') || text.contains("  ") || cell.contains('\t') {
                return None;
            }
            cells.push(text);
        }
        Some(cells)
    }

    fn by_gaps<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let cells: Vec<_> = cells(line).take(MOST_COLUMNS + 1).collect();
        (cells.len() == self.starts.len()).then_some(cells)
    }

    fn by_shape<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let (mut words, mut cells) = (Words::new(line), Vec::new());
        for title in &self.titles {
            if words.rest().is_empty() {
                break;
            }
            // Without a header, any word would pass for a node.
            let stray = title == "NODE" && self.starts.is_empty() && cells.last() == Some(&"");
            match words.attempt(|words| cell(title, words).filter(|_| !stray)) {
                Some(cell) => cells.push(cell),
                None if may_be_empty(title) || cells.len() >= self.required && self.starts.is_empty() => {
                    cells.push("")
                }
                None => break,
            }
        }
        Some(cells)
    }
}

fn is_sound(title: &str, text: &str) -> bool {
    let mut words = Words::new(text);
    cell(title, &mut words).is_some() && words.rest().is_empty()
}

fn may_be_empty(title: &str) -> bool {
    const SPARSE: &str = "VOLUME CAPACITY ACCESSMODES STORAGECLASS VOLUMEATTRIBUTESCLASS CLAIM REASON ENDPOINTS \
                          REQUEST LIMIT DURATION ROLES TIMEZONE EXTERNALIP";
    Words::new(SPARSE).any(|it| it == title)
}

/// Takes the words that have the shape of the column's cells.
fn cell<'a>(title: &str, words: &mut Words<'a>) -> Option<&'a str> {
    let mut ahead = *words;
    let word = ahead.next()?;
    let next = ahead.peek().unwrap_or_default();
    let absent = word.starts_with('<') && word.ends_with('>');
    let fits = match title {
        "NAME" if next == "(default)" => return words.span(2),
        "RESTARTS" if is_number(word) && next.starts_with('(') => {
            return words.span(3).or_else(|| words.cell());
        }
        "ENDPOINTS" if next == "+" => return words.span(4),
        "SCHEDULE" if !word.starts_with('@') => return words.span(5),
        "OSIMAGE" => return words.cell(),
        "REQUEST" | "LIMIT" => {
            let keys = (*words).step_by(2).take_while(|key| key.ends_with(':'));
            return words.span(2 * keys.count());
        }
        "NAME" => is_object(word),
        "NAMESPACE" => is_name(word),
        "READY" | "COMPLETIONS" => {
            is_number(word) || fraction(word).is_some() || matches!(word, "True" | "False")
        }
        "RESTARTS" | "DESIRED" | "CURRENT" | "UPTODATE" | "AVAILABLE" | "ACTIVE" | "ALLOWEDDISRUPTIONS" => {
            is_number(word)
        }
        "AGE" => is_age(word),
        "DURATION" => is_age(word) && is_age(next),
        "STATUS" | "TYPE" | "RECLAIMPOLICY" | "REASON" | "VOLUMEBINDINGMODE" => is_capitalised(word),
        "IP" | "CLUSTERIP" | "INTERNALIP" => absent || word == "None" || is_ip(word),
        "NODE" => absent || is_name(word),
        "ROLES" => !is_age(word),
        "EXTERNALIP" => !word.contains('/'),
        "VERSION" => word.starts_with('v'),
        "VOLUME" => is_name(word) && is_quantity(next),
        "CAPACITY" => is_quantity(word),
        "ACCESSMODES" => commas(word).next().and_then(access_mode).is_some(),
        "CLAIM" => word.contains('/'),
        "STORAGECLASS" | "VOLUMEATTRIBUTESCLASS" => {
            !is_age(word) && (is_name(word) || absent && title != "STORAGECLASS")
        }
        "ENDPOINTS" => absent || !is_age(word) && word.contains(['.', ':']),
        "SELECTOR" | "LABELS" | "NODESELECTOR" => absent || word.contains('='),
        _ => true,
    };
    fits.then(|| words.next())?
}

/// A name, with or without its kind. People mask parts of names with capitals and stars.
pub fn is_object(word: &str) -> bool {
    let masked = |name: &str| {
        name.contains('-')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.*_<>".contains(&byte))
    };
    let name = word.split_once('/').filter(|(kind, _)| is_name(kind)).map_or(word, |(_, name)| name);
    is_name(name) || masked(name) && !name.starts_with('-')
}

fn is_quantity(word: &str) -> bool {
    let amount = word.trim_end_matches(['K', 'M', 'G', 'T', 'P', 'k', 'i']);
    amount.split('.').all(is_number)
}
