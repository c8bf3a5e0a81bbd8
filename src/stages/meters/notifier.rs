//! What one session of the notifier sends, and what waits.

use keelwatch_monitor::metrics::{DELIVERIES, DELIVERY_DURATION, FAILED_MESSAGES, OUTBOX};
use keelwatch_notify::{Happening, Notifier, Settings, What};

use super::{Active, Role};

const DELIVERED: &str = "delivered";
const FAILED: &str = "failed";

pub struct NotifierMeter {
    _active: Active,
}

impl NotifierMeter {
    pub fn start(settings: &Settings) -> Self {
        let meter = Self { _active: Role::NOTIFIER.activate() };
        meter.expect(settings);
        meter
    }

    /// Starts the counters of new receivers.
    pub fn expect(&self, settings: &Settings) {
        for receiver in settings.receivers.keys() {
            for outcome in [DELIVERED, FAILED] {
                DELIVERIES.with_label_values(&[receiver.as_str(), outcome]);
            }
            DELIVERY_DURATION.with_label_values(&[receiver.as_str()]);
        }
    }

    pub fn committed(&self, notifier: &Notifier, happenings: &[Happening]) {
        OUTBOX.set(notifier.waiting() as i64);
        FAILED_MESSAGES.set(notifier.failures().count() as i64);
        for happening in happenings {
            let What::Call(call) = &happening.what else { continue };
            let outcome = if call.error.is_none() { DELIVERED } else { FAILED };
            DELIVERIES.with_label_values(&[call.receiver.as_str(), outcome]).inc();
            let took = call.ended.duration_since(call.started).as_secs_f64();
            DELIVERY_DURATION.with_label_values(&[&call.receiver]).observe(took);
        }
    }
}

impl Drop for NotifierMeter {
    /// The messages are the successor's now.
    fn drop(&mut self) {
        OUTBOX.set(0);
        FAILED_MESSAGES.set(0);
    }
}
