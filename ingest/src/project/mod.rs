//! From an object's JSON to the fields that rules read. Any field may be missing, and every free text is
//! redacted on the way.

mod calls;
mod detail;
mod event;
pub(crate) mod json;
mod pod;
mod port;

use keelwatch_model::object::{Condition, Detail};
use keelwatch_model::{Event, Object, ObjectRef, Timestamp, kind};
use serde_json::Value;

pub(crate) use detail::{TEMPLATE_DIGEST, pod_template, template_digest};
use json::Lenient;

use crate::Redactor;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Projection {
    Object(Box<Object>),
    Event(Box<Event>),
}

/// `None` for an object without a name or of a kind that keelwatch does not watch. `observed` stands in for
/// the time of an Event that gives none.
pub fn project(json: &Value, observed: Timestamp, redactor: &Redactor) -> Option<Projection> {
    let id = identity(json)?;
    if id.kind == kind::EVENT {
        return Some(Projection::Event(Box::new(event::event(json, id, observed, redactor))));
    }
    let metadata = &json["metadata"];
    let mut annotations = metadata["annotations"].labels();
    annotations.retain(|key, _| key.starts_with(Object::OWN_PREFIX));
    annotations.values_mut().for_each(|value| *value = redactor.clean(value));
    Some(Projection::Object(Box::new(Object {
        detail: detail(json, &id, redactor)?,
        uid: metadata["uid"].optional(),
        created: metadata["creationTimestamp"].time(),
        deleting: metadata["deletionTimestamp"].time(),
        finalizers: metadata["finalizers"].texts(),
        labels: metadata["labels"].labels(),
        annotations,
        owner: owner(metadata, &id.namespace),
        conditions: json["status"]["conditions"].items().iter().map(|c| condition(c, redactor)).collect(),
        partial: json["keelwatchPartial"] == true,
        id,
    })))
}

pub(crate) fn identity(json: &Value) -> Option<ObjectRef> {
    let metadata = &json["metadata"];
    Some(reference(json["kind"].optional()?, metadata["namespace"].text(), metadata["name"].optional()?))
}

/// Owners and some event writers give a namespace to objects that have none.
fn reference(kind: String, namespace: String, name: String) -> ObjectRef {
    if kind::is_cluster_scoped(&kind) {
        ObjectRef::cluster_scoped(kind, name)
    } else {
        ObjectRef::new(kind, namespace, name)
    }
}

/// The object that an Event is about.
pub(crate) fn subject(event: &Value) -> ObjectRef {
    event::subject(event, &event["metadata"]["namespace"].text())
}

fn detail(json: &Value, id: &ObjectRef, redactor: &Redactor) -> Option<Detail> {
    Some(match id.kind.as_str() {
        kind::NAMESPACE => Detail::None,
        kind::QUOTA => Detail::Quota(detail::quota(json)),
        kind::POD => Detail::Pod(pod::pod(json, &id.name, redactor)),
        kind::NODE => Detail::Node(detail::node(json)),
        kind::DISRUPTION_BUDGET => Detail::DisruptionBudget(detail::budget(json)),
        kind::CLAIM => Detail::Claim(detail::claim(json)),
        kind::VOLUME => Detail::Volume(detail::volume(json)),
        kind::STORAGE_CLASS => Detail::StorageClass(detail::storage_class(json)),
        kind::SERVICE => Detail::Service(detail::service(json)),
        kind::ENDPOINT_SLICE => Detail::EndpointSlice(detail::endpoint_slice(json)),
        kind::MUTATING_WEBHOOKS | kind::VALIDATING_WEBHOOKS => Detail::Webhooks(detail::webhooks(json)),
        kind if kind::is_workload(kind) => Detail::Workload(detail::workload(json, kind)),
        _ => return None,
    })
}

fn owner(metadata: &Value, namespace: &str) -> Option<ObjectRef> {
    let owners = metadata["ownerReferences"].items();
    let owner = owners.iter().find(|owner| owner["controller"] == true).or(owners.first())?;
    Some(reference(owner["kind"].optional()?, namespace.to_owned(), owner["name"].optional()?))
}

fn condition(json: &Value, redactor: &Redactor) -> Condition {
    Condition {
        name: json["type"].text(),
        status: match json["status"].as_str() {
            Some("True") => Some(true),
            Some("False") => Some(false),
            _ => json["status"].as_bool(),
        },
        reason: json["reason"].text(),
        message: message(&json["message"], redactor),
        since: json["lastTransitionTime"].time(),
    }
}

fn message(json: &Value, redactor: &Redactor) -> String {
    redactor.clean(json.as_str().unwrap_or_default())
}
