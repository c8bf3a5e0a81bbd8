//! Projection and redaction for what was seen at one moment, in a file or in the cluster.

use keelwatch_model::{Listing, SavedLog, Snapshot, Timestamp};
use serde_json::Value;

use crate::Redactor;
use crate::project::{Projection, project};
use crate::redact::KeyBlock;

/// `objects` are as the API server gives them, Events included. Kinds that no rule reads are left out.
pub fn snapshot(
    at: Timestamp,
    objects: &[Value],
    listings: Vec<Listing>,
    mut logs: Vec<SavedLog>,
    redactor: &Redactor,
) -> Snapshot {
    for log in &mut logs {
        let mut block = KeyBlock::Outside;
        log.lines.iter_mut().for_each(|line| line.text = redactor.clean_line(&line.text, &mut block));
    }
    let mut snapshot = Snapshot { at, listings, logs, ..Snapshot::default() };
    for projection in objects.iter().filter_map(|json| project(json, at, redactor)) {
        match projection {
            Projection::Object(object) => snapshot.objects.push(*object),
            Projection::Event(event) => snapshot.events.push(*event),
        }
    }
    snapshot
}
