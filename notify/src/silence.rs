//! Silences: which incidents people have asked not to hear of, and until when.

use std::collections::BTreeMap;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Incident, Matchers, Timestamp};
use serde::{Deserialize, Serialize};

use crate::journal::{Journal, Stored};
use crate::matching::namespaces;
use crate::settings::Subscription;
use crate::settings::matchers::{globs, selector, topics};

pub const MOST_SILENCES: usize = 1000;

/// A silence, and who asked for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SilenceRow {
    pub id: String,
    pub by: String,
    pub until: Timestamp,
    pub comment: String,
    pub matchers: Matchers,
}

impl Wire for SilenceRow {
    const NAME: &'static str = "silence";
}

impl Stored for SilenceRow {
    const PREFIX: &'static str = "silence/";
}

/// Says what is wrong with a silence's matchers, if anything.
pub fn check_silence(matchers: &Matchers) -> Result<(), String> {
    compile(matchers).map(drop)
}

fn compile(matchers: &Matchers) -> Result<Subscription, String> {
    if *matchers == Matchers::default() {
        return Err("a silence needs a matcher; to silence everything, use the topic `*`".into());
    }
    Ok(Subscription {
        topics: topics(&matchers.topics)?,
        clusters: globs(&matchers.clusters)?,
        namespaces: globs(&matchers.namespaces)?,
        namespace_labels: selector(&matchers.namespace_labels)?,
        labels: selector(&matchers.labels)?,
        ..Subscription::default()
    })
}

#[derive(Default)]
pub(crate) struct Silences(BTreeMap<String, (SilenceRow, Subscription)>);

impl Silences {
    pub fn insert(&mut self, silence: SilenceRow) -> Result<(), String> {
        let matchers = compile(&silence.matchers)?;
        if self.0.len() >= MOST_SILENCES && !self.0.contains_key(&silence.id) {
            return Err(format!("there are {MOST_SILENCES} silences already; end some"));
        }
        self.0.insert(silence.id.clone(), (silence, matchers));
        Ok(())
    }

    pub fn end(&mut self, id: &str, journal: &mut Journal) -> Result<(), String> {
        self.0.remove(id).ok_or_else(|| format!("there is no silence {id:?}"))?;
        journal.remove::<SilenceRow>(id);
        Ok(())
    }

    /// Removes those that are over, and gives the time at which the next one is.
    pub fn expire(&mut self, now: Timestamp, journal: &mut Journal) -> Option<Timestamp> {
        for (id, _) in self.0.extract_if(.., |_, (silence, _)| silence.until <= now) {
            journal.remove::<SilenceRow>(id);
        }
        self.in_force(now).map(|silence| silence.until).min()
    }

    pub fn in_force(&self, now: Timestamp) -> impl Iterator<Item = &SilenceRow> {
        self.0.values().map(|(silence, _)| silence).filter(move |silence| silence.until > now)
    }

    /// The longest silence that covers the incident, or the part of it `within` one namespace.
    pub fn covering(&self, incident: &Incident, within: Option<&str>, now: Timestamp) -> Option<&SilenceRow> {
        let covering = self.0.values().filter(|silence| covers(silence, incident, within, now));
        covering.map(|(silence, _)| silence).max_by_key(|silence| silence.until)
    }

    /// Whether the silence with this id does.
    pub fn covers(&self, id: &str, incident: &Incident, within: Option<&str>, now: Timestamp) -> bool {
        self.0.get(id).is_some_and(|silence| covers(silence, incident, within, now))
    }
}

fn covers(
    (SilenceRow { until, matchers: asked, .. }, matchers): &(SilenceRow, Subscription),
    incident: &Incident,
    within: Option<&str>,
    now: Timestamp,
) -> bool {
    *until > now
        && (asked.incidents.is_empty() || asked.incidents.contains(&incident.id))
        && matchers.objection(incident, within).is_none()
        && leaves_nothing_out(matchers, incident, within)
}

/// Silencing one namespace or workload must not hide a fault that also hurts another.
fn leaves_nothing_out(matchers: &Subscription, incident: &Incident, within: Option<&str>) -> bool {
    let counts = |namespace: &str| within.is_none_or(|own| own == namespace);
    let mut places = namespaces(incident).into_iter().filter(|namespace| counts(namespace));
    let mut workloads = incident.affected.iter().filter(|affected| counts(&affected.object.namespace));
    (matchers.is_anywhere() || places.all(|namespace| matchers.covers(incident, namespace)))
        && (matchers.labels.is_empty()
            || (incident.affected_total <= incident.affected.len()
                && workloads.all(|affected| matchers.selects(incident, affected))))
}
