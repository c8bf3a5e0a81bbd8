//! An endpoint whose bus is a channel.

use std::time::Duration;

use futures::future::BoxFuture;
use keelwatch_link::{Client, Endpoint, Intake, Settings};
use keelwatch_model::{Body, LogBatch, LogLine, LogOrigin, Record, Signal, Timestamp};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

pub const TOKEN: &str = "made-up-token-0123456789";
pub const CLUSTER: &str = "prod-eu";
pub const NODE: &str = "node-1";
pub const SAMPLE: &str = include_str!("../samples/parcel-v1.json");

pub struct Rig {
    pub url: String,
    /// Each parcel's records, as soon as they reach the bus.
    pub offered: mpsc::UnboundedReceiver<Vec<Record>>,
    /// What the bus answers. While this is `None`, it does not.
    pub verdict: watch::Sender<Option<Result<(), String>>>,
    task: JoinHandle<()>,
}

struct Bus(mpsc::UnboundedSender<Vec<Record>>, watch::Receiver<Option<Result<(), String>>>);

impl Intake for Bus {
    fn accept(&self, records: Vec<Record>) -> BoxFuture<'_, Result<(), String>> {
        let _ = self.0.send(records);
        let mut verdict = self.1.clone();
        Box::pin(async move {
            let given = verdict.wait_for(Option::is_some).await.map_err(|error| error.to_string())?;
            given.clone().expect("it was waited for")
        })
    }
}

impl Rig {
    pub async fn start() -> Self {
        Self::with(&format!("listen: 127.0.0.1:0\ntoken: {TOKEN}")).await
    }

    pub async fn with(yaml: &str) -> Self {
        let endpoint = Endpoint::bind(&settings(yaml), "k.yaml").await.expect("it binds").expect("it is on");
        let ((offer, offered), verdict) = (mpsc::unbounded_channel(), watch::Sender::new(Some(Ok(()))));
        let url = endpoint.url();
        let task = tokio::spawn(endpoint.serve(CLUSTER.into(), Bus(offer, verdict.subscribe())));
        Self { url, offered, verdict, task }
    }

    pub fn client(&self) -> Client {
        client(&format!("url: {}\ntoken: {TOKEN}", self.url))
    }

    pub fn records(&mut self) -> Vec<Record> {
        std::iter::from_fn(|| self.offered.try_recv().ok()).flatten().collect()
    }

    /// Ends it without a word to its clients, and gives the address that it had.
    pub async fn crash(self) -> String {
        self.task.abort();
        let _ = self.task.await;
        self.url.replace("http://", "")
    }
}

pub fn settings(yaml: &str) -> Settings {
    keelwatch_settings::parse("k.yaml", yaml).expect("valid settings")
}

pub fn client(yaml: &str) -> Client {
    Client::new(&settings(yaml), "k.yaml", CLUSTER, NODE).expect("a client").expect("there is a URL")
}

/// Tries again as an agent would.
pub async fn deliver_at_last(client: &mut Client, records: &[Record]) {
    let tries = async {
        while client.deliver(records).await.is_err() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), tries).await.expect("it goes through");
}

pub fn at() -> Timestamp {
    "2026-03-01T14:02:11.12Z".parse().expect("a time")
}

pub fn kubelet() -> LogOrigin {
    LogOrigin::Journal { node: NODE.into(), unit: "kubelet.service".into() }
}

pub fn logs(origin: LogOrigin, texts: impl IntoIterator<Item = impl Into<String>>) -> Record {
    let lines = texts.into_iter().map(|text| LogLine { at: at(), text: text.into() }).collect();
    Record::Logs(LogBatch { cluster: CLUSTER.into(), origin, lines })
}

pub fn signal(body: Body) -> Record {
    Record::Signal(Signal { cluster: CLUSTER.into(), at: at(), body })
}

pub fn heartbeat() -> [Record; 1] {
    [signal(Body::AgentHeartbeat { node: NODE.into() })]
}
