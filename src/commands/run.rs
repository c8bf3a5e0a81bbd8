//! `keelwatch run`

use anyhow::anyhow;
use clap::Args;

use super::options::{KubeOptions, SourceOptions};
use crate::failure::Failure;
use crate::stages::Stages;

const EXAMPLES: &str = "\
Examples:
  keelwatch run                            the current kubeconfig, with alerts on the terminal
  keelwatch run --context prod -n shop
  keelwatch run --config keelwatch.yaml
  keelwatch run --config keelwatch.yaml --agents-only";

/// Watch a cluster and send alerts, with every stage in this process
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    /// Use no API server and no kubeconfig: hear only from node agents
    #[arg(long, conflicts_with = "KubeOptions")]
    agents_only: bool,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    kube: KubeOptions,
}

impl Run {
    pub async fn run(self) -> Result<(), Failure> {
        let config = self.source.load_with(self.kube.into())?;
        if self.agents_only && config.agents.listen.is_none() && !config.bus.uses_kafka() {
            return Err(Failure::Unusable(anyhow!(
                "no agent could reach this process; in {}, set `agents.listen` and `agents.token`, or \
                 `bus.kafka.brokers`",
                config.place()
            )));
        }
        Stages { ingest: !self.agents_only, ..Stages::ALL }.run(config).await
    }
}
