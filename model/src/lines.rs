//! The lines of a batch. They share one buffer, so that a line costs no allocation of its own.

use serde::{Deserialize, Serialize};

use crate::{LogLine, Timestamp};

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<LogLine>", into = "Vec<LogLine>")]
pub struct Lines {
    /// Each line and a newline. A line may hold newlines of its own.
    text: String,
    /// Each line's time, and its length without the newline.
    marks: Vec<(Timestamp, usize)>,
}

/// A [`LogLine`] that is still in its batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRef<'a> {
    pub at: Timestamp,
    pub text: &'a str,
}

impl Lines {
    /// `None` unless the lengths in `marks` lead from newline to newline, and to the end of `text`.
    pub(crate) fn from_parts(text: &str, marks: Vec<(Timestamp, usize)>) -> Option<Self> {
        let rest = marks
            .iter()
            .try_fold(text.as_bytes(), |rest, (_, length)| rest.get(*length..)?.strip_prefix(b"\n"))?;
        rest.is_empty().then(|| Self { text: text.to_owned(), marks })
    }

    pub(crate) fn parts(&self) -> (&str, &[(Timestamp, usize)]) {
        (&self.text, &self.marks)
    }

    /// Makes room for so many more bytes of text.
    pub fn reserve(&mut self, bytes: usize) {
        self.text.reserve(bytes);
    }

    pub fn push(&mut self, at: Timestamp, text: &str) {
        self.text.push_str(text);
        self.text.push('\n');
        self.marks.push((at, text.len()));
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = LineRef<'_>> {
        self.marks.iter().scan(0, |start, &(at, length)| {
            let text = &self.text[*start..*start + length];
            *start += length + 1;
            Some(LineRef { at, text })
        })
    }

    pub fn times_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Timestamp> {
        self.marks.iter_mut().map(|(at, _)| at)
    }

    /// Keeps the first `count` lines, and returns the others.
    pub fn split_off(&mut self, count: usize) -> Self {
        let marks = self.marks.split_off(count);
        Self { text: self.text.split_off(self.marks.iter().map(|(_, length)| length + 1).sum()), marks }
    }

    pub fn to_vec(&self) -> Vec<LogLine> {
        self.iter().map(|LineRef { at, text }| LogLine { at, text: text.to_owned() }).collect()
    }
}

impl std::fmt::Debug for Lines {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

impl<'a> From<&'a LogLine> for LineRef<'a> {
    fn from(line: &'a LogLine) -> Self {
        Self { at: line.at, text: &line.text }
    }
}

impl FromIterator<LogLine> for Lines {
    fn from_iter<I: IntoIterator<Item = LogLine>>(all: I) -> Self {
        let mut lines = Self::default();
        all.into_iter().for_each(|line| lines.push(line.at, &line.text));
        lines
    }
}

impl IntoIterator for Lines {
    type Item = LogLine;
    type IntoIter = std::vec::IntoIter<LogLine>;

    fn into_iter(self) -> Self::IntoIter {
        self.to_vec().into_iter()
    }
}

impl From<Vec<LogLine>> for Lines {
    fn from(lines: Vec<LogLine>) -> Self {
        lines.into_iter().collect()
    }
}

impl From<Lines> for Vec<LogLine> {
    fn from(lines: Lines) -> Self {
        lines.to_vec()
    }
}
