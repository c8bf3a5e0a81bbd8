//! Slack's incoming webhooks, `chat.postMessage`, `chat.update` and Socket Mode, with their limits and errors.

mod blocks;
mod call;
mod socket;
mod workspace;

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};

pub use call::{SlackCall, SlackMethod, SlackRefusal};
pub use socket::SocketMode;
use workspace::{Refused, Workspace};

use crate::server::{Server, lock};
use crate::{Fault, Script};

/// A workspace whose bot is in `#alerts`, `#platform` and `#team`, and whose webhook posts to `#incoming`.
///
/// A channel takes one post a second after a burst of three, and the workspace 50 edits a minute.
pub struct Slack {
    server: Server,
    shared: Arc<Shared>,
    socket_mode: Arc<SocketMode>,
}

#[derive(Default)]
struct Shared {
    script: Script,
    workspace: Mutex<Workspace>,
    accepted: Mutex<Vec<SlackCall>>,
    refused: Mutex<Vec<SlackRefusal>>,
}

impl Slack {
    /// The only bot token that works.
    pub const TOKEN: &str = "xoxb-standin-token";
    /// The only app-level token that works.
    pub const APP_TOKEN: &str = "xapp-standin-app-token";
    /// The secret part of [`Slack::webhook_url`].
    pub const WEBHOOK_KEY: &str = "standin-slack-key";

    pub async fn start() -> Self {
        let shared = Arc::new(Shared::default());
        let socket_mode = Arc::new(SocketMode::start().await);
        let router = Router::new()
            .route("/services/T0/B0/{key}", post(incoming))
            .route("/api/apps.connections.open", post(open).with_state((shared.clone(), socket_mode.clone())))
            .route("/api/{method}", post(api));
        Self { server: Server::http(router.with_state(shared.clone())).await, shared, socket_mode }
    }

    pub fn socket_mode(&self) -> &SocketMode {
        &self.socket_mode
    }

    pub fn webhook_url(&self) -> String {
        format!("http://{}/services/T0/B0/{}", self.server.address, Self::WEBHOOK_KEY)
    }

    /// What stands in for `https://slack.com/api`.
    pub fn api_url(&self) -> String {
        format!("http://{}/api", self.server.address)
    }

    pub fn script(&self) -> &Script {
        &self.shared.script
    }

    /// Posts, replies and edits, in order.
    pub fn accepted(&self) -> Vec<SlackCall> {
        lock(&self.shared.accepted).clone()
    }

    pub fn refused(&self) -> Vec<SlackRefusal> {
        lock(&self.shared.refused).clone()
    }

    /// Deletes a message, as a person might.
    pub fn delete(&self, ts: &str) {
        lock(&self.shared.workspace).delete(ts);
    }
}

impl Shared {
    /// Runs a request past the script, the credentials and the workspace, and records the result.
    async fn handle(
        &self,
        method: SlackMethod,
        denied: Option<&'static str>,
        body: &[u8],
    ) -> Result<SlackCall, Fault> {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let result = match (self.script.take(), denied) {
            (Some(fault), _) => Err((fault.describe(), fault)),
            (None, Some(error)) => Err(answer(method, Refused::Error(error))),
            (None, None) => lock(&self.workspace).call(method, &body).map_err(|why| answer(method, why)),
        };
        let call = result.map_err(|(error, fault)| {
            lock(&self.refused).push(SlackRefusal { method, error, body });
            fault
        })?;
        lock(&self.accepted).push(call.clone());
        self.script.before_answering().await;
        Ok(call)
    }
}

/// The error's name, and how this entry point reports it.
fn answer(method: SlackMethod, refused: Refused) -> (String, Fault) {
    match (method, refused) {
        (SlackMethod::Webhook, Refused::Wait(seconds)) => {
            ("rate_limited".into(), Fault::rate_limited(seconds))
        }
        (_, Refused::Wait(seconds)) => {
            let body = json!({ "ok": false, "error": "ratelimited" }).to_string();
            let headers = vec![("retry-after", seconds.to_string())];
            ("ratelimited".into(), Fault::Answer { status: 429, body, headers })
        }
        (SlackMethod::Webhook, Refused::Error(error)) => {
            (error.into(), Fault::status(if error == "no_service" { 404 } else { 400 }, error))
        }
        (_, Refused::Error(error)) => (error.into(), Fault::slack_error(error)),
    }
}

async fn incoming(State(shared): State<Arc<Shared>>, Path(key): Path<String>, body: Bytes) -> Response {
    let denied = (key != Slack::WEBHOOK_KEY).then_some("no_service");
    match shared.handle(SlackMethod::Webhook, denied, &body).await {
        Ok(_) => "ok".into_response(),
        Err(fault) => fault.respond().await,
    }
}

async fn open(
    State((shared, socket_mode)): State<(Arc<Shared>, Arc<SocketMode>)>,
    headers: HeaderMap,
) -> Response {
    let fault = match (shared.script.take(), token(&headers)) {
        (Some(fault), _) => fault,
        (None, Some(Slack::APP_TOKEN)) => {
            return Json(json!({ "ok": true, "url": socket_mode.open() })).into_response();
        }
        (None, Some(Slack::TOKEN)) => Fault::slack_error("not_allowed_token_type"),
        (None, _) => Fault::slack_error("invalid_auth"),
    };
    fault.respond().await
}

fn token(headers: &HeaderMap) -> Option<&str> {
    headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer ")
}

async fn api(
    State(shared): State<Arc<Shared>>,
    Path(method): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let method = match method.as_str() {
        "chat.postMessage" => SlackMethod::Post,
        "chat.update" => SlackMethod::Update,
        _ => return Fault::slack_error("unknown_method").respond().await,
    };
    let denied = match token(&headers) {
        Some(Slack::TOKEN) => None,
        Some(_) => Some("invalid_auth"),
        None => Some("not_authed"),
    };
    match shared.handle(method, denied, &body).await {
        Ok(call) => Json(json!({ "ok": true, "channel": call.channel, "ts": call.ts })).into_response(),
        Err(fault) => fault.respond().await,
    }
}
