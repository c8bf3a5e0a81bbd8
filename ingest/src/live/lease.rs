//! Electing the one replica that ingests, with a `coordination.k8s.io` Lease.
//!
//! No time in the Lease is ever read. A standby takes it after seeing it unchanged for its duration, and the
//! leader stops a fifth of that sooner, counted from before its last renewal, each by its own clock. Every write
//! names the version that it replaces, so of two that try at once, one fails.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use keelwatch_model::Timestamp;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::api::{self, CallError};
use super::fence::Fence;
use super::{Cluster, Source};
use crate::project::json::Lenient;

const WARN_EVERY: Duration = Duration::from_secs(60);
/// A server that has just started forbids everything for a moment, and a role may be moments behind its pod.
const REFUSED_FOR_GOOD: Duration = Duration::from_secs(30);
const CONFLICT: u16 = 409;

/// The server refuses this replica the Lease, so it could never ingest anything.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot use the Lease {lease} ({reason}); check that its namespace exists and grant `get`, `create` and \
     `update` on `leases.coordination.k8s.io` there, as deploy/chart/rbac/lease.yaml does, or run one replica with \
     `ingest.lease.enabled: false`"
)]
pub struct LeaseError {
    lease: String,
    reason: String,
}

/// Another replica's claim.
struct Rival {
    identity: String,
    lasts: Duration,
    /// `None` once the Lease has been deleted, which its holder may not know yet.
    version: Option<String>,
    unchanged_since: Instant,
}

pub(super) struct Lease {
    client: kube::Client,
    answers: watch::Sender<bool>,
    namespace: String,
    name: String,
    identity: String,
    duration: Duration,
    rival: Option<Rival>,
    /// A write of ours may have reached the server.
    claimed: bool,
    has_led: bool,
}

/// Differs between processes, so that one never takes its predecessor's claim for its own.
pub(super) fn new_identity(cluster: &Cluster) -> String {
    let host = cluster.own_pod.as_ref().map_or("keelwatch", |pod| &pod.name);
    format!("{host}_{:016x}", RandomState::new().hash_one(std::process::id()))
}

impl Lease {
    /// `None` if there is to be no election.
    pub(super) fn new(Source { cluster, settings, identity, .. }: &Source) -> Option<Self> {
        let lease = &settings.lease;
        lease.enabled.then(|| Self {
            client: cluster.client.clone(),
            answers: cluster.answers.clone(),
            namespace: lease.namespace().unwrap_or(cluster.client.default_namespace()).to_owned(),
            name: lease.name().to_owned(),
            identity: identity.clone(),
            duration: lease.duration(),
            rival: None,
            claimed: false,
            has_led: false,
        })
    }

    /// Stands by until this replica leads.
    pub(super) async fn acquire(&mut self) -> Result<Fence, LeaseError> {
        let (lease, mut leader) = (self.title(), None);
        let (mut warned, mut refused_since) = (None::<Instant>, None);
        loop {
            let began = Instant::now();
            let claim = self.claim().await;
            self.answers
                .send_replace(claim.as_ref().err().is_none_or(|error| error.code() == Some(CONFLICT)));
            match claim {
                Ok(None) => {
                    tracing::info!("leading: this replica holds the Lease {lease} as {}", self.identity);
                    self.has_led = true;
                    return Ok(Fence::until(self.deadline(began)));
                }
                Ok(Some(holder)) => {
                    refused_since = None;
                    if leader.replace(holder.clone()).is_none_or(|before| before != holder) {
                        tracing::info!("standing by: {holder} holds the Lease {lease}");
                    }
                }
                Err(error) if error.code() == Some(CONFLICT) => {}
                Err(error) => {
                    let problem = if matches!(error.code(), Some(403 | 404)) {
                        let refusal = LeaseError { lease: lease.clone(), reason: error.to_string() };
                        if !self.has_led && refused_since.get_or_insert(began).elapsed() >= REFUSED_FOR_GOOD {
                            return Err(refusal);
                        }
                        refusal.to_string()
                    } else {
                        refused_since = None;
                        format!("cannot reach the Lease {lease} ({error}); check the Kubernetes API server")
                    };
                    if warned.is_none_or(|time| time.elapsed() >= WARN_EVERY) {
                        warned = Some(began);
                        tracing::warn!("{problem}; until then this replica ingests nothing");
                    }
                }
            }
            sleep(self.duration / 10).await;
        }
    }

