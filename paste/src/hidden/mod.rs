//! Events outside their tables: a bare message, a row that lost its columns, or a component's log of one.

mod components;
mod quoted;

use keelwatch_model::{Coordinates, ObjectRef, kind};
use serde_json::{Value, json};

pub(crate) use components::{logged, of_kubelet, unread_source};
pub(crate) use quoted::bare;

use crate::text::between;

pub(crate) fn event(warning: bool, reason: &str, message: &str, about: Option<ObjectRef>) -> Value {
    let mut event = json!({"kind": kind::EVENT, "reason": reason, "message": message.trim()});
    event["type"] = if warning { "Warning" } else { "Normal" }.into();
    if let Some(Coordinates { kind, namespace, name }) = about.as_deref() {
        event["involvedObject"] = json!({"kind": kind, "namespace": namespace, "name": name});
    }
    event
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
