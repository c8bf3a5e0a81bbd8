//! Drops what a list of events still says about objects that have been replaced, or have come up since.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::{Event, Object, ObjectRef, Snapshot, Timestamp, kind};

use crate::fact::STILL_RECURRING;
use crate::graph::{Graph, Health};
use crate::time::{Moment, seconds};

/// The commands of one transcript are not run at once.
const SLACK: Duration = seconds(30);
const STARTING: Duration = seconds(120);
/// The kubelet writes 25 events of a pod before it slows down, and a text may leave a few out.
const BURST: u32 = 20;

pub(super) fn drop_bygones(snapshot: &mut Snapshot, graph: &Graph) {
    let unlisted = snapshot.objects.iter().filter(|object| is_unlisted(graph, object));
    // A report may list one attempt's pod and describe the next one's.
    let gone: BTreeMap<ObjectRef, bool> = unlisted
        .filter(|object| !stands_in_for_a_row(graph, &object.id))
        .map(|object| (object.id.clone(), is_replaceable(graph, &object.id)))
        .collect();
    snapshot.objects.retain(|object| !gone.contains_key(&object.id));
    let described: BTreeSet<&ObjectRef> =
        snapshot.objects.iter().filter(|it| !it.partial).map(|it| &it.id).collect();
    snapshot.events.retain(|event| {
        let created =
            graph.object(&event.object).filter(|it| described.contains(&it.id)).and_then(|it| it.created);
        // kubectl rounds ages down.
        let is_namesakes = created.is_some_and(|at| at.past(event.last) > snapshot.at.past(at) / 2 + SLACK);
        !is_namesakes && gone.get(&event.object) != Some(&true)
    });
}

/// Drops the probes that failed only while a container was starting, where nothing has gone wrong since.
pub(super) fn drop_teething(snapshot: &mut Snapshot, graph: &Graph) {
    let mut started: BTreeMap<ObjectRef, Timestamp> = BTreeMap::new();
    for event in snapshot.events.iter().filter(|it| it.reason == "Started") {
        let latest = started.entry(event.object.clone()).or_insert(event.last);
        *latest = event.last.max(*latest);
    }
    let mut written: BTreeMap<ObjectRef, u32> = BTreeMap::new();
    for event in &snapshot.events {
        let count = written.entry(event.object.clone()).or_default();
        *count = count.saturating_add(event.count);
    }
    let is_throttled = |event: &Event| written.get(&event.object).is_some_and(|&count| count >= BURST);
    let now = snapshot.at;
    let is_teething = |event: &Event| {
        event.reason == "Unhealthy"
            && now.past(event.last) > if is_throttled(event) { STILL_RECURRING } else { STARTING }
            && started
                .get(&event.object)
                .is_some_and(|&at| at <= event.last && event.last.past(at) <= STARTING)
            && graph.health(&event.object) != Health::Unhealthy
    };
    let troubles =
        snapshot.events.iter().filter(|it| (it.warning || it.reason == "Killing") && !is_teething(it));
    let troubled: BTreeSet<ObjectRef> = troubles.map(|it| it.object.clone()).collect();
    snapshot.events.retain(|event| !is_teething(event) || troubled.contains(&event.object));
}

/// It is only spoken of, and a complete list of its kind does not have it.
fn is_unlisted(graph: &Graph, object: &Object) -> bool {
    let has_no_status = match object.workload() {
        Some(workload) => {
            workload.desired.is_none() && ![kind::JOB, kind::CRON_JOB].contains(&&*object.id.kind)
        }
        None => {
            object.pod().is_some_and(|pod| pod.phase.is_empty())
                && graph.health(&object.id) == Health::Unknown
        }
    };
    has_no_status
        && object.partial
        && !object.id.is_unnamed()
        && graph.knows_all(&object.id.kind, &object.id.namespace)
}

fn stands_in_for_a_row(graph: &Graph, id: &ObjectRef) -> bool {
    let is_failing_row = |pod: &ObjectRef| {
        graph.object(pod).is_some_and(|it| it.partial) && graph.health(pod) == Health::Unhealthy
    };
    graph.pods_of(&graph.top(id)).iter().any(is_failing_row)
}

/// A helper pod or a Job's pod may be the only witness, however long gone.
fn is_replaceable(graph: &Graph, id: &ObjectRef) -> bool {
    ![kind::POD, kind::JOB, kind::CRON_JOB].contains(&&*graph.top(id).kind)
}
