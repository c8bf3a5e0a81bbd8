//! The one alert that cannot come over the bus: that the bus is gone.

use std::time::Duration;

use keelwatch_model::text::digest;
use keelwatch_model::{
    Cause, Change, Evidence, EvidenceSource, Incident, ObjectRef, Resolution, Severity, Timestamp,
};
use keelwatch_settings::SettingsError;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};

use super::Notifier;
use crate::Settings;
use crate::health::own_incident;
use crate::settings::Subscription;

const SIGNATURE: &str = "keelwatch.brokers-lost";
const PATIENCE: Duration = Duration::from_secs(120);

/// Tells the receivers directly when the brokers have been away for two minutes, and again when they are back.
///
/// It has an outbox of its own, in memory, since the notifier's is on the brokers.
pub struct BrokerAlarm {
    notifier: Notifier,
    cluster: String,
    /// The start of the outage that was announced, and the announcement.
    raised: Option<(Instant, Incident)>,
}

impl BrokerAlarm {
    /// As [`Notifier::new`]. `cluster` is the name on its alerts.
    pub fn new(settings: &Settings, file: &str, cluster: &str) -> Result<Self, SettingsError> {
        Ok(Self::around(Notifier::new(settings, file)?, cluster))
    }

    pub(super) fn around(notifier: Notifier, cluster: &str) -> Self {
        let mut alarm = Self { notifier, cluster: cluster.to_owned(), raised: None };
        alarm.widen_subscriptions();
        alarm
    }

    /// As [`Notifier::reload`].
    pub fn reload(&mut self, settings: &Settings, file: &str) -> Result<(), SettingsError> {
        self.notifier.reload(settings, file)?;
        self.widen_subscriptions();
        Ok(())
    }

    /// Follows `outage`, which holds since when the brokers have been away. It never returns. Cancel-safe.
    pub async fn watch(&mut self, outage: &mut watch::Receiver<Option<Instant>>) {
        loop {
            let since = *outage.borrow_and_update();
            if let Some((_, incident)) = self.raised.take_if(|(announced, _)| Some(*announced) != since) {
                self.notifier.accept(&Incident {
                    revision: 2,
                    change: Change::Resolved,
                    at: self.notifier.clock.now(),
                    resolution: Some(Resolution::Recovered),
                    ..incident
                });
            }
            let unannounced = since.filter(|_| self.raised.is_none());
            self.notifier.take_changes();
            tokio::select! {
                biased;
                Ok(()) = outage.changed() => {}
                Some(since) = outlasted(unannounced) => {
                    let incident = self.incident(since.elapsed());
                    self.notifier.accept(&incident);
                    self.raised = Some((since, incident));
                }
                () = self.notifier.deliver() => {}
            }
        }
    }

    /// Every cluster's alerts have stopped. If even so nobody subscribes to this, everybody hears of it.
    fn widen_subscriptions(&mut self) {
        let sample = self.incident(PATIENCE);
        let routes = &mut self.notifier.setting.router.routes;
        routes.iter_mut().flat_map(|route| &mut route.subscriptions).for_each(|one| one.clusters.clear());
        if !routes.iter().flat_map(|route| &route.subscriptions).any(|one| one.matches(&sample)) {
            routes.iter_mut().for_each(|route| route.subscriptions = vec![Subscription::default()]);
        }
    }

    fn incident(&self, lasted: Duration) -> Incident {
        let at = self.notifier.clock.now();
        let since = at.checked_sub(lasted).unwrap_or(at);
        let object = ObjectRef::cluster_scoped("Bus", "kafka");
        let text = format!("The brokers have not answered since {since:.0}");
        let evidence =
            Evidence { at, source: EvidenceSource::Status, object: object.clone(), text, location: None };
        let cause = Cause { signature: SIGNATURE.into(), object, evidence: vec![evidence] };
        Incident {
            id: digest(&[SIGNATURE, &self.cluster, &period(since).to_string()]),
            since,
            title: "keelwatch cannot reach Kafka, so no alert is getting through".into(),
            advice: "Check the brokers, and the way to them from the notifier. Its log says what fails."
                .into(),
            ..own_incident(cause, &self.cluster, Severity::Critical, at)
        }
    }
}

/// Replicas notice an outage within seconds of each other, so they mostly agree on this. Two outages that are
/// both announced never do.
fn period(since: Timestamp) -> u64 {
    since.as_second().unsigned_abs() / PATIENCE.as_secs()
}

async fn outlasted(since: Option<Instant>) -> Option<Instant> {
    sleep_until(since? + PATIENCE).await;
    since
}
