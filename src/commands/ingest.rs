//! `keelwatch ingest`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use clap::Args;
use keelwatch_bus::Publisher;
use keelwatch_correlate::Catalogue;
use keelwatch_model::Record;
use tokio::runtime::Handle;

use super::options::{KubeOptions, SourceOptions};
use crate::captures::Captures;
use crate::config::Config;
use crate::failure::Failure;
use crate::output::{count, note};
use crate::stages::{Stages, node, open_bus};
use crate::telemetry::Telemetry;
use crate::{playback, shutdown};

const EXAMPLES: &str = "\
Examples:
  keelwatch ingest --config keelwatch.yaml
  keelwatch ingest --config keelwatch.yaml --node
  keelwatch ingest --config keelwatch.yaml --capture outage.jsonl.gz --cluster drill-1";

/// One stage, over Kafka: publish a cluster's events, objects and logs, or with --node one node's logs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Ingest {
    /// Publish this capture instead of watching a cluster, then exit; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "KubeOptions")]
    capture: Vec<PathBuf>,
    /// Be this machine's node agent: send its log files and journal to Kafka or to `keelwatch run`
    #[arg(long, conflicts_with_all = ["capture", "kubeconfig", "context"])]
    node: bool,
    /// The Node's name [default: `ingest.node.name`, $NODE_NAME, or the host name]
    #[arg(long, value_name = "NAME", requires = "node", value_parser = node_name)]
    node_name: Option<String>,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    kube: KubeOptions,
}

impl Ingest {
    pub async fn run(self) -> Result<(), Failure> {
        let mut config = self.source.load_with(self.kube.into())?;
        if self.node {
            config.ingest.node.name = self.node_name.or(config.ingest.node.name);
            return node::run(config).await;
        }
        config.require_brokers("ingest")?;
        if self.capture.is_empty() {
            return Stages { ingest: true, ..Stages::default() }.run(config).await;
        }
        let catalogue = config.catalogue()?;
        let captures = Captures::open(&self.capture, &config)?;
        let published =
            shutdown::on_signal()?.run_until_cancelled_owned(publish(&config, captures, catalogue)).await;
        let records =
            published.ok_or_else(|| anyhow!("stopped before the whole capture was published"))??;
        note(format_args!("Published {}.", count(records, "record")));
        Ok(())
    }
}

/// An empty one is most likely an unset variable, and would silently give way to the host name.
fn node_name(text: &str) -> Result<String, &'static str> {
    let is_word = !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || c.is_control());
    is_word.then(|| text.to_owned()).ok_or("write the name as `kubectl get nodes` shows it")
}

async fn publish(config: &Config, captures: Captures, catalogue: Arc<Catalogue>) -> Result<usize, Failure> {
    let telemetry = Telemetry::start()?;
    let bus = telemetry.trace(open_bus(&config.bus).await?);
    let publisher = bus.publisher()?;
    let reading = tokio::task::spawn_blocking(move || send_in_order(captures, &catalogue, &publisher));
    let records = reading.await.context("reading the capture failed")?;
    telemetry.close(bus).await;
    records
}

/// Logs are scanned here. A capture goes by in seconds, so findings that came round by the logs topic would
/// land anywhere among the other signals, minutes of event time from where they belong.
fn send_in_order(
    mut captures: Captures,
    catalogue: &Catalogue,
    publisher: &Publisher,
) -> Result<usize, Failure> {
    let runtime = Handle::current();
    for signal in captures.by_ref().flat_map(|record| playback::signals(catalogue, record)) {
        runtime.block_on(publisher.publish(Record::Signal(signal)))?;
    }
    runtime.block_on(publisher.flush())?;
    captures.finish()
}
