//! How one object is named.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

    pub fn is_cluster_scoped(kind: &str) -> bool {
        matches!(kind, NODE | NAMESPACE | VOLUME | STORAGE_CLASS | MUTATING_WEBHOOKS | VALIDATING_WEBHOOKS)
    }

    pub fn is_workload(kind: &str) -> bool {
        matches!(kind, DEPLOYMENT | REPLICA_SET | STATEFUL_SET | DAEMON_SET | JOB | CRON_JOB)
    }
}

/// An object by kind and name. It has no UID, so it stays the same when the object is recreated.
///
/// Clones share their [`Coordinates`] until one is changed.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ObjectRef(Arc<Coordinates>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Coordinates {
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
        Self(Arc::new(Coordinates { kind: kind.into(), namespace: namespace.into(), name: name.into() }))
    }

    pub fn into_parts(self) -> Coordinates {
        Arc::unwrap_or_clone(self.0)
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

impl fmt::Debug for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Deref for ObjectRef {
    type Target = Coordinates;

    fn deref(&self) -> &Coordinates {
        &self.0
    }
}

impl DerefMut for ObjectRef {
    fn deref_mut(&mut self) -> &mut Coordinates {
        Arc::make_mut(&mut self.0)
    }
}

impl Ord for ObjectRef {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.0.cmp(&other.0) }
    }
}

impl PartialOrd for ObjectRef {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for ObjectRef {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Coordinates::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for ObjectRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Coordinates::deserialize(deserializer).map(|parts| Self(Arc::new(parts)))
    }
}
