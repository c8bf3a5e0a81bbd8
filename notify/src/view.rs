//! What one namespace may see of an incident.
//!
//! The view names every field and copies nothing wholesale, so a field that is added to incidents cannot
//! reach a team until someone has decided here that it may.

use keelwatch_model::{Affected, Cause, ChainLink, Change, Incident, ObjectRef};

use crate::matching::namespaces;

pub(crate) fn restricted(incident: &Incident, namespace: &str) -> Incident {
    let own = |object: &ObjectRef| object.namespace == namespace;
    let Cause { signature, object, evidence } = &incident.cause;
    let affected: Vec<Affected> = incident.affected.iter().filter(|one| own(&one.object)).cloned().collect();
    let involved = namespaces(incident);
    // Titles, summaries and advice are prose about the whole incident, and cannot be filtered.
    let all_own = own(object)
        && involved.len() == 1
        && affected.len() == incident.affected.len()
        && evidence.iter().all(|one| own(&one.object))
        && incident.rollout.iter().all(|rollout| own(&rollout.workload));
    let (title, advice, chain) = if all_own {
        (incident.title.clone(), incident.advice.clone(), incident.chain.clone())
    } else {
        let (title, advice) = words(&incident.cause, namespace);
        let link = ChainLink {
            signature: signature.clone(),
            summary: signature.clone(),
            since: incident.since,
            inferred: false,
        };
        (title, advice, vec![link])
    };
    let cause = if own(object) {
        let evidence = evidence.iter().filter(|one| own(&one.object)).cloned().collect();
        Cause { signature: signature.clone(), object: object.clone(), evidence }
    } else {
        let object = ObjectRef::cluster_scoped("Cluster", &incident.cluster);
        Cause { signature: signature.clone(), object, evidence: Vec::new() }
    };
    // For a namespace that is no longer involved it is over, though it goes on elsewhere.
    let left = incident.is_open() && !involved.contains(namespace);
    let labels = incident.namespace_labels.get_key_value(namespace);
    Incident {
        id: incident.id.clone(),
        revision: incident.revision,
        change: if left { Change::Resolved } else { incident.change },
        at: incident.at,
        since: incident.since,
        cluster: incident.cluster.clone(),
        severity: incident.severity,
        escalation: incident.escalation,
        title,
        advice,
        cause,
        chain,
        affected_total: if all_own { incident.affected_total } else { affected.len() },
        affected,
        namespaces: vec![namespace.to_owned()],
        namespace_labels: labels.map(|(name, labels)| (name.clone(), labels.clone())).into_iter().collect(),
        rollout: incident.rollout.clone().filter(|rollout| own(object) && own(&rollout.workload)),
        resolution: incident.resolution,
        merged_into: incident.merged_into.clone(),
    }
}

/// A title and advice that use nothing from another namespace.
fn words(Cause { signature, object, .. }: &Cause, namespace: &str) -> (String, String) {
    if object.namespace == namespace {
        let describe =
            format!("kubectl -n {namespace} describe {} {}", object.kind.to_lowercase(), object.name);
        (format!("{object} has a fault: {signature}"), format!("The cause is in your namespace.\n{describe}"))
    } else {
        (
            format!("Namespace {namespace} is affected by a fault outside it: {signature}"),
            "The cause is not in your namespace. Give this incident's id to those who run the cluster."
                .into(),
        )
    }
}
