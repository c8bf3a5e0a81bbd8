//! The alert about lost brokers, which cannot go through them.

use std::sync::Arc;

use keelwatch_notify::BrokerAlarm;
use keelwatch_settings::SettingsError;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::Notifiers;

/// Alerts directly about a long `outage` of the brokers. It needs no session, so it also works while the bus
/// is being opened and on a replica that stands by.
pub fn watch_brokers(
    mut outage: watch::Receiver<Option<Instant>>,
    mut notifiers: watch::Receiver<Arc<Notifiers>>,
    cluster: &str,
) -> Result<AbortOnDropHandle<()>, SettingsError> {
    let current = notifiers.borrow_and_update().clone();
    let mut alarm = BrokerAlarm::new(&current.settings, &current.file, cluster)?;
    Ok(AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            tokio::select! {
                () = alarm.watch(&mut outage) => {}
                Ok(()) = notifiers.changed() => {
                    let next = notifiers.borrow_and_update().clone();
                    if let Err(error) = alarm.reload(&next.settings, &next.file) {
                        tracing::error!("the alert about lost brokers keeps its old settings: {error}");
                    }
                }
            }
        }
    })))
}
