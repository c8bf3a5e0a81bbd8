//! An API server with what ingest relies on: versions, watches that resume or expire, logs, and Leases.

mod logs;
mod objects;

use std::collections::{BTreeMap, HashMap};
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Json, Response};
use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use crate::lock;
use logs::PodLog;
use objects::Objects;

type Query = HashMap<String, String>;

pub struct Cluster {
    address: SocketAddr,
    contents: Arc<Mutex<Contents>>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

#[derive(Default)]
pub struct Contents {
    pub objects: Objects,
    /// By pod, whose names are unique here.
    pub logs: BTreeMap<String, PodLog>,
    /// When each process last asked about a Lease.
    pub candidates: HashMap<String, Instant>,
}

impl Cluster {
    pub async fn start() -> anyhow::Result<Self> {
        let (listener, contents) =
            (TcpListener::bind("127.0.0.1:0").await?, Arc::<Mutex<Contents>>::default());
        let address = listener.local_addr()?;
        let router = Router::new().fallback(answer).with_state(contents.clone());
        let _server = AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, router).into_future()));
        Ok(Self { address, contents, _server })
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        lock(&self.contents)
    }

    pub fn kubeconfig(&self, process: &str) -> Value {
        json!({
            "current-context": "scripted",
            "contexts": [{"name": "scripted", "context": {"cluster": "scripted", "user": process}}],
            "clusters": [{"name": "scripted", "cluster": {"server": format!("http://{}", self.address)}}],
            "users": [{"name": process, "user": {"token": process}}],
        })
    }

    pub fn lease_holder(&self) -> Option<String> {
        let contents = self.contents();
        contents.objects.all("leases").next()?["spec"]["holderIdentity"].as_str().map(str::to_owned)
    }
}

async fn answer(
    State(contents): State<Arc<Mutex<Contents>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let pairs = uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let query: Query = pairs
        .map(|(key, value)| (key.into(), percent_decode_str(value).decode_utf8_lossy().into()))
        .collect();
    let segments: Vec<&str> = uri.path().split('/').collect();
    let Contents { objects, logs, candidates } = &mut *lock(&contents);
    let token = headers.get("authorization").and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    if let Some(process) = token.filter(|_| segments.contains(&"leases")) {
        candidates.insert(process.to_owned(), Instant::now());
    }
    let object = |found: Result<Value, StatusCode>| found.map(|object| Json(object).into_response());
    let answered = match (method, &segments[..]) {
        (Method::GET, [.., "pods", pod, "log"]) => {
            let log = logs.get_mut(*pod).ok_or(StatusCode::BAD_REQUEST);
            log.and_then(|log| log.read(&query)).map(|lines| streamed(lines, &query))
        }
        (Method::GET, [.., namespace, "leases", name]) => object(objects.get("leases", namespace, name)),
        (Method::POST | Method::PUT, [.., namespace, "leases"] | [.., namespace, "leases", _]) => {
            let lease = serde_json::from_slice(&body).map_err(|_| StatusCode::BAD_REQUEST);
            object(lease.and_then(|lease| objects.swap("leases", namespace, lease)))
        }
        (Method::GET, [.., resource]) if query.contains_key("watch") => {
            let from = query.get("resourceVersion").and_then(|version| version.parse().ok());
            Ok(streamed(objects.watch(resource, from.unwrap_or(0)), &query))
        }
        (Method::GET, [.., "namespaces", namespace, resource]) => {
            object(Ok(objects.list(resource, Some(namespace))))
        }
        (Method::GET, [.., resource]) => object(Ok(objects.list(resource, None))),
        _ => Err(StatusCode::METHOD_NOT_ALLOWED),
    };
    answered.unwrap_or_else(|code| (code, Json(status(code))).into_response())
}

fn status(code: StatusCode) -> Value {
    let message = code.canonical_reason().unwrap_or_default();
    json!({
        "kind": "Status", "apiVersion": "v1", "status": "Failure",
        "code": code.as_u16(), "reason": message.replace(' ', ""), "message": message,
    })
}

fn streamed(lines: UnboundedReceiver<String>, query: &Query) -> Response {
    let seconds = query.get("timeoutSeconds").and_then(|seconds| seconds.parse().ok());
    let end = tokio::time::sleep(seconds.map_or(Duration::MAX, Duration::from_secs));
    Body::from_stream(lines.take_until(end).map(Ok::<_, Infallible>)).into_response()
}
