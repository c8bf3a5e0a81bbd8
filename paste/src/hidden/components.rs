//! An Event in the log of the component that wrote it.

use keelwatch_model::{ObjectRef, kind};
use serde_json::Value;

use super::{event, named, pod_in};
use crate::text::between;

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
