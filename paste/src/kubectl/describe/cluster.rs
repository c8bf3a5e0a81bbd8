//! Nodes, storage, quotas and disruption budgets.

use serde_json::Value;

use super::fields::Fields;
use super::pod::taint_parts;
use crate::kubectl::text::{Words, is_rule, number};
use crate::kubectl::values::{access_modes, claim_reference, commas, list, object, object_of, selector};

pub fn node(fields: &Fields) -> Value {
    let taints = fields.lines("Taints").flat_map(commas).map(taint_parts);
    let taints = taints.filter(|(.., effect)| effect.is_some());
    let amounts =
        |key| fields.has(key).then(|| object_of(fields.pairs(key).map(|(name, it)| (name, it.into()))));
    let addresses =
        fields.pairs("Addresses").map(|(kind, address)| object! {"type": kind, "address": address});
    object! {
        "spec": object! {
            "unschedulable": (fields.get("Unschedulable") == Some("true")).then_some(true),
            "taints": list(taints.map(|(key, value, effect)| object! {"key": key, "value": value, "effect": effect})),
            "podCIDR": fields.get("PodCIDR"),
            "providerID": fields.get("ProviderID"),
        },
        "status": object! {
            "addresses": list(addresses),
            "capacity": amounts("Capacity"),
            "allocatable": amounts("Allocatable"),
        },
    }
}

pub fn claim(fields: &Fields) -> Value {
    object! {
        "spec": object! {
            "storageClassName": fields.get("StorageClass"),
            "volumeName": fields.get("Volume"),
            "accessModes": fields.get("Access Modes").map(access_modes),
            "volumeMode": fields.get("VolumeMode"),
        },
        "status": object! {
            "phase": phase(fields, "Volume"),
            "capacity": fields.get("Capacity").map(|it| object! {"storage": it}),
        },
    }
}

pub fn volume(fields: &Fields) -> Value {
    object! {
        "spec": object! {
            "storageClassName": fields.get("StorageClass"),
            "claimRef": fields.get("Claim").and_then(claim_reference),
            "accessModes": fields.get("Access Modes").map(access_modes),
            "volumeMode": fields.get("VolumeMode"),
            "capacity": object! {"storage": fields.get("Capacity")},
            "persistentVolumeReclaimPolicy": fields.get("Reclaim Policy"),
        },
        "status": object! {"phase": phase(fields, "Claim"), "message": fields.get("Message")},
    }
}

/// `Terminating` hides the phase.
fn phase<'a>(fields: &Fields<'a>, partner: &str) -> Option<&'a str> {
    match Words::new(fields.get("Status")?).next()? {
        "Terminating" => fields.get(partner).map(|_| "Bound"),
        phase => Some(phase),
    }
}

pub fn storage_class(fields: &Fields) -> Value {
    object! {
        "provisioner": fields.get("Provisioner"),
        "volumeBindingMode": fields.get("VolumeBindingMode"),
        "reclaimPolicy": fields.get("ReclaimPolicy"),
    }
}

pub fn quota(fields: &Fields) -> Value {
    let column = |nth: usize| {
        let rows = fields.lines("Resource").filter(|line| !is_rule(line)).map(Words::new);
        object_of(rows.filter_map(|mut words| Some((words.next()?, words.nth(nth)?.into()))))
    };
    object! {"spec": object! {"hard": column(1)}, "status": object! {"used": column(0), "hard": column(1)}}
}

pub fn budget(fields: &Fields) -> Value {
    let count = |key| fields.below("Status", key).and_then(number);
    object! {
        "spec": object! {"selector": fields.get("Selector").map(selector)},
        "status": object! {
            "disruptionsAllowed": count("Allowed disruptions"),
            "currentHealthy": count("Current"),
            "desiredHealthy": count("Desired"),
        },
    }
}
