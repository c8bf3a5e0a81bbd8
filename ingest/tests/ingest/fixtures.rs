//! Objects to feed in, and short forms of what comes out.

use keelwatch_model::{Body, LogLine, Record, Timestamp};
use serde_json::{Value, json};

/// This many seconds into the tests' day.
pub fn time(seconds: f64) -> Timestamp {
    Timestamp::from_millisecond(1_772_323_200_000 + (seconds * 1000.0) as i64).unwrap()
}

pub fn running() -> Value {
    json!({"running": {}})
}

pub fn exited(code: i32, started: f64, finished: f64) -> Value {
    json!({"terminated": {"exitCode": code, "startedAt": time(started), "finishedAt": time(finished)}})
}

/// A pod in `shop` with one container, `app`.
pub fn pod(name: &str, restarts: u32, state: Value, last: Value) -> Value {
    json!({
        "kind": "Pod",
        "metadata": {"namespace": "shop", "name": name, "uid": format!("uid-{name}")},
        "spec": {"containers": [{"name": "app", "image": "app:1"}]},
        "status": {"phase": "Running", "containerStatuses": [{
            "name": "app", "ready": state == running(), "restartCount": restarts, "state": state, "lastState": last,
        }]},
    })
}

pub fn healthy(name: &str) -> Value {
    pod(name, 0, running(), Value::Null)
}

pub fn with(mut object: Value, path: &[&str], value: Value) -> Value {
    *path.iter().fold(&mut object, |json, key| &mut json[key]) = value;
    object
}

pub fn event(kind: &str, namespace: &str, name: &str) -> Value {
    json!({
        "kind": "Event",
        "metadata": {"namespace": if namespace.is_empty() { "default" } else { namespace }, "name": format!("{name}.1")},
        "involvedObject": {"kind": kind, "namespace": namespace, "name": name},
        "lastTimestamp": time(0.0),
    })
}

pub fn texts(lines: &[LogLine]) -> String {
    lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("|")
}

pub fn summary(record: &Record) -> String {
    let signal = match record {
        Record::Signal(signal) => signal,
        Record::Logs(batch) => {
            return format!("logs {} {}", batch.origin.object().name, texts(&batch.lines.to_vec()));
        }
    };
    match &signal.body {
        Body::Heartbeat => "heartbeat".to_owned(),
        Body::Event(event) => format!("event {}", event.object.name),
        Body::Object(object) => format!("object {}", object.id.name),
        Body::Deleted(object) => format!("deleted {}", object.id.name),
        Body::ListingStarted(listing) => format!("started {}", listing.kind),
        Body::ListingEnded(listing) => format!("ended {}", listing.kind),
        Body::FailedRun(failed) => {
            format!("failed {}#{} {}", failed.run.pod, failed.run.restart, texts(&failed.lines))
        }
        Body::Loss(loss) => {
            let writer = loss.origin.as_ref().map(|origin| origin.object().name.clone()).unwrap_or_default();
            format!("loss {writer} {:?} {:?}", loss.reason, loss.lines)
        }
        Body::Identity { uid } => format!("identity {uid}"),
        other => panic!("no source sends {other:?}"),
    }
}

/// The summaries that begin with `prefix`.
pub fn only(prefix: &str, records: &[Record]) -> Vec<String> {
    records.iter().map(summary).filter(|summary| summary.starts_with(prefix)).collect()
}
