//! Pods and their containers.

use serde::{Deserialize, Serialize};

use super::{Call, Port, Probe, ProbeKind};
use crate::{Labels, Timestamp, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pod {
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<String>,
    pub phase: String,
    /// `status.reason`, such as `Evicted`.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
    /// Empty for a pod on the host's network, whose address is the node's.
    #[serde(skip_serializing_if = "is_default")]
    pub ips: Vec<String>,
    /// Init containers first.
    pub containers: Vec<Container>,
    /// The claims it mounts, those of generic ephemeral volumes included.
    #[serde(skip_serializing_if = "is_default")]
    pub claims: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub node_selector: Labels,
    #[serde(skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// `None` is the default scheduler.
    #[serde(skip_serializing_if = "is_default")]
    pub scheduler: Option<String>,
}

impl Pod {
    /// A table of pods may show that one has started, and not where.
    pub fn is_scheduled(&self) -> bool {
        self.node.is_some()
            || self.phase == "Running"
            || self.containers.iter().any(|container| container.state != ContainerState::Unknown)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: String,
    /// As the spec names it.
    pub image: String,
    /// An init container that must finish; a sidecar (`restartPolicy: Always`) is not one.
    #[serde(skip_serializing_if = "is_default")]
    pub init: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_limit: Option<String>,
    /// The ports that it declares.
    #[serde(skip_serializing_if = "is_default")]
    pub ports: Vec<Port>,
    #[serde(skip_serializing_if = "is_default")]
    pub probes: Vec<Probe>,
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Vec<Call>,
    /// Where it mounts volumes that hold data, as opposed to configuration.
    #[serde(skip_serializing_if = "is_default")]
    pub mounts: Vec<String>,
    pub ready: bool,
    pub restarts: u32,
    pub state: ContainerState,
    /// How the run before ended.
    #[serde(skip_serializing_if = "is_default")]
    pub last: Option<Termination>,
}

impl Container {
    pub fn probe(&self, kind: ProbeKind) -> Option<&Probe> {
        self.probes.iter().find(|probe| probe.kind == kind)
    }

    /// The most recent run that has ended, with its restart number.
    pub fn last_ended(&self) -> Option<(u32, &Termination)> {
        match (&self.state, &self.last) {
            (ContainerState::Terminated(ended), _) => Some((self.restarts, ended)),
            // The count rises only when the next run starts.
            (ContainerState::Waiting { .. }, Some(ended)) => Some((self.restarts, ended)),
            (_, Some(ended)) => Some((self.restarts.saturating_sub(1), ended)),
            (_, None) => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ContainerState {
    #[default]
    Unknown,
    Waiting {
        reason: String,
        message: String,
    },
    Running {
        started: Option<Timestamp>,
    },
    Terminated(Termination),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Termination {
    pub exit_code: i32,
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub message: String,
    pub started: Option<Timestamp>,
    pub finished: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Toleration {
    /// Empty tolerates every key.
    #[serde(skip_serializing_if = "is_default")]
    pub key: String,
    /// `None` is the operator `Exists`.
    #[serde(skip_serializing_if = "is_default")]
    pub value: Option<String>,
    /// Empty tolerates every effect.
    #[serde(skip_serializing_if = "is_default")]
    pub effect: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_ended_run_is_numbered_as_its_log_file_is() {
        let ended = Termination { exit_code: 1, ..Termination::default() };
        let run = |state| {
            let container =
                Container { restarts: 3, state, last: Some(ended.clone()), ..Container::default() };
            container.last_ended().map(|(restart, _)| restart)
        };
        assert_eq!(run(ContainerState::Terminated(ended.clone())), Some(3));
        assert_eq!(run(ContainerState::Waiting { reason: String::new(), message: String::new() }), Some(3));
        assert_eq!(run(ContainerState::Running { started: None }), Some(2));
        assert_eq!(Container::default().last_ended(), None);
    }
}
