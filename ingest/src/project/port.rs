//! Ports and probes.

use keelwatch_model::object::{Handler, Port, PortRef, Probe, ProbeKind, Protocol};
use serde_json::Value;

use super::json::Lenient;

/// `field` holds the number: `port` in a Service and `containerPort` in a container.
pub(super) fn ports(list: &Value, field: &str) -> Vec<Port> {
    let port = |json: &Value| {
        Some(Port {
            number: number(&json[field])?,
            name: json["name"].text(),
            protocol: match json["protocol"].as_str() {
                Some("UDP") => Protocol::Udp,
                Some("SCTP") => Protocol::Sctp,
                _ => Protocol::Tcp,
            },
            target: reference(&json["targetPort"]),
        })
    };
    list.items().iter().filter_map(port).collect()
}

pub(super) fn probes(container: &Value) -> Vec<Probe> {
    let kinds = [
        (ProbeKind::Startup, "startupProbe"),
        (ProbeKind::Liveness, "livenessProbe"),
        (ProbeKind::Readiness, "readinessProbe"),
    ];
    kinds.into_iter().filter_map(|(kind, field)| probe(kind, &container[field])).collect()
}

fn probe(kind: ProbeKind, json: &Value) -> Option<Probe> {
    let is_tls = json["httpGet"]["scheme"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("https"));
    let handlers = [
        (if is_tls { Handler::Https } else { Handler::Http }, "httpGet"),
        (Handler::Grpc, "grpc"),
        (Handler::Tcp, "tcpSocket"),
        (Handler::Exec, "exec"),
    ];
    let (handler, field) = handlers.into_iter().find(|(_, field)| json[field].is_object())?;
    let delay = json["initialDelaySeconds"].count().unwrap_or(0);
    let retries = json["failureThreshold"].count().unwrap_or(3).saturating_sub(1);
    let patience = json["periodSeconds"].count().unwrap_or(10).saturating_mul(retries).saturating_add(delay);
    Some(Probe { kind, handler, port: reference(&json[field]["port"]), delay, patience })
}

fn number(json: &Value) -> Option<u16> {
    json.count()?.try_into().ok().filter(|&number| number != 0)
}

fn reference(json: &Value) -> Option<PortRef> {
    match json.count() {
        Some(_) => number(json).map(PortRef::Number),
        None => json.optional().map(PortRef::Name),
    }
}
