//! One capture as a sequence of parsed lines.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use keelwatch_model::Timestamp;

use super::format::{self, Item};
use super::{CaptureError, Problem};
use crate::lines::LineBuffer;

/// Several times the largest object that etcd accepts.
pub(super) const LONGEST_LINE: usize = 16 << 20;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// An input with the bytes that told its encoding put back in front.
type Sniffed<R> = io::Chain<Cursor<Vec<u8>>, R>;

enum Input<R> {
    Unopened(R),
    Plain(BufReader<Sniffed<R>>),
    Gzip(Box<BufReader<MultiGzDecoder<Sniffed<R>>>>),
    Ended,
}

pub(super) struct File<R> {
    name: Option<String>,
    input: Input<R>,
    buffer: LineBuffer,
    line: u64,
}

impl<R: Read> File<R> {
    pub(super) fn new(name: Option<String>, input: R) -> Self {
        Self { name, input: Input::Unopened(input), buffer: LineBuffer::new(LONGEST_LINE), line: 0 }
    }

    /// The number of the line that was read last.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    pub(super) fn error(&self, line: u64, problem: Problem) -> CaptureError {
        CaptureError { input: self.name.clone(), line, problem }
    }

    fn open(mut input: R) -> io::Result<Input<R>> {
        let mut start = Vec::new();
        input.by_ref().take(2).read_to_end(&mut start)?;
        let gzip = start == GZIP_MAGIC;
        let input = Cursor::new(start).chain(input);
        Ok(if gzip {
            Input::Gzip(Box::new(BufReader::new(MultiGzDecoder::new(input))))
        } else {
            Input::Plain(BufReader::new(input))
        })
    }

    /// Whether there was another line.
    fn read_line(&mut self) -> io::Result<bool> {
        loop {
            let input: &mut dyn BufRead = match &mut self.input {
                Input::Plain(input) => input,
                Input::Gzip(input) => input,
                Input::Ended => return Ok(false),
                Input::Unopened(_) => {
                    if let Input::Unopened(input) = std::mem::replace(&mut self.input, Input::Ended) {
                        self.input = Self::open(input)?;
                    }
                    continue;
                }
            };
            let used = match input.fill_buf() {
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                chunk => self.buffer.feed(chunk?),
            };
            input.consume(used);
            if used == 0 {
                self.input = Input::Ended;
            }
            if self.buffer.is_complete() {
                return Ok(true);
            }
        }
    }

    fn read_item(&mut self) -> Result<Option<(Timestamp, Item)>, Problem> {
        loop {
            self.line += 1;
            match self.read_line() {
                Ok(true) if self.buffer.overflowed() => return Err(Problem::TooLong),
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Err(Problem::Truncated),
                Err(error) => return Err(Problem::Unreadable(error)),
            }
            let text = self.buffer.text();
            // Joined files have a byte order mark on a later line too, and a crash can leave a run of NULs.
            let text = text.trim_matches(|it: char| it.is_whitespace() || matches!(it, '\u{feff}' | '\0'));
            if !text.is_empty()
                && let Some(item) = format::parse(text)?
            {
                return Ok(Some(item));
            }
        }
    }
}

impl<R: Read> Iterator for File<R> {
    type Item = Result<(Timestamp, Item), CaptureError>;

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.read_item().transpose()?;
        if matches!(item, Err(Problem::Truncated | Problem::Unreadable(_) | Problem::Newer(_))) {
            self.input = Input::Ended;
        }
        Some(item.map_err(|problem| self.error(self.line, problem)))
    }
}
