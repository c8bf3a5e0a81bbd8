//! What is watched. Secrets never are.

use keelwatch_model::{Listing, kind};

use super::filter::is_labelled;
use crate::Settings;

/// Kind, API version and resource.
pub(super) type Kind = (&'static str, &'static str, &'static str);

/// The two Event APIs show the same objects, so one is enough.
const KINDS: &[Kind] = &[
    (kind::NAMESPACE, "v1", "namespaces"),
    (kind::NODE, "v1", "nodes"),
    (kind::POD, "v1", "pods"),
    (kind::CLAIM, "v1", "persistentvolumeclaims"),
    (kind::VOLUME, "v1", "persistentvolumes"),
    (kind::SERVICE, "v1", "services"),
    (kind::QUOTA, "v1", "resourcequotas"),
    (kind::EVENT, "v1", "events"),
    (kind::DEPLOYMENT, "apps/v1", "deployments"),
    (kind::REPLICA_SET, "apps/v1", "replicasets"),
    (kind::STATEFUL_SET, "apps/v1", "statefulsets"),
    (kind::DAEMON_SET, "apps/v1", "daemonsets"),
    (kind::JOB, "batch/v1", "jobs"),
    (kind::CRON_JOB, "batch/v1", "cronjobs"),
    (kind::ENDPOINT_SLICE, "discovery.k8s.io/v1", "endpointslices"),
    (kind::DISRUPTION_BUDGET, "policy/v1", "poddisruptionbudgets"),
    (kind::STORAGE_CLASS, "storage.k8s.io/v1", "storageclasses"),
    (kind::MUTATING_WEBHOOKS, "admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations"),
    (kind::VALIDATING_WEBHOOKS, "admissionregistration.k8s.io/v1", "validatingwebhookconfigurations"),
];

/// One list and watch.
#[derive(Clone, Debug)]
pub(super) struct Target {
    pub listing: Listing,
    pub api_version: &'static str,
    pub resource: &'static str,
    pub field_selector: Option<String>,
}

impl Target {
    pub(super) fn all(settings: &Settings) -> Vec<Self> {
        KINDS.iter().flat_map(|&kind| Self::of(kind, settings)).collect()
    }

    /// The watches of one kind: one, or one for each namespace that is named outright.
    pub(super) fn of((kind, api_version, resource): Kind, settings: &Settings) -> Vec<Self> {
        let filtered = settings.labels.is_set() && (is_labelled(kind) || kind == kind::EVENT);
        let target = |namespace: Option<&str>| Self {
            listing: Listing { kind: kind.to_owned(), namespace: namespace.map(str::to_owned), filtered },
            api_version,
            resource,
            field_selector: None,
        };
        let Some(names) = settings.namespaces.literal().filter(|_| !kind::is_cluster_scoped(kind)) else {
            return vec![target(None)];
        };
        let mut targets: Vec<_> = names.iter().map(|name| target(Some(name))).collect();
        // Events about nodes and volumes are filed in `default`.
        if kind == kind::EVENT && !names.iter().any(|name| name == "default") {
            let field_selector = Some("involvedObject.namespace=".to_owned());
            targets.push(Self { field_selector, ..target(Some("default")) });
        }
        targets
    }

    pub(super) fn path(&self) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        let scope = self.listing.namespace.as_ref().map(|name| format!("/namespaces/{name}"));
        format!("/{root}/{}{}/{}", self.api_version, scope.unwrap_or_default(), self.resource)
    }

    /// What messages call it.
    pub(super) fn name(&self) -> String {
        match &self.listing.namespace {
            Some(namespace) => format!("{} in {namespace}", self.resource),
            None => self.resource.to_owned(),
        }
    }

    pub(super) fn is_events(&self) -> bool {
        self.listing.kind == kind::EVENT
    }

    /// Whether a heartbeat would mislead while this watch is failing.
    pub(super) fn is_vital(&self) -> bool {
        self.is_events() || self.listing.kind == kind::POD
    }
}
