//! Events, from either API and either style of writer.

use keelwatch_model::{Event, ObjectRef, Timestamp};
use serde_json::Value;

use super::json::Lenient;
use super::reference;
use crate::Redactor;

const COMBINED: &str = "(combined from similar events): ";

pub(super) fn event(json: &Value, id: ObjectRef, observed: Timestamp, redactor: &Redactor) -> Event {
    let field = |core, newer| either(json, core, newer);
    let began = field("firstTimestamp", "deprecatedFirstTimestamp").time().or(json["eventTime"].time());
    let last = json["series"]["lastObservedTime"]
        .time()
        .or(field("lastTimestamp", "deprecatedLastTimestamp").time())
        .or(json["eventTime"].time())
        .or(began)
        .or(json["metadata"]["creationTimestamp"].time())
        .unwrap_or(observed);
    let count = json["series"]["count"].count().or(field("count", "deprecatedCount").count());
    let message = field("message", "note").as_str().unwrap_or_default();
    let about = field("involvedObject", "regarding");
    let object = subject(json, &id.namespace);
    Event {
        name: id.into_parts().name,
        // The kubelet puts its node's name where the UID belongs.
        object_uid: about["uid"].optional().filter(|uid| *uid != object.name),
        object,
        container: about["fieldPath"].as_str().and_then(container),
        warning: json["type"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("Warning")),
        reason: json["reason"].text(),
        message: redactor.clean(message.strip_prefix(COMBINED).unwrap_or(message)),
        reporter: field("source", "deprecatedSource")["component"]
            .optional()
            .unwrap_or_else(|| field("reportingComponent", "reportingController").text()),
        count: count.unwrap_or(1).max(1),
        first: began.unwrap_or(last).min(last),
        last,
    }
}

pub(super) fn subject(json: &Value, filed_in: &str) -> ObjectRef {
    use keelwatch_model::kind::{CLAIM, POD, SERVICE, is_workload};
    let about = either(json, "involvedObject", "regarding");
    let kind = about["kind"].text();
    let namespaced = matches!(kind.as_str(), POD | CLAIM | SERVICE) || is_workload(&kind);
    let namespace = about["namespace"].optional().or_else(|| namespaced.then(|| filed_in.to_owned()));
    reference(kind, namespace.unwrap_or_default(), about["name"].text())
}

fn either<'a>(json: &'a Value, core: &str, newer: &str) -> &'a Value {
    if json[core].is_null() { &json[newer] } else { &json[core] }
}

/// The name in `spec.containers{name}` and its init and ephemeral forms.
fn container(field_path: &str) -> Option<String> {
    let (list, name) = field_path.strip_suffix('}')?.split_once('{')?;
    list.ends_with("ontainers").then(|| name.to_owned())
}
