//! Incidents to send, shared with the crate's unit tests.

use keelwatch_model::{Change, Incident, Severity, wire};

pub fn opened(id: &str, severity: Severity) -> Incident {
    let sample = wire::decode(include_bytes!("../samples/incident.json")).expect("the sample is valid");
    Incident { id: id.into(), severity, ..sample }
}

/// The incident's next revision.
pub fn then(incident: &Incident, change: Change) -> Incident {
    Incident { revision: incident.revision + 1, change, ..incident.clone() }
}

pub fn escalated(incident: &Incident) -> Incident {
    let escalation = incident.escalation + 1;
    Incident { escalation, severity: Severity::Critical, ..then(incident, Change::Updated) }
}

pub fn merged(incident: &Incident, into: &str) -> Incident {
    Incident { merged_into: Some(into.into()), ..then(incident, Change::Merged) }
}
