//! Turns a cluster's signals into one incident per root cause. It does no I/O and reads no clock.
//!
//! A [`Catalogue`] holds the rules and scans log lines. An [`Engine`] holds one cluster's state, and at
//! most once in each second of its signals' time it reviews it:
//!
//! 1. `detect`: rules read each record, and give observations.
//! 2. `window` and `fact`: observations become facts, which stand until there is evidence against them.
//! 3. `blame`: facts are linked over the object `graph`, and each follows its links to the deepest cause.
//! 4. `incident`: a cause that has settled is announced, and then each change that matters.
//!
//! [`diagnose`] takes a snapshot through the same steps, once.

mod analysis;
mod blame;
mod built_in;
mod by_reason;
pub mod cases;
mod catalogue;
mod clock;
mod crash;
mod derived;
mod detect;
mod engine;
mod fact;
mod fold;
mod graph;
mod hash;
mod incident;
mod limits;
#[doc(hidden)]
pub mod parsers;
pub mod reference;
mod rule;
mod scan;
mod scene;
mod settings;
mod snapshot;
mod sources;
mod table;
mod time;
mod undated;
mod window;

pub use catalogue::{Catalogue, RuleFile};
pub use clock::gives_time;
pub use engine::Engine;
pub use rule::Rule;
pub use settings::Settings;
pub use snapshot::{Diagnosis, diagnose};
