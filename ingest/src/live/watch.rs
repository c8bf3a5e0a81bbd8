//! Listing one kind and then watching it.
//!
//! This is not kube's `watcher`, which has no deadlines, retries an HTTP 410 with the same version for ever,
//! and cannot start from a saved version.

use std::time::Duration;

use kube::api::{ListParams, WatchParams};
use serde_json::Value;
use tokio::time::Instant;

use super::api::{self, CallError, Lines, Retry, STEADY};
use super::hub::Observation;
use super::link::Link;
use super::readiness::Health;
use super::target::Target;
use crate::entry::{Entry, Verb};
use crate::mend;
use crate::project::json::Lenient;

const PAGE_SIZE: u32 = 500;
const PAGE_DEADLINE: Duration = Duration::from_secs(75);
/// The server ends each watch after this long, so one that stays silent for longer is dead.
const WATCH_SECONDS: u32 = 120;
const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS as u64 + 15);
const LONGEST_RETRY: Duration = Duration::from_secs(120);
/// Failures in a row before they are this kind's own: by then the link has noticed any outage.
const OWN_FAULT: u32 = 3;
/// A watch of past changes is asked to end after a second. One that brought this many may have been cut short.
const BUSY_ROUND: usize = 100;
const MOST_ROUNDS: usize = 10;
const ROUND_SILENCE: Duration = Duration::from_secs(5);

pub(super) struct Watcher {
    index: usize,
    target: Target,
    link: Link,
    /// Where the watch resumes. `None` calls for a listing.
    version: Option<String>,
    /// Where the last replica's watch had got to.
    inherited: Option<String>,
    has_worked: bool,
}

impl Watcher {
    pub(super) fn new(index: usize, target: Target, link: Link) -> Self {
        Self { index, target, link, version: None, inherited: None, has_worked: false }
    }

    pub(super) fn inheriting(self, version: Option<String>) -> Self {
        Self { inherited: version, ..self }
    }

    pub(super) async fn run(mut self) {
        let mut retry = Retry::up_to(LONGEST_RETRY);
        self.link.up().await;
        if let Err(error) = self.catch_up().await {
            tracing::debug!(
                "cannot read the changes to {} since the checkpoint: {error}",
                self.target.name()
            );
        }
        self.version = None;
        loop {
            let outcome = match self.version.clone() {
                Some(version) => self.watch(&version, &mut retry).await,
                None => match self.list().await {
                    Ok(()) => continue,
                    Err(error) => Err(error),
                },
            };
            match outcome {
                Ok(lasted) if lasted >= STEADY => continue,
                Ok(_) => {}
                Err(error) => self.failed(error, retry.attempts()).await,
            }
            self.link.pause(&mut retry).await;
        }
    }

    /// Passes on the changes that no replica saw, of which a listing would show only the outcome. The listing
    /// still follows, since this process knows no object yet.
    async fn catch_up(&mut self) -> Result<(), CallError> {
        self.version = self.inherited.take();
        for _ in 0..MOST_ROUNDS {
            let Some(from) = self.version.clone() else { break };
            let mut lines = api::within(ROUND_SILENCE, self.open(&from, 1)).await?;
            let mut changes = 0;
            while let Some(line) = api::within(ROUND_SILENCE, lines.next()).await? {
                changes += 1;
                self.line(&line.text()).await?;
            }
            if changes < BUSY_ROUND {
                break;
            }
        }
        Ok(())
    }

    async fn open(&self, from: &str, seconds: u32) -> Result<Lines, CallError> {
        let field_selector = self.target.field_selector.clone();
        let params = WatchParams { field_selector, ..WatchParams::default().timeout(seconds) };
        api::watch(&self.link.client, &self.target.path(), &params, from).await
    }

    async fn failed(&mut self, error: CallError, earlier_failures: u32) {
        let persistent = earlier_failures >= OWN_FAULT;
        // A version can also be too new, after etcd was restored, and that error has no code of its own.
        if error.code() == Some(410) || persistent {
            self.version = None;
        }
        let health = match error.code() {
            Some(410) if !persistent => return,
            // A server that has just started forbids everything for a moment.
            Some(403) if persistent || !self.has_worked => Health::Forbidden(error.to_string()),
            Some(404) if persistent || !self.has_worked => Health::NotServed,
            _ if persistent => Health::Failing(error.to_string()),
            _ => Health::Interrupted,
        };
        self.link.send(Observation::Health(self.index, health)).await;
    }

    async fn list(&mut self) -> Result<(), CallError> {
        let field_selector = self.target.field_selector.clone();
        let mut params = ListParams { field_selector, limit: Some(PAGE_SIZE), ..ListParams::default() };
        loop {
            let page = api::list(&self.link.client, &self.target.path(), &params, PAGE_DEADLINE).await?;
            if params.continue_token.is_none() {
                self.link.send(Observation::Entry(Entry::ListingStarted(self.target.listing.clone()))).await;
            }
            for object in page.items {
                self.send(Verb::Added, object).await;
            }
            params.continue_token = page.next;
            if params.continue_token.is_none() {
                self.link.send(Observation::Entry(Entry::ListingEnded(self.target.listing.clone()))).await;
                self.reach(page.version).await;
                return Ok(());
            }
        }
    }

    /// How long the watch lasted before the server ended it.
    async fn watch(&mut self, from: &str, retry: &mut Retry) -> Result<Duration, CallError> {
        let mut lines = self.open(from, WATCH_SECONDS).await?;
        let opened = Instant::now();
        self.has_worked = true;
        self.link.send(Observation::Health(self.index, Health::Current)).await;
        loop {
            let line = tokio::select! {
                biased;
                line = api::within(SILENCE, lines.next()) => line,
                () = self.link.down() => Err(CallError::Transport("the server is away".to_owned())),
            };
            if opened.elapsed() >= STEADY && retry.attempts() > 0 {
                retry.reset();
            }
            let Some(line) = line? else { return Ok(opened.elapsed()) };
            self.line(&line.text()).await?;
        }
    }

    async fn line(&mut self, text: &str) -> Result<(), CallError> {
        match mend::parse(text) {
            Ok(item) => self.item(item).await?,
            Err(_) if text.trim().is_empty() => {}
            Err(error) => {
                tracing::warn!("skipped a change to {} that is not JSON: {error}", self.target.name())
            }
        }
        Ok(())
    }

    async fn item(&mut self, mut item: Value) -> Result<(), CallError> {
        let object = item.get_mut("object").map(Value::take).unwrap_or_default();
        if item["type"] == "ERROR" {
            let code = object["code"].count().and_then(|code| u16::try_from(code).ok()).unwrap_or(500);
            return Err(CallError::status(code, &object["message"].text()));
        }
        let version = object["metadata"]["resourceVersion"].optional();
        if let Some(verb) = item["type"].as_str().and_then(Verb::named) {
            self.send(verb, object).await;
        }
        if let Some(version) = version {
            self.reach(version).await;
        }
        Ok(())
    }

    async fn reach(&mut self, version: String) {
        self.version = Some(version.clone());
        // Events are kept for an hour and count their own repeats, so listing them misses nothing.
        if !self.target.is_events() {
            self.link.send(Observation::Reached { path: self.target.path(), version }).await;
        }
    }

    async fn send(&self, verb: Verb, mut object: Value) {
        // The items of a list do not say what they are.
        if let Some(fields) = object.as_object_mut() {
            fields.insert("kind".to_owned(), self.target.listing.kind.as_str().into());
            fields.insert("apiVersion".to_owned(), self.target.api_version.into());
            self.link.send(Observation::Entry(Entry::Watched(verb, object))).await;
        }
    }
}
