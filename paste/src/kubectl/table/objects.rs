//! From a row's cells to its object.

use keelwatch_model::kind::*;
use serde_json::Value;

use super::columns::Cells;
use super::pod::pod;
use crate::kubectl::kinds::{DEPLOYMENT_CONFIG, ENDPOINTS, REPLICATION_CONTROLLER, is_read};
use crate::kubectl::text::{Words, number};
use crate::kubectl::time::When;
use crate::kubectl::values::{
    Backends, access_modes, balancer_status, claim_reference, commas, fraction, labels, list, object,
    object_of, port_and_protocol, selector, set,
};
use crate::kubectl::{Hint, PARTIAL};

pub fn object(kind: &str, cells: &Cells, hint: &Hint) -> Option<Value> {
    let name = Words::new(cells.get("NAME")?).next()?.rsplit('/').next()?;
    let namespace = cells.get("NAMESPACE").or(hint.namespace.as_deref()).filter(|_| !is_cluster_scoped(kind));
    let mut json = match kind {
        POD if cells.get("STATUS").or(cells.get("READY")).is_some() => pod(cells),
        NODE => node(cells),
        SERVICE => service(cells),
        CLAIM => claim(cells),
        VOLUME => volume(cells),
        QUOTA => quota(cells),
        JOB => job(cells),
        DAEMON_SET => daemon_set(cells),
        DEPLOYMENT | REPLICA_SET | STATEFUL_SET | REPLICATION_CONTROLLER | DEPLOYMENT_CONFIG => {
            replicated(cells)?
        }
        CRON_JOB => object! {
            "spec": object! {"schedule": cells.get("SCHEDULE"), "suspend": cells.get("SUSPEND").map(|it| it == "True")},
            "status": object! {"active": list((0..cells.count("ACTIVE").unwrap_or(0).min(32)).map(|_| object! {}))},
        },
        ENDPOINTS | ENDPOINT_SLICE => endpoints(kind, name, cells)?,
        NAMESPACE => object! {"status": object! {"phase": cells.get("STATUS")}},
        STORAGE_CLASS => object! {
            "provisioner": cells.get("PROVISIONER").or(cells.get("TYPE")),
            "volumeBindingMode": cells.get("VOLUMEBINDINGMODE"),
        },
        DISRUPTION_BUDGET => {
            object! {"status": object! {"disruptionsAllowed": cells.count("ALLOWEDDISRUPTIONS")}}
        }
        _ if kind != EVENT && is_read(kind) => object! {},
        _ => return None,
    };
    if kind != ENDPOINTS {
        set(&mut json, &["kind"], kind);
    }
    set(&mut json, &[PARTIAL], true);
    set(&mut json, &["metadata", "name"], name);
    set(&mut json, &["metadata", "namespace"], namespace);
    set(&mut json, &["metadata", "creationTimestamp"], cells.get("AGE").map(When::of));
    if json["metadata"]["labels"].is_null() {
        set(&mut json, &["metadata", "labels"], labels(cells.get("LABELS")));
    }
    if cells.get("STATUS") == Some("Terminating") {
        set(&mut json, &["metadata", "deletionTimestamp"], When::Ago(0));
    }
    if let (Some(names), Some(images)) = (cells.get("CONTAINERS"), cells.get("IMAGES")) {
        let containers =
            commas(names).zip(commas(images)).map(|(name, image)| object! {"name": name, "image": image});
        let path = ["spec", "jobTemplate", "spec", "template", "spec", "containers"];
        set(&mut json, &path[if kind == CRON_JOB { 0 } else { 2 }..], list(containers));
    }
    let flat = matches!(kind, SERVICE | REPLICATION_CONTROLLER);
    let chosen = cells.get("SELECTOR").map(|text| if flat { labels([text]) } else { selector(text) });
    set(&mut json, &["spec", "selector"], chosen);
    Some(json)
}

fn node(cells: &Cells) -> Value {
    let status = cells.get("STATUS").unwrap_or_default();
    let ready = commas(status).find_map(|word| match word {
        "Ready" => Some("True"),
        "NotReady" => Some("False"),
        "Unknown" => Some("Unknown"),
        _ => None,
    });
    let address = cells.get("INTERNALIP").map(|ip| object! {"type": "InternalIP", "address": ip});
    object! {
        "spec": object! {"unschedulable": status.contains("SchedulingDisabled").then_some(true)},
        "status": object! {
            "conditions": list(ready.map(|status| object! {"type": "Ready", "status": status})),
            "addresses": list(address),
        },
    }
}

