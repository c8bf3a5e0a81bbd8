//! Teams' `Subscription` resources: passed on to the notifier, and each given a status.
//!
//! Refused ones are passed on too. The notifier judges them itself, so a change of policy needs no resending.

mod resource;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use keelwatch_model::{Command, Coordinates, Listing, ObjectRef, Request, TeamSubscription, Timestamp};
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use super::api::{self, Retry};
use super::filter::covers;
use super::hub::Observation;
use super::link::Link;
use super::readiness::Health;
use super::target::{Kind, Target};
use super::watch::Watcher;
use crate::entry::{Entry, Verb};
use crate::project::identity;
use crate::{NamespaceFilter, Settings};
use resource::Resource;

const KIND: Kind = ("Subscription", "keelwatch.io/v1alpha1", "subscriptions");
const LONGEST_RETRY: Duration = Duration::from_secs(120);

/// Its error tells the team why not.
type Judge = dyn Fn(&TeamSubscription) -> Result<(), String> + Send + Sync;

/// The administrator's policy.
#[derive(Clone)]
pub enum Policy {
    Known(Arc<Judge>),
    /// Only the notifier has it, as in a cluster that feeds a hub.
    Elsewhere,
}

/// What a source needs in order to serve teams' subscriptions.
#[derive(Clone)]
pub struct Teams {
    /// Nothing is watched until there is one.
    pub policy: watch::Receiver<Option<Policy>>,
    pub commands: mpsc::Sender<Command>,
}

/// How far the watch of one namespace, or of all, has come.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Listing,
    Known,
    Forbidden,
}

pub(super) struct Subscriptions {
    cluster: String,
    namespaces: NamespaceFilter,
    teams: Teams,
    link: Link,
    targets: Vec<(Target, Progress)>,
    resources: BTreeMap<ObjectRef, Resource>,
    /// The trouble with reading that was last reported.
    warned: Option<&'static str>,
    write_retry: Retry,
    write_at: Instant,
}

impl Subscriptions {
    pub(super) fn new(cluster: &str, settings: &Settings, teams: Teams, link: Link) -> Self {
        Self {
            cluster: cluster.to_owned(),
            namespaces: settings.namespaces.clone(),
            teams,
            link,
            targets: Target::of(KIND, settings)
                .into_iter()
                .map(|target| (target, Progress::Listing))
                .collect(),
            resources: BTreeMap::new(),
            warned: None,
            write_retry: Retry::up_to(LONGEST_RETRY),
            write_at: Instant::now(),
        }
    }

    pub(super) async fn run(mut self) {
        if self.teams.policy.wait_for(Option::is_some).await.is_err() {
            return;
        }
        let (sender, mut observations) = mpsc::channel(1);
        let mut watchers = JoinSet::new();
        for (index, (target, _)) in self.targets.iter().enumerate() {
            watchers.spawn(Watcher::new(index, target.clone(), self.link.reporting_to(sender.clone())).run());
        }
        loop {
            tokio::select! {
                biased;
                Ok(()) = self.teams.policy.changed() => {
                    let policy = self.teams.policy.borrow().clone();
                    self.resources.values_mut().for_each(|resource| resource.judge(policy.as_ref()));
                }
                Some(observation) = observations.recv() => self.observe(observation).await,
                () = sleep_until(self.write_at), if self.resources.values().any(Resource::needs_status) => {
                    self.write_a_status().await;
                }
            }
        }
    }

    async fn observe(&mut self, observation: Observation) {
        match observation {
            Observation::Entry(Entry::Watched(verb, json)) => self.watched(verb, &json).await,
            Observation::Entry(Entry::ListingStarted(listing)) => self.doubt(&listing),
            Observation::Entry(Entry::ListingEnded(listing)) => self.listed(&listing).await,
            Observation::Health(index, health) => self.health(index, health).await,
            _ => {}
        }
    }

