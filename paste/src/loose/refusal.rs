//! The error with which `kubectl` or `helm` gives up on a request. It is passed on as an Event of that command.

use keelwatch_model::ObjectRef;
use serde_json::Value;

use crate::hidden;

/// How each command begins such an error.
const OPENINGS: [(&str, &str); 14] = [
    ("Error: INSTALLATION FAILED: ", "helm"),
    ("Error: UPGRADE FAILED: ", "helm"),
    ("Error: unable to build kubernetes objects", "helm"),
    ("Error: rendered manifests contain", "helm"),
    ("Error: Kubernetes cluster unreachable", "helm"),
    ("Error from server", "kubectl"),
    ("error: unable to recognize ", "kubectl"),
    ("unable to recognize \"", "kubectl"),
    ("error: resource mapping not found", "kubectl"),
    ("resource mapping not found for", "kubectl"),
    ("error: error validating ", "kubectl"),
    ("error when evicting pod", "kubectl"),
    ("Unable to connect to the server: ", "kubectl"),
    ("The connection to the server ", "kubectl"),
];
/// Answers to a slip or to a look at a pod that has not started, and what is read as the cluster's own Event.
const PASSED_OVER: [&str; 6] = [
    "(AlreadyExists)",
    "is waiting to start",
    "previous terminated container",
    "container name must be",
    "is not valid for pod",
    "failed calling webhook",
];

pub(super) fn event(line: &str) -> Option<Value> {
    let line = line.trim_start();
    let opening = OPENINGS.iter().find(|(opening, _)| line.starts_with(opening));
    let is_invalid = || line.starts_with("The ") && line.contains("\" is invalid:");
    let command = opening.map(|(_, command)| *command).or_else(|| is_invalid().then_some("kubectl"))?;
    let is_lookup = line.contains("(NotFound)") && !line.contains("error when");
    let counts = !is_lookup && !PASSED_OVER.iter().any(|words| line.contains(words));
    counts.then(|| hidden::event(true, "RequestFailed", line, Some(ObjectRef::new("Command", "", command))))
}
