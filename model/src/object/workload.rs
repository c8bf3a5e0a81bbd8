//! Controllers of pods, and the budgets that protect them.

use serde::{Deserialize, Serialize};

use crate::{Labels, is_default};

/// A Deployment, ReplicaSet, StatefulSet, DaemonSet, Job or CronJob.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workload {
    /// The pods it should have. `None` for a Job or CronJob.
    #[serde(skip_serializing_if = "is_default")]
    pub desired: Option<u32>,
    /// The pods it has, ready or not (for a Job, the active ones).
    pub current: u32,
    pub ready: u32,
    /// The pods that run the newest template. `None` where the kind does not say.
    #[serde(skip_serializing_if = "is_default")]
    pub updated: Option<u32>,
    /// The pod template's images, by container name.
    pub images: Labels,
    /// The pod template's labels.
    #[serde(skip_serializing_if = "is_default")]
    pub pod_labels: Labels,
    /// A digest of the pod template, which changes with every rollout.
    #[serde(skip_serializing_if = "is_default")]
    pub template: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct DisruptionBudget {
    /// `spec.selector.matchLabels`; `None` when the selector is absent or uses expressions.
    pub selector: Option<Labels>,
    /// `status.disruptionsAllowed`.
    pub allowed: u32,
}
