//! Reads what `kubectl` and `oc` print back into the objects that the API server gave them.

mod describe;
mod document;
mod events;
mod kinds;
mod listing;
mod output;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod values;

pub use kinds::kind_named;
pub use output::{Hint, Output, PARTIAL, Sighting, Verb};
pub(crate) use text::is_name;
pub(crate) use time::age_in;
pub use time::resolve_ages;

/// Reads the output that begins at the first of `lines`, if any does. They should end before the next command.
pub fn recognise(lines: &[&str], hint: &Hint) -> Option<Output> {
    lines.first().filter(|line| !text::is_blank(line))?;
    let mut output = events::recognise(lines, hint)
        .or_else(|| describe::recognise(lines, hint))
        .or_else(|| table::recognise(lines, hint))
        .or_else(|| document::recognise(lines, hint))
        .or_else(|| listing::empty(lines, hint))?;
    output.clues.extend(output.sightings.iter().filter_map(|sighting| time::latest(&sighting.json)).max());
    Some(output)
}
