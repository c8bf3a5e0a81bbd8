//! What must hold after the faults. Each check gives what it found wrong, in words.

mod heard;
mod lane;
mod outcome;
mod reprocess;
#[cfg(test)]
mod tests;

use keelwatch_model::{Change, Incident, wire};

use crate::installation::Installation;
pub use heard::lanes;
pub use lane::Lane;
pub use outcome::Outcome;
pub use reprocess::against_reprocessing;

pub fn decode(incidents: &[Vec<u8>]) -> anyhow::Result<Vec<Incident>> {
    Ok(incidents.iter().map(|bytes| wire::decode(bytes)).collect::<Result<_, _>>()?)
}

/// keelwatch's reports about itself are right to differ from those of an undisturbed run.
pub fn is_about_keelwatch(incident: &Incident) -> bool {
    incident.cause.signature.starts_with("keelwatch.")
}

/// With no fault, keelwatch has nothing to report about itself.
pub fn false_alarms(feed: &[Incident]) -> Vec<String> {
    let own = feed.iter().filter(|it| it.change == Change::Opened && is_about_keelwatch(it));
    own.map(|it| format!("{} opened on {} with no fault", it.cause.signature, it.cause.object)).collect()
}

/// Whether there is nothing left to wait for: enough incidents have ended, and every lane has heard so.
pub fn is_finished(installation: &Installation<'_>, incidents: &[Vec<u8>], expected: &[Outcome]) -> bool {
    let Ok(feed) = decode(incidents) else { return true };
    let outcomes = Outcome::all(&feed);
    outcomes.len() >= expected.len()
        && outcomes.iter().all(|outcome| outcome.resolution.is_some())
        && lanes(&installation.receivers, &feed).iter().all(|lane| lane.missing.is_empty())
}
