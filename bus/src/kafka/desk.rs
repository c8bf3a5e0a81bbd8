//! Commands and the view of the notifier's state, without joining its group or taking its transactional id.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::client::Clients;
use super::outlet::KafkaOutlet;
use super::reader::read_state;
use crate::Error;
use crate::backend::{Desk, Entries, Outgoing, Stage, Topic};

pub struct KafkaDesk {
    clients: Arc<Clients>,
    commands: KafkaOutlet,
}

impl KafkaDesk {
    pub fn new(clients: &Arc<Clients>) -> Result<Self, Error> {
        Ok(Self {
            clients: clients.clone(),
            commands: KafkaOutlet::new(clients, clients.topic(Topic::Commands))?,
        })
    }
}

impl Desk for KafkaDesk {
    fn leave(&self, command: Outgoing) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move { self.commands.deliver(&command).await })
    }

    fn state(&self) -> BoxFuture<'_, Result<Entries, Error>> {
        Box::pin(async {
            let stage = Stage::Notifier;
            let (replay, _) = read_state(&self.clients, stage.name(), self.clients.changelog(stage)).await?;
            Ok(replay.finish().1.into_iter().collect())
        })
    }
}
