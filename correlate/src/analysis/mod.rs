//! Reasoning that needs more than one record: one file for each analysis.

mod claim_pending;
mod drain_blocked;
mod env_address;
mod full_quota;
mod misaimed_probe;
mod missing_pods;
mod no_fitting_volume;
pub(crate) mod quantity;
mod resemblance;
mod scaled_to_zero;
mod service_fit;
mod shared_port;
mod stuck_deleting;
mod survey;
mod unexamined_pod;
mod unready_pod;

use keelwatch_model::{Labels, Object, Timestamp, kind};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use survey::Survey;

use crate::graph::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Analysis {
    /// A claim that should have a volume by now. One that waits for its first pod does not count. The reason
    /// is `provisioning` once a provisioner has been asked for one, and otherwise `unbound`.
    ClaimPending,
    /// Why no existing volume suits a claim that nothing provisions. The reason is `capacity`,
    /// `access-mode`, `selector` or `taken`, and the field `volume` names the nearest fit. Where pasted text
    /// does not show what the claim asks for, it is `likely-capacity` or `likely-access-mode`.
    NoFittingVolume,
    /// A pod that is not ready. The reason is `unscheduled`, `starting` or `running`.
    UnreadyPod,
    /// A top-level workload with fewer pods than it should have.
    MissingPods,
    /// An object that is past its deletion time. The field `finalizers` lists what holds it.
    StuckDeleting,
    /// A node being emptied that holds only pods whose disruption budget lets none go. The fields are
    /// `budget`, `budget_namespace` and `protected`, the pod.
    DrainBlocked,
    /// A Pending pod that no scheduler has looked at. The field `scheduler` names the one that it asks for.
    UnexaminedPod,
    /// A probe of a failing container that does not suit its port. The reason is `port` or `protocol`, and the
    /// fields are `probe` and `port`.
    MisaimedProbe,
    /// A failing container that declares the same port as another in its pod.
    SharedPort,
    /// A Service that does not fit its pods. The reason is `selector`, `port`, `one-port` (of several),
    /// `protocol`, or `no-pods` where nothing comes near. The field `meant` is the workload. Runs once a minute.
    ServiceFit,
    /// An address in a pod's environment. The reason is `near-miss`, `no-service` (its workload is there, or it
    /// was deleted), `elsewhere` (a local Service's name under another domain), `absent`, `port` or `lone-port`
    /// (whose host is not shown, or is headless). The fields are `variable`, `host` and `port`. Runs once a minute.
    EnvAddress,
    /// A workload with a Service and no replicas. The reason is `called`, with the field `caller`, or `idle`.
    /// Runs once a minute.
    ScaledToZero,
    /// A quota with no room. The reason is `cpu`, `memory`, `pods`, `storage` or `services`. Runs once a minute.
    FullQuota,
}

/// What an analysis found on one object.
#[derive(Default)]
pub(crate) struct Verdict {
    pub reason: &'static str,
    pub text: String,
    pub container: String,
    /// When it began, if the objects say.
    pub since: Option<Timestamp>,
    pub fields: Labels,
}

impl Verdict {
    fn new(reason: &'static str, text: String) -> Self {
        Self { reason, text, ..Self::default() }
    }

    fn with(mut self, field: &str, value: impl ToString) -> Self {
        self.fields.insert(field.to_owned(), value.to_string());
        self
    }

    fn about(self, container: &str) -> Self {
        Self { container: container.to_owned(), ..self }
    }
}

impl Analysis {
    /// Those that need look only at objects in trouble.
    pub const OF_TROUBLE: [Self; 9] = [
        Self::ClaimPending,
        Self::NoFittingVolume,
        Self::UnreadyPod,
        Self::MissingPods,
        Self::StuckDeleting,
        Self::DrainBlocked,
        Self::UnexaminedPod,
        Self::MisaimedProbe,
        Self::SharedPort,
    ];
    /// Those that find faults in objects which look healthy, and so must go through them all.
    pub const SURVEYS: [Self; 4] = [Self::ServiceFit, Self::EnvAddress, Self::ScaledToZero, Self::FullQuota];
    pub const SURVEYED_KINDS: [&str; 4] = [kind::SERVICE, kind::DEPLOYMENT, kind::STATEFUL_SET, kind::QUOTA];

    /// The objects that the surveys look at. The live stream keeps a [`Survey`] instead.
    pub fn surveyed(graph: &Graph) -> impl Iterator<Item = &Object> {
        Self::SURVEYED_KINDS.into_iter().flat_map(|kind| graph.of_kind(kind, None)).chain(graph.callers())
    }

    pub fn run(self, graph: &Graph, object: &Object, now: Timestamp) -> Vec<Verdict> {
        Vec::from_iter(match self {
            Self::ClaimPending => claim_pending::run(graph, object),
            Self::NoFittingVolume => no_fitting_volume::run(graph, object),
            Self::UnreadyPod => unready_pod::run(graph, object),
            Self::MissingPods => missing_pods::run(graph, object),
            Self::StuckDeleting => stuck_deleting::run(object, now),
            Self::DrainBlocked => drain_blocked::run(graph, object),
            Self::UnexaminedPod => unexamined_pod::run(graph, object),
            Self::SharedPort => shared_port::run(object),
            Self::ServiceFit => service_fit::run(graph, object),
            Self::ScaledToZero => scaled_to_zero::run(graph, object),
            Self::MisaimedProbe => return misaimed_probe::run(object),
            Self::EnvAddress => return env_address::run(graph, object),
            Self::FullQuota => return full_quota::run(graph, object),
        })
    }

    pub fn fields(self) -> &'static [&'static str] {
        match self {
            Self::NoFittingVolume => &["volume"],
            Self::StuckDeleting => &["finalizers"],
            Self::DrainBlocked => &["budget", "budget_namespace", "protected"],
            Self::UnexaminedPod => &["scheduler"],
            Self::MisaimedProbe => &["probe", "port"],
            Self::ServiceFit => &["meant"],
            Self::EnvAddress => &["variable", "host", "port"],
            Self::ScaledToZero => &["caller"],
            Self::ClaimPending
            | Self::UnreadyPod
            | Self::MissingPods
            | Self::SharedPort
            | Self::FullQuota => &[],
        }
    }
}
