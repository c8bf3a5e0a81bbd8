//! Services, what stands behind them, and the webhooks that call them.

use serde_json::Value;

use super::fields::Fields;
use crate::kubectl::text::{Words, field, number};
use crate::kubectl::values::{
    Backends, balancer_status, commas, labels, list, object, port, port_and_protocol, set,
};

pub fn service(fields: &Fields) -> Value {
    let mut ports = Vec::new();
    for field in &fields.0 {
        let (name, last) = field.value.rsplit_once([' ', '\t']).unwrap_or(("", field.value));
        let (value, protocol) = port_and_protocol(last);
        match (field.key, ports.last_mut()) {
            ("Port", _) => {
                let name = Words::new(name).next().filter(|name| !name.starts_with('<'));
                ports.push(object! {"name": name, "port": number(value), "protocol": protocol});
            }
            ("TargetPort", Some(entry)) => set(entry, &["targetPort"], port(value)),
            ("NodePort", Some(entry)) => set(entry, &["nodePort"], number(value)),
            _ => {}
        }
    }
    object! {
        "spec": object! {
            "type": fields.get("Type"),
            "selector": labels(fields.lines("Selector")),
            "clusterIP": fields.get("IP"),
            "clusterIPs": list(fields.lines("IPs").flat_map(commas)),
            "externalName": fields.get("External Name"),
            "ports": list(ports),
        },
        "status": fields.get("LoadBalancer Ingress").map(balancer_status),
    }
}

/// What a Service's description says is behind it, if anything can be.
pub fn behind_service<'a>(fields: &Fields<'a>) -> Option<Backends<'a>> {
    let mut backends = Backends::default();
    fields
        .0
        .iter()
        .filter(|field| field.key == "Endpoints")
        .for_each(|field| backends.add(field.value, true));
    (fields.has("Endpoints") && fields.get("Type") != Some("ExternalName")).then_some(backends)
}

pub fn subsets<'a>(fields: &Fields<'a>) -> Backends<'a> {
    let mut backends = Backends::default();
    for line in fields.lines("Subsets") {
        match field(line) {
            Some((key @ ("Addresses" | "NotReadyAddresses"), value)) => {
                backends.add(value, key == "Addresses")
            }
            _ => {
                Words::new(line).nth(1).and_then(number).into_iter().for_each(|port| backends.add_port(port))
            }
        }
    }
    backends
}

pub fn endpoint_slice(fields: &Fields) -> Value {
    let mut endpoints = Vec::new();
    let after = fields.0.iter().skip_while(|field| field.key != "Endpoints");
    let pairs = after.flat_map(|it| std::iter::once((it.key, it.value)).chain(it.lines().filter_map(field)));
    for (key, value) in pairs {
        match (key, endpoints.last_mut()) {
            ("- Addresses", _) => endpoints.push(object! {"addresses": list(commas(value))}),
            ("Ready", Some(endpoint)) => set(endpoint, &["conditions", "ready"], value != "false"),
            _ => {}
        }
    }
    let ports = fields.lines("Ports").filter_map(|line| {
        let mut words = Words::new(line).skip(1);
        Some(object! {"port": number(words.next()?)?, "protocol": words.next()})
    });
    object! {"endpoints": endpoints, "ports": list(ports)}
}

/// Keys are printed in the order of the alphabet, so a webhook's name comes after its Service's.
pub fn webhooks(fields: &Fields) -> Value {
    let (mut all, mut service) = (Vec::new(), None);
    let mut previous = "";
    for (key, value) in fields.pairs("Webhooks") {
        match (previous, key, &mut service) {
            ("Service", "Name", _) => service = Some(object! {"name": value}),
            ("Name", "Namespace", Some(service)) => set(service, &["namespace"], value),
            // A match condition has a name too.
            ("Expression", ..) => {}
            (_, "Name", _) => {
                all.push(object! {"name": value, "clientConfig": object! {"service": service.take()}})
            }
            _ => {}
        }
        previous = key;
    }
    object! {"webhooks": all}
}
