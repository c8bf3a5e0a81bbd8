//! The imaginary cluster of a case: objects as Kubernetes writes them, with likely defaults.
//!
//! A pod named `web-1` belongs to the Deployment `web`, whose counts follow its pods.

use std::collections::BTreeMap;

use keelwatch_model::text::digest;
use keelwatch_model::{ObjectRef, Timestamp, kind};
use serde_json::{Value, json};

pub(super) const DEFAULT_NODE: &str = "node-1";
const HASH: &str = "5d8f7c9b6";

pub(super) fn parse_ref(text: &str) -> Option<ObjectRef> {
    let id = match text.split('/').collect::<Vec<_>>()[..] {
        [kind, name] => ObjectRef::cluster_scoped(kind, name),
        [kind, namespace, name] => ObjectRef::new(kind, namespace, name),
        _ => return None,
    };
    (id.kind.starts_with(char::is_uppercase) && !id.name.is_empty()).then_some(id)
}

#[derive(Default)]
pub(super) struct World {
    objects: BTreeMap<ObjectRef, Value>,
    /// Workloads whose numbers a step has set, and that no longer follow their pods.
    pinned: Vec<ObjectRef>,
    created: u32,
    pub records: Vec<Value>,
}

impl World {
    pub fn get(&self, id: &ObjectRef) -> Option<&Value> {
        self.objects.get(id)
    }

    /// The object as it is, or as it would be created now.
    pub fn draft(&mut self, id: &ObjectRef, now: Timestamp) -> Value {
        if let Some(object) = self.objects.get(id) {
            return object.clone();
        }
        self.created += 1;
        let hex = digest(&[&self.created.to_string()]);
        let uid = format!("{}-0000-4000-8000-0000{}", &hex[..8], &hex[8..]);
        let mut object =
            json!({"kind": id.kind, "metadata": {"name": id.name, "uid": uid, "creationTimestamp": now}});
        if !id.namespace.is_empty() {
            object["metadata"]["namespace"] = json!(id.namespace);
        }
        merge(&mut object, &defaults(id, now));
        object
    }

    pub fn pin(&mut self, id: &ObjectRef) {
        self.pinned.push(id.clone());
    }

    pub fn put(&mut self, id: &ObjectRef, object: Value, now: Timestamp) {
        let node =
            object["spec"]["nodeName"].as_str().map(|name| ObjectRef::cluster_scoped(kind::NODE, name));
        let owner = owner(&object);
        for needed in
            node.iter().chain(&owner).filter(|it| !self.objects.contains_key(it)).collect::<Vec<_>>()
        {
            let draft = self.draft(needed, now);
            self.put(needed, draft, now);
        }
        if self.objects.get(id) != Some(&object) {
            self.records.push(json!({"at": now, "type": "MODIFIED", "object": object}));
            self.objects.insert(id.clone(), object);
        }
        self.recount(owner, now);
    }

