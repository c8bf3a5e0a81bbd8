//! An API server on loopback for the large cluster. It lists in pages, and its only changes are replaced pods.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::ops::Range;

use anyhow::Result;
use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::load::api::{self, PODS};

pub struct ApiServer {
    address: SocketAddr,
    /// How many pods have been replaced.
    replaced: watch::Sender<usize>,
}

impl ApiServer {
    /// It ends with the runtime.
    pub async fn start() -> Result<Self> {
        let (listener, replaced) = (TcpListener::bind("127.0.0.1:0").await?, watch::Sender::new(0));
        let address = listener.local_addr()?;
        let router = Router::new().fallback(answer).with_state(replaced.subscribe());
        tokio::spawn(axum::serve(listener, router).into_future());
        Ok(Self { address, replaced })
    }

    pub fn kubeconfig(&self) -> Value {
        json!({
            "current-context": "large",
            "contexts": [{"name": "large", "context": {"cluster": "large"}}],
            "clusters": [{"name": "large", "cluster": {"server": format!("http://{}", self.address)}}],
        })
    }

    pub fn replace_pods(&self, count: usize) {
        self.replaced.send_modify(|replaced| *replaced += count);
    }
}

async fn answer(State(replaced): State<watch::Receiver<usize>>, uri: Uri) -> Result<Body, StatusCode> {
    let pairs = uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let query: HashMap<_, _> = pairs.collect();
    let number = |key| query.get(key).and_then(|value| value.parse::<usize>().ok());
    let silence = || Body::from_stream(stream::pending::<Result<String, Infallible>>());
    match (uri.path().rsplit('/').next().unwrap_or_default(), query.contains_key("watch")) {
        ("subscriptions", _) => Err(StatusCode::NOT_FOUND),
        ("pods", true) => Ok(replacements(number("resourceVersion").unwrap_or(0), replaced)),
        ("log", _) | (_, true) => Ok(silence()),
        (resource, false) => {
            let from = number("continue").unwrap_or(0);
            Ok(page(resource, from..from + number("limit").unwrap_or(PODS)).into())
        }
    }
}

fn page(resource: &str, wanted: Range<usize>) -> String {
    let (count, object) = api::resource(resource);
    let next = if wanted.end < count { wanted.end.to_string() } else { String::new() };
    let items: Vec<_> = (wanted.start..wanted.end.min(count)).map(object).collect();
    format!(r#"{{"metadata":{{"resourceVersion":"0","continue":"{next}"}},"items":[{}]}}"#, items.join(","))
}

/// The version is the number of pods that have been replaced.
fn replacements(from: usize, replaced: watch::Receiver<usize>) -> Body {
    let lines = stream::iter(from..).then(move |number| {
        let mut replaced = replaced.clone();
        async move {
            let _ = replaced.wait_for(|&replaced| replaced > number).await;
            let version = json!({"metadata": {"resourceVersion": (number + 1).to_string()}}).to_string();
            let items =
                [("ADDED", api::pod(PODS + number)), ("DELETED", api::pod(number)), ("BOOKMARK", version)];
            let lines = items.map(|(verb, object)| format!("{{\"type\":\"{verb}\",\"object\":{object}}}\n"));
            Ok::<_, Infallible>(lines.concat())
        }
    });
    Body::from_stream(lines)
}
