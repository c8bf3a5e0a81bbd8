//! Replicas that fail alike. In a storm a few are followed, and the rest are set aside and only counted.

use std::collections::BTreeSet;
use std::time::Duration;

use keelwatch_model::object::{Container, ContainerState};
use keelwatch_model::{Object, ObjectRef, Timestamp};

use super::index::{Index, Key};
use super::{Graph, Place, Tag, health};
use crate::hash::HashMap;
use crate::limits;
use crate::time::{Moment, minutes};

/// How often the retries of a pod that is set aside are written down.
const NOTED_EVERY: Duration = minutes(2);

/// The same for the pods of one family whose status shows the same failure, at any point of their retries.
/// `None` for a pod that is not failing, and for one with a claim, which can fail in ways of its own.
pub(super) fn manner(object: &Object, index: &Index, family: Key) -> Option<Key> {
    let is_failing = health::is_running(object) && health::is_troubled(object);
    let pod = object.pod().filter(|pod| is_failing && pod.claims.is_empty())?;
    let containers = pod.containers.iter().fold(family, |before, it| {
        let ended = it.last_ended().map(|(_, ended)| (&ended.reason, ended.exit_code));
        index.key((before, it.ready, waits_for(it), ended))
    });
    Some(index.key((containers, pod.is_scheduled(), &pod.phase, &pod.reason, &object.annotations)))
}

fn waits_for(container: &Container) -> &str {
    match &container.state {
        ContainerState::Waiting { reason, .. } => match reason.as_str() {
            "CrashLoopBackOff" => "",
            "ErrImagePull" => "ImagePullBackOff",
            other => other,
        },
        _ => "",
    }
}

/// Whether two states of a pod differ in anything that it is found by, or that a person can edit.
fn is_rewired(old: &Object, new: &Object) -> bool {
    fn wiring(it: &Object) -> impl PartialEq {
        (&it.owner, &it.labels, it.pod().map(|pod| (&pod.node, &pod.ips)))
    }
    fn images(it: &Object) -> impl Iterator<Item = &String> {
        it.containers().iter().map(|container| &container.image)
    }
    wiring(old) != wiring(new) || images(old).ne(images(new))
}

impl Graph {
    /// Whether `new` is just one more turn of the retries of a pod that others stand for.
    pub(super) fn is_another_retry(&self, place: Place, new: &Object, now: Timestamp) -> bool {
        let old = self.store.entry(place);
        old.set_aside.is_some_and(|noted| now.past(noted) < NOTED_EVERY)
            && !is_rewired(&old.object, new)
            && self.manner_at(place) == self.store.manner(new)
            && self.has_stand_ins_at(place)
    }

    pub fn is_stormy(&self) -> bool {
        self.count(Tag::Followed(None)) + self.count(Tag::SetAside(None)) > limits::STORM
    }

    pub fn is_set_aside(&self, pod: &ObjectRef) -> bool {
        let tag = self.store.key(Tag::SetAside(None));
        self.store.count(tag) > 0 && self.brief(pod).is_some_and(|it| it.has(tag))
    }

    /// Whether enough other pods that fail as this one does are followed.
    pub fn has_stand_ins(&self, pod: &ObjectRef) -> bool {
        self.store.find(pod).is_some_and(|place| self.has_stand_ins_at(place))
    }

    /// `None` has the pod followed again.
    pub fn set_aside(&mut self, pod: &ObjectRef, since: Option<Timestamp>) {
        if let Some(place) = self.store.find(pod) {
            self.store.edit(place, |entry| entry.set_aside = since);
        }
    }

    /// The pods that are set aside with too few to stand for them, and have not changed since `before`.
    pub fn stranded(&self, before: Timestamp) -> Vec<ObjectRef> {
        let is_stranded = |&place: &Place| {
            self.store.entry(place).set_aside < Some(before) && !self.has_stand_ins_at(place)
        };
        let places = self.in_order(self.members(Tag::SetAside(None)).filter(is_stranded));
        places.map(|place| self.id(place).clone()).collect()
    }

    /// [`Graph::troubled`] without those that are set aside.
    pub fn troubled_and_followed(&self) -> impl Iterator<Item = &Object> {
        let aside = self.store.key(Tag::SetAside(None));
        let followed = self.members(Tag::Troubled).filter(|&place| !self.store.brief(place).has(aside));
        self.in_order(followed).map(|place| self.at(place))
    }

    /// How many these are, with the pods that they stand for.
    pub fn head_count(&self, objects: &BTreeSet<&ObjectRef>) -> usize {
        if self.count(Tag::SetAside(None)) == 0 {
            return objects.len();
        }
        let mut seen: HashMap<Key, [usize; 2]> = HashMap::default();
        for place in objects.iter().filter_map(|id| self.store.find(id)) {
            if let Some(manner) = self.manner_at(place) {
                let is_aside = self.store.entry(place).set_aside.is_some();
                seen.entry(manner).or_default()[usize::from(is_aside)] += 1;
            }
        }
        // What only one of the stand-ins shows says nothing of the rest.
        let others = seen.into_iter().map(|(manner, [followed, aside])| {
            let needed = self.count(Tag::Followed(Some(manner))).clamp(1, limits::STAND_INS);
            if followed >= needed { self.count(Tag::SetAside(Some(manner))) - aside } else { 0 }
        });
        objects.len() + others.sum::<usize>()
    }

    fn has_stand_ins_at(&self, place: Place) -> bool {
        let itself = usize::from(self.store.entry(place).set_aside.is_none());
        self.manner_at(place)
            .is_some_and(|it| self.count(Tag::Followed(Some(it))) >= limits::STAND_INS + itself)
    }

    fn manner_at(&self, place: Place) -> Option<Key> {
        self.store.manner(self.at(place)).filter(|_| self.exists_at(place))
    }

    fn count(&self, tag: Tag<'_>) -> usize {
        self.store.count(self.store.key(tag))
    }
}
