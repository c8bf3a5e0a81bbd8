//! The bus over Kafka. Consumer groups assign the work, and transactions store it.

mod changelog;
mod client;
mod config;
mod desk;
mod fetch;
mod group;
mod headers;
mod health;
mod lag;
mod logs;
mod outlet;
mod owner;
mod partition;
mod plan;
mod probe;
mod reader;
mod shelf;
mod topics;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::oneshot;
use tokio_util::sync::DropGuard;

use crate::backend::{Backend, Desk, Logs, Member, Outlet, Shelf, Stage, Topic};
use crate::{Error, Lag, Outage, settings};
use client::Clients;
pub use config::Config;
use desk::KafkaDesk;
use group::KafkaMember;
use logs::KafkaLogs;
use outlet::KafkaOutlet;
use shelf::KafkaShelf;

/// How long closing waits for the brokers before it leaves the clients' threads behind.
const FAREWELL: Duration = Duration::from_secs(3);

pub struct Kafka {
    clients: Arc<Clients>,
    _probe: Option<DropGuard>,
}

impl Kafka {
    pub async fn open(settings: &settings::Kafka, outage: Option<&Outage>) -> Result<Self, Error> {
        let clients = Arc::new(Clients::new(settings)?);
        outage.inspect(|outage| outage.observe(false));
        let abandoned = clients.closed.child_token();
        let _abandon = abandoned.clone().drop_guard();
        let (reply, outcome) = oneshot::channel();
        let (shared, settings) = (clients.clone(), settings.clone());
        clients.spawn(move || drop(reply.send(topics::prepare(&shared, &settings, &abandoned))))?;
        outcome.await.unwrap_or(Err(Error::Closed))?;
        outage.inspect(|outage| outage.observe(true));
        let _probe = outage.map(|outage| probe::start(&clients, outage.clone())).transpose()?;
        Ok(Self { clients, _probe })
    }
}

impl Backend for Kafka {
    fn outlet(&self, topic: Topic) -> Result<Arc<dyn Outlet>, Error> {
        Ok(Arc::new(KafkaOutlet::new(&self.clients, self.clients.topic(topic))?))
    }

    fn logs(&self) -> Result<Box<dyn Logs>, Error> {
        Ok(Box::new(KafkaLogs::join(&self.clients)?))
    }

    fn join(&self, stage: Stage) -> Result<Box<dyn Member>, Error> {
        Ok(Box::new(KafkaMember::join(&self.clients, stage)?))
    }

    fn desk(&self) -> Result<Arc<dyn Desk>, Error> {
        Ok(Arc::new(KafkaDesk::new(&self.clients)?))
    }

    fn shelf(&self) -> Result<Arc<dyn Shelf>, Error> {
        Ok(Arc::new(KafkaShelf::new(&self.clients)?))
    }

    fn lag(&self) -> Vec<Lag> {
        self.clients.lags.measured()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            self.clients.closed.cancel();
            self.clients.threads.close();
            if tokio::time::timeout(FAREWELL, self.clients.threads.wait()).await.is_err() {
                tracing::debug!("left Kafka at {} without an answer", self.clients.health.brokers);
            }
        })
    }
}
