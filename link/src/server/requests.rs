//! What the endpoint does with one request.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::response::IntoResponse;
use axum::routing::post;
use keelwatch_model::text::cut_middle;
use keelwatch_model::wire::{self, DecodeError};
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, timeout};

use super::Intake;
use super::credentials::Credentials;
use crate::PATH;
use crate::parcel::{LARGEST_BODY, LONGEST_NAME, Parcel, is_name};

/// How many bodies are in memory at once. Other requests wait, unread.
const MOST_AT_ONCE: usize = 16;
const BODY_DEADLINE: Duration = Duration::from_secs(30);
/// A fleet with one mistake would otherwise fill the log.
const WARN_EVERY: Duration = Duration::from_secs(60);

pub struct Desk {
    cluster: String,
    pub credentials: watch::Receiver<Credentials>,
    intake: Box<dyn Intake>,
    turns: Semaphore,
    /// When each kind of refusal was last logged.
    warned: Mutex<Vec<(StatusCode, Instant)>>,
}

/// Each text is the answer's body, which the agent puts in its log.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the token is missing or wrong")]
    Token,
    #[error("the body is larger than {LARGEST_BODY} bytes")]
    TooLarge,
    #[error("the body did not arrive whole, within {BODY_DEADLINE:?} and {LARGEST_BODY} bytes")]
    Incomplete,
    #[error(transparent)]
    Unreadable(#[from] DecodeError),
    #[error("a node's name is 1 to {LONGEST_NAME} bytes on one line")]
    NodeName,
    #[error("each name in a log's origin is at most {LONGEST_NAME} bytes, with no control character")]
    OriginName,
    #[error(
        "the agent's cluster is {theirs:?}, but this keelwatch serves {ours:?}; give both the same `cluster`"
    )]
    OtherCluster { theirs: String, ours: String },
    #[error("the records could not be stored: {0}")]
    Bus(String),
}

impl Refusal {
    fn status(&self) -> StatusCode {
        match self {
            Self::Token => StatusCode::UNAUTHORIZED,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Incomplete | Self::Unreadable(_) | Self::NodeName | Self::OriginName => {
                StatusCode::BAD_REQUEST
            }
            Self::OtherCluster { .. } => StatusCode::CONFLICT,
            Self::Bus(_) => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

pub fn router(desk: Arc<Desk>, peer: SocketAddr) -> Router {
    let answer = move |request: Request| async move {
        let Err(refusal) = desk.take(request).await else { return StatusCode::NO_CONTENT.into_response() };
        // A parser's error quotes the body.
        let reason = cut_middle(&refusal.to_string(), 500).replace(char::is_control, " ");
        if desk.is_news(refusal.status()) {
            tracing::warn!("refused an agent at {}: {reason}", peer.ip());
        }
        (refusal.status(), reason).into_response()
    };
    Router::new().route(PATH, post(answer))
}

impl Desk {
    pub fn new(cluster: String, credentials: watch::Receiver<Credentials>, intake: Box<dyn Intake>) -> Self {
        Self { cluster, credentials, intake, turns: Semaphore::new(MOST_AT_ONCE), warned: Mutex::default() }
    }

    async fn take(&self, request: Request) -> Result<(), Refusal> {
        let presented = request.headers().get(AUTHORIZATION);
        if !presented.is_some_and(|header| self.credentials.borrow().token.is_in(header)) {
            return Err(Refusal::Token);
        }
        let _turn = self.turns.acquire().await;
        let mut parcel = read(request.into_body()).await?;
        if parcel.cluster != self.cluster {
            return Err(Refusal::OtherCluster { theirs: parcel.cluster, ours: self.cluster.clone() });
        }
        if parcel.node.is_empty() || !is_name(&parcel.node) {
            return Err(Refusal::NodeName);
        }
        if !parcel.has_sound_origins() {
            return Err(Refusal::OriginName);
        }
        self.intake.accept(parcel.into_records()).await.map_err(Refusal::Bus)
    }

    fn is_news(&self, status: StatusCode) -> bool {
        let mut warned = self.warned.lock().unwrap_or_else(PoisonError::into_inner);
        warned.retain(|(_, at)| at.elapsed() < WARN_EVERY);
        let is_news = warned.iter().all(|(said, _)| *said != status);
        warned.extend(is_news.then(|| (status, Instant::now())));
        is_news
    }
}

async fn read(body: Body) -> Result<Parcel, Refusal> {
    if body.size_hint().lower() > LARGEST_BODY as u64 {
        return Err(Refusal::TooLarge);
    }
    match timeout(BODY_DEADLINE, to_bytes(body, LARGEST_BODY)).await {
        Ok(Ok(bytes)) => Ok(wire::decode(&bytes)?),
        Ok(Err(_)) | Err(_) => Err(Refusal::Incomplete),
    }
}
