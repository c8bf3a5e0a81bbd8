//! Whether the API server is there.

use std::time::Duration;

use kube::api::ListParams;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::Cluster;
use super::api::{self, CallError, Retry};
use super::hub::Observation;

const HEARTBEAT: Duration = Duration::from_secs(5);
const PROBE_DEADLINE: Duration = Duration::from_secs(10);
const LONGEST_RETRY: Duration = Duration::from_secs(30);

/// What every task needs: the server, whether it answers, and the way to the hub.
#[derive(Clone)]
pub(super) struct Link {
    pub client: kube::Client,
    answers: watch::Receiver<bool>,
    hub: mpsc::Sender<Observation>,
}

impl Link {
    /// The link, and the task that keeps it true by asking for a pod of `namespace`.
    pub(super) fn new(
        cluster: &Cluster,
        namespace: &str,
        hub: mpsc::Sender<Observation>,
    ) -> (Self, impl Future<Output = ()> + use<>) {
        let (verdict, answers) = watch::channel(false);
        let link = Self { client: cluster.client.clone(), answers, hub };
        let path = format!("/api/v1/namespaces/{namespace}/pods");
        (link.clone(), probe(link, cluster.clone(), path, verdict))
    }

    /// The same server, for tasks whose observations are not the hub's.
    pub(super) fn reporting_to(&self, hub: mpsc::Sender<Observation>) -> Self {
        Self { hub, ..self.clone() }
    }

    pub(super) async fn send(&self, observation: Observation) {
        // The hub goes only when it is about to abort this task.
        let _ = self.hub.send(observation).await;
    }

    pub(super) async fn up(&self) {
        self.until(true).await;
    }

    pub(super) async fn down(&self) {
        self.until(false).await;
    }

    /// Waits before another attempt. An outage explains the failure, so its end starts the delays afresh.
    pub(super) async fn pause(&self, retry: &mut Retry) {
        tokio::select! {
            () = sleep(retry.next_delay()) => {}
            () = self.down() => retry.reset(),
        }
        self.up().await;
    }

    async fn until(&self, wanted: bool) {
        if self.answers.clone().wait_for(|answers| *answers == wanted).await.is_err() {
            std::future::pending().await
        }
    }
}

/// A list needs valid credentials and working storage, where `/version` needs neither.
async fn probe(link: Link, cluster: Cluster, path: String, verdict: watch::Sender<bool>) {
    let address = cluster.address();
    let mut retry = Retry::up_to(LONGEST_RETRY);
    loop {
        let asked = Instant::now();
        match api::list(&link.client, &path, &ListParams::default().limit(1), PROBE_DEADLINE).await {
            // What RBAC forbids is for the watches to report.
            Ok(_) | Err(CallError::Status { code: 403, .. }) => {
                if !verdict.send_replace(true) {
                    tracing::info!("connected to the Kubernetes API at {address}");
                }
                cluster.answers.send_replace(true);
                retry.reset();
                link.send(Observation::Answered).await;
                sleep_until(asked + HEARTBEAT).await;
            }
            Err(error) => {
                verdict.send_replace(false);
                cluster.answers.send_replace(false);
                link.send(Observation::Unanswered).await;
                let delay = retry.next_delay();
                tracing::warn!("{}; trying again in {} s", describe(address, &error), delay.as_secs());
                sleep(delay).await;
            }
        }
    }
}

fn describe(address: &str, error: &CallError) -> String {
    let api = format!("the Kubernetes API at {address}");
    match error {
        CallError::Status { code: 401, .. } => format!(
            "{api} refuses our credentials ({error}); check that the token or client certificate has not expired"
        ),
        CallError::Status { code: 429 | 500.., .. } => {
            format!("{api} is not serving ({error}); check the API server, its etcd and any proxy before it")
        }
        CallError::Status { .. } | CallError::Unexpected => {
            format!("cannot use {api} ({error}); check that this is the API server's address")
        }
        CallError::Silent(_) | CallError::Transport(_) => format!(
            "cannot reach {api} ({error}); check that the cluster is running, that the address and CA \
             certificate are right, and that no firewall, VPN or proxy is in the way"
        ),
    }
}
