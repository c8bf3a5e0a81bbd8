//! How one object is named.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The kinds that keelwatch reasons about. Any other kind may still appear in an event or as an owner.
pub mod kind {
    pub const CLAIM: &str = "PersistentVolumeClaim";
    pub const CRON_JOB: &str = "CronJob";
    pub const DAEMON_SET: &str = "DaemonSet";
    pub const DEPLOYMENT: &str = "Deployment";
    pub const DISRUPTION_BUDGET: &str = "PodDisruptionBudget";
    pub const ENDPOINT_SLICE: &str = "EndpointSlice";
    pub const EVENT: &str = "Event";
    pub const JOB: &str = "Job";
    pub const MUTATING_WEBHOOKS: &str = "MutatingWebhookConfiguration";
    pub const NAMESPACE: &str = "Namespace";
    pub const NODE: &str = "Node";
    pub const POD: &str = "Pod";
    pub const QUOTA: &str = "ResourceQuota";
    pub const REPLICA_SET: &str = "ReplicaSet";
    pub const SERVICE: &str = "Service";
    pub const STATEFUL_SET: &str = "StatefulSet";
    pub const STORAGE_CLASS: &str = "StorageClass";
    pub const VALIDATING_WEBHOOKS: &str = "ValidatingWebhookConfiguration";
    pub const VOLUME: &str = "PersistentVolume";
}

/// An object by kind and name. It has no UID, so it stays the same when the object is recreated.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ObjectRef {
    pub kind: String,
    /// Empty for an object that belongs to the whole cluster.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
}

impl ObjectRef {
    /// How every name from [`ObjectRef::unnamed`] begins.
    pub const UNNAMED: &str = "(unnamed";

    pub fn new(kind: impl Into<String>, namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self { kind: kind.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn cluster_scoped(kind: impl Into<String>, name: impl Into<String>) -> Self {
        Self::new(kind, "", name)
    }

    /// The name of the `nth` object, counting from 1, that pasted text speaks of without naming it. No real
    /// name has brackets.
    pub fn unnamed(nth: usize) -> String {
        if nth <= 1 { "(unnamed)".to_owned() } else { format!("(unnamed {nth})") }
    }

    pub fn is_unnamed(&self) -> bool {
        self.name.starts_with(Self::UNNAMED)
    }

    /// `namespace/name`, or the bare name of a cluster-scoped object.
    pub fn path(&self) -> String {
        if self.namespace.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{}", self.namespace, self.name)
        }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.path())
    }
}
