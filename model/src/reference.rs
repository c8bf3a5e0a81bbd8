//! How one object is named.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU64;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, LazyLock};

use foldhash::quality::RandomState;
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
#[derive(Clone, Default)]
pub struct ObjectRef(Arc<Shared>);

#[derive(Clone, Default)]
struct Shared {
    parts: Coordinates,
    /// Lets a look-up leave the three texts unread. `None` once they may have been changed.
    hash: Option<NonZeroU64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Coordinates {
    pub kind: String,
    /// Empty for an object that belongs to the whole cluster.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    pub name: String,
}

impl Coordinates {
    /// The seed is random, so no name can be chosen to collide.
    fn digest(&self) -> u64 {
        static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        SEED.hash_one(self)
    }
}

impl ObjectRef {
    /// How every name from [`ObjectRef::unnamed`] begins.
    pub const UNNAMED: &str = "(unnamed";

    pub fn new(kind: impl Into<String>, namespace: impl Into<String>, name: impl Into<String>) -> Self {
        Self::of(Coordinates { kind: kind.into(), namespace: namespace.into(), name: name.into() })
    }

    fn of(parts: Coordinates) -> Self {
        Self(Arc::new(Shared { hash: NonZeroU64::new(parts.digest()), parts }))
    }

    pub fn into_parts(self) -> Coordinates {
        Arc::unwrap_or_clone(self.0).parts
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
        self.0.parts.fmt(f)
    }
}

impl Deref for ObjectRef {
    type Target = Coordinates;

    fn deref(&self) -> &Coordinates {
        &self.0.parts
    }
}

impl DerefMut for ObjectRef {
    fn deref_mut(&mut self) -> &mut Coordinates {
        let shared = Arc::make_mut(&mut self.0);
        shared.hash = None;
        &mut shared.parts
    }
}

impl Hash for ObjectRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash.map_or_else(|| self.digest(), NonZeroU64::get));
    }
}

impl PartialEq for ObjectRef {
    fn eq(&self, other: &Self) -> bool {
        let may_be_equal = || self.0.hash.zip(other.0.hash).is_none_or(|(own, others)| own == others);
        Arc::ptr_eq(&self.0, &other.0) || (may_be_equal() && self.0.parts == other.0.parts)
    }
}

impl Eq for ObjectRef {}

impl Ord for ObjectRef {
    fn cmp(&self, other: &Self) -> Ordering {
        if Arc::ptr_eq(&self.0, &other.0) { Ordering::Equal } else { self.0.parts.cmp(&other.0.parts) }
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
        Coordinates::deserialize(deserializer).map(Self::of)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_changed_reference_is_found_under_its_new_name_only() {
        let old = ObjectRef::new(kind::POD, "shop", "a");
        let mut changed = old.clone();
        changed.name.push('b');
        let set = HashSet::from([changed, ObjectRef::default()]);
        assert!(set.contains(&ObjectRef::new(kind::POD, "shop", "ab")) && !set.contains(&old));
        assert!(set.contains(&ObjectRef::new("", "", "")));
    }
}