    pub fn delete(&mut self, id: &ObjectRef, now: Timestamp) {
        let Some(object) = self.objects.remove(id) else { return };
        self.records.push(json!({"at": now, "type": "DELETED", "object": object}));
        for child in self.children(id).map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.delete(&child, now);
        }
        self.recount(owner(&object), now);
    }

    fn children(&self, id: &ObjectRef) -> impl Iterator<Item = (&ObjectRef, &Value)> {
        self.objects.iter().filter(move |(_, object)| owner(object).as_ref() == Some(id))
    }

    /// Does a controller's bookkeeping. It wants as many pods as it has ever had at once.
    fn recount(&mut self, id: Option<ObjectRef>, now: Timestamp) {
        let Some((id, mut object)) = id.and_then(|id| self.objects.get(&id).cloned().map(|it| (id, it)))
        else {
            return;
        };
        let (mut current, mut ready, mut wanted) = (0, 0, 0);
        for (child, it) in self.children(&id).filter(|(_, it)| it["metadata"]["deletionTimestamp"].is_null())
        {
            let number = |value: &Value| value.as_u64().unwrap_or(0);
            if child.kind != kind::POD {
                current += number(&it["status"]["replicas"]);
                ready += number(&it["status"]["readyReplicas"]);
                wanted += number(&it["spec"]["replicas"]);
            } else if !matches!(it["status"]["phase"].as_str(), Some("Failed" | "Succeeded")) {
                current += 1;
                ready += u64::from(condition(it, "Ready").is_some_and(|ready| ready["status"] == "True"));
            }
        }
        let had = object["spec"]["replicas"].as_u64().unwrap_or(0);
        let desired = if self.pinned.contains(&id) { had } else { had.max(current).max(wanted) };
        let counts = match id.kind.as_str() {
            kind::JOB => json!({"status": {"active": current, "ready": ready}}),
            kind::DAEMON_SET => json!({"spec": {"replicas": desired}, "status": {
                "desiredNumberScheduled": desired, "currentNumberScheduled": current, "numberReady": ready}}),
            _ => {
                json!({"spec": {"replicas": desired}, "status": {"replicas": current, "readyReplicas": ready}})
            }
        };
        merge(&mut object, &counts);
        self.put(&id, object, now);
    }
}

fn owner(object: &Value) -> Option<ObjectRef> {
    let (owner, namespace) =
        (&object["metadata"]["ownerReferences"][0], object["metadata"]["namespace"].as_str());
    let id = ObjectRef::new(owner["kind"].as_str()?, namespace?, owner["name"].as_str()?);
    // Only what can be owned by a workload, which also rules out a cycle.
    let rank =
        |kind: &str| [kind::POD, kind::REPLICA_SET, kind::JOB].iter().position(|it| *it == kind).unwrap_or(3);
    (kind::is_workload(&id.kind) && rank(object["kind"].as_str()?) < rank(&id.kind)).then_some(id)
}

pub(super) fn condition<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    object["status"]["conditions"].as_array()?.iter().find(|condition| condition["type"] == name)
}

fn defaults(id: &ObjectRef, now: Timestamp) -> Value {
    let owned_by = |kind: &str, name: &str| json!([{"kind": kind, "name": name, "controller": true}]);
    let pod_spec = |app: &str| json!({"containers": [{"name": "app", "image": format!("registry.example.com/{app}:1.0")}]});
    let stem = id.name.rsplit_once('-').map_or(id.name.as_str(), |(stem, _)| stem);
    match id.kind.as_str() {
        kind::POD => {
            let owners = (stem != id.name && id.name.len() - stem.len() <= 6)
                .then(|| owned_by(kind::REPLICA_SET, &format!("{stem}-{HASH}")));
            json!({"metadata": {"labels": {"app": stem}, "ownerReferences": owners}, "spec": pod_spec(stem)})
        }
        kind::REPLICA_SET => json!({
            "metadata": {"labels": {"app": stem}, "ownerReferences": owned_by(kind::DEPLOYMENT, stem)},
            "spec": {"replicas": 1, "template": {"spec": pod_spec(stem)}}}),
        kind::DEPLOYMENT | kind::STATEFUL_SET | kind::JOB | kind::DAEMON_SET => json!({
            "metadata": {"labels": {"app": id.name}}, "spec": {"replicas": 1, "template": {"spec": pod_spec(&id.name)}}}),
        kind::NODE => {
            json!({"status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": now}]}})
        }
        kind::CLAIM => json!({"spec": {"storageClassName": "standard"}, "status": {"phase": "Pending"}}),
        kind::SERVICE => json!({"spec": {"selector": {"app": id.name}, "ports": [{"port": 80}]}}),
        _ => json!({}),
    }
}

/// A JSON merge patch.
pub(super) fn merge(target: &mut Value, patch: &Value) {
    let Some(patch) = patch.as_object() else { return target.clone_from(patch) };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in patch {
        if value.is_null() {
            target.as_object_mut().map(|target| target.remove(key));
        } else {
            merge(&mut target[key], value);
        }
    }
}