    /// Renews the Lease and extends `fence`, and returns when this replica no longer leads.
    pub(super) async fn keep(&mut self, fence: &Fence) {
        let mut trouble = None;
        let renew = async {
            loop {
                sleep(self.duration / if trouble.is_none() { 5 } else { 10 }).await;
                let began = Instant::now();
                trouble = match self.claim().await {
                    Ok(None) => None,
                    Ok(Some(holder)) => return format!("{holder} has taken it"),
                    Err(error) => Some(error),
                };
                if trouble.is_none() {
                    fence.extend(self.deadline(began));
                }
            }
        };
        let taken = tokio::select! {
            biased;
            () = fence.closed() => None,
            taken = renew => Some(taken),
        };
        let why = taken.or(trouble.map(|error| error.to_string()));
        let why = why.as_deref().unwrap_or("this process was paused or starved");
        tracing::warn!("lost the Lease {} ({why}); ingest has stopped until it is won again", self.title());
    }

    /// Lets a standby take over at once.
    pub(super) async fn release(self, within: Duration) {
        let give_up = async {
            while let Some(mut lease) = self.read().await?.filter(|lease| holder(lease) == self.identity) {
                lease["spec"]["holderIdentity"] = "".into();
                match api::replace(&self.client, &self.collection(), &self.name, &lease).await {
                    // A renewal that was abandoned has landed after all.
                    Err(error) if error.code() == Some(CONFLICT) => sleep(within / 8).await,
                    outcome => return outcome,
                }
            }
            Ok(())
        };
        if self.claimed
            && let Err(error) = api::within(within, give_up).await
        {
            tracing::warn!("cannot release the Lease {} ({error}); it will expire", self.title());
        }
    }

    /// Takes or renews the Lease, or else says who has it.
    async fn claim(&mut self) -> Result<Option<String>, CallError> {
        api::within(self.duration * 2 / 5, async {
            let found = self.read().await?;
            self.observe(found.as_ref());
            if let Some(rival) = self.rival.as_ref().filter(|it| it.unchanged_since.elapsed() < it.lasts) {
                return Ok(Some(rival.identity.clone()));
            }
            self.claimed = true;
            match found {
                Some(lease) => {
                    api::replace(&self.client, &self.collection(), &self.name, &self.signed(lease)).await?
                }
                None => {
                    let lease = json!({
                        "apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": self.name},
                    });
                    api::create(&self.client, &self.collection(), &self.signed(lease)).await?
                }
            }
            self.rival = None;
            Ok::<_, CallError>(None)
        })
        .await
    }

    async fn read(&self) -> Result<Option<Value>, CallError> {
        match api::get(&self.client, &self.collection(), &self.name).await {
            Err(error) if error.code() == Some(404) => Ok(None),
            Ok(lease) if lease["metadata"].is_object() => Ok(Some(lease)),
            other => other.and(Err(CallError::Unexpected)),
        }
    }

    fn observe(&mut self, found: Option<&Value>) {
        let version = found.map(|lease| lease["metadata"]["resourceVersion"].text());
        if self.rival.as_ref().is_some_and(|rival| rival.version == version) {
            return;
        }
        let claim = match found {
            Some(lease) => {
                let seconds = lease["spec"]["leaseDurationSeconds"].as_u64();
                Some((holder(lease).to_owned(), seconds.map_or(self.duration, Duration::from_secs)))
            }
            None => self.rival.take().map(|rival| (rival.identity, rival.lasts)),
        };
        self.rival = claim
            .filter(|(identity, _)| !identity.is_empty() && *identity != self.identity)
            .map(|(identity, lasts)| Rival { identity, lasts, version, unchanged_since: Instant::now() });
    }

    /// The times are for people and `kubectl`, and make each renewal a change.
    fn signed(&self, mut lease: Value) -> Value {
        let (now, before) = (format!("{:.6}", Timestamp::now()), &lease["spec"]);
        let transitions = before["leaseTransitions"].as_u64();
        let (acquired, transitions) = if holder(&lease) == self.identity {
            (before["acquireTime"].clone(), transitions)
        } else {
            (now.as_str().into(), Some(transitions.map_or(0, |count| count + 1)))
        };
        lease["spec"] = json!({
            "holderIdentity": self.identity, "leaseDurationSeconds": self.duration.as_secs(),
            "acquireTime": acquired, "renewTime": now, "leaseTransitions": transitions,
        });
        lease
    }

    fn deadline(&self, renewal_began: Instant) -> Instant {
        renewal_began + self.duration * 4 / 5
    }

    fn collection(&self) -> String {
        format!("/apis/coordination.k8s.io/v1/namespaces/{}/leases", self.namespace)
    }

    fn title(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

fn holder(lease: &Value) -> &str {
    lease["spec"]["holderIdentity"].as_str().unwrap_or_default()
}
