//! How a symptom leads to its cause.

use keelwatch_settings::{Glob, Span};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Many;

/// A relation between the facts of two rules.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    /// The signatures or rule names at the other end.
    pub signature: Many<Glob>,
    /// Signatures or rule names to leave out.
    #[serde(default)]
    pub except: Many<Glob>,
    /// The way from the symptom's object to the cause's, whichever end declares the link. With none they
    /// are the same object.
    #[serde(default)]
    pub via: Many<Hop>,
    /// The name of the cause's object must match one of these.
    #[serde(default)]
    pub named: Many<Glob>,
    /// Fields that the two facts must agree on.
    #[serde(default)]
    pub same: Many<String>,
    /// The cause began no later than this after the symptom, so it cannot take over an older fault.
    pub began_within: Option<Span>,
}

/// One step across the object graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Hop {
    /// The object's direct owner.
    Owner,
    /// What the object directly owns.
    Children,
    /// The top-level workload.
    Workload,
    /// The pods of a workload, node, claim or namespace, recently deleted ones too.
    Pods,
    /// The pod itself, and the running and pending pods of the same top-level workload.
    Replicas,
    /// The node of a pod.
    Node,
    /// The nodes that an unscheduled pod could use, but for their state.
    CandidateNodes,
    /// The claims of a pod, the claim of a volume, or the unbound claims of a storage class.
    Claims,
    /// The volume of a claim.
    Volume,
    /// The storage class of a claim or volume.
    Class,
    /// The failing pods of the provisioner of a claim.
    Provisioner,
    /// Objects with this object's UID in their name, like the helper pod of a claim. A volume also
    /// goes by the UID in its own name.
    NamedAfter,
    /// The Services and pods whose address is in the symptom's text.
    Address,
    /// The Service behind the admission webhook that the symptom's field `webhook` names.
    Webhook,
    /// The cluster's DNS Service.
    ClusterDns,
    /// The pods, ReplicaSets and workloads without replicas behind a Service, provided that none is serving.
    Backends,
    /// The quotas of the object's namespace.
    Quotas,
    /// The failing pods of the default scheduler.
    Scheduler,
    /// The `Registry` of the symptom's image.
    Registry,
}
