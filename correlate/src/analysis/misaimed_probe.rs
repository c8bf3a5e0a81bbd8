//! A failing container whose probe is aimed where it does not listen, told from its spec alone.

use keelwatch_model::Object;
use keelwatch_model::object::{Container, ContainerState, Probe, ProbeKind};

use super::Verdict;
use crate::graph::probes::{is_declared, rival_protocol};

/// What SIGKILL and SIGTERM leave.
const KILLED: [i32; 2] = [137, 143];

pub(super) fn run(object: &Object) -> Vec<Verdict> {
    let judge = |container: &Container, probe: &Probe| {
        let (kind, port) = (probe.kind.name(), probe.port.as_ref()?);
        let aim = format!("{kind} probe of container {} asks port {port}", container.name);
        let verdict = if is_declared(object, port)? {
            let spoken = rival_protocol(container, probe)?;
            Verdict::new(
                "protocol",
                format!("{aim} with {}, and that port speaks {spoken}", probe.handler.name()),
            )
        } else {
            Verdict::new("port", format!("{aim}, which the pod does not declare"))
        };
        Some(verdict.with("probe", kind).with("port", port).about(&container.name))
    };
    let probes = object.containers().iter().flat_map(|it| it.probes.iter().map(move |probe| (it, probe)));
    probes
        .filter(|(container, probe)| may_be_failing(container, probe))
        .filter_map(|(it, probe)| judge(it, probe))
        .collect()
}

fn may_be_failing(container: &Container, probe: &Probe) -> bool {
    let was_killed = container
        .last_ended()
        .is_some_and(|(_, ended)| KILLED.contains(&ended.exit_code) && ended.reason != "OOMKilled");
    match probe.kind {
        ProbeKind::Readiness => {
            !container.ready
                && container.restarts == 0
                && matches!(container.state, ContainerState::Running { .. })
        }
        ProbeKind::Liveness | ProbeKind::Startup => was_killed && container.restarts > 1,
    }
}
