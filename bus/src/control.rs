//! How any process talks to the notifier: commands in, and a view of its state out.

use std::collections::BTreeMap;
use std::sync::Arc;

use keelwatch_model::Command;

use crate::backend::{Backend, Desk, Outgoing};
use crate::embedded::Visitor;
use crate::kafka::Kafka;
use crate::{Error, Settings};

/// Sends commands to the notifier and reads what it has stored, whether or not it is running. Clones share it.
///
/// With Kafka every call waits for the brokers for as long as it takes.
#[derive(Clone)]
pub struct Control(pub(crate) Arc<dyn Desk>);

impl Control {
    /// For a process that runs no stage. A state file may be in use by another, and must exist.
    pub async fn open(settings: &Settings) -> Result<Self, Error> {
        settings.check("bus").map_err(|mistake| Error::Settings(mistake.to_string()))?;
        match &settings.state_file {
            Some(file) => Ok(Self(Arc::new(Visitor::open(file)?))),
            None if settings.uses_kafka() => Ok(Self(Kafka::open(&settings.kafka, None).await?.desk()?)),
            None => Err(Error::Settings(
                "a keelwatch that keeps its state in memory cannot be reached from another process; set \
                 bus.state_file or bus.kafka.brokers, and use the same configuration for both"
                    .into(),
            )),
        }
    }

    /// Returns once a crash can no longer lose the command. The notifier takes commands in the order sent.
    pub async fn send(&self, command: &Command) -> Result<(), Error> {
        self.0.leave(Outgoing::new("", command)).await
    }

    /// The notifier's state entries as of its last commit. It fences nobody and moves no position.
    pub async fn notifier_state(&self) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        self.0.state().await
    }
}
