//! Alertmanager, whose replicas do not pass alerts to each other, so each is sent every one.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use keelwatch_model::{Labels, Timestamp};
use reqwest::header::HeaderMap;
use reqwest::{Client, Url};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::{Destination, Outcome, Setup, http};
use crate::dedup::Style;
use crate::message::{Message, Thread};
use crate::render::{Alert, alertmanager};
use crate::settings::{self, Link, Mistake, values};

const PATH: &str = "api/v2/alerts";
/// How long the other replicas are waited for once one has the alert.
const GRACE: Duration = Duration::from_secs(2);
/// When a call that was not waited for is given up.
const LONGEST_CALL: Duration = Duration::from_secs(60);

pub(super) struct Alertmanager {
    replicas: Vec<Replica>,
    headers: HeaderMap,
    labels: Labels,
    links: Vec<Link>,
}

struct Replica {
    client: Client,
    url: Url,
    /// Held during a call. A replica that is still on an earlier call is skipped, so one that hangs holds up no
    /// alert and gets none out of order. It catches up when alerts are sent again.
    busy: Arc<Mutex<()>>,
}

impl Alertmanager {
    pub fn new(settings: &settings::Alertmanager, setup: &mut Setup<'_>) -> Result<Self, Mistake> {
        let headers = http::headers(&settings.headers, &mut setup.secrets)?;
        let replicas = settings.urls.iter().map(|secret| {
            let mut base = setup.secrets.reveal(secret, values::url)?;
            let root = base.path().trim_end_matches('/').trim_end_matches(PATH).to_owned();
            base.set_path(&root);
            let url = http::below(&base, PATH);
            Ok(Replica { client: setup.egress.client(&url)?, url, busy: Arc::default() })
        });
        Ok(Self {
            replicas: replicas.collect::<Result<_, Mistake>>()?,
            headers,
            labels: settings.labels.iter().map(|(name, value)| (name.clone(), value.value.clone())).collect(),
            links: setup.links.to_vec(),
        })
    }

    /// Succeeds if any replica takes the alerts, with a warning about those that did not.
    async fn post(&self, alerts: &Value) -> Result<Option<String>, Outcome> {
        let mut calls = JoinSet::new();
        for (index, Replica { client, url, busy }) in self.replicas.iter().enumerate() {
            let Ok(turn) = busy.clone().try_lock_owned() else { continue };
            let request =
                client.post(url.clone()).headers(self.headers.clone()).timeout(LONGEST_CALL).json(alerts);
            calls.spawn(async move {
                let answer = (index + 1, http::deliver(request).await);
                drop(turn);
                answer
            });
        }
        let (mut taken, mut errors, mut may_pass, mut wait) = (false, Vec::new(), calls.is_empty(), None);
        loop {
            let answer = tokio::select! {
                answer = calls.join_next() => answer,
                () = tokio::time::sleep(GRACE), if taken => {
                    errors.push(format!("{} did not answer in time", calls.len()));
                    None
                }
            };
            let Some(Ok((number, outcome))) = answer else { break };
            match outcome {
                Outcome::Delivered { .. } => taken = true,
                Outcome::Rejected(error) => errors.push(format!("replica {number}: {error}")),
                Outcome::Retry { error, after } => {
                    (may_pass, wait) = (true, wait.max(after));
                    errors.push(format!("replica {number}: {error}"));
                }
            }
        }
        calls.detach_all();
        let error = errors.join("; ");
        match (taken, may_pass) {
            (true, _) => Ok((!error.is_empty()).then(|| format!("not every replica has it: {error}"))),
            (false, true) if error.is_empty() => Err(Outcome::retry("no replica answers".into())),
            (false, true) => Err(Outcome::Retry { error, after: wait }),
            (false, false) => Err(Outcome::Rejected(error)),
        }
    }
}

impl Destination for Alertmanager {
    fn style(&self) -> Style {
        Style::Repeats
    }

    fn send<'a>(&'a self, message: &'a Message, thread: Option<&'a Thread>) -> BoxFuture<'a, Outcome> {
        let (labels, is_new) = match thread {
            Some(Thread::Labels(labels)) => (labels.clone(), false),
            _ => (alertmanager::labels(message, &self.labels), true),
        };
        let alerts =
            alertmanager::alerts(message, &Alert::of_state(message, &self.links), &labels, Timestamp::now());
        Box::pin(async move {
            let thread = is_new.then_some(Thread::Labels(labels));
            self.post(&alerts)
                .await
                .map_or_else(|failure| failure, |warning| Outcome::Delivered { thread, warning })
        })
    }
}
