//! Reverse look-ups over the graph. They are derived from the objects and never stored.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::object::Detail;
use keelwatch_model::{ObjectRef, kind};

use super::{Entry, health};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tag {
    Uid(String),
    Ip(String),
    OwnedBy(ObjectRef),
    /// A pod's node and claims, and an endpoint slice's Service.
    Uses(ObjectRef),
    /// The first label of a host in a pod's environment.
    Calls(String),
    Troubled,
    Gone,
}

#[derive(Default)]
pub(super) struct Index(BTreeMap<Tag, BTreeSet<ObjectRef>>);

impl Index {
    pub fn get(&self, tag: &Tag) -> Option<&BTreeSet<ObjectRef>> {
        self.0.get(tag)
    }

    pub fn add(&mut self, entry: &Entry) {
        for tag in tags(entry) {
            self.0.entry(tag).or_default().insert(entry.object.id.clone());
        }
    }

    pub fn remove(&mut self, entry: &Entry) {
        for tag in tags(entry) {
            if self.0.get_mut(&tag).is_some_and(|ids| ids.remove(&entry.object.id) && ids.is_empty()) {
                self.0.remove(&tag);
            }
        }
    }
}

fn tags(entry: &Entry) -> Vec<Tag> {
    let object = &entry.object;
    let neighbour = |kind: &str, name: &String| Tag::Uses(ObjectRef::new(kind, &object.id.namespace, name));
    let mut tags: Vec<Tag> = object.uid.iter().cloned().map(Tag::Uid).collect();
    tags.extend(object.owner.iter().cloned().map(Tag::OwnedBy));
    let mut ips: &[String] = &[];
    match &object.detail {
        Detail::Pod(pod) => {
            tags.extend(pod.node.iter().map(|node| Tag::Uses(ObjectRef::cluster_scoped(kind::NODE, node))));
            tags.extend(pod.claims.iter().map(|claim| neighbour(kind::CLAIM, claim)));
            let calls = pod.containers.iter().flat_map(|container| &container.calls);
            tags.extend(
                calls.filter_map(|call| call.host.split('.').next()).map(|name| Tag::Calls(name.into())),
            );
            ips = &pod.ips;
        }
        Detail::Service(service) => ips = &service.ips,
        Detail::EndpointSlice(slice) => tags.push(neighbour(kind::SERVICE, &slice.service)),
        _ => {}
    }
    if entry.gone.is_some() {
        tags.push(Tag::Gone);
    } else if !health::is_finished(object) {
        // The address of a finished pod may already belong to another.
        tags.extend(ips.iter().cloned().map(Tag::Ip));
    }
    if entry.gone.is_none() && health::is_troubled(object) {
        tags.push(Tag::Troubled);
    }
    tags
}
