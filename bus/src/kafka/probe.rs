//! Asking the brokers at intervals whether alerts can flow, so that an idle process notices an outage too.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use rdkafka::error::RDKafkaErrorCode;
use rdkafka::producer::{BaseProducer, Producer};
use tokio_util::sync::DropGuard;

use super::client::{Clients, Context, POLL, REQUEST, pause};
use crate::backend::Topic;
use crate::{Error, Outage};

const EVERY: Duration = Duration::from_secs(2);
const STALLED_AFTER: Duration = Duration::from_secs(10);

/// Since when the notifier has been trying to commit. Brokers can answer everything else while that fails.
#[derive(Default)]
pub struct Uncommitted(Mutex<Weak<Instant>>);

/// An attempt lasts until this is dropped.
pub type Attempt = Arc<Instant>;

impl Uncommitted {
    pub fn begin(&self) -> Attempt {
        let attempt = Arc::new(Instant::now());
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&attempt);
        attempt
    }

    fn is_stalled(&self, now: Instant) -> bool {
        let attempt = self.0.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        attempt.is_some_and(|began| now.duration_since(*began) > STALLED_AFTER)
    }
}

/// Keeps `outage` current until the guard is dropped.
pub fn start(clients: &Arc<Clients>, outage: Outage) -> Result<DropGuard, Error> {
    let probe: BaseProducer<Context> = clients.create(&clients.config.plain(), ())?;
    let topics = [Topic::Signals, Topic::Incidents].map(|topic| clients.topic(topic));
    let (stop, health) = (clients.closed.child_token(), clients.health.clone());
    let (uncommitted, shared) = (clients.uncommitted.clone(), clients.clone());
    let guard = stop.clone().drop_guard();
    clients.spawn(move || {
        while pause(&stop, EVERY) {
            let usable = topics.iter().all(|topic| is_served(&probe, topic));
            // Passes on the client's errors, which say why not.
            probe.poll(POLL);
            outage.observe(usable && !uncommitted.is_stalled(Instant::now()));
            if usable {
                health.answered();
                shared.lags.measure(|topic, partition| {
                    let ends = probe.client().fetch_watermarks(&shared.topic(topic), partition, REQUEST / 2);
                    ends.ok().map(|(_, end)| end)
                });
            }
        }
    })?;
    Ok(guard)
}

/// Whether the leader of every partition answers. A broker that is cut off from the rest still gives metadata.
fn is_served(probe: &BaseProducer<Context>, name: &str) -> bool {
    let (client, patience) = (probe.client(), REQUEST / 2);
    let Ok(metadata) = client.fetch_metadata(Some(name), patience) else { return false };
    metadata.topics().iter().all(|topic| match topic.error().map(RDKafkaErrorCode::from) {
        None => topic.partitions().iter().all(|it| client.fetch_watermarks(name, it.id(), patience).is_ok()),
        // A stage may not see the topics that it does not use.
        Some(code) => code == RDKafkaErrorCode::TopicAuthorizationFailed,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_commit_is_stalled_only_once_overdue_and_until_its_own_attempt_ends() {
        let uncommitted = Uncommitted::default();
        let (predecessor, attempt) = (uncommitted.begin(), uncommitted.begin());
        let later = *attempt + STALLED_AFTER * 2;
        drop(predecessor);
        assert!(!uncommitted.is_stalled(*attempt + EVERY) && uncommitted.is_stalled(later));
        drop(attempt);
        assert!(!uncommitted.is_stalled(later));
    }
}
