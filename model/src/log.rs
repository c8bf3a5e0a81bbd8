//! Log lines, batched by who wrote them.

use serde::{Deserialize, Serialize};

use crate::{Lines, ObjectRef, Timestamp, is_default, kind};

/// One run of one container: a restart begins the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ContainerRun {
    pub namespace: String,
    pub pod: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub uid: Option<String>,
    pub container: String,
    /// The container's restart count while this run was the current one.
    pub restart: u32,
}

impl ContainerRun {
    pub fn pod_ref(&self) -> ObjectRef {
        ObjectRef::new(kind::POD, &self.namespace, &self.pod)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogOrigin {
    Container(ContainerRun),
    /// A systemd unit, or a node's log file under the name of the unit that writes it.
    Journal {
        node: String,
        unit: String,
    },
}

impl LogOrigin {
    /// The pod or node that wrote the lines.
    pub fn object(&self) -> ObjectRef {
        match self {
            Self::Container(run) => run.pod_ref(),
            Self::Journal { node, .. } => ObjectRef::cluster_scoped(kind::NODE, node),
        }
    }

    /// The partition key, which keeps one writer's lines in order across restarts.
    pub fn key(&self) -> String {
        match self {
            Self::Container(run) => format!("{}/{}/{}", run.namespace, run.pod, run.container),
            Self::Journal { node, unit } => format!("{node}/{unit}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    /// When the line was written. With its origin and text, this is the line's identity.
    pub at: Timestamp,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogBatch {
    pub cluster: String,
    pub origin: LogOrigin,
    pub lines: Lines,
}
