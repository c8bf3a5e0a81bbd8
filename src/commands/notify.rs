//! `keelwatch notify`

use clap::Args;

use super::options::ConfigOption;
use crate::failure::Failure;
use crate::stages::Stages;

const EXAMPLES: &str = "\
Examples:
  keelwatch notify --config keelwatch.yaml";

/// One stage, over Kafka: send incidents to the receivers
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Notify {
    #[command(flatten)]
    config: ConfigOption,
}

impl Notify {
    pub async fn run(self) -> Result<(), Failure> {
        let config = self.config.load()?;
        config.require_brokers("notify")?;
        Stages { notify: true, ..Stages::default() }.run(config).await
    }
}
