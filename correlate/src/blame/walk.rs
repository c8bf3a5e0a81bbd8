//! Takes a link's hops across the object graph, from a symptom to the facts at the far end.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use keelwatch_model::{ObjectRef, kind};

use super::{Suspect, provisioner};
use crate::fact::Facts;
use crate::graph::{Health, Key, uids_in};
use crate::hash::{HashMap, HashSet};
use crate::rule::{ClearedBy, Hop};
use crate::scene::Scene;

/// In no order. Several objects are made into one of these once in a review, so their address names them.
pub(super) type Objects = Rc<[ObjectRef]>;

/// All that the end of a hop depends on.
#[derive(PartialEq, Eq, Hash)]
enum Start<'a> {
    Object(ObjectRef),
    Several(*const [ObjectRef]),
    PodLike(Option<Key>),
    Provisioner(Option<&'a str>),
    Anywhere,
}

pub(super) struct Walker<'a> {
    pub scene: Scene<'a>,
    facts: &'a Facts,
    pub suspects: &'a [Suspect<'a>],
    at_object: HashMap<&'a ObjectRef, Range<usize>>,
    /// Taken from the facts and not the graph, because an event can outlive all record of its object.
    named_after: OnceCell<HashMap<&'a str, Vec<&'a ObjectRef>>>,
    /// Each incident with each of its subjects.
    involved: OnceCell<HashSet<(&'a str, &'a ObjectRef)>>,
    /// Many symptoms take the same steps.
    taken: RefCell<HashMap<(Hop, Start<'a>), Objects>>,
}

