//! Ingest: a live cluster in, logs and signals out.

use std::sync::Once;
use std::time::Duration;

use keelwatch_bus::{Bus, Checkpoints, Control, Error, Publisher};
use keelwatch_ingest::{Lane, Policy, STOPS_WITHIN, Sink, SinkError, Source};
use keelwatch_model::{Command, Record};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::meters::{Active, Role, SourceMeter};

pub const GRACE: Duration = STOPS_WITHIN.saturating_add(Duration::from_millis(100));

pub async fn run(
    mut sources: watch::Receiver<Source>,
    policy: watch::Receiver<Option<Policy>>,
    bus: Bus,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    Role::INGEST.stand_by();
    // A source with new settings takes over from the old one just as another replica would.
    while !stop.is_cancelled() {
        let source = sources.borrow_and_update().clone().serving_through_sink(policy.clone());
        let retire = stop.child_token();
        let replaced = async {
            if sources.changed().await.is_ok() {
                retire.cancel();
            }
            std::future::pending().await
        };
        tokio::select! {
            outcome = source.deliver(|| BusSink::open(&bus), retire.clone()) => outcome?,
            () = replaced => {}
        }
    }
    Ok(())
}

/// It has clients of its own, whose buffers go with it.
struct BusSink {
    publisher: Publisher,
    checkpoints: Checkpoints,
    control: Control,
    too_large: Once,
    meter: SourceMeter,
    _leading: Active,
}

impl BusSink {
    fn open(bus: &Bus) -> Result<Self, SinkError> {
        Ok(Self {
            publisher: bus.publisher()?,
            checkpoints: bus.checkpoints()?,
            control: bus.control()?,
            too_large: Once::new(),
            meter: SourceMeter::start(),
            _leading: Role::INGEST.activate(),
        })
    }
}

impl Sink for BusSink {
    async fn publish(&self, record: Record) -> Result<(), SinkError> {
        self.meter.count(&record);
        Ok(self.publisher.publish(record).await?)
    }

    async fn flush(&self, lane: Lane) -> Result<(), SinkError> {
        match lane {
            Lane::Signals => self.publisher.flush_signals().await?,
            Lane::Logs => self.publisher.flush_logs().await?,
        }
        Ok(())
    }

    async fn command(&self, command: Command) {
        // Teams decide how large these get, so a refusal must not stop everyone's alerts.
        if let Err(error) = self.control.send(&command).await {
            tracing::error!("a change to teams' subscriptions did not reach the notifier: {error}");
        }
    }

    async fn load(&self, key: &str) -> Result<Option<Vec<u8>>, SinkError> {
        Ok(self.checkpoints.load(key).await?)
    }

    async fn save(&self, key: &str, checkpoint: Vec<u8>) -> Result<(), SinkError> {
        match self.checkpoints.save(key, checkpoint).await {
            Err(error @ Error::TooLarge { .. }) => self.too_large.call_once(|| {
                tracing::warn!(
                    "cannot save the checkpoint `{key}` ({error}); a restart will repeat more records"
                )
            }),
            outcome => outcome?,
        }
        Ok(())
    }
}
