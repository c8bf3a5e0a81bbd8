//! Two replicas of each service, over a real broker.

mod broker;
mod pair;
mod progress;
mod topics;

use std::time::{Duration, Instant};

use anyhow::Context;
use futures::future::try_join_all;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::faults::{Blow, Service, Target};
use crate::installation::{Committed, Installation};
use broker::Broker;
use pair::Pair;
use progress::Progress;
use topics::{INCIDENTS, SIGNALS};

/// Clients try a broker again within 2 s, and then look for their coordinators. Until then the outage lasts.
const RECONNECT: Duration = Duration::from_secs(5);

pub struct OverKafka<'a> {
    pub installation: &'a Installation<'a>,
    /// In the order of the flow.
    pairs: Mutex<Vec<Pair<'a>>>,
    progress: Progress,
    address: String,
    broker: Mutex<Broker>,
}

impl<'a> OverKafka<'a> {
    pub async fn start(installation: &'a Installation<'a>) -> anyhow::Result<Self> {
        let broker = Broker::start(installation.folder.join("broker")).await?;
        let address = broker.address();
        let kafka = json!({"brokers": [address], "properties": {"client.id": {"env": "POD_NAME"}}});
        installation.configure(&json!({"kafka": kafka}), true)?;
        let mut pairs =
            try_join_all(Service::ALL.map(|service| Pair::start(installation, service, &address))).await?;
        let progress = Progress::follow(&address)?;
        try_join_all(pairs.iter_mut().map(|pair| pair.work_after(0, &progress))).await?;
        Ok(Self { installation, pairs: pairs.into(), progress, address, broker: broker.into() })
    }

    /// How long ingest or the correlator has committed nothing.
    pub fn idle(&self) -> Duration {
        let latest = [Service::Ingest, Service::Correlate].map(|service| self.progress.latest(service));
        latest.iter().flatten().map(|work| work.seen.elapsed()).max().unwrap_or_default()
    }

    /// The services, the broker and the receivers each suffer on their own schedule, so their faults overlap.
    pub async fn disturb(&self, over: &CancellationToken) -> anyhow::Result<()> {
        let mut pairs = self.pairs.lock().await;
        let services = try_join_all(pairs.iter_mut().map(|pair| pair.disturb(&self.progress, over)));
        tokio::try_join!(services, self.disturb_broker(), self.installation.disturb_receivers(over)).map(drop)
    }

    async fn disturb_broker(&self) -> anyhow::Result<()> {
        let (installation, mut dice) = (self.installation, self.installation.dice("broker"));
        let (pace, blows) = (&installation.setup.plan.broker, [Blow::Kill, Blow::Terminate]);
        for blow in dice.deal(&blows, &blows).take(pace.least) {
            sleep(dice.seconds(&pace.calm)).await;
            installation.aim(&mut dice).await;
            let began = Instant::now();
            self.broker.lock().await.restart(blow).await?;
            sleep(RECONNECT).await;
            installation.suffered(Target::Broker, blow, began, None, &format!("{blow:?} the broker"));
        }
        Ok(())
    }

    pub async fn incidents(&self) -> anyhow::Result<Vec<Vec<u8>>> {
        self.pairs.lock().await.iter_mut().try_for_each(Pair::check_alive)?;
        self.read(|address| topics::read(address, INCIDENTS, 0, None)).await
    }

    pub async fn finish(&self) -> anyhow::Result<Committed> {
        for pair in self.pairs.lock().await.iter_mut() {
            pair.terminate().await?;
        }
        let partition = self.progress.latest(Service::Ingest).context("ingest wrote nothing")?.partition;
        self.read(move |address| {
            // First, because it waits for the end of any transaction that was left open.
            let position = topics::correlator_position(address, partition)?;
            let signals = topics::read(address, SIGNALS, partition, Some(position))?;
            Ok(Committed { signals, incidents: topics::read(address, INCIDENTS, 0, None)? })
        })
        .await
    }

    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&str) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let address = self.address.clone();
        spawn_blocking(move || read(&address)).await?
    }
}
