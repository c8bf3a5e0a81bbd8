//! An Event that somebody quoted: a bare message, or a row that lost its columns.

use keelwatch_model::ObjectRef;
use serde_json::Value;

use super::event;
use crate::kubectl::kind_named;
use crate::text::head;

/// How the warnings of Kubernetes' own components begin. People quote them anywhere in a sentence.
const WARNINGS: [&str; 39] = [
    "Failed to pull image \"",
    "Failed to inspect image \"",
    "Failed to apply default image tag ",
    "Error: ErrImage",
    "Error: ImagePullBackOff",
    "Error: InvalidImageName",
    "Back-off restarting failed container",
    "MountVolume.",
    "MapVolume.",
    "AttachVolume.Attach failed",
    "Failed to attach volume \"",
    "Multi-Attach error for volume",
    "Unable to attach or mount volumes",
    "Unable to mount volumes for pod",
    "failed to provision volume with StorageClass",
    "Failed to provision volume with StorageClass",
    "storageclass.storage.k8s.io \"",
    "Failed to create pod sandbox",
    "Failed create pod sandbox",
    "network is not ready: ",
    "Liveness probe failed:",
    "Readiness probe failed:",
    "Startup probe failed:",
    "Error creating: ",
    "Error: secret \"",
    "Error: configmap \"",
    "Error: couldn't find key ",
    "Error: container has runAsNonRoot",
    "Error: failed to create containerd task",
    "Error: failed to start container",
    "Error syncing load balancer",
    "Error creating load balancer",
    "Job has reached the specified backoff limit",
    "Job was active longer than specified deadline",
    "The node was low on resource",
    "pod has unbound ",
    "Error syncing pod, skipping: ",
    "Internal error occurred: failed calling webhook",
    "admission webhook \"",
];
/// The same for what is only of use beside a warning.
const NOTICES: [&str; 9] = [
    "Back-off pulling image \"",
    "Pulling image \"",
    "Successfully pulled image \"",
    "Successfully assigned ",
    "Started container ",
    "waiting for a volume to be created",
    "Waiting for a volume to be created",
    "no persistent volumes available for this claim",
    "External provisioner is provisioning volume",
];
/// Warnings that begin with a name or a number, by what follows it.
const MIDDLES: [(&str, usize); 3] = [
    (" nodes are available:", 0),
    (" is forbidden: exceeded quota", 1),
    (" is forbidden: violates PodSecurity", 1),
];
const SEARCHED_BYTES: usize = 1000;

/// The Event whose message is, or ends, this line.
pub(crate) fn bare(line: &str) -> Option<Value> {
    let searched = head(line, SEARCHED_BYTES);
    let middles = MIDDLES.iter().filter_map(|(middle, more_words)| {
        let before = &searched[..searched.find(middle)?];
        Some(before.rmatch_indices([' ', '\t']).nth(*more_words).map_or(0, |(at, _)| at + 1))
    });
    let warning = WARNINGS.iter().filter_map(|start| searched.find(start)).chain(middles).min();
    let start = warning.or_else(|| NOTICES.iter().filter_map(|start| searched.find(start)).min());
    let mut columns = searched[..start.unwrap_or(searched.len())].split_whitespace().take(8);
    let typed = columns.find(|word| ["Warning", "Normal"].contains(word));
    let reason = columns.next().filter(|word| is_reason(word) && typed.is_some());
    let about = columns.find_map(|word| {
        let (of, name) = word.split_once('/')?;
        Some(ObjectRef::new(kind_named(of)?, "", name))
    });
    let is_warning = typed.map_or(warning.is_some(), |word| word == "Warning");
    Some(event(is_warning, reason.unwrap_or_default(), &line[start?..], about))
}

fn is_reason(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphanumeric)
}
