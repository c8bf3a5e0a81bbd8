//! One app's Socket Mode connection, kept up for as long as its task lives.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use futures::{SinkExt, StreamExt};
use reqwest::header::{CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE};
use reqwest::{Upgraded, Url};
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message as Frame;
use tokio_tungstenite::tungstenite::handshake::{client::generate_key, derive_accept_key};
use tokio_tungstenite::tungstenite::protocol::Role;

use super::api::Api;
use super::buttons::{Pressed, commands};
use crate::destination::egress::Egress;
use crate::destination::http::explain;
use crate::destination::{Outcome, Secrets};

/// A connection that lasted this long was healthy, and the back-off starts again.
const STEADY: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

pub(super) struct Socket {
    pub receiver: String,
    pub api: Api,
    pub egress: Egress,
    pub secrets: Secrets,
    /// For connecting, and for the answer to a ping, which is sent after as long a silence.
    pub deadline: Duration,
}

type Connection = WebSocketStream<Upgraded>;

/// Why there is no connection, and how long Slack asked to be left alone.
struct Lost {
    error: String,
    after: Option<Duration>,
}

impl From<String> for Lost {
    fn from(error: String) -> Self {
        Self { error, after: None }
    }
}

impl Socket {
    pub async fn run(self, pressed: Sender<Pressed>) {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(250))
            .with_max_delay(Duration::from_secs(30))
            .with_jitter()
            .without_max_times();
        let mut delays = backoff.build();
        loop {
            let mut asked = None;
            match self.session(&pressed, || delays = backoff.build()).await {
                Ok(()) => tracing::debug!(receiver = self.receiver, "Slack asked for a new connection"),
                Err(Lost { error, after }) => {
                    asked = after;
                    let error = self.secrets.scrub(&error);
                    tracing::warn!(receiver = self.receiver, "Slack's buttons are not connected: {error}");
                }
            }
            tokio::time::sleep(delays.next().max(asked).unwrap_or_default().min(LONGEST_WAIT)).await;
        }
    }

    /// Ends well if Slack asks for a new connection.
    async fn session(&self, pressed: &Sender<Pressed>, on_steady: impl FnOnce()) -> Result<(), Lost> {
        let connection = timeout(self.deadline, self.open()).await;
        let connection = connection.map_err(|_| format!("no answer within {:?}", self.deadline))??;
        let began = Instant::now();
        let end = self.listen(connection, pressed).await;
        if began.elapsed() >= STEADY {
            on_steady();
        }
        end.map_err(Lost::from)
    }

    async fn open(&self) -> Result<Connection, Lost> {
        let answer =
            self.api.call("apps.connections.open", &json!({})).await.map_err(|outcome| match outcome {
                Outcome::Retry { error, after } => Lost { error, after },
                Outcome::Rejected(error) => error.into(),
                Outcome::Delivered { .. } => unreachable!("a failed call is not a delivery"),
            })?;
        let Some(url) = answer.url.filter(|_| answer.ok) else {
            let advice = "check `app_token`, its scope connections:write, and that Socket Mode is on";
            let error = format!("Slack answered `{}`; {advice}", answer.error);
            return Err(Lost { error, after: answer.retry_after });
        };
        self.upgrade(&url).await.map_err(Lost::from)
    }

    /// The handshake goes through the HTTP client, which knows the proxy and the certificates. The URL holds a
    /// ticket, so no error repeats it.
    async fn upgrade(&self, url: &str) -> Result<Connection, String> {
        let url = match url.split_once("://") {
            Some(("wss", rest)) => Url::parse(&format!("https://{rest}")).ok(),
            Some(("ws", rest)) if self.api.url.scheme() == "http" => {
                Url::parse(&format!("http://{rest}")).ok()
            }
            _ => None,
        };
        let url = url.ok_or("Slack gave no `wss` URL")?;
        let key = generate_key();
        let request = (self.egress.try_client(&url)?.get(url))
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket")
            .header(SEC_WEBSOCKET_VERSION, "13")
            .header(SEC_WEBSOCKET_KEY, &key);
        let response = request.send().await.map_err(explain)?;
        if response
            .headers()
            .get(SEC_WEBSOCKET_ACCEPT)
            .is_none_or(|it| *it != derive_accept_key(key.as_bytes()))
        {
            return Err(format!("HTTP {} in place of a WebSocket; check any proxy", response.status()));
        }
        Ok(WebSocketStream::from_raw_socket(response.upgrade().await.map_err(explain)?, Role::Client, None)
            .await)
    }

    async fn listen(&self, mut connection: Connection, pressed: &Sender<Pressed>) -> Result<(), String> {
        loop {
            let Frame::Text(text) = self.receive(&mut connection).await? else { continue };
            let frame: Value = serde_json::from_str(&text).unwrap_or_default();
            match frame["type"].as_str() {
                Some("hello") => tracing::info!(receiver = self.receiver, "Slack's buttons are connected"),
                Some("disconnect") if frame["reason"] == "link_disabled" => {
                    return Err("Socket Mode was turned off in the app's settings".into());
                }
                Some("disconnect") => return Ok(()),
                _ => {}
            }
            for command in commands(&frame["payload"]) {
                let (stored, confirmation) = oneshot::channel();
                pressed.send((command, stored)).await.map_err(|error| error.to_string())?;
                let confirmed = timeout(self.deadline, confirmation).await.is_ok_and(|word| word.is_ok());
                if !confirmed {
                    return Err("a press could not be stored in time".into());
                }
            }
            // Slack repeats an envelope that is not acknowledged, even one that means nothing here.
            if let Some(id) = frame["envelope_id"].as_str() {
                self.send(&mut connection, Frame::text(json!({ "envelope_id": id }).to_string())).await?;
            }
        }
    }

    /// A proxy or a NAT can drop a connection without telling either end, so silence is tested with a ping.
    async fn receive(&self, connection: &mut Connection) -> Result<Frame, String> {
        let frame = match timeout(self.deadline, connection.next()).await {
            Ok(frame) => frame,
            Err(_) => {
                self.send(connection, Frame::Ping(Default::default())).await?;
                timeout(self.deadline, connection.next()).await.map_err(|_| "no answer to a ping")?
            }
        };
        frame.ok_or("Slack closed the connection")?.map_err(|error| error.to_string())
    }

    async fn send(&self, connection: &mut Connection, frame: Frame) -> Result<(), String> {
        let sent = timeout(self.deadline, connection.send(frame)).await;
        sent.map_err(|_| "the connection is stuck")?.map_err(|error| error.to_string())
    }
}
