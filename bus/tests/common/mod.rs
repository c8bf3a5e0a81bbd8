//! What the offline tests and the Kafka tests share. Each of the two provides a `World`.

pub mod behaviours;
mod checkpoints;
pub mod commands;
mod traces;

use std::io;
use std::sync::{Mutex, Once};
use std::time::Duration;

use keelwatch_bus::{Bus, Session, Sessions, Settings};
use keelwatch_model::wire::{self, Wire};
use keelwatch_model::{Body, Incident, LogBatch, LogLine, LogOrigin, Record, Signal, StateChange, Timestamp};

/// Fails a test that would otherwise hang. It is no statement about speed.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("still waiting after two minutes")
}

pub fn settings(yaml: &str) -> Settings {
    capture_log();
    keelwatch_settings::parse("test.yaml", yaml).unwrap()
}

pub fn second(number: i64) -> Timestamp {
    Timestamp::from_second(number).unwrap()
}

pub fn signal(cluster: &str, number: i64) -> Signal {
    Signal { cluster: cluster.into(), at: second(number), body: Body::Heartbeat }
}

pub fn numbers(signals: &[Signal]) -> Vec<i64> {
    signals.iter().map(|signal| signal.at.as_second()).collect()
}

pub fn logs(texts: impl IntoIterator<Item = String>) -> LogBatch {
    let origin = LogOrigin::Journal { node: "node-1".into(), unit: "kubelet.service".into() };
    let lines = texts.into_iter().map(|text| LogLine { at: second(0), text }).collect();
    LogBatch { cluster: "eu".into(), origin, lines }
}

pub fn incident(id: &str) -> Incident {
    let json = r#"{"version":1,"id":"","revision":1,"change":"opened","at":"2026-03-01T14:03:02Z",
        "since":"2026-03-01T14:02:11Z","cluster":"eu","severity":"critical","title":"t","advice":"a",
        "cause":{"signature":"node.not-ready","object":{"kind":"Node","name":"n"},"evidence":[]},
        "chain":[],"affected":[]}"#;
    Incident { id: id.into(), ..wire::decode(json.as_bytes()).unwrap() }
}

pub fn put(key: &str, value: impl Into<Vec<u8>>) -> StateChange {
    StateChange { key: key.into(), value: Some(value.into()) }
}

pub fn remove(key: &str) -> StateChange {
    StateChange { key: key.into(), value: None }
}

/// Publishes signals of the cluster `eu`. The publisher is returned because its buffer goes with it.
pub async fn publish(bus: &Bus, numbers: impl IntoIterator<Item = i64>) -> keelwatch_bus::Publisher {
    let publisher = bus.publisher().unwrap();
    for number in numbers {
        soon(publisher.publish(Record::Signal(signal("eu", number)))).await.unwrap();
    }
    publisher
}

pub async fn next<T>(sessions: &mut Sessions<T>) -> Session<T> {
    soon(sessions.next()).await.unwrap()
}

/// Reads until there are at least `count` records.
pub async fn read<T: Wire>(session: &mut Session<T>, count: usize) -> Vec<T> {
    let mut all = Vec::new();
    while all.len() < count {
        all.extend(soon(session.next()).await.unwrap());
    }
    all
}

/// The restored entries as `key=value`.
pub fn restored<T: Wire>(session: &mut Session<T>) -> Vec<String> {
    let entries = session.take_restored().into_iter();
    entries.map(|(key, value)| format!("{key}={}", String::from_utf8(value).unwrap())).collect()
}

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Captured;

impl io::Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        eprint!("{}", String::from_utf8_lossy(bytes));
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For the whole process, because the bus logs from threads of its own.
fn capture_log() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| tracing_subscriber::fmt().with_ansi(false).with_writer(|| Captured).init());
}

/// The lines that any test has logged and that hold all of `parts`.
pub fn logged(parts: &[&str]) -> Vec<String> {
    let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
    log.lines().filter(|line| parts.iter().all(|part| line.contains(part))).map(str::to_owned).collect()
}

/// Waits for a line that holds all of `parts`.
pub async fn until_logged(parts: &[&str]) -> String {
    soon(async {
        loop {
            match logged(parts).pop() {
                Some(line) => return line,
                None => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    })
    .await
}

/// Opens a bus that cannot connect, until it has said why.
pub async fn complaint(settings: &Settings, parts: &[&str]) -> String {
    tokio::select! {
        opened = Bus::open(settings) => panic!("expected it to keep trying, got {:?}", opened.err()),
        line = until_logged(parts) => line,
    }
}
