//! Observations from what keelwatch says of its own sources.

use keelwatch_model::Timestamp;

use super::{Observation, Probe};
use crate::catalogue::Catalogue;
use crate::rule::Source;
use crate::sources::Report;

pub(crate) fn report(catalogue: &Catalogue, report: &Report, now: Timestamp) -> Vec<Observation> {
    let Report { of, about, verdict } = report;
    let probe = Probe {
        reason: verdict.reason,
        since: verdict.since.unwrap_or(now),
        fields: verdict.fields.clone(),
        ..Probe::new(Source::Keelwatch, of, &verdict.text, now)
    };
    let found = probe.observe(catalogue, |_| true);
    found.into_iter().map(|seen| Observation { object: about.clone(), ..seen }).collect()
}
