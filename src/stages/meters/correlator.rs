//! What one session of the correlator takes in, remembers and publishes.

use std::sync::LazyLock;

use keelwatch_model::{Body, Change, Incident, Severity, Signal};
use keelwatch_monitor::metrics::{
    CORRELATED_SIGNALS, Held, INCIDENT_CHANGES, LAST_HEARTBEAT, LIMIT_HITS, OPEN_INCIDENTS, STATE_ENTRIES,
};

use super::{Active, Role};
use crate::engines::Engines;

pub struct CorrelatorMeter {
    heartbeats: Held,
    entries: Held,
    open: Held,
    uncommitted: u64,
    /// The engines may have changed since the last census.
    is_stale: bool,
    _active: Active,
}

impl CorrelatorMeter {
    pub fn start() -> Self {
        LazyLock::force(&CORRELATED_SIGNALS);
        LazyLock::force(&LIMIT_HITS);
        for change in [Change::Opened, Change::Updated, Change::Resolved, Change::Reopened, Change::Merged] {
            published(change, 0);
        }
        Self {
            heartbeats: Held::new(&LAST_HEARTBEAT),
            entries: Held::new(&STATE_ENTRIES),
            open: Held::new(&OPEN_INCIDENTS),
            uncommitted: 0,
            is_stale: true,
            _active: Role::CORRELATOR.activate(),
        }
    }

    pub fn observe(&mut self, signal: &Signal) {
        self.uncommitted += 1;
        if matches!(signal.body, Body::Heartbeat) {
            self.heartbeats.set(&[&signal.cluster], signal.at.as_second());
        }
    }

    pub fn committed(&mut self, incidents: &[Incident]) {
        CORRELATED_SIGNALS.inc_by(std::mem::take(&mut self.uncommitted));
        incidents.iter().for_each(|incident| published(incident.change, 1));
        self.is_stale = true;
    }

    /// It looks at every incident, so call it on a timer and not for each batch.
    pub fn take_census(&mut self, engines: &mut Engines) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        for (cluster, engine) in engines.iter_mut() {
            for (table, entries) in engine.sizes() {
                self.entries.set(&[cluster, table], entries);
            }
            for severity in [Severity::Info, Severity::Warning, Severity::Critical] {
                let open = engine.open_incidents().filter(|incident| incident.severity == severity);
                self.open.set(&[cluster, &severity.to_string()], open.count());
            }
        }
    }
}

fn published(change: Change, times: u64) {
    let change = match change {
        Change::Opened => "opened",
        Change::Updated => "updated",
        Change::Resolved => "resolved",
        Change::Reopened => "reopened",
        Change::Merged => "merged",
    };
    INCIDENT_CHANGES.with_label_values(&[change]).inc_by(times);
}
