//! What people and clusters ask of the notifier.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wire::Wire;
use crate::{Labels, Severity, SourceHealth, Timestamp, is_default};

/// One request, with who made it and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub at: Timestamp,
    /// A person's name, as alerts and listings show it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by: String,
    pub request: Request,
}

impl Wire for Command {
    const NAME: &'static str = "command";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Someone is working on an open incident.
    Acknowledge {
        incident: String,
        /// The incident's `escalation` as they saw it. If it has risen since, the request is void.
        #[serde(default, skip_serializing_if = "is_default")]
        escalation: Option<u32>,
    },
    /// Begins a silence, or replaces the one with the same `id`.
    Silence(Silence),
    EndSilence {
        id: String,
    },
    /// Queues undelivered messages again: those of `receiver` with these `numbers`. Either may be left out.
    Retry {
        #[serde(default, skip_serializing_if = "is_default")]
        receiver: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        numbers: Vec<u64>,
    },
    SetSubscription(TeamSubscription),
    RemoveSubscription {
        cluster: String,
        namespace: String,
        name: String,
    },
    /// Every subscription that a cluster has. Any other of that cluster is removed.
    AllSubscriptions {
        cluster: String,
        subscriptions: Vec<TeamSubscription>,
    },
    /// The correlator has committed a heartbeat of this cluster's API source. The command's time is the heartbeat's.
    Pulse {
        cluster: String,
    },
    /// How well the correlator hears a cluster, at the command's time.
    Sources(SourceHealth),
}

impl Request {
    /// The least time between two pulses of a cluster.
    pub const PULSE_EVERY: Duration = Duration::from_secs(10);
    const PULSE_LASTS: Duration = Duration::from_secs(60);

    /// Whether a pulse of this time still says something about `now`.
    pub fn is_recent(at: Timestamp, now: Timestamp) -> bool {
        now.duration_since(at).unsigned_abs() <= Self::PULSE_LASTS
    }
}

/// Holds back news of the incidents that match, until it expires.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Silence {
    pub id: String,
    pub matchers: Matchers,
    pub until: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub comment: String,
}

/// Which incidents a silence covers. All that are set must agree, and values other than `incidents` are globs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Matchers {
    #[serde(skip_serializing_if = "is_default")]
    pub incidents: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub topics: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub clusters: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespaces: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Labels,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace_labels: Labels,
}

/// A `Subscription` resource, and where it was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TeamSubscription {
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub spec: SubscriptionSpec,
}

/// Which of its namespace's incidents a team wants, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct SubscriptionSpec {
    pub receivers: Vec<TeamReceiver>,
    /// Globs, of which any signature in the chain must match one.
    #[serde(skip_serializing_if = "is_default")]
    pub topics: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub min_severity: Option<Severity>,
    /// One affected workload in the namespace must have all of these. The values are globs.
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Labels,
}

/// One of the administrator's receivers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TeamReceiver {
    pub name: String,
    /// For Slack with a bot token: the channel, in place of the receiver's own.
    #[serde(skip_serializing_if = "is_default")]
    pub channel: Option<String>,
    /// For email: the addresses, in place of the receiver's own.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Vec<String>,
}
