//! What is known of an object without unpacking it.

use keelwatch_model::{Object, ObjectRef, Timestamp};

use super::index::{Index, Key};
use super::{Entry, health};

pub(super) struct Brief {
    pub id: ObjectRef,
    pub owner: Option<ObjectRef>,
    pub created: Option<Timestamp>,
    pub gone: Option<Timestamp>,
    /// A pod that exists, has not finished and is not being deleted.
    pub is_running: bool,
    pub is_ready: bool,
    /// See [`likeness`].
    pub likeness: Key,
    pub tags: Box<[Key]>,
}

impl Brief {
    pub fn of(entry: &Entry, index: &Index, family: Key) -> Self {
        let object = &entry.object;
        Self {
            id: object.id.clone(),
            owner: object.owner.clone(),
            created: object.created,
            gone: entry.gone,
            is_running: entry.gone.is_none() && health::is_running(object),
            is_ready: health::is_ready(object),
            likeness: likeness(object, index, family),
            tags: index.keys_of(entry, family),
        }
    }

    pub fn has(&self, tag: Key) -> bool {
        self.tags.contains(&tag)
    }
}

/// The same for pods that are wired and placed alike and are equally well, so that one can stand for the rest.
fn likeness(object: &Object, index: &Index, family: Key) -> Key {
    let Some(pod) = object.pod() else { return family };
    let wiring = (pod.containers.iter())
        .fold(family, |before, it| index.key((before, it.init, &it.ports, &it.probes, &it.calls)));
    let placement = (pod.node.is_some(), &pod.node_selector, &pod.tolerations);
    let state = (health::is_running(object), health::is_ready(object), object.partial, object.uid.is_some());
    index.key((wiring, placement, state, &object.labels))
}
