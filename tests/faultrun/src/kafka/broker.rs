//! A broker of the run's own, so that restarting it disturbs no other test.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::faults::Blow;
use crate::process::{Process, tethered};
use crate::wait_for;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../services/kafka");
/// With this many, the correlators' and the notifiers' groups get one each. On a shared one, a transaction
/// left open by the one would hide the other's commits from us.
pub const OFFSET_PARTITIONS: i32 = 5;

pub struct Broker {
    folder: PathBuf,
    port: u16,
    process: Process,
}

impl Broker {
    pub async fn start(folder: PathBuf) -> anyhow::Result<Self> {
        // Below the ephemeral ports, so that no connection takes one of them during a restart.
        let is_free = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
        let mut candidates = std::iter::repeat_with(|| fastrand::u16(21_000..29_000)).take(20);
        let port =
            candidates.find(|&port| (port..port + 4).all(is_free)).context("no free ports for a broker")?;
        Ok(Self { process: launch(&folder, port).await?, folder, port })
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub async fn restart(&mut self, blow: Blow) -> anyhow::Result<()> {
        match blow {
            Blow::Kill => self.process.kill().await?,
            _ => self.process.stop().await.map(drop)?,
        }
        self.process = launch(&self.folder, self.port).await?;
        Ok(())
    }
}

async fn launch(folder: &Path, port: u16) -> anyhow::Result<Process> {
    let log = folder.with_extension("log");
    let starts = || fs::read_to_string(&log).unwrap_or_default().matches("Kafka Server started").count();
    let before = starts();
    let mut command = tethered(Path::new(SCRIPT));
    command.arg("run").arg(folder).env("KAFKA_PORT", port.to_string());
    command.env("KAFKA_OFFSET_PARTITIONS", OFFSET_PARTITIONS.to_string());
    let mut process = Process::start("the broker".into(), &mut command, &log)?;
    wait_for("the broker to start", async || {
        process.check_alive().map(|()| (starts() > before).then_some(()))
    })
    .await?;
    Ok(process)
}
