//! From text as people save it to the lines that the programs printed, each with its number in the file.

mod borders;
mod decode;
mod escapes;
mod markup;
mod wrap;

pub(crate) use decode::decode;

use crate::time::{self, Written};

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub text: String,
    /// Counted from 1. Of a wrapped line, that of its first piece.
    pub number: usize,
    /// The time that the kubelet or a build system put before it.
    pub stamp: Option<Written>,
}

/// Lines that were pasted together.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub lines: Vec<Line>,
    /// The writer set it apart as output, so none of it is prose.
    pub code: bool,
}

/// The lines of a file that a program wrote, which need no mending.
pub(crate) fn lines(text: &str) -> Vec<Line> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let line = |(index, raw): (usize, &str)| {
        let text = escapes::visible(raw.strip_suffix('\r').unwrap_or(raw));
        Line { text, number: index + 1, stamp: None }
    };
    text.split_terminator(ending).enumerate().map(line).collect()
}

pub(crate) fn blocks(text: &str) -> Vec<Block> {
    let mut blocks: Vec<_> = markup::blocks(lines(text)).into_iter().flat_map(borders::panes).collect();
    for block in &mut blocks {
        markup::single_space(block);
        markup::dedent(block);
        wrap::join(block);
        block.lines.iter_mut().for_each(Line::finish);
    }
    blocks
}

impl Line {
    /// Takes off the stamp and the blanks at its end.
    pub fn finish(&mut self) {
        self.text.truncate(self.text.trim_end().len());
        if let Some((stamp, rest)) = time::stamp(&self.text) {
            self.stamp = Some(stamp);
            self.keep_last(rest.len());
        }
    }

    /// Enough of it to find it again. One line of JSON may hold thousands of objects.
    pub fn beginning(&self) -> Self {
        Self { text: head(&self.text, 600).to_owned(), ..*self }
    }

    fn keep_last(&mut self, bytes: usize) {
        self.text.drain(..self.text.len() - bytes);
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// How many blanks a line begins with.
pub(crate) fn indent(text: &str) -> usize {
    text.len() - text.trim_start_matches([' ', '\t']).len()
}

/// At most the first `bytes` of a text, so that a huge line costs no more to judge than a long one.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// What stands between the first `open` and the next `close`.
pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.split_once(open)?.1.split_once(close)?.0)
}
