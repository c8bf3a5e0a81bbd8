//! Calls to the API server, each with a deadline: kube's own would wait on a dead peer for ever.

use std::error::Error;
use std::pin::Pin;
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use futures::{AsyncBufRead, AsyncBufReadExt};
use keelwatch_model::text::{cut_middle, with_causes};
use keelwatch_model::{ContainerRun, LogLine};
use kube::Client;
use kube::api::{GetParams, ListParams, LogParams, Patch, PatchParams, PostParams, WatchParams};
use kube::core::Request;
use serde_json::Value;
use tokio::time::timeout;

use crate::lines::{LONGEST_LOG_LINE, LineBuffer, cut_short};
use crate::redact::KeyBlock;
use crate::{Redactor, mend};

/// For a stream to open, or a write to be answered.
const OPEN_DEADLINE: Duration = Duration::from_secs(30);
/// A stream that lasts this long has worked. A mere answer has not, or a stream that opens and then fails
/// would be retried at the shortest delay for ever.
pub(super) const STEADY: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub(super) enum CallError {
    #[error("HTTP {code}: {message}")]
    Status { code: u16, message: String },
    #[error("no answer within {} s", .0.as_secs())]
    Silent(Duration),
    #[error("{0}")]
    Transport(String),
    #[error("the answer is not that of a Kubernetes API server")]
    Unexpected,
}

impl CallError {
    pub(super) fn code(&self) -> Option<u16> {
        if let Self::Status { code, .. } = self { Some(*code) } else { None }
    }

    pub(super) fn status(code: u16, message: &str) -> Self {
        // A proxy answers with a whole page.
        let message = Redactor::default().redact(message).split_whitespace().collect::<Vec<_>>().join(" ");
        Self::Status { code, message: cut_middle(&message, 400).into_owned() }
    }
}

impl From<kube::Error> for CallError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::status(status.code, &status.message),
            // The outer layers say only "ServiceError: client error".
            kube::Error::Service(inner) => Self::Transport(explain(inner.source().unwrap_or(&*inner))),
            other => Self::Transport(explain(&other)),
        }
    }
}

/// An error with its causes, each said once, and redacted.
pub(super) fn explain(error: &dyn Error) -> String {
    Redactor::default().clean(&with_causes(error))
}

/// One page of a listing.
pub(super) struct Page {
    pub items: Vec<Value>,
    pub version: String,
    pub next: Option<String>,
}

pub(super) async fn list(
    client: &Client,
    path: &str,
    params: &ListParams,
    deadline: Duration,
) -> Result<Page, CallError> {
    let request = Request::new(path).list(params).map_err(kube::Error::BuildRequest)?;
    let text = within(deadline, client.request_text(request)).await?;
    let mut json: Value = mend::parse(&text).map_err(|_| CallError::Unexpected)?;
    let metadata = &json["metadata"];
    Ok(Page {
        version: metadata["resourceVersion"].as_str().ok_or(CallError::Unexpected)?.to_owned(),
        next: metadata["continue"].as_str().filter(|token| !token.is_empty()).map(str::to_owned),
        items: json.get_mut("items").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default(),
    })
}

pub(super) async fn watch(
    client: &Client,
    path: &str,
    params: &WatchParams,
    from: &str,
) -> Result<Lines, CallError> {
    let request = Request::new(path).watch(params, from).map_err(kube::Error::BuildRequest)?;
    Ok(Lines::new(within(OPEN_DEADLINE, client.request_stream(request)).await?, 16 << 20))
}

pub(super) async fn log<'a>(
    client: &Client,
    run: &ContainerRun,
    params: LogParams,
    redactor: &'a Redactor,
) -> Result<Log<'a>, CallError> {
    let params = LogParams { container: Some(run.container.clone()), timestamps: true, ..params };
    let pods = Request::new(format!("/api/v1/namespaces/{}/pods", run.namespace));
    let request = pods.logs(&run.pod, &params).map_err(kube::Error::BuildRequest)?;
    let lines = Lines::new(within(OPEN_DEADLINE, client.request_stream(request)).await?, LONGEST_LOG_LINE);
    Ok(Log { lines, redactor, block: KeyBlock::Outside })
}

