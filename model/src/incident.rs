//! The correlator's output, and keelwatch's public feed. Fields may be added, never changed.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Labels, ObjectRef, Timestamp, is_default};

/// One change to an incident, carrying its whole state after that change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    pub id: String,
    /// Starts at 1 and rises with every change.
    pub revision: u32,
    pub change: Change,
    /// When this change happened.
    pub at: Timestamp,
    /// When the fault began, which may be long before keelwatch saw it.
    pub since: Timestamp,
    pub cluster: String,
    pub severity: Severity,
    /// Rises when people must be told again.
    #[serde(default)]
    pub escalation: u32,
    pub title: String,
    /// What to try, one step a line.
    pub advice: String,
    pub cause: Cause,
    /// From the cause to the outermost symptom.
    pub chain: Vec<ChainLink>,
    /// May be capped; see `affected_total` and `namespaces`.
    pub affected: Vec<Affected>,
    #[serde(default)]
    pub affected_total: usize,
    /// Every namespace that holds the cause or something affected.
    #[serde(default)]
    pub namespaces: Vec<String>,
    /// The labels of those namespaces that have any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace_labels: BTreeMap<String, Labels>,
    /// The blamed workload's rollout, if one came shortly before the fault.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rollout: Option<Rollout>,
    /// Set when `change` is `resolved`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resolution: Option<Resolution>,
    /// Set when `change` is `merged`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub merged_into: Option<String>,
}

impl Incident {
    /// The decisive message.
    pub fn decisive(&self) -> Option<&Evidence> {
        self.cause.evidence.first()
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.change, Change::Resolved | Change::Merged)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Opened,
    Updated,
    Resolved,
    Reopened,
    Merged,
}

/// Ordered from least to most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Critical => "critical",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    /// What was affected is healthy again.
    Recovered,
    /// What was affected has been deleted or scaled away.
    Removed,
    /// Everything that is affected has been muted.
    Muted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub signature: String,
    /// The thing to fix.
    pub object: ObjectRef,
    /// The decisive message first.
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub at: Timestamp,
    pub source: EvidenceSource,
    pub object: ObjectRef,
    pub text: String,
    /// Where `explain` read it. Absent in the live stream.
    #[serde(default, skip_serializing_if = "is_default")]
    pub location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    /// Counted from 1.
    pub line: usize,
}

impl Evidence {
    /// The most characters that `text` holds.
    pub const TEXT_LIMIT: usize = 2000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceSource {
    Event,
    Status,
    Log,
    Journal,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChainLink {
    pub signature: String,
    pub summary: String,
    /// When this link was first seen.
    pub since: Timestamp,
    /// Pasted text did not show what ties it to the rest of the chain, and nothing else in the text fits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inferred: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    #[serde(flatten)]
    pub object: ObjectRef,
    #[serde(default)]
    pub labels: Labels,
    /// For a workload.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pods: Option<Replicas>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replicas {
    pub failing: u32,
    pub desired: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rollout {
    pub at: Timestamp,
    pub workload: ObjectRef,
    pub container: String,
    pub old_image: String,
    /// Equal to `old_image` when something else in the pod template changed.
    pub new_image: String,
}
