//! What keelwatch's stages say to each other, and how it is written down.
//!
//! Sources produce [`Record`]s: [`LogBatch`]es for the scanners and [`Signal`]s for the correlator, which
//! answers with [`Incident`]s. Nothing here does I/O or reads a clock.

mod command;
mod event;
mod incident;
mod lines;
mod log;
pub mod object;
mod packed;
mod reference;
mod signal;
mod snapshot;
mod sources;
mod state;
pub mod text;
pub mod wire;

pub use command::{Command, Matchers, Request, Silence, SubscriptionSpec, TeamReceiver, TeamSubscription};
pub use event::Event;
pub use incident::{
    Affected, Cause, ChainLink, Change, Evidence, EvidenceSource, Incident, Location, Replicas, Resolution,
    Rollout, Severity,
};
pub use jiff::Timestamp;
pub use lines::{LineRef, Lines};
pub use log::{ContainerRun, LogBatch, LogLine, LogOrigin};
pub use object::Object;
pub use packed::Packed;
pub use reference::{Coordinates, ObjectRef, kind};
pub use signal::{Body, FailedRun, Finding, Listing, Loss, LossReason, Record, Signal};
pub use snapshot::{SavedLog, Snapshot};
pub use sources::{AgentHealth, Heard, SourceHealth};
pub use state::{StateChange, StoredState};

/// Labels, annotations and captured fields. Ordered, so that output is reproducible.
pub type Labels = std::collections::BTreeMap<String, String>;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
