//! A node's folders, and an agent on them whose sink keeps what it accepts.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use keelwatch_ingest::Settings;
use keelwatch_ingest::node::{Agent, Error, Sink};
use keelwatch_model::{Body, LogLine, LogOrigin, LossReason, Record, Timestamp};
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tracing::subscriber::DefaultGuard;

#[derive(Clone, Default)]
pub struct Bus {
    records: Arc<Mutex<Vec<Record>>>,
    down: Arc<AtomicBool>,
}

impl Sink for Bus {
    type Error = &'static str;

    async fn deliver(&mut self, records: &[Record]) -> Result<(), Self::Error> {
        if self.down.load(Ordering::Relaxed) {
            return Err("no brokers");
        }
        self.records.lock().unwrap().extend_from_slice(records);
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Warnings(Arc<Mutex<Vec<String>>>);

impl Write for Warnings {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().push(String::from_utf8_lossy(bytes).into_owned());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Node {
    pub settings: Settings,
    folder: TempDir,
    bus: Bus,
    running: Option<(JoinHandle<()>, CancellationToken)>,
    warnings: Warnings,
    _log: DefaultGuard,
}

impl Node {
    /// `yaml` is the `ingest:` section.
    pub fn new(yaml: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut settings: Settings = keelwatch_settings::parse("k.yaml", yaml).unwrap();
        let node = &mut settings.node;
        node.name = Some("node-1".to_owned());
        node.pod_logs = folder.path().join("pods");
        node.checkpoint_file = folder.path().join("state/node.json");
        node.journal.enabled = false;
        node.files.iter_mut().for_each(|file| file.path = folder.path().join(file.path.file_name().unwrap()));
        fs::create_dir(&node.pod_logs).unwrap();
        let warnings = Warnings::default();
        let writer = warnings.clone();
        let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
        let _log = tracing::subscriber::set_default(log.with_writer(move || writer.clone()).finish());
        Self { settings, folder, bus: Bus::default(), running: None, warnings, _log }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The first run's log of the container `app` in the pod `shop/POD`.
    pub fn log(&self, pod: &str) -> PathBuf {
        self.path(&format!("pods/shop_{pod}_uid-1/app/0.log"))
    }

    pub fn agent(&self) -> Result<Agent, Error> {
        Agent::new("c", &self.settings)
    }

    pub async fn start(&mut self) {
        self.launch().await;
        settle().await;
    }

    pub async fn launch(&mut self) {
        // A killed agent's last round, or another test's child process, can hold the lock for a moment.
        let deadline = Instant::now() + Duration::from_secs(30);
        let agent = loop {
            match self.agent() {
                Err(Error::InUse { .. }) if Instant::now() < deadline => tokio::task::yield_now().await,
                agent => break agent.unwrap(),
            }
        };
        let stop = CancellationToken::new();
        self.running = Some((tokio::spawn(agent.run(self.bus.clone(), stop.clone())), stop));
    }

    pub async fn stop(&mut self) {
        let (task, stop) = self.running.take().unwrap();
        stop.cancel();
        task.await.unwrap();
    }

    pub async fn kill(&mut self) {
        let (task, _) = self.running.take().unwrap();
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
    }

    /// For what happens in real time.
    pub async fn until(&self, condition: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !condition(self) {
            assert!(Instant::now() < deadline, "{:?}, {:?}", self.texts(), self.warnings());
            std::thread::sleep(Duration::from_millis(20));
            settle().await;
        }
    }

    pub fn set_bus_down(&self, down: bool) {
        self.bus.down.store(down, Ordering::Relaxed);
    }

    pub fn records(&self) -> Vec<Record> {
        self.bus.records.lock().unwrap().clone()
    }

    pub fn lines(&self) -> Vec<(LogOrigin, LogLine)> {
        let mut lines = Vec::new();
        for record in self.records() {
            if let Record::Logs(batch) = record {
                lines.extend(batch.lines.into_iter().map(|line| (batch.origin.clone(), line)));
            }
        }
        lines
    }

    pub fn texts(&self) -> Vec<String> {
        self.lines().into_iter().map(|(_, line)| line.text).collect()
    }

    /// Each line as `ORIGIN: TEXT`, sorted.
    pub fn said(&self) -> Vec<String> {
        let say = |(origin, line): (LogOrigin, LogLine)| format!("{}: {}", origin.key(), line.text);
        let mut said: Vec<_> = self.lines().into_iter().map(say).collect();
        said.sort();
        said
    }

    pub fn losses(&self) -> Vec<(String, LossReason, Option<u64>)> {
        let loss = |record| {
            let Record::Signal(signal) = record else { return None };
            let Body::Loss(loss) = signal.body else { return None };
            assert_eq!(loss.node.as_deref(), Some("node-1"));
            Some((loss.origin.map(|origin| origin.key()).unwrap_or_default(), loss.reason, loss.lines))
        };
        self.records().into_iter().filter_map(loss).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.0.lock().unwrap().clone()
    }

    pub fn assert_warned_once(&self, words: &str) {
        let warnings = self.warnings();
        assert_eq!(warnings.iter().filter(|it| it.contains(words)).count(), 1, "{words}: {warnings:?}");
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.running.iter().for_each(|(task, _)| task.abort());
    }
}

/// Long enough to find a log, follow a rotation and save a checkpoint.
pub async fn settle() {
    tokio::time::sleep(Duration::from_millis(4100)).await;
}

pub fn append(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    File::options().create(true).append(true).open(path).unwrap().write_all(bytes.as_ref()).unwrap();
}

pub fn ago(seconds: u64) -> Timestamp {
    Timestamp::now() - Duration::from_secs(seconds)
}

/// A CRI line written now; `rest` is like `stdout F text`.
pub fn cri(rest: &str) -> String {
    format!("{} {rest}\n", Timestamp::now())
}

pub fn numbered(numbers: Range<u32>) -> String {
    numbers.map(|number| cri(&format!("stdout F {number}"))).collect()
}

pub fn numbers(numbers: Range<u32>) -> Vec<String> {
    numbers.map(|number| number.to_string()).collect()
}
