//! The owners that controllers' naming gives away, for objects that were not shown with theirs.

use std::collections::BTreeSet;

use keelwatch_model::{ObjectRef, kind};
use serde_json::{Value, json};

use super::Objects;
use crate::json::{at, items, text};
use crate::kubectl::PARTIAL;

/// Pods that a kubelet runs from a file end in their node's name, whatever that looks like.
const STATIC_PODS: [&str; 4] = ["etcd-", "kube-apiserver-", "kube-controller-manager-", "kube-scheduler-"];

/// `mentioned` are objects that Events or logs name. One that was not shown is added if it has an owner.
pub(super) fn imply(objects: &mut Objects, mentioned: impl IntoIterator<Item = ObjectRef>) {
    let owners = objects.iter().filter_map(|(id, object)| owner_of(id, object));
    let known: BTreeSet<_> = objects.keys().cloned().chain(owners).chain(mentioned).collect();
    let mut waiting: Vec<_> = known.iter().cloned().collect();
    while let Some(id) = waiting.pop() {
        let settled = |object: &Value| object[PARTIAL] != true || owner_of(&id, object).is_some();
        if !objects.get(&id).is_some_and(settled)
            && let Some(owner) = implied(&id, &known)
        {
            own(objects, &id, &owner);
            waiting.push(owner);
        }
    }
}

/// Records that `owner` controls `id`, which is added if it was not shown.
pub(super) fn own(objects: &mut Objects, id: &ObjectRef, owner: &ObjectRef) {
    let object = objects.entry(id.clone()).or_insert_with(
        || json!({"kind": id.kind, "metadata": {"namespace": id.namespace, "name": id.name}, PARTIAL: true}),
    );
    *at(object, &["metadata", "ownerReferences"]) =
        json!([{"kind": owner.kind, "name": owner.name, "controller": true}]);
}

pub(super) fn owner_of(id: &ObjectRef, object: &Value) -> Option<ObjectRef> {
    let owner = items(&object["metadata"]["ownerReferences"]).first()?;
    Some(ObjectRef::new(text(&owner["kind"]), &id.namespace, text(&owner["name"])))
}

fn implied(id: &ObjectRef, known: &BTreeSet<ObjectRef>) -> Option<ObjectRef> {
    let (base, suffix) = id.name.rsplit_once('-')?;
    let owner = |kind: &str| ObjectRef::new(kind, &id.namespace, base);
    let kind = match id.kind.as_str() {
        kind::REPLICA_SET if is_hash(suffix) => kind::DEPLOYMENT,
        kind::JOB if is_schedule(suffix) => kind::CRON_JOB,
        kind::POD if STATIC_PODS.iter().any(|start| id.name.starts_with(start)) => return None,
        kind::POD if suffix.len() == 5 => {
            let mut shown = [kind::REPLICA_SET, kind::DAEMON_SET, kind::JOB].into_iter();
            let inner = base.rsplit_once('-').map_or("", |(_, inner)| inner);
            match shown.find(|kind| known.contains(&owner(kind))) {
                Some(kind) => kind,
                None if is_schedule(inner) => kind::JOB,
                None if is_hash(inner) => kind::REPLICA_SET,
                None => return None,
            }
        }
        kind::POD if (1..=2).contains(&suffix.len()) && suffix.bytes().all(|byte| byte.is_ascii_digit()) => {
            kind::STATEFUL_SET
        }
        _ => return None,
    };
    Some(owner(kind))
}

/// The hash of a pod template, whose alphabet spells no words.
fn is_hash(part: &str) -> bool {
    (7..=10).contains(&part.len())
        && part.bytes().all(|byte| byte.is_ascii_alphanumeric() && !b"iou".contains(&byte))
        && part.bytes().any(|byte| byte.is_ascii_digit())
}

/// The minutes since 1970 with which a CronJob names its Jobs.
fn is_schedule(part: &str) -> bool {
    part.len() == 8 && part.parse::<u32>().is_ok_and(|minutes| (25_000_000..40_000_000).contains(&minutes))
}
