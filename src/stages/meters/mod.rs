//! What each stage counts, a batch at a time.
//!
//! A meter starts its counters at zero. Prometheus sees no increase in a series that begins at 1, and would miss
//! the first failure of each kind.

mod correlator;
mod notifier;
mod source;

use std::time::Instant;

use keelwatch_model::StateChange;
use keelwatch_monitor::metrics::{ACTIVE, COMMIT_DURATION, FINDINGS, SCANNED_LINES, STATE_WRITTEN};

pub use correlator::CorrelatorMeter;
pub use notifier::NotifierMeter;
pub use source::SourceMeter;

/// A stage that has either work of its own or stands by.
#[derive(Clone, Copy)]
pub struct Role(&'static str);

/// Counts as one of its role's partitions or terms until it is dropped.
pub struct Active(Role);

impl Role {
    pub const INGEST: Self = Self("ingest");
    pub const CORRELATOR: Self = Self("correlator");
    pub const NOTIFIER: Self = Self("notifier");

    pub fn stand_by(self) {
        self.add(0);
    }

    pub fn activate(self) -> Active {
        self.add(1);
        Active(self)
    }

    fn add(self, held: i64) {
        ACTIVE.with_label_values(&[self.0]).add(held);
    }

    /// Measures `store`, whether or not it succeeds.
    pub async fn commit<F: Future>(
        self,
        changes: Vec<StateChange>,
        store: impl FnOnce(Vec<StateChange>) -> F,
    ) -> F::Output {
        let bytes: usize = changes.iter().filter_map(|change| change.value.as_ref()).map(Vec::len).sum();
        let began = Instant::now();
        let outcome = store(changes).await;
        COMMIT_DURATION.with_label_values(&[self.0]).observe(began.elapsed().as_secs_f64());
        STATE_WRITTEN.with_label_values(&[self.0]).inc_by(bytes as u64);
        outcome
    }
}

impl Drop for Active {
    fn drop(&mut self) {
        self.0.add(-1);
    }
}

pub fn scanned(lines: usize, findings: usize) {
    SCANNED_LINES.inc_by(lines as u64);
    FINDINGS.inc_by(findings as u64);
}