impl<'a> Walker<'a> {
    /// The suspects of one object lie together.
    pub fn new(scene: Scene<'a>, facts: &'a Facts, suspects: &'a [Suspect<'a>]) -> Self {
        let mut at_object = HashMap::with_capacity_and_hasher(suspects.len(), Default::default());
        for (at, suspect) in suspects.iter().enumerate() {
            at_object.entry(&suspect.key.object).or_insert(at..at).end = at + 1;
        }
        let (named_after, involved, taken) = Default::default();
        Self { scene, facts, suspects, at_object, named_after, involved, taken }
    }

    /// A workload that is already in the symptom's incident is no newcomer, however new its pod.
    pub fn share_an_incident(&self, cause: &Suspect<'_>, symptom: &Suspect<'_>) -> bool {
        let pair = |it: &'a Suspect<'a>| Some((it.fact.membership.as_ref()?.incident.as_str(), &it.subject));
        let involved = || self.involved.get_or_init(|| self.suspects.iter().filter_map(pair).collect());
        symptom
            .fact
            .membership
            .as_ref()
            .is_some_and(|it| involved().contains(&(&it.incident, &cause.subject)))
    }

    pub fn field(&self, suspect: &Suspect<'_>, name: &str) -> Option<String> {
        suspect.fields(self.scene, self.facts).get(name)
    }

    pub fn suspects_at(&self, object: &ObjectRef) -> Range<usize> {
        self.at_object.get(object).cloned().unwrap_or_default()
    }

    /// Where the hops lead, in parts that may overlap.
    pub fn reach(&self, symptom: &Suspect<'_>, via: &[Hop]) -> Vec<Objects> {
        via.iter().fold(vec![alone(&symptom.key.object)], |here, &hop| match self.hop_by_text(symptom, hop) {
            Some(named) => named.iter().map(alone).collect(),
            None => self.step(hop, &here),
        })
    }

    /// The hops that start from what the symptom says rather than from an object.
    fn hop_by_text(&self, symptom: &Suspect<'_>, hop: Hop) -> Option<Vec<ObjectRef>> {
        let fields = symptom.fields(self.scene, self.facts);
        Some(match hop {
            Hop::Address => {
                let answering = fields.addresses().into_iter().filter_map(|(_, answering)| answering);
                answering.filter(|id| *id != symptom.key.object).collect()
            }
            Hop::ClusterDns => self.once(hop, Start::Anywhere, || self.scene.graph.cluster_dns()).to_vec(),
            Hop::Webhook => fields.webhook_service().into_iter().collect(),
            Hop::Registry => fields
                .get("registry")
                .map(|name| ObjectRef::cluster_scoped("Registry", name))
                .into_iter()
                .collect(),
            _ => return None,
        })
    }

    pub(super) fn step(&self, hop: Hop, here: &[Objects]) -> Vec<Objects> {
        let mut next = Vec::new();
        for part in here {
            match &part[..] {
                [only] => self.hop(hop, only, &mut next),
                several => next.push(self.once(hop, Start::Several(Rc::as_ptr(part)), || {
                    let mut parts = Vec::new();
                    several.iter().for_each(|from| self.hop(hop, from, &mut parts));
                    parts.sort_unstable_by_key(|part| part.as_ptr());
                    parts.dedup_by_key(|part| part.as_ptr());
                    let all: HashSet<&ObjectRef> = parts.iter().flat_map(|part| part.iter()).collect();
                    all.into_iter().cloned().collect()
                })),
            }
        }
        next.retain(|part| !part.is_empty());
        next
    }

    fn hop(&self, hop: Hop, from: &ObjectRef, next: &mut Vec<Objects>) {
        let graph = self.scene.graph;
        let start = match hop {
            Hop::Owner => return next.extend(graph.owner(from).map(alone)),
            Hop::Workload => return next.push(Rc::new([graph.top(from)])),
            Hop::Node => return next.extend(graph.node_of(from).as_ref().map(alone)),
            Hop::Replicas => {
                let top = graph.top(from);
                next.extend((top != *from && !graph.is_running(from)).then(|| alone(from)));
                return next.push(self.once(hop, Start::Object(top.clone()), || self.neighbours(hop, &top)));
            }
            Hop::CandidateNodes => Start::PodLike(graph.likeness(from)),
            Hop::Provisioner => Start::Provisioner(graph.provisioner_name(from)),
            Hop::Scheduler => Start::Anywhere,
            _ => Start::Object(from.clone()),
        };
        next.push(self.once(hop, start, || self.neighbours(hop, from)));
    }

    fn once(&self, hop: Hop, start: Start<'a>, find: impl FnOnce() -> Vec<ObjectRef>) -> Objects {
        let key = (hop, start);
        let known = self.taken.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found: Objects = find().into();
            self.taken.borrow_mut().insert(key, Rc::clone(&found));
            found
        })
    }

    fn neighbours(&self, hop: Hop, from: &ObjectRef) -> Vec<ObjectRef> {
        let graph = self.scene.graph;
        match hop {
            Hop::Children => graph.children(from).cloned().collect(),
            Hop::Pods => graph.pods_of(from),
            Hop::Replicas if from.kind == kind::POD => vec![from.clone()],
            Hop::Replicas => graph.running_pods(from).map(|(pod, _)| pod.clone()).collect(),
            Hop::CandidateNodes => graph.candidate_nodes(from),
            Hop::Claims => graph.claims_of(from),
            Hop::Volume => graph.volume_of(from).into_iter().collect(),
            Hop::Class => graph.class_of(from).into_iter().collect(),
            Hop::Provisioner => {
                let failing = self.at_object.keys().filter(|id| graph.is_running(id));
                let name = graph.provisioner_name(from).unwrap_or_default();
                failing.filter(|pod| provisioner::is_run_by(name, pod)).map(|&pod| pod.clone()).collect()
            }
            Hop::NamedAfter => {
                let uid = graph.object(from).and_then(|object| object.uid.as_deref());
                let of_claim = uids_in(&from.name).next().filter(|_| from.kind == kind::VOLUME);
                let named = uid.into_iter().chain(of_claim).filter_map(|uid| self.named_after().get(uid));
                named.flatten().filter(|&&id| id != from).map(|&id| id.clone()).collect()
            }
            Hop::Quotas => {
                graph.of_kind(kind::QUOTA, Some(&from.namespace)).map(|it| it.id.clone()).collect()
            }
            Hop::Scheduler => {
                let schedules =
                    |id: &&&ObjectRef| id.namespace.contains("kube-") && id.name.contains("kube-scheduler");
                self.at_object.keys().filter(schedules).map(|&pod| pod.clone()).collect()
            }
            Hop::Backends => self.backends(from),
            // These are taken before it comes to this.
            Hop::Owner | Hop::Workload | Hop::Node => Vec::new(),
            Hop::Address | Hop::ClusterDns | Hop::Webhook | Hop::Registry => Vec::new(),
        }
    }

    fn named_after(&self) -> &HashMap<&'a str, Vec<&'a ObjectRef>> {
        self.named_after.get_or_init(|| {
            let mut named: HashMap<_, Vec<_>> = HashMap::default();
            for &object in self.at_object.keys() {
                uids_in(&object.name).for_each(|uid| named.entry(uid).or_default().push(object));
            }
            named
        })
    }

    fn backends(&self, from: &ObjectRef) -> Vec<ObjectRef> {
        let graph = self.scene.graph;
        let mut behind: Vec<&ObjectRef> = match from.kind.as_str() {
            kind::SERVICE => graph.selected_by(from).collect(),
            _ => graph.existing(from).map(|object| &object.id).into_iter().collect(),
        };
        // A pod that is ready only between crashes is not serving.
        let is_flapping = |id: &ObjectRef| {
            let mut facts = self.suspects[self.suspects_at(id)].iter();
            facts.any(|suspect| suspect.rule.cleared_by() == ClearedBy::Stable && suspect.is_alive())
        };
        if behind.iter().any(|id| graph.is_serving(id) && !is_flapping(id)) {
            return Vec::new();
        }
        if from.kind == kind::SERVICE {
            let workloads = graph.workloads_behind(from).into_iter().map(|workload| &workload.id);
            behind.extend(workloads.filter(|id| graph.health(id) == Health::Removed));
        }
        behind.into_iter().cloned().collect()
    }
}

