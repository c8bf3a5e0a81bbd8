//! The bodies of version 1 of the API, as `openapi.yaml` describes them. Fields may be added, never changed.

use std::collections::BTreeSet;

use keelwatch_model::{Change, Incident, Labels, Matchers, ObjectRef, Severity, Timestamp};
use keelwatch_notify::{Dossier, Mark, SilenceRow, SourceReport, Step, Story, steps};
use serde::{Deserialize, Serialize};

/// An incident as a list shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub open: bool,
    pub change: Change,
    pub at: Timestamp,
    pub since: Timestamp,
    pub cluster: String,
    pub severity: Severity,
    pub escalation: u32,
    pub title: String,
    pub signature: String,
    pub object: ObjectRef,
    pub namespaces: Vec<String>,
    pub affected_total: usize,
    pub acknowledged: Option<Mark>,
    pub silenced_until: Option<Timestamp>,
    pub undelivered: bool,
}

impl From<&Dossier> for Summary {
    fn from(Dossier { incident, acknowledged, silence, undelivered, .. }: &Dossier) -> Self {
        Self {
            id: incident.id.clone(),
            open: incident.is_open(),
            change: incident.change,
            at: incident.at,
            since: incident.since,
            cluster: incident.cluster.clone(),
            severity: incident.severity,
            escalation: incident.escalation,
            title: incident.title.clone(),
            signature: incident.cause.signature.clone(),
            object: incident.cause.object.clone(),
            namespaces: incident.namespaces.clone(),
            affected_total: incident.affected_total.max(incident.affected.len()),
            acknowledged: acknowledged.clone(),
            silenced_until: silence.as_ref().map(|silence| silence.until),
            undelivered: *undelivered,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    pub incidents: Vec<Summary>,
    /// How many match, before the limit.
    pub total: usize,
    /// This and the rest ignore the filter.
    pub open: usize,
    pub clusters: BTreeSet<String>,
    pub shadow: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Detail {
    pub incident: Incident,
    pub acknowledged: Option<Mark>,
    pub silence: Option<SilenceRow>,
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub story: Story,
}

impl From<&Dossier> for Detail {
    fn from(Dossier { incident, acknowledged, silence, story, .. }: &Dossier) -> Self {
        let (acknowledged, silence) = (acknowledged.clone(), silence.clone());
        Self {
            incident: incident.clone(),
            acknowledged,
            silence,
            steps: steps(incident),
            story: story.clone(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Silences {
    pub silences: Vec<SilenceRow>,
}

#[derive(Debug, Serialize)]
pub struct Sources {
    pub clusters: Vec<ClusterSources>,
}

#[derive(Debug, Serialize)]
pub struct ClusterSources {
    #[serde(flatten)]
    pub report: SourceReport,
    /// The correlator or the notifier has stopped or is behind, so the report proves nothing about now.
    pub stale: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acknowledge {
    pub by: String,
    /// As the person saw it. If it has risen since, the request is refused.
    pub escalation: Option<u32>,
}

/// It has one of `seconds` and `until`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewSilence {
    pub by: String,
    #[serde(deserialize_with = "StrictMatchers::deserialize")]
    pub matchers: Matchers,
    pub seconds: Option<u64>,
    pub until: Option<Timestamp>,
    #[serde(default)]
    pub comment: String,
}

/// A misspelt matcher that was ignored would silence more than was asked for.
#[derive(Deserialize)]
#[serde(remote = "Matchers", default = "Matchers::default", deny_unknown_fields)]
struct StrictMatchers {
    incidents: Vec<String>,
    topics: Vec<String>,
    clusters: Vec<String>,
    namespaces: Vec<String>,
    labels: Labels,
    namespace_labels: Labels,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EndSilence {
    pub by: String,
}

/// The answer to a command, which by then is safely on the bus.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt<T> {
    /// False if no notifier has taken it yet.
    pub applied: bool,
    pub result: T,
}
