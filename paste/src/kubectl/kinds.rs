//! The names by which kubectl knows each kind.

use keelwatch_model::kind::*;

pub(super) const ENDPOINTS: &str = "Endpoints";
pub(super) const REPLICATION_CONTROLLER: &str = "ReplicationController";
pub(super) const DEPLOYMENT_CONFIG: &str = "DeploymentConfig";

const FIRST_SKIPPED: &str = "HorizontalPodAutoscaler";

/// Each kind with its short name: those that are read, then those that are only named.
const KINDS: [(&str, &str); 26] = [
    (POD, "po"),
    (EVENT, "ev"),
    (NODE, "no"),
    (SERVICE, "svc"),
    (DEPLOYMENT, "deploy"),
    (REPLICA_SET, "rs"),
    (STATEFUL_SET, "sts"),
    (DAEMON_SET, "ds"),
    (JOB, "job"),
    (CRON_JOB, "cj"),
    (CLAIM, "pvc"),
    (VOLUME, "pv"),
    (STORAGE_CLASS, "sc"),
    (NAMESPACE, "ns"),
    (QUOTA, "quota"),
    (DISRUPTION_BUDGET, "pdb"),
    (ENDPOINTS, "ep"),
    (ENDPOINT_SLICE, "endpointslice"),
    (MUTATING_WEBHOOKS, "mutatingwebhookconfiguration"),
    (VALIDATING_WEBHOOKS, "validatingwebhookconfiguration"),
    (REPLICATION_CONTROLLER, "rc"),
    (DEPLOYMENT_CONFIG, "dc"),
    (FIRST_SKIPPED, "hpa"),
    ("Ingress", "ing"),
    ("ConfigMap", "cm"),
    ("ServiceAccount", "sa"),
];

/// The kind that `po`, `pods`, `Pod` or `deployments.apps` stands for.
pub fn kind_named(word: &str) -> Option<&'static str> {
    let word = word.split('.').next()?;
    let names = |(kind, short): &&(&str, &str)| {
        let plural = word.split_at_checked(kind.len());
        word.eq_ignore_ascii_case(short)
            || plural
                .is_some_and(|(stem, end)| stem.eq_ignore_ascii_case(kind) && matches!(end, "" | "s" | "es"))
    };
    KINDS.iter().find(names).map(|(kind, _)| *kind)
}

/// As [`kind_named`], keeping a kind that it does not know.
pub(super) fn any_kind(word: &str) -> String {
    kind_named(word).map(str::to_owned).unwrap_or_else(|| {
        let mut letters = word.chars().take_while(|c| *c != '.');
        letters.next().map(|c| c.to_ascii_uppercase()).into_iter().chain(letters).collect()
    })
}

/// Whether objects of the kind are read rather than skipped.
pub(super) fn is_read(kind: &str) -> bool {
    KINDS.iter().take_while(|(known, _)| *known != FIRST_SKIPPED).any(|(known, _)| *known == kind)
}
