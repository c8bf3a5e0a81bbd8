//! A receiver that records every request, to its URL or to Alertmanager's path below it.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use serde_json::Value;

use crate::Script;
use crate::server::{Server, lock};

pub struct Webhook {
    server: Server,
    shared: Arc<Shared>,
}

#[derive(Clone, Debug)]
pub struct WebhookRequest {
    pub arrived: Instant,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Default)]
struct Shared {
    script: Script,
    accepted: Mutex<Vec<WebhookRequest>>,
    refused: Mutex<Vec<WebhookRequest>>,
}

impl Webhook {
    /// The secret part of [`Webhook::url`].
    pub const KEY: &str = "standin-webhook-key";

    pub async fn start() -> Self {
        let shared = Arc::new(Shared::default());
        let paths = ["", "/api/v2/alerts"].map(|below| format!("/hooks/{}{below}", Self::KEY));
        let router = paths.iter().fold(Router::new(), |router, path| router.route(path, post(receive)));
        Self { server: Server::http(router.with_state(shared.clone())).await, shared }
    }

    pub fn url(&self) -> String {
        format!("http://{}/hooks/{}", self.server.address, Self::KEY)
    }

    pub fn script(&self) -> &Script {
        &self.shared.script
    }

    pub fn accepted(&self) -> Vec<WebhookRequest> {
        lock(&self.shared.accepted).clone()
    }

    /// The requests that met a scripted fault.
    pub fn refused(&self) -> Vec<WebhookRequest> {
        lock(&self.shared.refused).clone()
    }
}

impl WebhookRequest {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("the body is JSON")
    }
}

async fn receive(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: Bytes) -> Response {
    let request = WebhookRequest { arrived: Instant::now(), headers, body: body.into() };
    if let Some(fault) = shared.script.take() {
        lock(&shared.refused).push(request);
        return fault.respond().await;
    }
    lock(&shared.accepted).push(request);
    shared.script.before_answering().await;
    StatusCode::NO_CONTENT.into_response()
}
