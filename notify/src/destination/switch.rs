//! A dead man's switch: a service that raises the alarm when its pings stop.
//!
//! Each ping stands for a recent heartbeat of the API server that ingest and the correlator have passed on.
//! So none is stored or tried again: a late ping would say nothing true, and the next pulse brings another.

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_model::{Request, Timestamp};
use keelwatch_settings::Located;
use reqwest::{Client, Url};
use tokio::task::JoinSet;
use tokio::time::Instant;

use super::egress::Egress;
use super::{DEADLINE, Outcome, Secrets, http};
use crate::settings::{Heartbeat, Mistake, Receiver, values};

pub(crate) struct Switch {
    client: Client,
    url: Url,
    secrets: Secrets,
    every: Duration,
    /// The latest pulse of each cluster that must be heard from.
    required: BTreeMap<String, Option<Timestamp>>,
    /// The pulse that the next ping would stand for.
    due: Option<Timestamp>,
    /// When the last ping that arrived was sent.
    pinged: Option<Instant>,
    /// At most one, with its start. Dropping it stops the call.
    call: JoinSet<(Instant, Outcome)>,
    /// Why the last ping was not made, which has been logged.
    trouble: Option<String>,
}

impl Switch {
    /// Reads the secrets. It contacts nobody.
    pub fn new(settings: &Heartbeat) -> Result<Self, Mistake> {
        let (proxy, ca_file) = (settings.proxy.clone(), settings.ca_file.clone());
        let way =
            Located { value: Receiver { proxy, ca_file, ..Receiver::default() }, line: settings.url.line };
        let mut secrets = Secrets::default();
        let url = secrets.reveal(&settings.url, values::url)?;
        Ok(Self {
            client: Egress::new(&way, &mut secrets)?.client(&url)?,
            url,
            secrets,
            every: settings.interval(),
            required: settings.clusters.iter().map(|name| (name.value.clone(), None)).collect(),
            due: None,
            pinged: None,
            call: JoinSet::new(),
            trouble: None,
        })
    }

    pub fn hear(&mut self, cluster: &str, at: Timestamp) {
        if let Some(last) = self.required.get_mut(cluster) {
            *last = Some(at);
        }
        if !self.is_pinging() && self.pinged.is_none_or(|last| last.elapsed() >= self.every) {
            self.due = Some(at);
        }
    }

    /// Pings if a pulse has made that due, unless there is an `objection`.
    pub fn start(&mut self, objection: impl FnOnce() -> Option<&'static str>) {
        // The time of day, because a pause of the machine must count.
        let is_recent = |at: Timestamp| Request::is_recent(at, Timestamp::now());
        if !self.due.take().is_some_and(is_recent) {
            return;
        }
        let unheard = self.required.iter().find(|(_, last)| !last.is_some_and(is_recent));
        let unheard = unheard.map(|(cluster, _)| format!("cluster {cluster} has not been heard from"));
        if let Some(why) = unheard.or_else(|| objection().map(String::from)) {
            return self.note(Some(why));
        }
        let request = self.client.post(self.url.clone()).timeout(DEADLINE).body("keelwatch");
        let started = Instant::now();
        self.call.spawn(async move { (started, http::deliver(request).await) });
    }

    pub fn is_pinging(&self) -> bool {
        !self.call.is_empty()
    }

    /// Waits for the ping under way, for ever if there is none. Cancel-safe.
    pub async fn answer(&mut self) {
        match self.call.join_next().await {
            Some(Ok((started, Outcome::Delivered { .. }))) => {
                self.pinged = Some(started);
                self.note(None);
            }
            Some(Ok((_, Outcome::Retry { error, .. } | Outcome::Rejected(error)))) => self.note(Some(error)),
            Some(Err(error)) => self.note(Some(error.to_string())),
            None => std::future::pending().await,
        }
    }

    fn note(&mut self, trouble: Option<String>) {
        let trouble = trouble.map(|why| self.secrets.scrub(&why));
        match &trouble {
            _ if trouble == self.trouble => {}
            Some(why) => tracing::warn!("no heartbeat goes to the dead man's switch: {why}"),
            None => tracing::info!("heartbeats reach the dead man's switch"),
        }
        self.trouble = trouble;
    }
}
