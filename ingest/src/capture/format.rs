//! One line of a capture.

use std::borrow::Cow;

use keelwatch_model::{Body, ContainerRun, Listing, LogOrigin, Loss, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Problem;
use crate::entry::{Entry, Verb};
use crate::mend;

pub(super) const VERSION: u32 = 1;

pub(super) const HEADER: &str = "CAPTURE";
pub(super) const HEARTBEAT: &str = "HEARTBEAT";
pub(super) const LOG: &str = "LOG";
pub(super) const JOURNAL: &str = "JOURNAL";
pub(super) const LISTING_STARTED: &str = "LISTING_STARTED";
pub(super) const LISTING_ENDED: &str = "LISTING_ENDED";
pub(super) const RUN_FAILED: &str = "RUN_FAILED";
const AGENT_HEARTBEAT: &str = "AGENT_HEARTBEAT";
pub(super) const LOSS: &str = "LOSS";
pub(super) const IDENTITY: &str = "IDENTITY";
const TICK: &str = "TICK";

/// The fields of every type of record, of which each type uses a few.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Fields {
    pub at: Option<Timestamp>,
    #[serde(rename = "type")]
    pub record: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filtered: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restart: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tail: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
}

#[derive(Debug)]
pub(super) enum Item {
    /// The capture was written by `keelwatch record`, which marks its listings and failed runs itself.
    Header,
    Entry(Entry),
    /// `text` is not yet redacted. A `tail` line was fetched for the `RunFailed` that follows it.
    Line {
        origin: LogOrigin,
        written: Timestamp,
        text: String,
        tail: bool,
    },
    RunFailed(ContainerRun),
    /// About a source, and passed on as it is.
    Signal(Box<Body>),
}

/// `None` for a type of record that this build does not know.
pub(super) fn parse(text: &str) -> Result<Option<(Timestamp, Item)>, Problem> {
    if !text.starts_with('{') {
        return Err(Problem::Malformed("not a JSON object".to_owned()));
    }
    let mut fields: Fields = match mend::parse(text) {
        Ok(fields) => fields,
        Err(error) => return reparse(text, &error),
    };
    let record = std::mem::take(&mut fields.record);
    if !record.is_empty() && !is_known(&record) {
        return Ok(None);
    }
    let at = required(fields.at, "at")?;
    let line = |origin, fields: Fields| {
        let (written, tail) = (fields.written.unwrap_or(at), fields.tail == Some(true));
        required(fields.line, "line").map(|text| Item::Line { origin, written, text, tail })
    };
    let item = match &*record {
        HEADER => match fields.version {
            Some(version) if version > VERSION => return Err(Problem::Newer(version)),
            _ => Item::Header,
        },
        HEARTBEAT => Item::Entry(Entry::Heartbeat),
        LOG => line(LogOrigin::Container(fields.take_run()?), fields)?,
        JOURNAL => {
            let (node, unit) =
                (required(fields.node.take(), "node")?, fields.unit.take().unwrap_or_default());
            line(LogOrigin::Journal { node, unit }, fields)?
        }
        LISTING_STARTED => Item::Entry(Entry::ListingStarted(fields.into_listing()?)),
        LISTING_ENDED => Item::Entry(Entry::ListingEnded(fields.into_listing()?)),
        RUN_FAILED => Item::RunFailed(fields.take_run()?),
        AGENT_HEARTBEAT => Item::Signal(Body::AgentHeartbeat { node: required(fields.node, "node")? }.into()),
        LOSS => Item::Signal(Body::Loss(required(fields.loss, "loss")?).into()),
        IDENTITY => Item::Entry(Entry::Identity(required(fields.uid, "uid")?)),
        TICK => Item::Signal(Body::Tick.into()),
        other => {
            let verb = required(Verb::named(other), "type")?;
            let object = required(fields.object, "object")?;
            required(object["kind"].as_str(), "object.kind")?;
            required(object["metadata"]["name"].as_str(), "object.metadata.name")?;
            Item::Entry(Entry::Watched(verb, object))
        }
    };
    Ok(Some((at, item)))
}

/// A later type of record may use one of our field names for something else.
fn reparse<T>(text: &str, error: &serde_json::Error) -> Result<Option<T>, Problem> {
    let column = error.column();
    match mend::parse::<Value>(text) {
        Ok(json) if json["type"].as_str().is_some_and(|record| !is_known(record)) => Ok(None),
        Ok(_) => {
            Err(Problem::Malformed(format!("the value before column {column} is not valid for its field")))
        }
        Err(_) if error.is_eof() => Err(Problem::Malformed("the JSON ends early".to_owned())),
        Err(_) => Err(Problem::Malformed(format!("invalid JSON at column {column}"))),
    }
}

fn is_known(record: &str) -> bool {
    matches!(record, HEADER | HEARTBEAT | LOG | JOURNAL | LISTING_STARTED | LISTING_ENDED | RUN_FAILED)
        || matches!(record, AGENT_HEARTBEAT | LOSS | IDENTITY | TICK)
        || Verb::named(record).is_some()
}

fn required<T>(value: Option<T>, name: &str) -> Result<T, Problem> {
    value.ok_or_else(|| Problem::Malformed(format!("`{name}` is missing")))
}

impl Fields {
    fn take_run(&mut self) -> Result<ContainerRun, Problem> {
        Ok(ContainerRun {
            namespace: self.namespace.take().unwrap_or_default(),
            pod: required(self.pod.take(), "pod")?,
            uid: self.uid.take().filter(|uid| !uid.is_empty()),
            container: self.container.take().unwrap_or_default(),
            restart: self.restart.unwrap_or(0),
        })
    }

    fn into_listing(self) -> Result<Listing, Problem> {
        let kind = required(self.kind, "kind")?;
        Ok(Listing { kind, namespace: self.namespace, filtered: self.filtered == Some(true) })
    }
}
