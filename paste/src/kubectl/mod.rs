//! Reads what `kubectl` and `oc` print back into the objects that the API server gave them.

mod kinds;
mod output;

use keelwatch_model::Timestamp;
use serde_json::Value;

pub use kinds::kind_named;
pub use output::{Hint, Output, PARTIAL, Sighting, Verb};

/// Reads the output that begins at the first of `lines`, if any does.
pub fn recognise(_lines: &[&str], _hint: &Hint) -> Option<Output> {
    None
}

/// Turns the ages in a sighting into times, given when it was printed.
pub fn resolve_ages(_json: &mut Value, _now: Timestamp) {}
