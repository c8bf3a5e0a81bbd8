//! From records to observations: what each rule makes of one record, before any window.

mod last_words;
mod report;
mod status;

use keelwatch_model::text::{cut_middle, digest};
use keelwatch_model::{
    Event, Evidence, EvidenceSource, Finding, Labels, LogOrigin, Object, ObjectRef, Timestamp,
};
use serde::{Deserialize, Serialize};

pub(crate) use last_words::{LastWords, last_error};
pub(crate) use report::report;
pub(crate) use status::{analyses, due_analyses, status};

use crate::catalogue::{Catalogue, Reader};
use crate::clock::{believed, is_plausible};
use crate::derived::Derived;
use crate::graph::Address;
use crate::rule::{Rule, Source, Status, Step};

/// One record as one rule reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Observation {
    pub rule: String,
    pub step: Step,
    /// Which condition matched. An earlier one gives better evidence.
    pub rank: usize,
    /// What it is about; `evidence.object` is where it was seen.
    pub object: ObjectRef,
    /// The UID of `evidence.object`.
    pub uid: Option<String>,
    pub container: String,
    pub evidence: Evidence,
    pub since: Timestamp,
    pub repeats: Repeats,
    pub fields: Labels,
    /// Those in the evidence.
    #[serde(skip)]
    pub addresses: Derived<Vec<Address>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Repeats {
    Once,
    /// An Event, which counts its own occurrences, or a log line, which is a series of one.
    Counted {
        series: String,
        count: u32,
    },
    /// Read from a failed run's last lines, which a later run's replace.
    LastWords,
}

/// One record in the terms that conditions test.
struct Probe<'a> {
    source: Source,
    object: &'a ObjectRef,
    uid: Option<&'a String>,
    container: &'a str,
    reason: &'a str,
    type_: &'a str,
    status: Option<Status>,
    text: &'a str,
    /// The evidence, where `text` alone would say too little.
    shown: Option<String>,
    since: Timestamp,
    at: Timestamp,
    repeats: Repeats,
    fields: Labels,
}

impl<'a> Probe<'a> {
    fn new(source: Source, object: &'a ObjectRef, text: &'a str, at: Timestamp) -> Self {
        Self {
            source,
            object,
            uid: None,
            container: "",
            reason: "",
            type_: "",
            status: None,
            text,
            shown: None,
            since: at,
            at,
            repeats: Repeats::Once,
            fields: Labels::new(),
        }
    }

    fn of(source: Source, object: &'a Object, text: &'a str, at: Timestamp) -> Self {
        Self { uid: object.uid.as_ref(), ..Self::new(source, &object.id, text, at) }
    }

    /// What every rule makes of it, among the conditions that are `wanted`.
    fn observe(
        &self,
        catalogue: &Catalogue,
        wanted: impl Fn(&crate::rule::Condition) -> bool,
    ) -> Vec<Observation> {
        let mut found = Vec::new();
        let mut last = None;
        for (reader, rule, condition) in catalogue.readers_for(self.source, self.reason) {
            let applies = last != Some((reader.rule, reader.step))
                && wanted(condition)
                && condition.accepts(self.reason, self.type_, self.status)
                && condition.covers(self.object, self.container);
            if applies && let Some(mut fields) = rule.read(reader.step, condition, self.text) {
                last = Some((reader.rule, reader.step));
                condition.capture_name(self.object, &mut fields);
                found.push(self.observation(reader, rule, fields));
            }
        }
        found
    }

    fn observation(&self, reader: Reader, rule: &Rule, captured: Labels) -> Observation {
        let mut fields = self.fields.clone();
        if !self.reason.is_empty() {
            fields.insert("reason".to_owned(), self.reason.to_owned());
        }
        fields.extend(captured);
        let source = match self.source {
            Source::Event => EvidenceSource::Event,
            Source::Crash => EvidenceSource::Log,
            _ => EvidenceSource::Status,
        };
        let text =
            cut_middle(self.shown.as_deref().unwrap_or(self.text).trim(), Evidence::TEXT_LIMIT).into_owned();
        Observation {
            rule: rule.name().to_owned(),
            step: reader.step,
            rank: reader.position,
            object: self.object.clone(),
            uid: self.uid.cloned(),
            container: self.container.to_owned(),
            evidence: Evidence { at: self.at, source, object: self.object.clone(), text, location: None },
            since: if is_plausible(self.since) { self.since.min(self.at) } else { self.at },
            repeats: self.repeats.clone(),
            fields,
            addresses: Derived::default(),
        }
    }
}

pub(crate) fn event(catalogue: &Catalogue, event: &Event, now: Timestamp) -> Vec<Observation> {
    let probe = Probe {
        uid: event.object_uid.as_ref(),
        container: event.container.as_deref().unwrap_or_default(),
        reason: &event.reason,
        type_: if event.warning { "Warning" } else { "Normal" },
        shown: event.message.trim().is_empty().then(|| event.reason.clone()),
        since: event.first,
        repeats: Repeats::Counted { series: event.name.clone(), count: event.count },
        ..Probe::new(Source::Event, &event.object, &event.message, believed(event.last, now))
    };
    let claimed = probe.observe(catalogue, |condition| !condition.unclaimed);
    if claimed.is_empty() { probe.observe(catalogue, |condition| condition.unclaimed) } else { claimed }
}

/// `None` if the scanner had a rule that this catalogue lacks.
pub(crate) fn finding(catalogue: &Catalogue, finding: &Finding, now: Timestamp) -> Option<Observation> {
    let (_, rule) = catalogue.find(&finding.rule)?;
    let step = Step::ALL.into_iter().find(|step| step.name() == finding.step)?;
    let mut fields = finding.fields.clone();
    let (from, source, uid, container) = match &finding.origin {
        LogOrigin::Container(run) => {
            (Source::Log, EvidenceSource::Log, run.uid.clone(), run.container.clone())
        }
        LogOrigin::Journal { unit, .. } => {
            fields.entry("unit".to_owned()).or_insert_with(|| unit.clone());
            (Source::Journal, EvidenceSource::Journal, None, String::new())
        }
    };
    let (object, at) = (finding.origin.object(), believed(finding.line.at, now));
    let series = digest(&[&finding.line.at.to_string(), &finding.origin.key(), &finding.line.text]);
    let text = cut_middle(&finding.line.text, Evidence::TEXT_LIMIT).into_owned();
    Some(Observation {
        rule: finding.rule.clone(),
        step,
        rank: rule.conditions(step).iter().position(|condition| condition.from == from)?,
        evidence: Evidence { at, source, object: object.clone(), text, location: None },
        object,
        uid,
        container,
        since: at,
        repeats: Repeats::Counted { series, count: 1 },
        fields,
        addresses: Derived::default(),
    })
}