    async fn watched(&mut self, verb: Verb, json: &Value) {
        let Some(id) = identity(json).filter(|id| self.namespaces.admits(&id.namespace)) else { return };
        let before = self.resources.remove(&id);
        let passed_on = before.as_ref().and_then(Resource::subscription).cloned();
        if verb != Verb::Deleted {
            let mut resource = Resource::read(&self.cluster, &id, json, before);
            resource.judge(self.teams.policy.borrow().as_ref());
            self.resources.insert(id.clone(), resource);
        }
        match self.resources.get(&id).and_then(Resource::subscription) {
            now if now == passed_on.as_ref() => {}
            Some(subscription) => self.send(Request::SetSubscription(subscription.clone())).await,
            None => {
                let (cluster, Coordinates { namespace, name, .. }) = (self.cluster.clone(), id.into_parts());
                self.send(Request::RemoveSubscription { cluster, namespace, name }).await;
            }
        }
    }

    fn doubt(&mut self, listing: &Listing) {
        self.resources.iter_mut().for_each(|(id, resource)| resource.doubted |= covers(listing, id));
    }

    async fn listed(&mut self, listing: &Listing) {
        self.resources.retain(|id, resource| !(resource.doubted && covers(listing, id)));
        self.advance(listing, Progress::Known).await;
    }

    /// Sends the complete list if there is one. With every watch forbidden, nothing is known to be gone.
    async fn advance(&mut self, listing: &Listing, to: Progress) {
        self.targets.iter_mut().filter(|(target, _)| target.listing == *listing).for_each(|own| own.1 = to);
        if self.any(Progress::Known) && !self.any(Progress::Listing) {
            let subscriptions = self.resources.values().filter_map(Resource::subscription).cloned().collect();
            self.send(Request::AllSubscriptions { cluster: self.cluster.clone(), subscriptions }).await;
        }
    }

    fn any(&self, wanted: Progress) -> bool {
        self.targets.iter().any(|(_, progress)| *progress == wanted)
    }

    async fn health(&mut self, index: usize, health: Health) {
        let Some((target, progress)) = self.targets.get(index).cloned() else { return };
        match health {
            Health::Current if !self.any(Progress::Forbidden) && self.warned.take().is_some() => {
                tracing::info!("now watching teams' subscriptions");
            }
            Health::Current | Health::Interrupted => {}
            Health::NotServed => {
                let reason = "the cluster does not define `subscriptions.keelwatch.io`";
                self.warn("install it with `kubectl apply -f deploy/chart/crds/`", reason);
                if progress != Progress::Known || !self.resources.is_empty() {
                    self.doubt(&target.listing);
                    self.listed(&target.listing).await;
                }
            }
            Health::Forbidden(reason) => {
                self.warn("grant `list` and `watch` on `subscriptions.keelwatch.io`", &reason);
                if progress != Progress::Forbidden {
                    self.advance(&target.listing, Progress::Forbidden).await;
                }
            }
            Health::Failing(reason) => self.warn("check the API server's log", &reason),
        }
    }

    fn warn(&mut self, fix: &'static str, reason: &str) {
        if self.warned.replace(fix) == Some(fix) {
            return;
        }
        let message =
            format!("cannot read teams' subscriptions ({reason}); {fix}, and they will be picked up");
        // Without a policy at hand, nothing says that anybody wants them.
        match *self.teams.policy.borrow() {
            Some(Policy::Elsewhere) => tracing::info!("{message}"),
            _ => tracing::warn!("{message}"),
        }
    }

    /// The one that has failed least goes first, so that a namespace that refuses writes starves no other.
    async fn write_a_status(&mut self) {
        let due = self.resources.iter_mut().filter(|(_, resource)| resource.needs_status());
        let Some((id, resource)) = due.min_by_key(|(_, resource)| resource.failed_writes) else { return };
        let path = format!("/apis/{}/namespaces/{}/{}", KIND.1, id.namespace, KIND.2);
        match api::patch_status(&self.link.client, &path, &id.name, &resource.status()).await {
            Err(error) if error.code() != Some(404) => {
                if self.write_retry.attempts() == 0 {
                    tracing::warn!(
                        "cannot write the status of {id} ({error}); subscriptions work without it; grant `patch` \
                         on `subscriptions/status`"
                    );
                }
                resource.failed_writes += 1;
                self.write_at = Instant::now() + self.write_retry.next_delay();
            }
            _ => {
                resource.mark_written();
                if self.resources.values().all(|resource| resource.failed_writes == 0) {
                    self.write_retry.reset();
                }
            }
        }
    }

    async fn send(&self, request: Request) {
        // The receiver goes only when the source is being stopped.
        let _ = self.teams.commands.send(Command { at: Timestamp::now(), by: String::new(), request }).await;
    }
}
