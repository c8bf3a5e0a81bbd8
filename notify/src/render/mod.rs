//! Incidents as people read them. Everything here is pure.
//!
//! [`Alert`] decides the words once and makes them harmless; each medium only lays them out and escapes them.

mod alert;
pub(crate) mod alertmanager;
mod digest;
pub(crate) mod email;
pub(crate) mod pagerduty;
pub mod report;
mod rows;
pub(crate) mod slack;
pub(crate) mod template;
pub mod terminal;
mod text;

pub(crate) use alert::Alert;
pub use rows::{Step, steps};
pub use text::one_line;

use crate::message::Message;

/// A team is not given it, since the trace shows other namespaces too.
pub(crate) fn trace_id(message: &Message) -> Option<String> {
    message.team.is_none().then(|| keelwatch_trace::trace_id(&message.incident.id))
}
