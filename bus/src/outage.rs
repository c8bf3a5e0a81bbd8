//! Knowing since when the brokers have been away.

use tokio::sync::watch;
use tokio::time::Instant;

/// Says since when the brokers have been unusable, for a bus opened with
/// [`Bus::open_watched`](crate::Bus::open_watched). Clones share it. An embedded bus has no outages.
#[derive(Clone, Default)]
pub struct Outage(watch::Sender<Option<Instant>>);

impl Outage {
    /// Holds the start of the present outage, or `None`. Waiting for a bus to open counts as one.
    pub fn subscribe(&self) -> watch::Receiver<Option<Instant>> {
        self.0.subscribe()
    }

    pub(crate) fn observe(&self, usable: bool) {
        self.0.send_if_modified(|since| {
            let changed = since.is_some() == usable;
            if changed {
                *since = (!usable).then(Instant::now);
            }
            changed
        });
    }
}