fn alone(object: &ObjectRef) -> Objects {
    Rc::new([object.clone()])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::clock::Clock;
    use crate::graph::tests::{NOW, for_each_random_graph};
    use crate::scene::Occasion;
    use crate::sources::Sources;
    use crate::{Catalogue, Settings};

    #[test]
    fn shared_steps_lead_where_each_object_would_go_alone() {
        use Hop::{Backends, CandidateNodes, Children, Claims, Node, Owner, Pods, Replicas, Workload};
        let hops = [Backends, CandidateNodes, Children, Claims, Node, Owner, Pods, Replicas, Workload];
        let catalogue = &Catalogue::load(&Settings::default(), "", &[]).unwrap();
        let (facts, clock, sources, mut reached) = (Facts::new(), &Clock::default(), &Sources::new(), 0);
        for_each_random_graph(|graph, rng| {
            let (cluster, shortlist, occasion) = ("", &[][..], Occasion::Routine);
            let scene = Scene { catalogue, graph, cluster, clock, sources, shortlist, now: NOW, occasion };
            let shared = Walker::new(scene, &facts, &[]);
            for start in graph.all() {
                let (mut parts, mut plain) = (vec![alone(&start.id)], BTreeSet::from([start.id.clone()]));
                for hop in (0..3).map(|_| hops[rng.usize(..hops.len())]) {
                    parts = shared.step(hop, &parts);
                    let afresh = |from| Walker::new(scene, &facts, &[]).step(hop, &[alone(from)]).concat();
                    plain = plain.iter().flat_map(afresh).collect();
                    assert_eq!(BTreeSet::from_iter(parts.concat()), plain, "{hop:?} from {}", start.id);
                    reached += usize::from(plain.len() > 1);
                }
            }
        });
        assert!(reached > 100, "{reached}");
    }
}
