//! Splitting bytes into lines, with a bound on what one line may cost.

use std::borrow::Cow;

/// The most bytes of one log line that are read.
pub(crate) const LONGEST_LOG_LINE: usize = 256 << 10;
/// What is kept of a line that was too long to read to its end.
const HEAD_BYTES: usize = 4000;

/// Shortens a redacted line whose end was not read. Where reading stopped there may be half a credential, which
/// no pattern knows.
pub(crate) fn cut_short(text: &mut String) {
    text.truncate(text.floor_char_boundary(HEAD_BYTES.min(text.len() / 2)));
    text.push_str(" …");
}

/// Gathers one line at a time from chunks of input, and discards what exceeds its limit.
pub(crate) struct LineBuffer {
    bytes: Vec<u8>,
    limit: usize,
    overflowed: bool,
    complete: bool,
}

impl LineBuffer {
    /// Buffers above this size are given back, so that one huge line does not cost memory for good.
    const KEPT: usize = 64 * 1024;

    pub(crate) fn new(limit: usize) -> Self {
        Self { bytes: Vec::new(), limit, overflowed: false, complete: false }
    }

    /// Takes `chunk` up to its first newline and says how much that was. An empty chunk ends the input.
    pub(crate) fn feed(&mut self, chunk: &[u8]) -> usize {
        if self.complete {
            self.bytes.clear();
            self.bytes.shrink_to(Self::KEPT);
            self.overflowed = false;
        }
        let newline = memchr::memchr(b'\n', chunk);
        let length = newline.unwrap_or(chunk.len());
        let kept = length.min(self.limit - self.bytes.len());
        self.bytes.extend_from_slice(&chunk[..kept]);
        self.overflowed |= kept < length;
        self.complete = newline.is_some() || (chunk.is_empty() && !self.bytes.is_empty());
        newline.map_or(length, |index| index + 1)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.complete
    }

    pub(crate) fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// The line without its ending, with U+FFFD for what is not UTF-8.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        line_text(&self.bytes)
    }
}

/// Without a final carriage return, and with U+FFFD for what is not UTF-8.
pub(crate) fn line_text(bytes: &[u8]) -> Cow<'_, str> {
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    // Checking first is several times faster for text that is valid.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_100_mb_costs_about_the_limit_and_only_while_it_lasts() {
        let (mut buffer, chunk) = (LineBuffer::new(256 << 10), vec![b'x'; 100_000]);
        (0..1000).for_each(|_| _ = buffer.feed(&chunk));
        buffer.feed(b"\n");
        assert!(buffer.overflowed() && buffer.bytes.capacity() <= 512 << 10);
        buffer.feed(b"next\n");
        assert!(
            !buffer.overflowed() && buffer.text() == "next" && buffer.bytes.capacity() <= LineBuffer::KEPT
        );
    }
}
