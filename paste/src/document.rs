//! What one file showed, before it is put together with the others.

use keelwatch_model::{Listing, Timestamp};
use serde_json::Value;

use crate::logs::Excerpt;
use crate::text::Line;

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub name: String,
    pub showings: Vec<Showing>,
    pub excerpts: Vec<Excerpt>,
}

/// Objects and Events that were printed together.
#[derive(Debug, Default)]
pub(crate) struct Showing {
    pub seen: Vec<Seen>,
    pub listings: Vec<Listing>,
    /// It was not printed before this.
    pub clue: Option<Timestamp>,
}

#[derive(Debug)]
pub(crate) struct Seen {
    pub json: Value,
    pub lines: Vec<Line>,
}
