//! Completes events that were pasted as bare messages, and drops warnings that a later event has answered.

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_model::kind::{CLAIM, JOB, POD, REPLICA_SET, SERVICE};
use keelwatch_model::{Event, EvidenceSource, Incident, ObjectRef, Snapshot, Timestamp};

use crate::time::Moment;

/// Words that only one kind of Kubernetes' events has, with that event's reason and its object's kind.
const WORDING: [(&str, &str, &str); 25] = [
    ("Failed to create pod sandbox", "FailedCreatePodSandBox", POD),
    ("Failed create pod sandbox", "FailedCreatePodSandBox", POD),
    ("Back-off pulling image", "BackOff", POD),
    ("Failed to pull image", "Failed", POD),
    ("Failed to apply default image tag", "InspectFailed", POD),
    ("Back-off restarting failed", "BackOff", POD),
    ("probe, will be restarted", "Killing", POD),
    (" probe failed", "Unhealthy", POD),
    (" probe errored", "Unhealthy", POD),
    ("nodes are available", "FailedScheduling", POD),
    ("no nodes available to schedule", "FailedScheduling", POD),
    ("MountVolume.", "FailedMount", POD),
    ("mount volumes", "FailedMount", POD),
    ("MapVolume.", "FailedMapVolume", POD),
    ("AttachVolume.Attach failed", "FailedAttachVolume", POD),
    ("Multi-Attach error", "FailedAttachVolume", POD),
    ("The node was low on resource", "Evicted", POD),
    ("failed to provision volume", "ProvisioningFailed", CLAIM),
    ("storageclass.storage.k8s.io", "ProvisioningFailed", CLAIM),
    ("for a volume to be created", "ExternalProvisioning", CLAIM),
    ("no persistent volumes available", "FailedBinding", CLAIM),
    ("Error creating: ", "FailedCreate", REPLICA_SET),
    ("reached the specified backoff limit", "BackoffLimitExceeded", JOB),
    ("Error syncing load balancer", "SyncLoadBalancerFailed", SERVICE),
    ("Error: ", "Failed", POD),
];

const BEFORE_START: &[&str] = &[
    "FailedScheduling",
    "FailedAttachVolume",
    "FailedMount",
    "FailedMapVolume",
    "FailedCreatePodSandBox",
    "NetworkNotReady",
    "FailedSync",
];

/// A sign of progress, and the warnings that it shows to be over.
const PROGRESS: [(&str, &[&str]); 9] = [
    ("Scheduled", &["FailedScheduling"]),
    ("SuccessfulAttachVolume", &["FailedScheduling", "FailedAttachVolume"]),
    ("Pulling", BEFORE_START),
    ("Pulled", BEFORE_START),
    ("Started", BEFORE_START),
    ("ProvisioningSucceeded", &["ProvisioningFailed", "ExternalProvisioning", "FailedBinding"]),
    ("SuccessfulCreate", &["FailedCreate"]),
    ("NodeReady", &["NodeNotReady"]),
    ("EnsuredLoadBalancer", &["SyncLoadBalancerFailed"]),
];

/// Takes out the errors that `kubectl` or `helm` printed, as a snapshot of their own.
pub(super) fn take_requests(snapshot: &mut Snapshot) -> Snapshot {
    let events = snapshot.events.extract_if(.., |event| event.object.kind == "Command").collect();
    Snapshot { at: snapshot.at, events, ..Snapshot::default() }
}

pub(super) fn name_reasons(snapshot: &mut Snapshot) {
    for event in snapshot.events.iter_mut().filter(|it| it.reason.is_empty() || it.object.kind.is_empty()) {
        let known = WORDING.iter().find(|(words, reason, _)| {
            if event.reason.is_empty() { event.message.contains(words) } else { event.reason == *reason }
        });
        if let Some((_, reason, kind)) = known {
            event.reason = (*reason).to_owned();
            if event.object.is_unnamed() || event.object.kind.is_empty() {
                event.object.kind = (*kind).to_owned();
            }
        } else if event.object.kind.is_empty() {
            // Most events are about pods.
            event.object.kind = POD.to_owned();
        }
    }
}

/// Leaves the events in order of time, and those of one time in the order of the text.
pub(super) fn drop_superseded(snapshot: &mut Snapshot) {
    snapshot.events.sort_by_key(|event| event.last);
    let mut later: BTreeMap<ObjectRef, Vec<Event>> = BTreeMap::new();
    let mut kept = Vec::new();
    for event in std::mem::take(&mut snapshot.events).into_iter().rev() {
        let progress = later.entry(event.object.clone()).or_default();
        if progress.iter().any(|sign| answers(sign, &event)) {
            continue;
        }
        let is_new_sign =
            progress.iter().all(|sign| sign.reason != event.reason || sign.container != event.container);
        if is_new_sign && PROGRESS.iter().any(|(reason, _)| *reason == event.reason) {
            progress.push(event.clone());
        }
        kept.push(event);
    }
    snapshot.events = kept.into_iter().rev().collect();
}

fn answers(sign: &Event, warning: &Event) -> bool {
    let is_listed =
        |(reason, over): &(&str, &[&str])| *reason == sign.reason && over.contains(&warning.reason.as_str());
    let has_started =
        sign.reason == "Started" && sign.container == warning.container && warning.reason == "Failed";
    // A controller may create some of its pods in the moment that it is refused the rest.
    let is_later = sign.last > warning.last || sign.reason != "SuccessfulCreate";
    sign.object_uid == warning.object_uid && is_later && (has_started || PROGRESS.iter().any(is_listed))
}

/// Pasted times are rounded, so of an object's events at one time, each is made a nanosecond later than the last.
pub(super) fn break_ties(snapshot: &mut Snapshot) {
    let mut ties: BTreeMap<(ObjectRef, Timestamp), u64> = BTreeMap::new();
    for event in &mut snapshot.events {
        let earlier = ties.entry((event.object.clone(), event.last)).or_default();
        event.last = event.last.plus(Duration::from_nanos(*earlier % 1000));
        *earlier += 1;
    }
}

/// Undoes [`break_ties`]. No event's own time is finer than a microsecond.
pub(super) fn restore_times(incident: &mut Incident) {
    for evidence in incident.cause.evidence.iter_mut().filter(|it| it.source == EvidenceSource::Event) {
        let added = evidence.at.subsec_nanosecond().unsigned_abs() % 1000;
        evidence.at = evidence.at.minus(Duration::from_nanos(added.into()));
    }
}
