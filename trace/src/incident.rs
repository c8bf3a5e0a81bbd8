//! An incident as spans.
//!
//! A span can be sent only once, when it has ended. So changes and deliveries go at once, under a root whose
//! id is known beforehand, and the root and the chain follow at the end. A reopened incident keeps its trace:
//! each further life is a child of the root, with its own chain, changes and deliveries under it.

use jiff::SignedDuration;
use keelwatch_model::{Change, Evidence, Incident, Timestamp};
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::trace::v1::span::{Event, Link, SpanKind};
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{Span, Status};

use crate::attributes::{list, number, object, text};
use crate::ids;

/// Stores file a span under its start, and drop or hide one that began long ago.
const LONGEST: SignedDuration = SignedDuration::from_hours(24);
const SAMPLED: u32 = 1;

/// One attempt to tell a receiver about an incident.
#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    /// The incident's id.
    pub incident: &'a str,
    /// The time of the incident's latest `reopened` change, if it has had one.
    pub reopened: Option<Timestamp>,
    pub receiver: &'a str,
    /// The kind of message, such as `opened` or `digest`.
    pub message: &'a str,
    pub attempt: u32,
    pub start: Timestamp,
    pub end: Timestamp,
    /// Why it failed. It must hold no secret.
    pub error: Option<&'a str>,
}

pub fn delivery(delivery: &Delivery<'_>) -> Span {
    let Delivery { incident, reopened, receiver, message, attempt, start, end, error } = *delivery;
    let life = Life { incident, reopened };
    let identity = ["delivery", receiver, message, &attempt.to_string(), &start.to_string()];
    let mut span = life.child(&identity, format!("deliver to {receiver}"), start, end);
    span.set_kind(SpanKind::Client);
    span.attributes.extend([
        text("keelwatch.receiver", receiver),
        text("keelwatch.message", message),
        number("keelwatch.attempt", attempt),
    ]);
    Span { status: error.map(failure), ..span }
}

pub fn change(incident: &Incident, reopened: Option<Timestamp>) -> Vec<Span> {
    let reopened = if incident.change == Change::Reopened { Some(incident.at) } else { reopened };
    let life = Life { incident: &incident.id, reopened };
    let start = match incident.change {
        Change::Opened | Change::Reopened => life.start(incident),
        _ => incident.at,
    };
    let identity = ["change", &incident.revision.to_string()];
    let mut span = life.child(&identity, word(serde_json::to_value(incident.change)), start, incident.at);
    span.attributes.extend(describe(incident));
    if incident.is_open() {
        // The chain's spans cannot be sent yet, and whoever follows an alert here needs the proof now.
        add_evidence(&mut span, incident);
        return vec![span];
    }
    let mut spans = vec![span, life.whole(incident)];
    spans.extend(life.chain(incident));
    spans
}

/// From an opening or a reopening to the next resolution or merge.
#[derive(Clone, Copy)]
struct Life<'a> {
    incident: &'a str,
    reopened: Option<Timestamp>,
}

impl<'a> Life<'a> {
    fn first(incident: &'a str) -> Self {
        Self { incident, reopened: None }
    }

    fn label(self) -> String {
        self.reopened.map(|at| at.to_string()).unwrap_or_default()
    }

    fn id(self) -> Vec<u8> {
        ids::span(self.incident, &["life", &self.label()])
    }

    /// After a reopening, `since` still tells of the first life.
    fn start(self, incident: &Incident) -> Timestamp {
        incident.chain.iter().map(|link| link.since).fold(self.reopened.unwrap_or(incident.since), Ord::min)
    }

    fn child(self, identity: &[&str], name: String, start: Timestamp, end: Timestamp) -> Span {
        let mut attributes = vec![text("keelwatch.incident.id", self.incident)];
        let earliest = end.saturating_sub(LONGEST).unwrap_or(end);
        if start < earliest {
            attributes.push(text("keelwatch.real_start", start));
        }
        Span {
            trace_id: ids::trace(self.incident),
            span_id: ids::span(self.incident, identity),
            parent_span_id: self.id(),
            flags: SAMPLED,
            name,
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanoseconds(start.clamp(earliest, end)),
            end_time_unix_nano: nanoseconds(end),
            attributes,
            ..Span::default()
        }
    }

