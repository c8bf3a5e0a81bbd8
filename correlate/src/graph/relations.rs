//! Who owns, runs on, mounts and selects whom.

use keelwatch_model::object::Detail;
use keelwatch_model::{Labels, Object, ObjectRef, Timestamp, kind};

use super::{Graph, Place, Tag};

/// Owner references can form a cycle.
const DEEPEST_OWNERSHIP: usize = 4;
pub(super) const TEMPLATE_HASH: &str = "pod-template-hash";

pub(crate) fn selects(selector: &Labels, labels: &Labels) -> bool {
    selector.iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// The UIDs that a name or message holds.
pub(crate) fn uids_in(text: &str) -> impl Iterator<Item = &str> {
    const SHAPE: &[u8] = b"00000000-0000-0000-0000-000000000000";
    let fits = |(byte, shape): (&u8, &u8)| {
        if *shape == b'-' { byte == shape } else { matches!(byte, b'0'..=b'9' | b'a'..=b'f') }
    };
    let starts = text.as_bytes().windows(SHAPE.len()).enumerate();
    starts
        .filter(move |(_, bytes)| bytes.iter().zip(SHAPE).all(fits))
        .filter_map(|(at, _)| text.get(at..at + SHAPE.len()))
}

impl Graph {
    /// The workload that a person would edit, or the object itself if it belongs to none.
    pub fn top(&self, id: &ObjectRef) -> ObjectRef {
        let mut top = id;
        for _ in 0..DEEPEST_OWNERSHIP {
            if ![kind::POD, kind::REPLICA_SET, kind::JOB].contains(&top.kind.as_str()) {
                break;
            }
            let Some(owner) = self.owner(top) else { break };
            match top.kind.as_str() {
                kind::POD
                    if owner.kind == kind::REPLICA_SET
                        && self.store.find(owner).is_none()
                        && let Some(name) = self.object(top).and_then(|pod| deployment_name(pod, owner)) =>
                {
                    return ObjectRef::new(kind::DEPLOYMENT, &id.namespace, name);
                }
                // A static pod is owned by its node.
                kind::POD if owner.kind != kind::NODE => top = owner,
                kind::REPLICA_SET => top = owner,
                kind::JOB if owner.kind == kind::CRON_JOB => top = owner,
                _ => break,
            }
        }
        top.clone()
    }

    pub fn owner(&self, id: &ObjectRef) -> Option<&ObjectRef> {
        self.brief(id)?.owner.as_ref()
    }

    pub fn children<'a>(&'a self, id: &ObjectRef) -> impl Iterator<Item = &'a ObjectRef> + use<'a> {
        self.tagged(Tag::OwnedBy(id)).map(|place| self.id(place))
    }

    /// Recently deleted pods are included.
    pub fn pods_of(&self, id: &ObjectRef) -> Vec<ObjectRef> {
        match id.kind.as_str() {
            kind::POD => vec![id.clone()],
            kind::NODE | kind::CLAIM | kind::NAMESPACE => {
                self.in_order(self.pod_places(id)).map(|place| self.id(place).clone()).collect()
            }
            _ => {
                let family = self.children(id).flat_map(|child| self.children(child).chain([child]));
                family.filter(|member| member.kind == kind::POD).cloned().collect()
            }
        }
    }

    /// The known ones of [`Graph::pods_of`], in no order.
    pub(super) fn pod_places<'a>(&'a self, id: &'a ObjectRef) -> Box<dyn Iterator<Item = Place> + 'a> {
        match id.kind.as_str() {
            kind::POD => Box::new(self.store.find(id).into_iter()),
            kind::NODE | kind::CLAIM => Box::new(self.members(Tag::Uses(&id.kind, &id.namespace, &id.name))),
            kind::NAMESPACE => Box::new(self.places_of_kind(kind::POD, Some(&id.name))),
            _ => {
                let with_children = |child| self.members(Tag::OwnedBy(self.id(child))).chain([child]);
                let family = self.members(Tag::OwnedBy(id)).flat_map(with_children);
                Box::new(family.filter(|&member| self.id(member).kind == kind::POD))
            }
        }
    }

    pub fn node_of(&self, id: &ObjectRef) -> Option<ObjectRef> {
        if id.kind == kind::NODE {
            return Some(id.clone());
        }
        Some(ObjectRef::cluster_scoped(kind::NODE, self.object(id)?.pod()?.node.as_ref()?))
    }

    pub fn claims_of(&self, id: &ObjectRef) -> Vec<ObjectRef> {
        match self.object(id).map(|object| &object.detail) {
            Some(Detail::Pod(pod)) => {
                pod.claims.iter().map(|name| ObjectRef::new(kind::CLAIM, &id.namespace, name)).collect()
            }
            Some(Detail::Volume(volume)) => volume.claim.iter().cloned().collect(),
            _ if id.kind == kind::STORAGE_CLASS => {
                let pending =
                    self.troubled().filter(|object| object.claim().is_some()).map(|claim| &claim.id);
                pending.filter(|claim| self.class_of(claim).as_ref() == Some(id)).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn volume_of(&self, claim: &ObjectRef) -> Option<ObjectRef> {
        Some(ObjectRef::cluster_scoped(kind::VOLUME, self.object(claim)?.claim()?.volume.as_ref()?))
    }

    pub fn class_of(&self, id: &ObjectRef) -> Option<ObjectRef> {
        let class = match &self.object(id)?.detail {
            Detail::Claim(claim) => claim.class.as_ref(),
            Detail::Volume(volume) => volume.class.as_ref(),
            _ => None,
        };
        class.filter(|name| !name.is_empty()).map(|name| ObjectRef::cluster_scoped(kind::STORAGE_CLASS, name))
    }

    pub fn provisioner_name(&self, id: &ObjectRef) -> Option<&str> {
        let asked = self.object(id)?.claim().and_then(|claim| claim.provisioner.as_deref());
        asked.or_else(|| match &self.object(&self.class_of(id)?)?.detail {
            Detail::StorageClass(class) => Some(&class.provisioner),
            _ => None,
        })
    }

    /// The pods and ReplicaSets that a Service selects. A ReplicaSet stands for pods it could not create.
    pub fn selected_by(&self, service: &ObjectRef) -> impl Iterator<Item = &ObjectRef> {
        self.in_order(self.selected_places(service)).map(|place| self.id(place))
    }

    /// The same, with the first pod standing for those that are like it.
    pub fn sample_selected_by(&self, service: &ObjectRef) -> Vec<&Object> {
        self.unalike(self.selected_places(service)).collect()
    }

    /// Since when the Service has had a ready pod, by those that are ready now.
    pub fn served_since(&self, service: &ObjectRef) -> Option<Timestamp> {
        let ready =
            self.selected_places(service).into_iter().filter(|&place| self.store.brief(place).is_ready);
        ready.map(|place| self.readiness_since(self.id(place))).min().flatten()
    }

    /// The running pods of a namespace, with the first standing for those that are like it.
    pub fn sample_running_in<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Object> {
        let pods = self.places_of_kind(kind::POD, Some(namespace));
        self.unalike(pods.filter(|&place| self.store.brief(place).is_running))
    }

    fn selected_places(&self, service: &ObjectRef) -> Vec<Place> {
        let selector =
            self.existing(service).and_then(Object::service).into_iter().flat_map(|it| &it.selector);
        let tags = selector.map(|(key, value)| self.store.key(Tag::Label(&service.namespace, key, value)));
        self.store.with_all(&tags.collect::<Vec<_>>())
    }

    /// `None` when the Service has no endpoint slice that we know of.
    pub fn ready_endpoints(&self, service: &ObjectRef) -> Option<u32> {
        let slices = self.members(Tag::Uses(&service.kind, &service.namespace, &service.name));
        let counts =
            slices.filter(|&place| self.exists_at(place)).filter_map(|place| match &self.at(place).detail {
                Detail::EndpointSlice(slice) => Some(slice.ready),
                _ => None,
            });
        counts.reduce(u32::saturating_add)
    }

    pub fn webhook_service(&self, webhook: &str) -> Option<ObjectRef> {
        let all = [kind::MUTATING_WEBHOOKS, kind::VALIDATING_WEBHOOKS].map(|kind| self.of_kind(kind, None));
        all.into_iter().flatten().find_map(|object| match &object.detail {
            Detail::Webhooks(hooks) => {
                hooks.webhooks.iter().find(|hook| hook.name == webhook)?.service.clone()
            }
            _ => None,
        })
    }
}

/// A Deployment's name, from a pod whose ReplicaSet is not known.
fn deployment_name<'a>(pod: &Object, owner: &'a ObjectRef) -> Option<&'a str> {
    let hash = pod.labels.get(TEMPLATE_HASH)?;
    owner.name.strip_suffix(hash)?.strip_suffix('-')
}
