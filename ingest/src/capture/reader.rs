//! Reading one capture, or several as one.

use std::io::Read;
use std::iter::Peekable;

use keelwatch_model::Record;

use super::CaptureError;
use super::dating::Dated;
use super::file::File;
use super::format::Item;
use super::replay::{Replay, Style};
use crate::Redactor;

/// The records of a capture, redacted. An error item is a line or a file's end that could not be read;
/// the iterator goes on after it.
pub struct Reader<R: Read> {
    files: Vec<(Peekable<Dated<R>>, Style)>,
    replay: Replay,
}

impl<R: Read> Reader<R> {
    pub fn new(cluster: &str, redactor: Redactor, input: R) -> Self {
        Self::of(cluster, redactor, [File::new(None, input)])
    }

    /// Several captures of one cluster, merged by time. Each comes with the name that errors call it.
    pub fn merge(cluster: &str, redactor: Redactor, inputs: impl IntoIterator<Item = (String, R)>) -> Self {
        Self::of(cluster, redactor, inputs.into_iter().map(|(name, input)| File::new(Some(name), input)))
    }

    fn of(cluster: &str, redactor: Redactor, files: impl IntoIterator<Item = File<R>>) -> Self {
        let files = files.into_iter().map(|file| (Dated::new(file).peekable(), Style::Bare)).collect();
        Self { files, replay: Replay::new(cluster, redactor) }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<Record, CaptureError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(record) = self.replay.pop() {
                return Some(Ok(record));
            }
            // An error has no time, and so sorts first. Of equal times the earlier file's goes first.
            let heads = self.files.iter_mut().filter_map(|(file, style)| {
                let at = file.peek()?.as_ref().ok().map(|(at, _)| *at);
                Some((at, file, style))
            });
            let Some((_, file, style)) = heads.min_by_key(|(at, ..)| *at) else {
                self.replay.finish();
                return self.replay.pop().map(Ok);
            };
            match file.next()? {
                Ok((_, Item::Header)) => *style = Style::Recorded,
                Ok((at, item)) => self.replay.push(at, item, *style),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
