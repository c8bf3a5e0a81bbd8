//! The last line of a diagnosis: what was read, and what to make of finding no cause in it.

use keelwatch_correlate::Diagnosis;
use keelwatch_model::{Object, ObjectRef, Snapshot};
use keelwatch_notify::one_line;

use crate::output::count;

const MOST_NAMED: usize = 5;

/// `implied` of the snapshot's objects were never shown.
pub(super) fn of(snapshot: &Snapshot, implied: usize, found: &Diagnosis) -> String {
    let objects = snapshot.objects.len().saturating_sub(implied);
    let lines = snapshot.logs.iter().map(|log| log.lines.len()).sum();
    let counts = [(objects, "object"), (snapshot.events.len(), "event"), (lines, "log line")];
    let read: Vec<_> =
        counts.iter().filter(|(number, _)| *number > 0).map(|(n, noun)| count(*n, noun)).collect();
    let read = match read.split_last() {
        None => "nothing that the rules read".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    };
    let unexplained = unexplained(&found.unexplained);
    match found.incidents.len() {
        0 if !unexplained.is_empty() => format!("Read {read}, and found no cause.{unexplained}"),
        0 if !snapshot.objects.iter().any(shows_health) => {
            format!("Read {read}, and found no lasting fault. The input shows no object's present health.")
        }
        0 if lines == 0 && snapshot.events.is_empty() => format!("Read {read}, all healthy."),
        0 => format!("Read {read}; the objects are all healthy."),
        causes => format!("Read {read}, and found {}.{unexplained}", count(causes, "root cause")),
    }
}

fn unexplained(objects: &[ObjectRef]) -> String {
    let named: Vec<_> = objects.iter().take(MOST_NAMED).map(|id| one_line(&id.to_string())).collect();
    let more = match objects.len() - named.len() {
        0 if named.is_empty() => return String::new(),
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(" Not healthy, for no reason that was shown: {}{more}.", named.join(", "))
}

/// A manifest does not, and neither does an object that is only named.
fn shows_health(object: &Object) -> bool {
    object.condition("Ready").is_some()
        || object.pod().is_some_and(|pod| !pod.phase.is_empty())
        || object.claim().is_some_and(|claim| !claim.phase.is_empty())
        || object.workload().is_some_and(|workload| workload.ready > 0)
}
