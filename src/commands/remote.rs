//! How commands reach the notifier through the state file or Kafka.

use std::time::Duration;

use anyhow::{Context, anyhow};
use clap::Args;
use keelwatch_bus::Control;
use keelwatch_model::{Command, Request, Timestamp};
use keelwatch_notify::Stored;
use tokio::time::timeout;

use crate::config::Config;
use crate::failure::Failure;

/// The bus would wait for its brokers for ever.
pub const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Author {
    /// Your name, as alerts and listings show it
    #[arg(long, env = "USER", hide_env_values = true, default_value = "someone", value_name = "NAME")]
    pub by: String,
}

pub struct Remote(pub Control);

impl Remote {
    pub async fn open(config: &Config) -> Result<Self, Failure> {
        Ok(Self(patiently(Control::open(&config.bus)).await?.map_err(Failure::unusable)?))
    }

    pub async fn stored(&self) -> Result<Stored, Failure> {
        let entries = patiently(self.0.notifier_state()).await??;
        Ok(Stored::read(entries).context("cannot read the notifier's state")?)
    }

    pub async fn send(&self, author: Author, request: Request) -> Result<(), Failure> {
        let command = Command { at: Timestamp::now(), by: author.by, request };
        Ok(patiently(self.0.send(&command)).await??)
    }
}

async fn patiently<T>(call: impl Future<Output = T>) -> anyhow::Result<T> {
    timeout(PATIENCE, call).await.map_err(|_| anyhow!("Kafka did not answer in {} s", PATIENCE.as_secs()))
}
