//! Whether an object is doing its job.

use keelwatch_model::object::{ContainerState, Detail, Workload};
use keelwatch_model::{Object, ObjectRef, Timestamp, kind};

use super::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Healthy,
    Unhealthy,
    /// Deleted or scaled to nothing.
    Removed,
    Unknown,
}

impl Health {
    fn of(healthy: bool) -> Self {
        if healthy { Self::Healthy } else { Self::Unhealthy }
    }
}

fn holds(object: &Object, condition: &str) -> bool {
    object.condition(condition).is_some_and(|condition| condition.status == Some(true))
}

/// For a pod or node.
pub(crate) fn is_ready(object: &Object) -> bool {
    holds(object, "Ready")
}

/// A pod that will never run again.
pub(crate) fn is_finished(object: &Object) -> bool {
    object.pod().is_some_and(|pod| matches!(pod.phase.as_str(), "Succeeded" | "Failed"))
}

/// A pod that has not finished and is not being deleted.
pub(super) fn is_running(object: &Object) -> bool {
    object.pod().is_some() && object.deleting.is_none() && !is_finished(object)
}

pub(super) fn is_restricted(object: &Object) -> bool {
    object.node().is_some_and(|node| node.unschedulable || !node.taints.is_empty())
}

pub(super) fn is_troubled(object: &Object) -> bool {
    object.deleting.is_some()
        || is_restricted(object)
        || (own_health(object) == Health::Unhealthy && !is_finished(object))
}

/// What the object's own status says.
fn own_health(object: &Object) -> Health {
    match &object.detail {
        _ if !shows_status(object) => Health::Unknown,
        Detail::Pod(pod) => Health::of(is_ready(object) || pod.phase == "Succeeded"),
        Detail::Node(_) => Health::of(is_ready(object)),
        Detail::Claim(claim) => Health::of(claim.phase == "Bound"),
        Detail::Volume(volume) => Health::of(matches!(volume.phase.as_str(), "Bound" | "Available")),
        Detail::Service(service) => service.load_balancer_ready.map_or(Health::Unknown, Health::of),
        Detail::Workload(Workload { desired: Some(0), .. }) => Health::Removed,
        Detail::Workload(Workload { desired: Some(desired), ready, .. }) => Health::of(ready >= desired),
        Detail::Workload(job) if object.id.kind == kind::JOB => {
            Health::of(holds(object, "Complete") || (job.ready > 0 && !holds(object, "Failed")))
        }
        _ => Health::Unknown,
    }
}

/// A manifest has none, and pasted text may leave it out.
fn shows_status(object: &Object) -> bool {
    let has_conditions = object.condition("Ready").is_some();
    match &object.detail {
        Detail::Pod(pod) => {
            let has_stopped = |state: &ContainerState| {
                !matches!(state, ContainerState::Unknown | ContainerState::Running { .. })
            };
            let has_phase = !pod.phase.is_empty() && (pod.phase != "Running" || !object.partial);
            has_conditions || has_phase || pod.containers.iter().any(|it| has_stopped(&it.state))
        }
        Detail::Node(_) => has_conditions,
        Detail::Claim(claim) => !claim.phase.is_empty(),
        Detail::Volume(volume) => !volume.phase.is_empty(),
        _ => true,
    }
}

impl Graph {
    pub fn health(&self, id: &ObjectRef) -> Health {
        let Some(entry) = self.entry(id) else {
            return if self.is_absent(id) { Health::Removed } else { self.health_of_pods(id) };
        };
        let object = &entry.object;
        let done_its_work =
            own_health(object) == Health::Healthy && (is_finished(object) || id.kind == kind::JOB);
        match id.kind.as_str() {
            _ if done_its_work => Health::Healthy,
            _ if entry.gone.is_some() => Health::Removed,
            kind::CRON_JOB => self.latest_outcome(id),
            kind::CLAIM if own_health(object) == Health::Unhealthy && self.is_spare(id) => Health::Removed,
            // A later run that succeeded makes an earlier failure history.
            kind::JOB if holds(object, "Failed") => {
                let cron_job = object.owner.as_ref().filter(|owner| owner.kind == kind::CRON_JOB);
                Health::of(cron_job.is_some_and(|owner| self.latest_outcome(owner) == Health::Healthy))
            }
            _ => own_health(object),
        }
    }

    /// Since when a pod or node has been ready, or not.
    pub fn readiness_since(&self, id: &ObjectRef) -> Option<Timestamp> {
        self.object(id)?.condition("Ready")?.since
    }

    /// A claim that binds on first use, and that no pod is asking for.
    fn is_spare(&self, claim: &ObjectRef) -> bool {
        let class = self.class_of(claim).and_then(|class| self.existing(&class));
        class.is_some_and(
            |class| matches!(&class.detail, Detail::StorageClass(class) if class.waits_for_consumer),
        ) && self.knows_all(kind::POD, &claim.namespace)
            && !self.pods_of(claim).iter().any(|pod| self.is_running(pod))
    }

    fn latest_outcome(&self, cron_job: &ObjectRef) -> Health {
        let jobs = self.children(cron_job).filter_map(|id| self.object(id));
        let latest =
            jobs.filter(|job| holds(job, "Complete") || holds(job, "Failed")).max_by_key(|job| job.created);
        Health::of(latest.is_some_and(|job| holds(job, "Complete")))
    }

    /// For an owner of a kind that is not watched, such as an operator's resource.
    fn health_of_pods(&self, owner: &ObjectRef) -> Health {
        let (mut pods, mut running) =
            (self.pod_places(owner).peekable(), self.running_pods(owner).peekable());
        match running.peek() {
            Some(_) => Health::of(running.all(|(_, is_ready)| is_ready)),
            None if pods.peek().is_none() => Health::Unknown,
            None => Health::Removed,
        }
    }

    /// A pod that exists, has not finished and is not being deleted.
    pub fn running_pod(&self, id: &ObjectRef) -> Option<&Object> {
        self.store.find(id).filter(|&place| self.store.brief(place).is_running).map(|place| self.at(place))
    }

    pub fn is_running(&self, id: &ObjectRef) -> bool {
        self.brief(id).is_some_and(|it| it.is_running)
    }

    /// A running pod that is ready.
    pub fn is_serving(&self, id: &ObjectRef) -> bool {
        self.brief(id).is_some_and(|it| it.is_running && it.is_ready)
    }

    /// Those of [`Graph::pods_of`] that are running, in no order, and whether each is ready.
    pub fn running_pods<'a>(&'a self, id: &'a ObjectRef) -> impl Iterator<Item = (&'a ObjectRef, bool)> {
        let pods = self.pod_places(id).map(|place| self.store.brief(place));
        pods.filter(|it| it.is_running).map(|it| (&it.id, it.is_ready))
    }
}
