//! Which workloads a Service is for, and who is told to call it.

use std::collections::BTreeMap;

use keelwatch_model::object::Call;
use keelwatch_model::{Object, ObjectRef, kind};

use super::{Graph, Tag, selects};

const SERVED_KINDS: [&str; 3] = [kind::DEPLOYMENT, kind::STATEFUL_SET, kind::DAEMON_SET];

impl Graph {
    /// The workloads whose pods the Service would select, whether or not they have any.
    pub fn workloads_behind(&self, service: &ObjectRef) -> Vec<&Object> {
        let Some(service) = self.existing(service) else { return Vec::new() };
        let workloads = SERVED_KINDS.iter().flat_map(|kind| self.of_kind(kind, Some(&service.id.namespace)));
        workloads.filter(|workload| is_in_front_of(service, workload)).collect()
    }

    pub fn services_of<'a>(&'a self, workload: &'a Object) -> Vec<&'a Object> {
        let services = self.of_kind(kind::SERVICE, Some(&workload.id.namespace));
        services.filter(|service| is_in_front_of(service, workload)).collect()
    }

    /// The running pods whose environment names the Service.
    pub fn calls_to(&self, service: &ObjectRef) -> Vec<(&Object, &Call)> {
        let pods = self.tagged(&Tag::Calls(service.name.clone())).filter_map(|id| self.running_pod(id));
        let calls = pods
            .flat_map(|pod| pod.containers().iter().flat_map(|it| &it.calls).map(move |call| (pod, call)));
        calls
            .filter(|(pod, call)| self.answering(&call.host, &pod.id.namespace).as_ref() == Some(service))
            .collect()
    }

    /// For each workload that is given any address, its newest running pod.
    pub fn callers(&self) -> impl Iterator<Item = &Object> {
        let mut newest: BTreeMap<ObjectRef, &Object> = BTreeMap::new();
        let pods = self
            .of_kind(kind::POD, None)
            .filter(|pod| pod.containers().iter().any(|it| !it.calls.is_empty()));
        for pod in pods.filter(|pod| self.running_pod(&pod.id).is_some()) {
            let known = newest.entry(self.top(&pod.id)).or_insert(pod);
            if pod.created > known.created {
                *known = pod;
            }
        }
        newest.into_values()
    }
}

fn is_in_front_of(service: &Object, workload: &Object) -> bool {
    let Some((spec, template)) = service.service().zip(workload.workload()) else { return false };
    // Tables show neither a selector nor labels, which leaves the name to go by.
    if (service.partial && spec.selector.is_empty()) || (workload.partial && template.pod_labels.is_empty()) {
        return service.id.name == workload.id.name;
    }
    !spec.selector.is_empty() && selects(&spec.selector, &template.pod_labels)
}
