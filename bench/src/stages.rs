//! keelwatch's own stages over Kafka, on topics of their own.

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::Result;
use keelwatch_bus::{Bus, Publisher};
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;
use serde_json::{Value, json};

use crate::Bench;
use crate::broker::Broker;
use crate::process::Process;

pub const CLUSTER: &str = "bench";

pub struct Stages<'a> {
    bench: &'a Bench,
    prefix: String,
    config: PathBuf,
    /// For what the benchmark publishes itself.
    pub bus: Bus,
}

impl<'a> Stages<'a> {
    /// Creates the topics. `config` is the configuration, but for its cluster and bus.
    pub async fn new(bench: &'a Bench, broker: &Broker, prefix: &str, mut config: Value) -> Result<Self> {
        config["cluster"] = json!(CLUSTER);
        config["bus"] = json!({"kafka": {"brokers": broker.address(), "prefix": prefix}});
        let bus = Bus::open(&keelwatch_settings::parse(prefix, &config["bus"].to_string())?).await?;
        let config = bench.write(&format!("{prefix}.yaml"), &config.to_string())?;
        Ok(Self { bench, prefix: prefix.to_owned(), config, bus })
    }

    /// Of a topic or a group.
    pub fn name(&self, own: &str) -> String {
        format!("{}.{own}", self.prefix)
    }

    pub fn start(&self, arguments: &[&str]) -> Result<Process> {
        let mut command: Vec<&dyn AsRef<OsStr>> = vec![&self.bench.options.keelwatch];
        command.extend(arguments.iter().map(|word| word as &dyn AsRef<OsStr>));
        command.extend([&"--config" as &dyn AsRef<OsStr>, &self.config]);
        Process::start(&command, &self.bench.folder.join(self.name(&format!("{}.log", arguments[0]))))
    }
}

/// Publishes what the API source would have, had it seen this capture.
pub async fn publish(publisher: &Publisher, capture: &str) -> Result<()> {
    for record in Reader::new(CLUSTER, Redactor::default(), capture.as_bytes()) {
        publisher.publish(record?).await?;
    }
    Ok(publisher.flush().await?)
}