pub(super) async fn get(client: &Client, path: &str, name: &str) -> Result<Value, CallError> {
    let request = Request::new(path).get(name, &GetParams::default()).map_err(kube::Error::BuildRequest)?;
    mend::parse(&within(OPEN_DEADLINE, client.request_text(request)).await?)
        .map_err(|_| CallError::Unexpected)
}

pub(super) async fn create(client: &Client, path: &str, object: &Value) -> Result<(), CallError> {
    let request = Request::new(path).create(&PostParams::default(), object.to_string().into());
    within(OPEN_DEADLINE, client.request_text(request.map_err(kube::Error::BuildRequest)?)).await.map(drop)
}

/// Fails with 409 if the object has changed since the version that `object` names.
pub(super) async fn replace(
    client: &Client,
    path: &str,
    name: &str,
    object: &Value,
) -> Result<(), CallError> {
    let request = Request::new(path).replace(name, &PostParams::default(), object.to_string().into());
    within(OPEN_DEADLINE, client.request_text(request.map_err(kube::Error::BuildRequest)?)).await.map(drop)
}

pub(super) async fn patch_status(
    client: &Client,
    path: &str,
    name: &str,
    patch: &Value,
) -> Result<(), CallError> {
    let params = PatchParams { field_manager: Some("keelwatch".to_owned()), ..PatchParams::default() };
    let request = Request::new(path).patch_subresource("status", name, &params, &Patch::Merge(patch));
    within(OPEN_DEADLINE, client.request_text(request.map_err(kube::Error::BuildRequest)?)).await.map(drop)
}

pub(super) async fn within<T, E: Into<CallError>>(
    deadline: Duration,
    call: impl Future<Output = Result<T, E>>,
) -> Result<T, CallError> {
    timeout(deadline, call).await.map_err(|_| CallError::Silent(deadline))?.map_err(Into::into)
}

/// A streamed answer.
pub(super) struct Lines {
    body: Pin<Box<dyn AsyncBufRead + Send>>,
    buffer: LineBuffer,
}

impl Lines {
    fn new(body: impl AsyncBufRead + Send + 'static, longest: usize) -> Self {
        Self { body: Box::pin(body), buffer: LineBuffer::new(longest) }
    }

    /// `None` at a clean end. Dropping the future loses nothing.
    pub(super) async fn next(&mut self) -> Result<Option<&LineBuffer>, CallError> {
        loop {
            let chunk = self.body.fill_buf().await.map_err(|error| CallError::Transport(explain(&error)))?;
            let used = self.buffer.feed(chunk);
            self.body.consume_unpin(used);
            if self.buffer.is_complete() {
                return Ok(Some(&self.buffer));
            }
            if used == 0 {
                return Ok(None);
            }
        }
    }
}

/// A container's log, asked for with its times.
pub(super) struct Log<'a> {
    lines: Lines,
    redactor: &'a Redactor,
    block: KeyBlock,
}

impl Log<'_> {
    /// The next line, redacted, or `None` at a clean end. Dropping the future loses nothing.
    pub(super) async fn next(&mut self) -> Result<Option<LogLine>, CallError> {
        while let Some(raw) = self.lines.next().await? {
            let text = raw.text();
            let (time, rest) = text.split_once(' ').unwrap_or((&text, ""));
            // Once it has answered 200, the kubelet reports its own errors as text without a time.
            let Ok(at) = time.parse() else { continue };
            let mut text = self.redactor.clean_line(rest, &mut self.block);
            if raw.overflowed() {
                cut_short(&mut text);
            }
            return Ok(Some(LogLine { at, text }));
        }
        Ok(None)
    }
}

/// Delays that double from one second to a ceiling.
pub(super) struct Retry {
    delays: ExponentialBackoff,
    longest: Duration,
    attempts: u32,
}

impl Retry {
    pub(super) fn up_to(longest: Duration) -> Self {
        let delays = ExponentialBuilder::new().with_max_delay(longest).without_max_times().build();
        Self { delays, longest, attempts: 0 }
    }

    pub(super) fn next_delay(&mut self) -> Duration {
        self.attempts = self.attempts.saturating_add(1);
        self.delays.next().unwrap_or(self.longest)
    }

    /// How many delays there have been since the last success.
    pub(super) fn attempts(&self) -> u32 {
        self.attempts
    }

    pub(super) fn reset(&mut self) {
        *self = Self::up_to(self.longest);
    }
}
