//! Reverse look-ups over the graph. They are derived from the objects and never stored.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::RandomState;
use keelwatch_model::object::{Detail, Pod};
use keelwatch_model::{Object, ObjectRef, kind};

use super::store::Place;
use super::{Entry, crowd, health, relations, wiring};
use crate::hash::{HashMap, HashSet};

/// What objects are looked up by, and so what a conclusion about them can rest on.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Tag<'a> {
    Uid(&'a str),
    Ip(&'a str),
    OwnedBy(&'a ObjectRef),
    /// A pod's node and claims, and an endpoint slice's Service: the kind, namespace and name.
    Uses(&'a str, &'a str, &'a str),
    /// The namespace and name of a Service that a running pod's environment may mean.
    Calls(&'a str, &'a str),
    /// A running pod that is given any address, by its family.
    Caller(Key),
    /// The namespace and a label of a pod or ReplicaSet.
    Label(&'a str, &'a str, &'a str),
    /// The namespace and a label of the pod template of a workload that a Service may be for.
    PodLabel(&'a str, &'a str, &'a str),
    /// A Service's name, in whatever namespace.
    Named(&'a str),
    /// A volume that no claim has.
    Free,
    /// A node that is cordoned or has a taint.
    Restricted,
    Troubled,
    /// A failing pod that the rules read, and one that they do not: all, and by how they fail.
    Followed(Option<Key>),
    SetAside(Option<Key>),
    Muted,
    Gone,

    // These have no members, and only name something that can change.
    Object(&'a ObjectRef),
    /// Which objects of a kind exist, in one namespace or in all.
    Kind(&'a str, Option<&'a str>),
    Listings,
}

/// Stands for a tag, in a tenth of the memory. The seed is random, so no name can be chosen to collide, and
/// the chance that any two of a million do is one in 30 million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(u64);

/// Most keys are UIDs and addresses, with one member each, so those have a table with smaller entries.
#[derive(Default)]
pub(super) struct Index {
    seed: RandomState,
    single: HashMap<Key, Place>,
    shared: HashMap<Key, HashSet<Place>>,
}

impl Index {
    pub fn key(&self, of: impl Hash) -> Key {
        Key(self.seed.hash_one(of))
    }

    /// In no order.
    pub fn get(&self, key: Key) -> impl Iterator<Item = Place> {
        let many = self.shared.get(&key);
        let one = if many.is_none() { self.single.get(&key) } else { None };
        one.into_iter().chain(many.into_iter().flatten()).copied()
    }

    pub fn count(&self, key: Key) -> usize {
        self.shared.get(&key).map_or_else(|| usize::from(self.single.contains_key(&key)), HashSet::len)
    }

    pub fn add(&mut self, key: Key, place: Place) {
        if let Some(places) = self.shared.get_mut(&key) {
            places.insert(place);
        } else if let Some(first) = self.single.insert(key, place).filter(|&first| first != place) {
            self.single.remove(&key);
            self.shared.insert(key, [first, place].into_iter().collect());
        }
    }

    pub fn remove(&mut self, key: Key, place: Place) {
        match self.shared.get_mut(&key) {
            Some(places) if places.len() > 1 => {
                places.remove(&place);
                // Going through a set takes as long as its room.
                if places.len() * 8 < places.capacity() {
                    places.shrink_to_fit();
                }
            }
            Some(_) => drop(self.shared.remove(&key)),
            None => drop(self.single.remove(&key)),
        }
    }

    /// Objects of one family belong to the same top-level workload, whatever else the graph holds.
    pub fn family(&self, object: &Object) -> Key {
        match &object.owner {
            Some(owner) if object.id.kind == kind::POD && owner.kind != kind::NODE => {
                self.key((&object.id.namespace, owner, object.labels.get(relations::TEMPLATE_HASH)))
            }
            _ => self.key(&object.id),
        }
    }

    /// In order, and each once.
    pub fn keys_of(&self, entry: &Entry, family: Key) -> Box<[Key]> {
        let mut keys = Vec::with_capacity(32);
        let mut add = |tag: Tag<'_>| keys.push(self.key(tag));
        lasting_tags(&entry.object, &mut add);
        match entry.gone {
            Some(_) => add(Tag::Gone),
            None => present_tags(&entry.object, family, &mut add),
        }
        if let Some(manner) = crowd::manner(&entry.object, self, family).filter(|_| entry.gone.is_none()) {
            let tag = if entry.set_aside.is_some() { Tag::SetAside } else { Tag::Followed };
            [None, Some(manner)].map(tag).into_iter().for_each(add);
        }
        keys.sort_unstable();
        keys.dedup();
        keys.as_slice().into()
    }
}

fn lasting_tags(object: &Object, add: &mut impl FnMut(Tag<'_>)) {
    let home = object.id.namespace.as_str();
    object.uid.iter().for_each(|uid| add(Tag::Uid(uid)));
    object.owner.iter().for_each(|owner| add(Tag::OwnedBy(owner)));
    match &object.detail {
        Detail::Pod(pod) => {
            pod.node.iter().for_each(|node| add(Tag::Uses(kind::NODE, "", node)));
            pod.claims.iter().for_each(|claim| add(Tag::Uses(kind::CLAIM, home, claim)));
        }
        Detail::EndpointSlice(slice) => add(Tag::Uses(kind::SERVICE, home, &slice.service)),
        _ => {}
    }
    if object.annotations.get("keelwatch.io/mute").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        add(Tag::Muted);
    }
}

/// Those of an object that exists.
fn present_tags(object: &Object, family: Key, add: &mut impl FnMut(Tag<'_>)) {
    let (kind, home) = (object.id.kind.as_str(), object.id.namespace.as_str());
    if [kind::POD, kind::REPLICA_SET].contains(&kind) {
        object.labels.iter().for_each(|(key, value)| add(Tag::Label(home, key, value)));
    }
    match &object.detail {
        // The address of a finished pod may already belong to another.
        Detail::Pod(pod) if !health::is_finished(object) => {
            pod.ips.iter().for_each(|ip| add(Tag::Ip(ip)));
            if health::is_running(object) {
                call_tags(pod, home, family, add);
            }
        }
        Detail::Service(service) => {
            add(Tag::Named(&object.id.name));
            service.ips.iter().for_each(|ip| add(Tag::Ip(ip)));
        }
        Detail::Volume(volume) if volume.phase == "Available" => add(Tag::Free),
        Detail::Workload(workload) if wiring::SERVED_KINDS.contains(&kind) => {
            workload.pod_labels.iter().for_each(|(key, value)| add(Tag::PodLabel(home, key, value)));
        }
        _ => {}
    }
    if health::is_restricted(object) {
        add(Tag::Restricted);
    }
    if health::is_troubled(object) {
        add(Tag::Troubled);
    }
}

fn call_tags(pod: &Pod, home: &str, family: Key, add: &mut impl FnMut(Tag<'_>)) {
    for call in pod.containers.iter().flat_map(|container| &container.calls) {
        add(Tag::Caller(family));
        let mut labels = call.host.split('.').take_while(|label| *label != "svc");
        let Some(name) = labels.next() else { continue };
        match (labels.next(), labels.next()) {
            (None, _) => add(Tag::Calls(home, name)),
            (Some(second), None) if second == name => {
                [home, second].map(|it| Tag::Calls(it, name)).into_iter().for_each(&mut *add)
            }
            (Some(namespace), None) | (_, Some(namespace)) => add(Tag::Calls(namespace, name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_index_agrees_with_a_plain_set_and_keeps_nothing_of_what_left() {
        let (mut rng, mut index) = (fastrand::Rng::with_seed(1), Index::default());
        let mut plain = [const { BTreeSet::new() }; 3];
        for _ in 0..2000 {
            let (number, place) = (rng.usize(..plain.len()), rng.u32(..3));
            let (key, members) = (index.key(number), &mut plain[number]);
            if rng.bool() {
                members.insert(place);
                index.add(key, place);
            } else if members.remove(&place) {
                index.remove(key, place);
            }
            assert_eq!(index.get(key).collect::<BTreeSet<_>>(), *members);
            assert_eq!(index.count(key), members.len());
            let in_use = plain.iter().filter(|members| !members.is_empty()).count();
            assert_eq!(index.single.len() + index.shared.len(), in_use);
        }
    }
}
