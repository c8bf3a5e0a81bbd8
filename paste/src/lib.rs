//! Reads objects, events and logs out of terminal output as people save it.
//!
//! Each file is mended (`text`), divided by its prompts (`transcript`, `command`) and read as kubectl's output
//! (`kubectl`) or as logs and prose (`loose`). What all files showed is then put together (`assemble`). There is
//! no I/O and no clock here, time is linear in the input, and no input is an error or a panic.

mod assemble;
mod command;
mod document;
mod hidden;
mod json;
pub mod kubectl;
mod logs;
mod loose;
mod places;
mod shape;
mod text;
mod time;
mod transcript;

use keelwatch_model::{Listing, SavedLog, Timestamp};
use serde_json::Value;

pub use places::Places;

/// Takes files in any order.
#[derive(Debug, Default)]
pub struct Reader {
    documents: Vec<document::Document>,
}

/// The bytes are no text in any encoding.
#[derive(Debug, PartialEq, Eq)]
pub struct NotText;

/// One moment of a cluster. Nothing in it is redacted yet.
#[derive(Debug)]
pub struct Reading {
    pub at: Timestamp,
    /// Whether the text gave `at`. If not, it is arbitrary and only the time between records means anything.
    pub dated: bool,
    /// Each object once, then the Events, all as the API server would give them.
    pub objects: Vec<Value>,
    /// How many of the objects were not shown, but follow from another's name.
    pub implied: usize,
    pub listings: Vec<Listing>,
    pub logs: Vec<SavedLog>,
    pub places: Places,
}

impl Reader {
    /// `name` is the file's path, which may tell whose log it is.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), NotText> {
        self.documents.push(transcript::read(name, &text::decode(bytes).ok_or(NotText)?));
        Ok(())
    }

    pub fn finish(mut self) -> Reading {
        self.documents.sort_by(|one, other| one.name.cmp(&other.name));
        assemble::assemble(self.documents)
    }
}

impl Reading {
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty() && self.logs.is_empty() && self.listings.is_empty()
    }
}

/// Reads one text that has no name.
pub fn read(bytes: &[u8]) -> Result<Reading, NotText> {
    let mut reader = Reader::default();
    reader.add("", bytes)?;
    Ok(reader.finish())
}
