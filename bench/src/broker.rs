//! A Kafka broker on loopback, for as long as a measure needs it.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::{ClientConfig, Message, Offset, TopicPartitionList};
use tempfile::TempDir;

use crate::Bench;
use crate::process::{PATIENCE, Process};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/services/kafka");
const REQUEST: Duration = Duration::from_secs(30);

pub struct Broker {
    address: String,
    // Before its data, so that it ends first.
    _process: Process,
    data: TempDir,
}

impl Broker {
    pub fn start(bench: &Bench) -> Result<Self> {
        // It takes four ports. These are below the ephemeral ones.
        let is_free = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
        let mut ports = std::iter::repeat_with(|| fastrand::u16(21_000..29_000)).take(20);
        let port = ports.find(|&port| (port..port + 4).all(is_free)).context("no free ports for a broker")?;
        let (data, setting) = (tempfile::tempdir_in(&bench.folder)?, format!("KAFKA_PORT={port}"));
        let log = bench.folder.join("kafka.log");
        let process = Process::start(&[&"env", &setting, &SCRIPT, &"run", &data.path()], &log)?;
        process.until("the broker to start", || Ok(process.log()?.contains("Kafka Server started")))?;
        Ok(Self { address: format!("127.0.0.1:{port}"), _process: process, data })
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// What a topic takes on the broker's disk.
    pub fn stored_bytes(&self, topic: &str) -> Result<u64> {
        let mut bytes = 0;
        for partition in fs::read_dir(self.data.path().join("data"))? {
            let partition = partition?;
            if partition.file_name().to_string_lossy().starts_with(&format!("{topic}-")) {
                for file in fs::read_dir(partition.path())? {
                    let path = file?.path();
                    if path.extension().is_some_and(|extension| extension == "log") {
                        bytes += path.metadata()?.len();
                    }
                }
            }
        }
        Ok(bytes)
    }

    /// A client of `group` that never joins it.
    pub fn onlooker(&self, group: &str) -> Result<Onlooker> {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.address).set("group.id", group);
        config.set("enable.auto.commit", "false").set("fetch.queue.backoff.ms", "10");
        Ok(Onlooker(config.set("fetch.wait.max.ms", "20").create()?))
    }
}

pub struct Onlooker(BaseConsumer);

impl Onlooker {
    /// Whether the group has committed all of a topic that has no transactions.
    pub fn is_through(&self, topic: &str) -> Result<bool> {
        let ends = self.ends(topic)?;
        Ok(self.0.committed_offsets(ends.clone(), REQUEST)?.to_topic_map() == ends.to_topic_map())
    }

    pub fn records(&self, topic: &str) -> Result<i64> {
        Ok(self.ends(topic)?.elements().iter().filter_map(|it| it.offset().to_raw()).sum())
    }

    pub fn partitions(&self, topic: &str) -> Result<usize> {
        Ok(self.0.fetch_metadata(Some(topic), REQUEST)?.topics().iter().map(|it| it.partitions().len()).sum())
    }

    /// Gives `take` each record that such a topic holds now.
    pub fn read(&self, topic: &str, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut left, mut partitions) = (self.records(topic)?, self.ends(topic)?);
        partitions.set_all_offsets(Offset::Beginning)?;
        self.0.assign(&partitions)?;
        let deadline = Instant::now() + PATIENCE;
        while left > 0 {
            ensure!(Instant::now() < deadline, "{left} records of {topic} do not come");
            if let Some(message) = self.0.poll(REQUEST) {
                take(message?.payload().unwrap_or_default())?;
                left -= 1;
            }
        }
        Ok(self.0.unassign()?)
    }

    /// Of the partitions that hold anything.
    fn ends(&self, topic: &str) -> Result<TopicPartitionList> {
        let (metadata, mut ends) = (self.0.fetch_metadata(Some(topic), REQUEST)?, TopicPartitionList::new());
        for partition in metadata.topics().iter().flat_map(|topic| topic.partitions()) {
            let (_, end) = self.0.fetch_watermarks(topic, partition.id(), REQUEST)?;
            if end > 0 {
                ends.add_partition_offset(topic, partition.id(), Offset::Offset(end))?;
            }
        }
        Ok(ends)
    }
}