fn service(cells: &Cells) -> Value {
    let ports = commas(cells.get("PORTS").unwrap_or_default()).filter_map(|text| {
        let (ports, protocol) = port_and_protocol(text);
        let (port, node_port) = ports.split_once(':').unwrap_or((ports, ""));
        Some(object! {"port": number(port)?, "nodePort": number(node_port), "protocol": protocol})
    });
    let external = cells.get("EXTERNALIP");
    let kind = cells.get("TYPE").or((external == Some("<pending>")).then_some("LoadBalancer"));
    object! {
        "spec": object! {
            "type": kind,
            "clusterIP": cells.get("CLUSTERIP"),
            "externalName": external.filter(|_| kind == Some("ExternalName")),
            "ports": list(ports),
        },
        "status": external.filter(|_| kind == Some("LoadBalancer")).map(balancer_status),
    }
}

fn endpoints(kind: &str, name: &str, cells: &Cells) -> Option<Value> {
    let mut backends = Backends::default();
    backends.add(cells.raw("ENDPOINTS")?, true);
    commas(cells.get("PORTS").unwrap_or_default())
        .filter_map(number)
        .for_each(|port| backends.add_port(port));
    // A slice is named after its Service, with a random suffix.
    let suffixed = name.rsplit_once('-').filter(|(_, suffix)| kind == ENDPOINT_SLICE && suffix.len() == 5);
    Some(backends.slice(Some(suffixed.map_or(name, |(service, _)| service)), None))
}

fn claim(cells: &Cells) -> Value {
    let capacity = cells.get("CAPACITY").filter(|it| *it != "0");
    let phase =
        cells.get("STATUS").map(|it| if it == "Terminating" && capacity.is_some() { "Bound" } else { it });
    object! {
        "spec": object! {
            "volumeName": cells.get("VOLUME"),
            "storageClassName": cells.get("STORAGECLASS"),
            "accessModes": cells.get("ACCESSMODES").map(access_modes),
        },
        "status": object! {"phase": phase, "capacity": capacity.map(|it| object! {"storage": it})},
    }
}

fn volume(cells: &Cells) -> Value {
    object! {
        "spec": object! {
            "capacity": object! {"storage": cells.get("CAPACITY")},
            "accessModes": cells.get("ACCESSMODES").map(access_modes),
            "storageClassName": cells.get("STORAGECLASS"),
            "claimRef": cells.get("CLAIM").and_then(claim_reference),
        },
        "status": object! {"phase": cells.get("STATUS"), "reason": cells.get("REASON")},
    }
}

/// Its cells read `pods: 3/10, requests.cpu: 1/2`.
fn quota(cells: &Cells) -> Value {
    let entries = || {
        let all = ["REQUEST", "LIMIT"].into_iter().filter_map(|title| cells.get(title)).flat_map(commas);
        all.filter_map(|entry| entry.split_once(": "))
            .filter_map(|(key, both)| Some((key, both.split_once('/')?)))
    };
    let hard = object_of(entries().map(|(key, (_, hard))| (key, hard.into())));
    let used = object_of(entries().map(|(key, (used, _))| (key, used.into())));
    object! {"spec": object! {"hard": hard.clone()}, "status": object! {"hard": hard, "used": used}}
}

fn replicated(cells: &Cells) -> Option<Value> {
    let counted = cells.get("READY").and_then(fraction);
    let desired = counted.map(|(_, desired)| desired).or(cells.count("DESIRED"))?;
    let current = cells.count("CURRENT");
    let ready =
        counted.map(|(ready, _)| ready).or(cells.count("READY")).or(cells.count("AVAILABLE")).or(current);
    let updated = cells.count("UPTODATE");
    Some(object! {
        "spec": object! {"replicas": desired},
        "status": object! {
            "replicas": current.or(updated.max(ready)),
            "readyReplicas": ready,
            "updatedReplicas": updated,
            "availableReplicas": cells.count("AVAILABLE"),
        },
    })
}

fn daemon_set(cells: &Cells) -> Value {
    let mut json = object! {
        "status": object! {
            "desiredNumberScheduled": cells.count("DESIRED"),
            "currentNumberScheduled": cells.count("CURRENT"),
            "numberReady": cells.count("READY").or(cells.count("CURRENT")),
            "updatedNumberScheduled": cells.count("UPTODATE").or(cells.count("CURRENT")),
            "numberAvailable": cells.count("AVAILABLE"),
        },
    };
    set(&mut json, &["spec", "template", "spec", "nodeSelector"], labels(cells.get("NODESELECTOR")));
    json
}

fn job(cells: &Cells) -> Value {
    let counted = cells.get("COMPLETIONS").and_then(|it| fraction(Words::new(it).next()?));
    let counted = counted.or(cells.count("SUCCESSFUL").zip(cells.count("DESIRED")));
    let done = counted.is_some_and(|(succeeded, wanted)| succeeded >= wanted);
    let outcome = cells.get("STATUS").filter(|it| matches!(*it, "Complete" | "Failed" | "Suspended"));
    let condition = outcome.or(done.then_some("Complete")).map(|it| object! {"type": it, "status": "True"});
    object! {
        "spec": object! {"completions": counted.map(|(_, wanted)| wanted)},
        "status": object! {"succeeded": counted.map(|(succeeded, _)| succeeded), "conditions": list(condition)},
    }
}
