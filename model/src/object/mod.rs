//! The projection of a Kubernetes object: the fields that rules read, and no others.
//!
//! Fields that change without meaning anything (resource versions, heartbeat and probe times) are left
//! out, so two equal projections are an update that can be dropped. Any field may be unknown.

mod cluster;
mod network;
mod pod;
mod port;
mod storage;
mod workload;

use serde::{Deserialize, Serialize};

pub use cluster::{Node, Quota, Taint, Usage, Webhook, Webhooks};
pub use network::{EndpointSlice, Service};
pub use pod::{Container, ContainerState, Pod, Termination, Toleration};
pub use port::{Call, Handler, Port, PortRef, Probe, ProbeKind, Protocol};
pub use storage::{Claim, StorageClass, Volume};
pub use workload::{DisruptionBudget, Workload};

use crate::{Labels, ObjectRef, Timestamp, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Object {
    pub id: ObjectRef,
    #[serde(skip_serializing_if = "is_default")]
    pub uid: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub created: Option<Timestamp>,
    /// `deletionTimestamp`: when a requested deletion is due, grace period included.
    #[serde(skip_serializing_if = "is_default")]
    pub deleting: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub finalizers: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: Labels,
    /// Only those under [`Object::OWN_PREFIX`].
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: Labels,
    /// The controlling owner, or else the first one.
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Option<ObjectRef>,
    #[serde(skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Detail,
    /// Pasted text showed only some of it, so an empty field may just not have been shown.
    #[serde(skip_serializing_if = "is_default")]
    pub partial: bool,
}

impl Object {
    /// The prefix of the labels and annotations that speak to keelwatch.
    pub const OWN_PREFIX: &str = "keelwatch.io/";

    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.name == name)
    }

    pub fn pod(&self) -> Option<&Pod> {
        if let Detail::Pod(pod) = &self.detail { Some(pod) } else { None }
    }

    /// Empty for anything but a pod.
    pub fn containers(&self) -> &[Container] {
        self.pod().map_or(&[], |pod| &pod.containers)
    }

    pub fn node(&self) -> Option<&Node> {
        if let Detail::Node(node) = &self.detail { Some(node) } else { None }
    }

    pub fn workload(&self) -> Option<&Workload> {
        if let Detail::Workload(workload) = &self.detail { Some(workload) } else { None }
    }

    pub fn claim(&self) -> Option<&Claim> {
        if let Detail::Claim(claim) = &self.detail { Some(claim) } else { None }
    }

    pub fn volume(&self) -> Option<&Volume> {
        if let Detail::Volume(volume) = &self.detail { Some(volume) } else { None }
    }

    pub fn service(&self) -> Option<&Service> {
        if let Detail::Service(service) = &self.detail { Some(service) } else { None }
    }
}

/// What is particular to a kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// Namespaces, where the common fields are enough.
    #[default]
    None,
    Pod(Pod),
    Node(Node),
    Workload(Workload),
    DisruptionBudget(DisruptionBudget),
    Claim(Claim),
    Volume(Volume),
    StorageClass(StorageClass),
    Service(Service),
    EndpointSlice(EndpointSlice),
    Webhooks(Webhooks),
    Quota(Quota),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Condition {
    /// Kubernetes' `type`.
    pub name: String,
    /// `None` is Kubernetes' `Unknown`.
    pub status: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
    /// `lastTransitionTime`.
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<Timestamp>,
}
