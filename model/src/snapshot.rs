//! One moment of a cluster, as much of it as somebody saved.

use std::collections::BTreeMap;

use crate::{Body, Event, Listing, LogLine, LogOrigin, Object, Record, Signal, Timestamp};

/// What pasted text, a dump or one look at a live cluster showed. Whatever it names no name for is called
/// by [`ObjectRef::unnamed`](crate::ObjectRef::unnamed).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The moment: no record is later.
    pub at: Timestamp,
    /// Each object once, as it was last seen.
    pub objects: Vec<Object>,
    /// An Event whose `reason` is empty was shown without one.
    pub events: Vec<Event>,
    /// What was listed completely, so that what is missing from it does not exist.
    pub listings: Vec<Listing>,
    pub logs: Vec<SavedLog>,
}

/// One writer's lines, oldest first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavedLog {
    pub origin: LogOrigin,
    /// They are of a run that has ended, as those of `kubectl logs --previous` are.
    pub ended: bool,
    pub lines: Vec<LogLine>,
}

/// What one look at the cluster would have shown after the last of these records.
impl FromIterator<Record> for Snapshot {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let mut snapshot = Self::default();
        let (mut objects, mut events) = (BTreeMap::new(), BTreeMap::new());
        let mut logs: BTreeMap<LogOrigin, SavedLog> = BTreeMap::new();
        for record in records {
            let Signal { at, body, .. } = match record {
                Record::Signal(signal) => signal,
                Record::Logs(batch) => {
                    let empty = SavedLog { origin: batch.origin.clone(), ended: false, lines: Vec::new() };
                    logs.entry(batch.origin).or_insert(empty).lines.extend(batch.lines);
                    continue;
                }
            };
            snapshot.at = snapshot.at.max(at);
            match body {
                Body::Object(object) => drop(objects.insert(object.id.clone(), *object)),
                Body::Deleted(object) => drop(objects.remove(&object.id)),
                Body::Event(event) => drop(events.insert((event.object.clone(), event.name.clone()), event)),
                Body::ListingEnded(listing) => snapshot.listings.push(listing),
                Body::FailedRun(failed) => {
                    let origin = LogOrigin::Container(failed.run);
                    logs.insert(origin.clone(), SavedLog { origin, ended: true, lines: failed.lines });
                }
                _ => {}
            }
        }
        // A pod's logs go with it.
        logs.retain(|origin, _| {
            matches!(origin, LogOrigin::Journal { .. }) || objects.contains_key(&origin.object())
        });
        snapshot.objects.extend(objects.into_values());
        snapshot.events.extend(events.into_values());
        snapshot.logs.extend(logs.into_values());
        snapshot
    }
}
