//! Scanning lines and words.

/// A cursor over a line's words.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self(line.trim_ascii_end())
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    pub fn next_if(&mut self, fits: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        self.attempt(|words| words.next().filter(|word| fits(word)))
    }

    /// Moves on only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// The next `count` words with the space between them.
    pub fn span(&mut self, count: usize) -> Option<&'a str> {
        let from = self.rest();
        self.attempt(|words| words.nth(count.checked_sub(1)?))?;
        from.get(..from.len() - self.0.len())
    }

    /// Whether what follows is in another column rather than in the same sentence.
    pub fn at_gap(self) -> bool {
        matches!(self.0.as_bytes(), [b'\t', ..] | [b' ', b' ' | b'\t', ..])
    }

    /// The words up to the next gap.
    pub fn cell(&mut self) -> Option<&'a str> {
        let from = self.rest();
        self.next()?;
        while !self.at_gap() && self.next().is_some() {}
        from.get(..from.len() - self.0.len())
    }

    pub fn rest(self) -> &'a str {
        self.0.trim_ascii_start()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.rest();
        let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }
}

/// A line's cells, as wide gaps divide them.
pub(super) fn cells(line: &str) -> impl Iterator<Item = &str> {
    let mut words = Words::new(line);
    std::iter::from_fn(move || words.cell())
}

pub(super) fn indent(line: &str) -> usize {
    let margin = line.bytes().take_while(u8::is_ascii_whitespace);
    margin.map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

pub(super) fn is_blank(line: &str) -> bool {
    line.trim_ascii_start().is_empty()
}

/// `...`, `[…]`, `<snip>` and the like, which stand for lines that somebody removed.
pub(super) fn is_elision(line: &str) -> bool {
    const WORDS: [&str; 8] = ["snip", "truncat", "omit", "skip", "cut", "trim", "remov", "redact"];
    let line = line.trim_ascii();
    if line.len() > 60 || line.starts_with(|c: char| c.is_alphanumeric() || c == '"') || line.contains(": ") {
        return false;
    }
    if !line.contains(char::is_alphanumeric) {
        return line.contains("..") || line.contains(['…', '⋮']) || matches!(line, ";" | "." | ":" | ". . .");
    }
    let lower = line.to_ascii_lowercase();
    let marked = line.starts_with(['<', '[', '(', '#']) || line.starts_with("--") && line.ends_with("--");
    line.starts_with("...")
        || line.starts_with('…')
        || marked && WORDS.iter().any(|word| lower.contains(word))
}

/// Blank or elided.
pub(super) fn is_filler(line: &str) -> bool {
    is_blank(line) || is_elision(line)
}

/// The dashes under a heading.
pub(super) fn is_rule(line: &str) -> bool {
    let line = line.trim_ascii();
    line.len() > 3 && line.chars().all(|c| matches!(c, '-' | '─' | '=' | ' ' | '\t'))
}

/// The two sides of `key: value`.
pub(super) fn field(line: &str) -> Option<(&str, &str)> {
    const LONGEST_KEY: usize = 128;
    let line = line.trim_ascii();
    let colon = memchr::memchr(b':', &line.as_bytes()[..line.len().min(LONGEST_KEY)])?;
    let (key, value) = (&line[..colon], &line[colon + 1..]);
    (colon > 0 && (value.is_empty() || value.starts_with([' ', '\t'])))
        .then(|| (key, value.trim_ascii_start()))
}

pub(super) fn key(line: &str) -> Option<&str> {
    field(line).map(|(key, _)| key)
}

/// Whether Kubernetes would accept it as an object's name.
pub(crate) fn is_name(word: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    word.bytes().next().is_some_and(plain)
        && word.bytes().all(|byte| plain(byte) || matches!(byte, b'-' | b'.'))
}

pub(super) fn is_capitalised(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
}

pub(super) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn number(word: &str) -> Option<u32> {
    word.parse().ok()
}

/// `None` for kubectl's ways of printing nothing.
pub(super) fn shown(value: &str) -> Option<&str> {
    Some(value).filter(|value| !matches!(*value, "" | "<none>" | "<unset>" | "<nil>" | "<unknown>" | "N/A"))
}
