//! Events outside their tables: a bare message, a row that lost its columns, or a component's log of one.

use keelwatch_model::{Coordinates, ObjectRef, kind};
use serde_json::{Value, json};

use crate::kubectl::kind_named;
use crate::text::{between, head};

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
/// How the kubelet names a failure in its log, and the reason of the Event that it writes for it.
const POD_FAILURES: [(&str, &str); 8] = [
    ("CreatePodSandboxError", "FailedCreatePodSandBox"),
    ("ErrImagePull", "Failed"),
    ("ImagePullBackOff", "BackOff"),
    ("CrashLoopBackOff", "BackOff"),
    ("CreateContainerConfigError", "Failed"),
    ("CreateContainerError", "Failed"),
    ("RunContainerError", "Failed"),
    ("InvalidImageName", "InspectFailed"),
];
const SEARCHED_BYTES: usize = 1000;

pub(crate) fn event(warning: bool, reason: &str, message: &str, about: Option<ObjectRef>) -> Value {
    let mut event = json!({"kind": kind::EVENT, "reason": reason, "message": message.trim()});
    event["type"] = if warning { "Warning" } else { "Normal" }.into();
    if let Some(Coordinates { kind, namespace, name }) = about.as_deref() {
        event["involvedObject"] = json!({"kind": kind, "namespace": namespace, "name": name});
    }
    event
}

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

/// The Event that a controller or the kubelet logged as it wrote it.
pub(crate) fn logged(line: &str) -> Option<Value> {
    if let Some((_, rest)) = line.split_once("Event(v1.ObjectReference{") {
        let (subject, rest) = rest.split_once("}): type: '")?;
        let (reason, message) = rest.split_once("' reason: '")?.1.split_once("' ")?;
        let field = |name| between(subject, name, "\"").unwrap_or_default();
        let about = ObjectRef::new(field("Kind:\""), field("Namespace:\""), field(" Name:\""));
        let mut event = event(rest.starts_with("Warning"), reason, message, Some(about));
        event["involvedObject"]["uid"] = field("UID:\"").into();
        return Some(event);
    }
    let (_, fields) = line.split_once("\"Event occurred\"")?;
    let field = |name| quoted_after(fields, name).unwrap_or_default();
    let about = named(&field(" kind="), &field(" object="));
    Some(event(field(" type=") == "Warning", &field(" reason="), &field(" message="), Some(about)))
}

/// The Event that goes with a kubelet's complaint about one pod.
pub(crate) fn of_kubelet(line: &str) -> Option<Value> {
    if !line.contains("Error syncing pod") {
        return of_volume(line).or_else(|| of_sandbox(line));
    }
    let error = quoted_after(line, " err=").or_else(|| Some(line.split_once("skipping: ")?.1.to_owned()))?;
    let (code, reason) = POD_FAILURES.iter().find(|(code, _)| error.contains(&format!(" with {code}: ")))?;
    let message = quoted_after(&error, &format!(" with {code}: "))?;
    let pod = quoted_after(line, " pod=").map(|path| named(kind::POD, &path)).or_else(|| pod_in(line));
    // The rules know these by the words that the Event puts before the same text.
    let message = match *code {
        "CrashLoopBackOff" | "CreatePodSandboxError" | "ImagePullBackOff" | "InvalidImageName" => message,
        "ErrImagePull" if let Some(image) = between(&message, "image \"", "\"") => {
            format!("Failed to pull image \"{image}\": {message}")
        }
        _ => format!("Error: {message}"),
    };
    Some(event(true, reason, &message, pod))
}

fn of_sandbox(line: &str) -> Option<Value> {
    let (_, rest) =
        line.split_once("reatePodSandbox for pod").or_else(|| line.split_once("create sandbox for pod"))?;
    let error = quoted_after(rest, " err=").or_else(|| Some(rest.split_once(" failed: ")?.1.to_owned()))?;
    let pod = quoted_after(rest, " pod=").map(|path| named(kind::POD, &path)).or_else(|| pod_in(line));
    Some(event(true, "FailedCreatePodSandBox", &format!("Failed to create pod sandbox: {error}"), pod))
}

fn of_volume(line: &str) -> Option<Value> {
    let failed = line.find("MountVolume").filter(|&at| line[at..].contains(" failed for volume "));
    let unplanned = || line.find("Failed to add volume ").filter(|_| line.contains("desiredStateOfWorld"));
    let failure = unescape(&line[failed.or_else(unplanned).or_else(|| unread_source(line))?..], false);
    let mounting = between(&failure, ") pod \"", "\"").map(|name| ObjectRef::new(kind::POD, "", name));
    let pod = quoted_after(line, " pod=").map(|path| named(kind::POD, &path)).or(mounting);
    Some(event(true, "FailedMount", &failure, pod))
}

/// Where the kubelet says that it cannot read what a volume is made from.
pub(crate) fn unread_source(line: &str) -> Option<usize> {
    ["] Couldn't get configMap ", "] Couldn't get secret "].iter().find_map(|it| Some(line.find(it)? + 2))
}

fn named(kind: &str, path: &str) -> ObjectRef {
    let (namespace, name) = path.split_once('/').unwrap_or(("", path));
    ObjectRef::new(kind, namespace, name)
}

/// The object that a message names as its own.
pub(crate) fn subject_in(message: &str) -> Option<ObjectRef> {
    let assigned = message.strip_prefix("Successfully assigned ").and_then(|rest| rest.split(' ').next());
    let claim =
        || between(message, "provisioning volume for claim \"", "\"").map(|it| named(kind::CLAIM, it));
    assigned.map(|path| named(kind::POD, path)).or_else(claim).or_else(|| pod_in(message))
}

/// The kubelet writes a pod as `name_namespace(uid)`.
fn pod_in(text: &str) -> Option<ObjectRef> {
    ["for pod \"", " in pod ", " pod=", " (\"", "Pod \""].iter().find_map(|before| {
        let word = text.split_once(before)?.1.split(['(', '"', ' ']).next()?;
        let (name, namespace) = word.split_once('_')?;
        (!namespace.contains('_')).then(|| ObjectRef::new(kind::POD, namespace, name))
    })
}

fn quoted_after(text: &str, key: &str) -> Option<String> {
    Some(unescape(text.split_once(key)?.1.strip_prefix('"')?, true))
}

/// Undoes Go's quoting, up to the closing quote if `quoted`. A line that was cut has none.
fn unescape(text: &str, quoted: bool) -> String {
    let mut plain = String::new();
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        plain.push(match c {
            '"' if quoted => break,
            '\\' => match rest.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                other => other.unwrap_or(c),
            },
            _ => c,
        });
    }
    plain
}
