//! YAML settings, parsed once into values that cannot be wrong.
//!
//! Each type checks itself while it is deserialised, so that [`parse`] can name the file and line of a
//! mistake and suggest a fix. For the line to be exact, structs that hold these types must not use serde's
//! `flatten` or `untagged`, which buffer their input.

mod blank;
mod duration;
mod glob;
mod pattern;
mod scalar;
mod secret;
mod yaml;

pub use duration::Span;
pub use glob::Glob;
pub use pattern::{Literals, Pattern, Sieve};
pub use scalar::from_text;
pub use secret::{Secret, properties};
pub use yaml::{Located, SettingsError, did_you_mean, parse};
