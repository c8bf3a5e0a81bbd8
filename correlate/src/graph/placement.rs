//! What keeps an unscheduled pod off the nodes that its node selector allows.

use std::collections::BTreeSet;

use keelwatch_model::object::{Pod, Taint};
use keelwatch_model::{Object, ObjectRef};

use super::{Graph, Key, Tag, selects};

/// Taints that Kubernetes puts on a node for its state, as opposed to an administrator's choice.
const STATE_TAINTS: [&str; 2] = ["node.kubernetes.io/", "node.cloudprovider.kubernetes.io/"];
const ROLE_TAINTS: &str = "node-role.kubernetes.io/";
const TAINTS_SHOWN: usize = 3;

impl Graph {
    /// The nodes that turn the pod away only because of their state.
    pub fn candidate_nodes(&self, pod: &ObjectRef) -> Vec<ObjectRef> {
        let barred = self.barriers(pod).filter(|(_, taints)| !taints.is_empty() && are_for_state(taints));
        barred.map(|(node, _)| node.id.clone()).collect()
    }

    /// Pods that agree in this have the same candidate nodes.
    pub fn likeness(&self, pod: &ObjectRef) -> Option<Key> {
        self.brief(pod).map(|it| it.likeness)
    }

    pub fn cordoned_candidate(&self, pod: &ObjectRef) -> Option<&ObjectRef> {
        let is_cordoned = |node: &Object| node.node().is_some_and(|node| node.unschedulable);
        self.barriers(pod)
            .find(|(node, taints)| is_cordoned(node) && are_for_state(taints))
            .map(|(node, _)| &node.id)
    }

    /// As `kubectl taint` spells them. The control plane's are named only if there is no other.
    pub fn untolerated_taints(&self, pod: &ObjectRef) -> String {
        let spell = |taint: &Taint| match taint.value.as_str() {
            "" => format!("{}:{}", taint.key, taint.effect),
            value => format!("{}={value}:{}", taint.key, taint.effect),
        };
        let all: BTreeSet<String> = self.barriers(pod).flat_map(|(_, taints)| taints).map(spell).collect();
        let (of_role, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.starts_with(ROLE_TAINTS));
        let mut shown = if others.is_empty() { of_role } else { others };
        shown.truncate(TAINTS_SHOWN);
        shown.join(", ")
    }

    /// Each cordoned or tainted node that the pod selects, with the taints that it does not tolerate there.
    fn barriers(&self, id: &ObjectRef) -> impl Iterator<Item = (&Object, Vec<&Taint>)> {
        let waiting = self.object(id).and_then(Object::pod).filter(|pod| pod.node.is_none());
        waiting.into_iter().flat_map(|pod| {
            let nodes = self
                .tagged(Tag::Restricted)
                .map(|place| self.at(place))
                .filter(|node| selects(&pod.node_selector, &node.labels));
            nodes.map(|node| {
                let taints = node.node().into_iter().flat_map(|node| &node.taints);
                (node, taints.filter(|taint| bars(taint, pod)).collect())
            })
        })
    }
}

fn are_for_state(taints: &[&Taint]) -> bool {
    taints.iter().all(|taint| STATE_TAINTS.iter().any(|prefix| taint.key.starts_with(prefix)))
}

fn bars(taint: &Taint, pod: &Pod) -> bool {
    let tolerated = pod.tolerations.iter().any(|toleration| {
        (toleration.key.is_empty() || toleration.key == taint.key)
            && (toleration.effect.is_empty() || toleration.effect == taint.effect)
            && toleration.value.as_ref().is_none_or(|value| *value == taint.value)
    });
    taint.effect != "PreferNoSchedule" && !tolerated
}
