//! What a pod's spec says about whether a probe can succeed.

use keelwatch_model::Object;
use keelwatch_model::object::{Container, Handler, PortRef, Probe, ProbeKind};

/// Few programs are listening this soon after their container starts.
const HASTY_SECONDS: u32 = 10;

/// `kubectl describe` prints no UID, and before 1.33 no port's name.
pub(crate) fn shows_port_names(pod: &Object) -> bool {
    let mut ports = pod.containers().iter().flat_map(|container| &container.ports);
    !pod.partial && (pod.uid.is_some() || ports.any(|port| !port.name.is_empty()))
}

/// `None` for a number where the pod declares no port at all.
pub(crate) fn is_declared(pod: &Object, port: &PortRef) -> Option<bool> {
    let mut declared = pod.containers().iter().flat_map(|container| &container.ports).peekable();
    let can_tell = match port {
        PortRef::Number(_) => declared.peek().is_some(),
        PortRef::Name(_) => shows_port_names(pod),
    };
    can_tell.then(|| declared.any(|it| port.names(it)))
}

/// Whether another probe of the container is aimed at a port that it does declare.
pub(crate) fn has_sound_sibling(container: &Container, probe: &Probe) -> bool {
    let mut others = container.probes.iter().filter(|other| other.kind != probe.kind);
    others
        .any(|other| other.port.as_ref().is_some_and(|port| container.ports.iter().any(|it| port.names(it))))
}

/// Another probe of the container on the same port.
pub(crate) fn sibling<'a>(container: &'a Container, probe: &Probe) -> Option<&'a Probe> {
    let number = |probe: &Probe| match probe.port.as_ref()? {
        PortRef::Number(number) => Some(*number),
        name => container.ports.iter().find(|it| name.names(it)).map(|it| it.number),
    };
    let port = number(probe)?;
    container.probes.iter().find(|other| other.kind != probe.kind && number(other) == Some(port))
}

/// The protocol that another probe, or else the port's name, gives the port, if it is not this probe's.
pub(crate) fn rival_protocol(container: &Container, probe: &Probe) -> Option<&'static str> {
    let speaks = |handler: &Handler| matches!(handler, Handler::Http | Handler::Https | Handler::Grpc);
    let named = || {
        let port =
            container.ports.iter().find(|it| probe.port.as_ref().is_some_and(|port| port.names(it)))?;
        // A port called http often speaks TLS.
        match (port.name.split('-').next()?, probe.handler) {
            ("grpc", _) => Some(Handler::Grpc),
            ("http", Handler::Grpc) => Some(Handler::Http),
            _ => None,
        }
    };
    let other = sibling(container, probe).map(|other| other.handler).filter(speaks).or_else(named)?;
    (speaks(&probe.handler) && other != probe.handler).then(|| other.name())
}

/// It kills the container sooner than any start is likely to end, or than its own readiness probe begins.
pub(crate) fn is_hasty(container: &Container, probe: &Probe) -> bool {
    let is_first = probe.kind == ProbeKind::Startup
        || (probe.kind == ProbeKind::Liveness && container.probe(ProbeKind::Startup).is_none());
    let expected = container.probe(ProbeKind::Readiness).map_or(0, |readiness| readiness.delay);
    is_first && probe.patience < expected.max(HASTY_SECONDS)
}
