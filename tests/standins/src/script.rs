//! Failures that a test asks for.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use axum::http::{HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::sync::Notify;

use crate::server::lock;

/// What to do with a request in place of accepting it.
#[derive(Clone, Debug)]
pub enum Fault {
    /// Answer with this HTTP status or SMTP reply code.
    Answer { status: u16, body: String, headers: Vec<(&'static str, String)> },
    /// Never answer.
    Hang,
}

impl Fault {
    pub fn status(status: u16, body: impl Into<String>) -> Self {
        Self::Answer { status, body: body.into(), headers: Vec::new() }
    }

    /// 429, with `Retry-After`.
    pub fn rate_limited(seconds: u64) -> Self {
        let headers = vec![("retry-after", seconds.to_string())];
        Self::Answer { status: 429, body: "rate_limited".into(), headers }
    }

    /// The Slack Web API's way to fail: HTTP 200 with `"ok": false`.
    pub fn slack_error(error: &str) -> Self {
        Self::status(200, serde_json::json!({ "ok": false, "error": error }).to_string())
    }

    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Answer { status, body, .. } => format!("{status} {body}"),
            Self::Hang => "no answer".into(),
        }
    }

    pub(crate) async fn respond(self) -> Response {
        let Self::Answer { status, body, headers } = self else { return std::future::pending().await };
        let mut response = (StatusCode::from_u16(status).expect("an HTTP status"), body).into_response();
        for (name, value) in headers {
            response.headers_mut().insert(HeaderName::from_static(name), value.parse().expect("a header"));
        }
        response
    }
}

/// The failures that a stand-in has yet to act out.
#[derive(Debug, Default)]
pub struct Script {
    next: Mutex<VecDeque<Fault>>,
    always: Mutex<Option<Fault>>,
    delay: Mutex<Option<Duration>>,
    acceptances: Notify,
}

impl Script {
    /// Fails one more request, after those already scripted.
    pub fn fail_next(&self, fault: Fault) {
        lock(&self.next).push_back(fault);
    }

    /// Fails every request until [`Script::recover`].
    pub fn fail_always(&self, fault: Fault) {
        *lock(&self.always) = Some(fault);
    }

    pub fn recover(&self) {
        lock(&self.next).clear();
        *lock(&self.always) = None;
    }

    /// Holds back the answer to each accepted request, so that its sender does not yet know that it arrived.
    pub fn answer_after(&self, delay: Duration) {
        *lock(&self.delay) = Some(delay);
    }

    /// Waits until another request has been accepted.
    pub async fn next_acceptance(&self) {
        self.acceptances.notified().await;
    }

    pub(crate) async fn before_answering(&self) {
        self.acceptances.notify_waiters();
        let delay = *lock(&self.delay);
        if let Some(delay) = delay {
            tokio::time::sleep(delay).await;
        }
    }

    pub(crate) fn take(&self) -> Option<Fault> {
        lock(&self.next).pop_front().or_else(|| lock(&self.always).clone())
    }
}
