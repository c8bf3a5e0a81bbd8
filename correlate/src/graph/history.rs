//! The little of an object's past that matters: its last rollout, and how long its failed runs lasted.

use std::time::Duration;

use keelwatch_model::{Labels, Object, ObjectRef, Rollout, Timestamp, kind};
use serde::{Deserialize, Serialize};

use super::{Entry, Graph};
use crate::time::{Moment, minutes, seconds};

/// The kubelet forgets its back-off after a run of this length, and so does keelwatch.
const LONGEST_LOOP: Duration = minutes(10);
/// The kubelet's longest back-off, with some slack.
const LONGEST_PAUSE: Duration = minutes(6);
const SHORT_RUN: Duration = minutes(1);
const RUNS_KEPT: usize = 3;

/// A pod's recent failed runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Runs {
    last_end: Option<Timestamp>,
    /// The seconds that each lasted, of those that followed another failure.
    lengths: Vec<u64>,
}

impl Runs {
    pub(super) fn is_empty(&self) -> bool {
        self.last_end.is_none()
    }

    /// How long the pod must stay up to show that it is not just between crashes.
    pub fn proof(&self) -> Duration {
        let longest = self.lengths.iter().max();
        longest.map_or(Duration::ZERO, |length| seconds(length * 3 / 2 + 30).min(LONGEST_LOOP + seconds(30)))
    }

    pub fn are_short(&self) -> bool {
        self.lengths.iter().max().is_some_and(|&longest| seconds(longest) <= SHORT_RUN)
    }

    fn note(&mut self, object: &Object) {
        // Its containers are being stopped, which says nothing of how long they would have run.
        if object.deleting.is_some() {
            return;
        }
        let containers = object.containers().iter();
        for (restart, ended) in containers.filter(|container| !container.init).filter_map(|c| c.last_ended())
        {
            let (Some(started), Some(finished)) = (ended.started, ended.finished) else { continue };
            if self.last_end.is_some_and(|last| finished <= last) {
                continue;
            }
            let length = finished.past(started);
            let follows = self.last_end.map_or(restart > 0, |last| started.past(last) <= LONGEST_PAUSE);
            if follows && length <= LONGEST_LOOP {
                self.lengths.push(length.as_secs());
                self.lengths.drain(..self.lengths.len().saturating_sub(RUNS_KEPT));
            } else {
                self.lengths.clear();
            }
            self.last_end = Some(finished);
        }
    }
}

impl Entry {
    pub(super) fn first_sight(object: &Object, now: Timestamp) -> Self {
        let mut runs = Runs::default();
        runs.note(object);
        Self { object: object.clone(), first_seen: now, gone: None, rollout: None, runs, set_aside: None }
    }

    /// Moves on to a later state of the same object, and gives the one before.
    pub(super) fn advance(&mut self, object: &Object, now: Timestamp) -> Object {
        self.runs.note(object);
        let changed =
            self.object.workload().zip(object.workload()).filter(|(old, new)| old.template != new.template);
        let rollout = changed.and_then(|(old, new)| rollout(&object.id, now, &old.images, &new.images));
        self.set_aside = self.set_aside.and(Some(now));
        self.rollout = rollout.or(self.rollout.take());
        std::mem::replace(&mut self.object, object.clone())
    }
}

impl Graph {
    /// The workload's latest rollout. One from before keelwatch started is read from its ReplicaSets.
    pub fn last_rollout(&self, workload: &ObjectRef) -> Option<Rollout> {
        let entry = self.entry(workload)?;
        entry.rollout.clone().or_else(|| {
            let sets =
                self.children(workload).filter(|id| id.kind != kind::POD).filter_map(|id| self.object(id));
            let mut sets: Vec<_> = sets.filter_map(|set| Some((set.created?, set.workload()?))).collect();
            sets.retain(|(_, set)| set.desired.is_some());
            sets.sort_by_key(|(created, _)| *created);
            let [.., (_, old), (at, new)] = sets[..] else { return None };
            // After a rollback the newest ReplicaSet is not the current one.
            rollout(workload, at, &old.images, &new.images).filter(|_| new.desired != Some(0))
        })
    }
}

fn rollout(workload: &ObjectRef, at: Timestamp, old: &Labels, new: &Labels) -> Option<Rollout> {
    let pairs = || new.iter().filter_map(|(container, image)| Some((container, old.get(container)?, image)));
    let (container, old_image, new_image) =
        pairs().find(|(_, old, new)| old != new).or_else(|| pairs().next())?;
    Some(Rollout {
        at,
        workload: workload.clone(),
        container: container.clone(),
        old_image: old_image.clone(),
        new_image: new_image.clone(),
    })
}
