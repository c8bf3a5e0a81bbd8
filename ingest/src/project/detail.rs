//! What is particular to each kind other than pods.

use keelwatch_model::object::{
    Claim, DisruptionBudget, EndpointSlice, Node, Quota, Service, StorageClass, Taint, Usage, Volume,
    Webhook, Webhooks, Workload,
};
use keelwatch_model::text::digest;
use keelwatch_model::{ObjectRef, kind};
use serde_json::Value;

use super::json::Lenient;
use super::port;

/// Added to a recorded workload, because redacting its template would otherwise hide some rollouts.
pub(crate) const TEMPLATE_DIGEST: &str = "keelwatchTemplateDigest";

pub(crate) fn pod_template(workload: &Value) -> &Value {
    let spec = &workload["spec"];
    if workload["kind"] == kind::CRON_JOB {
        &spec["jobTemplate"]["spec"]["template"]
    } else {
        &spec["template"]
    }
}

pub(crate) fn template_digest(workload: &Value) -> Option<String> {
    workload[TEMPLATE_DIGEST].optional().or_else(|| {
        let mut template = Some(pod_template(workload)).filter(|template| template.is_object())?.clone();
        template.sort_all_objects();
        Some(digest(&[&template.to_string()]))
    })
}

pub(super) fn workload(json: &Value, kind: &str) -> Workload {
    let status = &json["status"];
    // Kubernetes leaves out a count of zero.
    let count = |field: &str| status[field].count().unwrap_or(0);
    // A manifest that was never applied wants no pods yet.
    let is_applied = status.is_object() || json["metadata"]["uid"].is_string();
    let replicas =
        (is_applied && json["spec"].is_object()).then(|| json["spec"]["replicas"].count().unwrap_or(1));
    let (desired, current, ready, updated) = match kind {
        kind::DAEMON_SET => (
            status["desiredNumberScheduled"].count(),
            count("currentNumberScheduled"),
            count("numberReady"),
            Some(count("updatedNumberScheduled")),
        ),
        kind::JOB => (None, count("active"), count("ready"), None),
        kind::CRON_JOB => (None, length(status["active"].items().iter()), 0, None),
        kind::REPLICA_SET => (replicas, count("replicas"), count("readyReplicas"), None),
        _ => (replicas, count("replicas"), count("readyReplicas"), Some(count("updatedReplicas"))),
    };
    let spec = &pod_template(json)["spec"];
    let containers = spec["initContainers"].items().iter().chain(spec["containers"].items());
    Workload {
        desired,
        current,
        ready,
        updated,
        images: containers.filter_map(|c| Some((c["name"].optional()?, c["image"].optional()?))).collect(),
        pod_labels: pod_template(json)["metadata"]["labels"].labels(),
        template: template_digest(json).unwrap_or_default(),
    }
}

pub(super) fn budget(json: &Value) -> DisruptionBudget {
    let selector = &json["spec"]["selector"];
    let plain = selector.is_object() && selector["matchExpressions"].items().is_empty();
    DisruptionBudget {
        selector: plain.then(|| selector["matchLabels"].labels()),
        allowed: json["status"]["disruptionsAllowed"].count().unwrap_or(0),
    }
}

pub(super) fn node(json: &Value) -> Node {
    let taint = |json: &Value| Taint {
        key: json["key"].text(),
        value: json["value"].text(),
        effect: json["effect"].text(),
    };
    Node {
        unschedulable: json["spec"]["unschedulable"] == true,
        taints: json["spec"]["taints"].items().iter().map(taint).collect(),
    }
}

pub(super) fn quota(json: &Value) -> Quota {
    let status = &json["status"];
    let usage = |(resource, hard): (&String, &Value)| {
        Some((resource.clone(), Usage { used: status["used"][resource].quantity()?, hard: hard.quantity()? }))
    };
    Quota { resources: status["hard"].as_object().into_iter().flatten().filter_map(usage).collect() }
}

pub(super) fn webhooks(json: &Value) -> Webhooks {
    let webhook = |json: &Value| Webhook {
        name: json["name"].text(),
        service: reference(kind::SERVICE, &json["clientConfig"]["service"]),
    };
    Webhooks { webhooks: json["webhooks"].items().iter().map(webhook).collect() }
}

pub(super) fn claim(json: &Value) -> Claim {
    let (spec, annotations) = (&json["spec"], &json["metadata"]["annotations"]);
    Claim {
        phase: json["status"]["phase"].text(),
        class: class(json),
        volume: spec["volumeName"].optional(),
        provisioner: annotations["volume.kubernetes.io/storage-provisioner"]
            .optional()
            .or_else(|| annotations["volume.beta.kubernetes.io/storage-provisioner"].optional()),
        request: spec["resources"]["requests"]["storage"].quantity(),
        access_modes: spec["accessModes"].texts(),
        selector: spec["selector"]["matchLabels"].labels(),
    }
}

pub(super) fn volume(json: &Value) -> Volume {
    let spec = &json["spec"];
    Volume {
        phase: json["status"]["phase"].text(),
        class: class(json),
        claim: reference(kind::CLAIM, &spec["claimRef"]),
        capacity: spec["capacity"]["storage"].quantity(),
        access_modes: spec["accessModes"].texts(),
    }
}

/// Kubernetes still lets the old annotation win over the field.
fn class(json: &Value) -> Option<String> {
    let annotated = json["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].optional();
    annotated.or_else(|| json["spec"]["storageClassName"].optional())
}

pub(super) fn storage_class(json: &Value) -> StorageClass {
    StorageClass {
        provisioner: json["provisioner"].text(),
        waits_for_consumer: json["volumeBindingMode"] == "WaitForFirstConsumer",
    }
}

pub(super) fn service(json: &Value) -> Service {
    let spec = &json["spec"];
    let mut ips = spec["clusterIPs"].texts();
    if ips.is_empty() {
        ips.extend(spec["clusterIP"].optional());
    }
    ips.retain(|ip| ip != "None");
    Service {
        ips,
        selector: spec["selector"].labels(),
        ports: port::ports(&spec["ports"], "port"),
        load_balancer_ready: (spec["type"] == "LoadBalancer")
            .then(|| !json["status"]["loadBalancer"]["ingress"].items().is_empty()),
    }
}

pub(super) fn endpoint_slice(json: &Value) -> EndpointSlice {
    // The API asks readers to take an absent `ready` as true.
    let ready = json["endpoints"].items().iter().filter(|endpoint| endpoint["conditions"]["ready"] != false);
    EndpointSlice {
        service: json["metadata"]["labels"]["kubernetes.io/service-name"].text(),
        ready: length(ready),
    }
}

fn reference(kind: &str, json: &Value) -> Option<ObjectRef> {
    Some(ObjectRef::new(kind, json["namespace"].text(), json["name"].optional()?))
}

fn length(items: impl Iterator) -> u32 {
    u32::try_from(items.count()).unwrap_or(u32::MAX)
}
