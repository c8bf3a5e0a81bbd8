//! Reading and changing JSON of any shape. Indexing a [`Value`] to change it panics on the wrong one.

use keelwatch_model::{ObjectRef, kind};
use serde_json::{Map, Value};

pub(crate) fn text(json: &Value) -> &str {
    json.as_str().unwrap_or_default()
}

pub(crate) fn items(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// The value at `path`, which is made if it is not there.
pub(crate) fn at<'a>(json: &'a mut Value, path: &[&str]) -> &'a mut Value {
    path.iter().fold(json, |json, key| {
        if !json.is_object() {
            *json = Value::Object(Map::new());
        }
        &mut json[*key]
    })
}

pub(crate) fn is_event(json: &Value) -> bool {
    json["kind"] == kind::EVENT
}

/// Where an object's name and namespace are, or those of an Event's subject.
pub(crate) fn naming_key(json: &Value) -> &'static str {
    match is_event(json) {
        true if json["regarding"].is_object() => "regarding",
        true => "involvedObject",
        false => "metadata",
    }
}

/// The object, or the one that an Event is about.
pub(crate) fn subject(json: &Value) -> ObjectRef {
    let named = &json[naming_key(json)];
    let kind = if is_event(json) { &named["kind"] } else { &json["kind"] };
    let namespace = named["namespace"].as_str().filter(|name| !name.is_empty());
    ObjectRef::new(
        text(kind),
        namespace.unwrap_or(text(&json["metadata"]["namespace"])),
        text(&named["name"]),
    )
}

pub(crate) fn set_subject(json: &mut Value, subject: &ObjectRef) {
    let key = naming_key(json);
    *at(json, &[key, "name"]) = subject.name.as_str().into();
    *at(json, &[key, "namespace"]) = subject.namespace.as_str().into();
    if is_event(json) {
        *at(json, &[key, "kind"]) = subject.kind.as_str().into();
    }
}

pub(crate) fn message(event: &Value) -> &str {
    event["message"].as_str().unwrap_or(text(&event["note"]))
}
