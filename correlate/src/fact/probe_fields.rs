//! The fields that describe a pod's ports, and the probe that a record names.

use keelwatch_model::object::PortRef;

use super::Fields;
use crate::graph::probes;

impl Fields<'_> {
    pub(super) fn derive_for_probe(&self, name: &str) -> Option<String> {
        let pod = || self.scene.graph.object(&self.seen.evidence.object);
        let named = || {
            let (container, kind) = (self.container()?, self.seen.fields.get("probe")?);
            Some((
                container,
                container.probes.iter().find(|probe| probe.kind.name().eq_ignore_ascii_case(kind))?,
            ))
        };
        match name {
            "pod_ports" => {
                let ports = pod()?.containers().iter().flat_map(|container| &container.ports);
                Some(ports.map(|port| port.number.to_string()).collect::<Vec<_>>().join(", "))
            }
            "port_declared" => {
                let asked = PortRef::Number(self.seen.fields.get("port")?.parse().ok()?);
                Some(probes::is_declared(pod()?, &asked)?.to_string())
            }
            "probe_sibling" => {
                named().and_then(|(it, probe)| Some(probes::sibling(it, probe)?.handler.name().into()))
            }
            "probe_disagrees" => named().map(|(it, probe)| probes::has_sound_sibling(it, probe).to_string()),
            "port_speaks" => {
                named().and_then(|(it, probe)| probes::rival_protocol(it, probe)).map(str::to_owned)
            }
            "hasty_patience" => named()
                .filter(|(it, probe)| probes::is_hasty(it, probe))
                .map(|(_, probe)| probe.patience.to_string()),
            _ => None,
        }
    }
}
