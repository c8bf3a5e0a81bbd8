//! What a file's path says about its content.

use super::Command;
use crate::logs::{Pods, Writer, is_node_program, unit_named};

/// Whose log the file is, and whether a tool saved it there untouched.
pub(crate) fn of_path(path: &str) -> (Command, bool) {
    let parts: Vec<&str> = path.strip_suffix(".gz").unwrap_or(path).split(['/', '\\']).collect();
    if let Some(writer) = gathered(&parts) {
        return (Command::Logs(writer), true);
    }
    let file = parts.last().copied().unwrap_or_default();
    let stem = file.split('.').next().unwrap_or_default();
    let unit = |unit| Writer::Unit { node: None, unit };
    let writer = match stem.trim_end_matches("_service") {
        "cloud-init" | "cloud-init-output" => unit(Some(unit_named("cloud-final"))),
        "dmesg" | "kern" => unit(Some(unit_named("kernel"))),
        "syslog" | "messages" => unit(None),
        program if is_node_program(program) => unit(Some(unit_named(program))),
        _ => Writer::Unknown { clue: file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned() },
    };
    (Command::Logs(writer), false)
}

/// The layouts of must-gather and of the kubelet's own log folders.
fn gathered(parts: &[&str]) -> Option<Writer> {
    match parts {
        [.., "namespaces", namespace, "pods", pod, _, name, "logs", file] => {
            Some(container(namespace, pod, name, file.starts_with("previous")))
        }
        [.., "nodes", node, file] if file.ends_with("_logs_kubelet") => {
            Some(Writer::Unit { node: Some((*node).to_owned()), unit: Some(unit_named("kubelet")) })
        }
        [.., "pods", folder, name, file] if file.contains(".log") => {
            let [namespace, pod, _uid] = *folder.split('_').collect::<Vec<_>>() else { return None };
            Some(container(namespace, pod, name, false))
        }
        [.., "containers", file] => {
            let [pod, namespace, run] = *file.strip_suffix(".log")?.split('_').collect::<Vec<_>>() else {
                return None;
            };
            Some(container(namespace, pod, run.rsplit_once('-')?.0, false))
        }
        _ => None,
    }
}

/// The writer that `docker logs NAME` reads.
pub(super) fn of_container(name: &str) -> Writer {
    match *name.split('_').collect::<Vec<_>>() {
        ["k8s", name, pod, namespace, ..] => container(namespace, pod, name, false),
        _ if is_node_program(name) => Writer::Unit { node: None, unit: Some(unit_named(name)) },
        _ => Writer::Container { namespace: None, pods: Pods::Unknown, container: None, previous: false },
    }
}

fn container(namespace: &str, pod: &str, name: &str, previous: bool) -> Writer {
    Writer::Container {
        namespace: Some(namespace.to_owned()),
        pods: Pods::Named(pod.to_owned()),
        container: Some(name.to_owned()),
        previous,
    }
}
