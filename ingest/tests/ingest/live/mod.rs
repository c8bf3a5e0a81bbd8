//! The live source against a scripted API server: in memory on a paused clock, and over loopback.

mod bus;
mod electing;
mod filters;
mod logs;
mod loopback;
mod once;
mod pressure;
mod resuming;
mod server;
mod subscriptions;
mod watching;

use std::cell::RefCell;
use std::io;
use std::sync::Once;
use std::time::Duration;

use keelwatch_ingest::{Cluster, Settings, Source};
use keelwatch_model::Record;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::fixtures::time;
use server::Server;

thread_local! {
    /// A test's runtime has one thread, so this holds that test's warnings alone.
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct WarningWriter;

impl io::Write for WarningWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(String::from_utf8_lossy(bytes).into_owned()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The warnings since the last call.
fn warnings() -> Vec<String> {
    static COLLECTOR: Once = Once::new();
    COLLECTOR.call_once(|| {
        tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_writer(|| WarningWriter).init()
    });
    WARNINGS.take()
}

fn settings(yaml: &str) -> Settings {
    warnings();
    keelwatch_settings::parse("test.yaml", yaml).unwrap()
}

fn source(server: &Server, yaml: &str) -> Source {
    let cluster = Cluster::from_client(kube::Client::new(server.router(), "default"), "https://scripted");
    Source::new("c", cluster, &settings(yaml), vec!["*-provisioner".parse().unwrap()])
}

/// As the kubelet would send it.
fn log(lines: &[(f64, &str)]) -> Vec<u8> {
    lines.iter().flat_map(|(at, text)| format!("{} {text}\n", time(*at)).into_bytes()).collect()
}

/// Lets so many seconds go by, and what is due at their end happen.
async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_millis(seconds * 1000 + 1)).await;
}

struct Running(mpsc::Receiver<Record>);

impl Running {
    fn start(server: &Server, yaml: &str) -> Self {
        Self::of(source(server, yaml))
    }

    fn of(source: Source) -> Self {
        let (sender, records) = mpsc::channel(10_000);
        tokio::spawn(source.run(sender, CancellationToken::new()));
        Self(records)
    }

    /// What is sent in the next so many seconds.
    async fn after(&mut self, seconds: u64) -> Vec<Record> {
        pass(seconds).await;
        std::iter::from_fn(|| self.0.try_recv().ok()).collect()
    }
}
