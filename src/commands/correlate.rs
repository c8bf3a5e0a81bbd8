//! `keelwatch correlate`

use clap::Args;

use super::options::ConfigOption;
use crate::failure::Failure;
use crate::stages::Stages;

const EXAMPLES: &str = "\
Examples:
  keelwatch correlate --config keelwatch.yaml";

/// One stage, over Kafka: scan logs and turn signals into incidents
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Correlate {
    #[command(flatten)]
    config: ConfigOption,
}

impl Correlate {
    pub async fn run(self) -> Result<(), Failure> {
        let config = self.config.load()?;
        config.require_brokers("correlate")?;
        Stages { correlate: true, ..Stages::default() }.run(config).await
    }
}
