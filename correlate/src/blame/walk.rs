//! Takes a link's hops across the object graph, from a symptom to the facts at the far end.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use keelwatch_model::{ObjectRef, kind};

use super::{Suspect, provisioner};
use crate::catalogue::RuleId;
use crate::fact::Facts;
use crate::graph::{Health, is_ready, uids_in};
use crate::rule::{ClearedBy, Hop};
use crate::scene::Scene;

type Objects = Rc<[ObjectRef]>;

pub(super) struct Walker<'a> {
    pub scene: Scene<'a>,
    facts: &'a Facts,
    suspects: &'a [Suspect<'a>],
    at_object: BTreeMap<&'a ObjectRef, Vec<usize>>,
    /// Taken from the facts and not the graph, because an event can outlive all record of its object.
    named_after: BTreeMap<&'a str, BTreeSet<&'a ObjectRef>>,
    rules: BTreeSet<RuleId>,
    /// Each incident with each of its subjects.
    involved: BTreeSet<(&'a str, &'a ObjectRef)>,
    /// Many symptoms take the same steps.
    taken: RefCell<BTreeMap<(Hop, ObjectRef), Objects>>,
}

impl<'a> Walker<'a> {
    pub fn new(scene: Scene<'a>, facts: &'a Facts, suspects: &'a [Suspect<'a>]) -> Self {
        let mut at_object: BTreeMap<&ObjectRef, Vec<usize>> = BTreeMap::new();
        for (at, suspect) in suspects.iter().enumerate() {
            at_object.entry(&suspect.key.object).or_default().push(at);
        }
        let mut named_after: BTreeMap<&str, BTreeSet<&ObjectRef>> = BTreeMap::new();
        for &object in at_object.keys() {
            for uid in uids_in(&object.name) {
                named_after.entry(uid).or_default().insert(object);
            }
        }
        let rules = suspects.iter().map(|suspect| suspect.rule_id).collect();
        let involved = suspects
            .iter()
            .filter_map(|it| Some((it.fact.membership.as_ref()?.incident.as_str(), &it.subject)))
            .collect();
        Self { scene, facts, suspects, at_object, named_after, rules, involved, taken: RefCell::default() }
    }

    pub fn has_any(&self, rules: &BTreeSet<RuleId>) -> bool {
        !self.rules.is_disjoint(rules)
    }

    /// A workload that is already in the symptom's incident is no newcomer, however new its pod.
    pub fn share_an_incident(&self, cause: &Suspect<'_>, symptom: &Suspect<'_>) -> bool {
        let incident = symptom.fact.membership.as_ref().map(|membership| membership.incident.as_str());
        incident.is_some_and(|incident| self.involved.contains(&(incident, &cause.subject)))
    }

    pub fn field(&self, suspect: &Suspect<'_>, name: &str) -> Option<String> {
        suspect.fields(self.scene, self.facts).get(name)
    }

    pub fn reach(&self, symptom: &Suspect<'_>, via: &[Hop]) -> Vec<usize> {
        let mut here: Objects = Rc::new([symptom.key.object.clone()]);
        for &hop in via {
            here = match (self.hop_by_text(symptom, hop), &here[..]) {
                (Some(named), _) => named.into(),
                (None, [only]) => self.hop(hop, only),
                (None, several) => {
                    let next: BTreeSet<_> =
                        several.iter().flat_map(|from| self.hop(hop, from).to_vec()).collect();
                    next.into_iter().collect()
                }
            };
        }
        here.iter().filter_map(|object| self.at_object.get(object)).flatten().copied().collect()
    }

    /// The hops that start from what the symptom says rather than from an object.
    fn hop_by_text(&self, symptom: &Suspect<'_>, hop: Hop) -> Option<Vec<ObjectRef>> {
        let fields = symptom.fields(self.scene, self.facts);
        Some(match hop {
            Hop::Address => {
                let answering = fields.addresses().into_iter().filter_map(|(_, answering)| answering);
                answering.filter(|id| *id != symptom.key.object).collect()
            }
            Hop::ClusterDns => self.scene.graph.cluster_dns(),
            Hop::Webhook => fields.webhook_service().into_iter().collect(),
            Hop::Registry => fields
                .get("registry")
                .map(|name| ObjectRef::cluster_scoped("Registry", name))
                .into_iter()
                .collect(),
            _ => return None,
        })
    }

    fn hop(&self, hop: Hop, from: &ObjectRef) -> Objects {
        let key = (hop, from.clone());
        let known = self.taken.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let next: Objects = self.neighbours(hop, from);
            self.taken.borrow_mut().insert(key, Rc::clone(&next));
            next
        })
    }

    fn neighbours(&self, hop: Hop, from: &ObjectRef) -> Objects {
        let graph = self.scene.graph;
        let found: Vec<ObjectRef> = match hop {
            Hop::Owner => graph.object(from).and_then(|object| object.owner.clone()).into_iter().collect(),
            Hop::Children => graph.children(from).cloned().collect(),
            Hop::Workload => vec![graph.top(from)],
            Hop::Pods => graph.pods_of(from),
            Hop::Replicas => match graph.top(from) {
                top if top == *from && from.kind == kind::POD => vec![top],
                top if top != *from && graph.running_pod(from).is_some() => {
                    return self.hop(Hop::Replicas, &top);
                }
                top if top != *from => self.hop(Hop::Replicas, &top).iter().chain([from]).cloned().collect(),
                top => {
                    graph.pods_of(&top).into_iter().filter(|pod| graph.running_pod(pod).is_some()).collect()
                }
            },
            Hop::Node => graph.node_of(from).into_iter().collect(),
            Hop::CandidateNodes => graph.candidate_nodes(from),
            Hop::Claims => graph.claims_of(from),
            Hop::Volume => graph.volume_of(from).into_iter().collect(),
            Hop::Class => graph.class_of(from).into_iter().collect(),
            Hop::Provisioner => {
                let failing = self.at_object.keys().filter(|id| graph.running_pod(id).is_some());
                let name = graph.provisioner_name(from).unwrap_or_default();
                failing.filter(|pod| provisioner::is_run_by(name, pod)).map(|&pod| pod.clone()).collect()
            }
            Hop::NamedAfter => {
                let uid = graph.object(from).and_then(|object| object.uid.as_deref());
                let of_claim = uids_in(&from.name).next().filter(|_| from.kind == kind::VOLUME);
                let named =
                    uid.into_iter().chain(of_claim).filter_map(|uid| self.named_after.get(uid)).flatten();
                named.filter(|&&id| id != from).map(|&id| id.clone()).collect()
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
            Hop::Address | Hop::ClusterDns | Hop::Webhook | Hop::Registry => Vec::new(),
        };
        found.into()
    }

    fn backends(&self, from: &ObjectRef) -> Vec<ObjectRef> {
        let graph = self.scene.graph;
        let behind = match from.kind.as_str() {
            kind::SERVICE => {
                let mut idle = graph.workloads_behind(from);
                idle.retain(|workload| graph.health(&workload.id) == Health::Removed);
                [graph.selected_by(from), idle].concat()
            }
            _ => graph.existing(from).into_iter().collect(),
        };
        // A pod that is ready only between crashes is not serving.
        let is_flapping = |id: &ObjectRef| {
            let mut facts = self.at_object.get(id).into_iter().flatten().map(|&at| &self.suspects[at]);
            facts.any(|suspect| suspect.rule.cleared_by() == ClearedBy::Stable && suspect.is_alive())
        };
        let is_serving = |id: &ObjectRef| graph.running_pod(id).is_some_and(is_ready) && !is_flapping(id);
        if behind.iter().any(|object| is_serving(&object.id)) {
            return Vec::new();
        }
        behind.into_iter().map(|object| object.id.clone()).collect()
    }
}