    fn whole(self, incident: &Incident) -> Span {
        let word = if self.reopened.is_some() { "recurrence" } else { "incident" };
        let name = format!("{word} {}", incident.cause.signature);
        let mut span = Life::first(self.incident).child(&[], name, self.start(incident), incident.at);
        span.span_id = self.id();
        if self.reopened.is_none() {
            span.parent_span_id.clear();
        }
        span.attributes.extend(describe(incident));
        span.links.extend(incident.merged_into.iter().map(|survivor| Link {
            trace_id: ids::trace(survivor),
            span_id: Life::first(survivor).id(),
            flags: SAMPLED,
            ..Link::default()
        }));
        add_evidence(&mut span, incident);
        Span { status: Some(failure(&incident.title)), ..span }
    }

    fn chain(self, incident: &Incident) -> impl Iterator<Item = Span> {
        incident.chain.iter().enumerate().map(move |(position, link)| {
            let identity = ["link", &self.label(), &position.to_string()];
            let mut span = self.child(&identity, link.signature.clone(), link.since, incident.at);
            span.attributes.extend([
                text("k8s.cluster.name", &incident.cluster),
                text("keelwatch.signature", &link.signature),
                text("keelwatch.summary", &link.summary),
                number("keelwatch.chain.position", position),
            ]);
            if position == 0 {
                span.attributes.extend(object(&incident.cause.object));
            }
            span
        })
    }
}

fn describe(incident: &Incident) -> Vec<KeyValue> {
    let mut all = vec![
        text("k8s.cluster.name", &incident.cluster),
        text("keelwatch.title", &incident.title),
        text("keelwatch.severity", incident.severity),
        text("keelwatch.signature", &incident.cause.signature),
        text("keelwatch.advice", &incident.advice),
        number("keelwatch.revision", incident.revision),
        number("keelwatch.escalation", incident.escalation),
        list("keelwatch.chain", incident.chain.iter().map(|link| &link.signature)),
        list("keelwatch.namespaces", &incident.namespaces),
        list("keelwatch.affected", incident.affected.iter().map(|affected| &affected.object)),
        number("keelwatch.affected_total", incident.affected_total.max(incident.affected.len())),
    ];
    all.extend(object(&incident.cause.object));
    all.extend(incident.resolution.map(|how| text("keelwatch.resolution", word(serde_json::to_value(how)))));
    all.extend(incident.merged_into.iter().map(|survivor| text("keelwatch.merged_into", survivor)));
    all
}

fn add_evidence(span: &mut Span, incident: &Incident) {
    let (start, end) = (span.start_time_unix_nano, span.end_time_unix_nano);
    span.events.extend(incident.cause.evidence.iter().map(|evidence| {
        let Evidence { at, source, object: subject, text: message, .. } = evidence;
        let mut attributes = vec![
            text("keelwatch.evidence.text", message),
            text("keelwatch.evidence.source", word(serde_json::to_value(source))),
            text("keelwatch.evidence.at", at),
        ];
        attributes.extend(object(subject));
        let time_unix_nano = nanoseconds(*at).clamp(start, end);
        Event { time_unix_nano, name: "evidence".into(), attributes, ..Event::default() }
    }));
}

/// A variant as the incident feed spells it.
fn word(variant: serde_json::Result<serde_json::Value>) -> String {
    variant.ok().and_then(|value| Some(value.as_str()?.to_owned())).unwrap_or_default()
}

fn failure(message: &str) -> Status {
    Status { message: message.into(), code: StatusCode::Error.into() }
}

fn nanoseconds(at: Timestamp) -> u64 {
    u64::try_from(at.as_nanosecond().max(0)).unwrap_or(u64::MAX)
}
