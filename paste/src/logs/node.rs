//! The programs that run on a node outside any pod, and how each is known by its words.

use crate::text::head;
use crate::time;

/// What a program calls itself in the journal, and its unit.
const PROGRAMS: [(&str, &str); 17] = [
    ("kubelet", "kubelet.service"),
    ("hyperkube", "kubelet.service"),
    ("kubenswrapper", "kubelet.service"),
    ("kubelet-wrapper", "kubelet.service"),
    ("origin-node", "kubelet.service"),
    ("atomic-openshift-node", "kubelet.service"),
    ("containerd", "containerd.service"),
    ("crio", "crio.service"),
    ("dockerd", "docker.service"),
    ("dockerd-current", "docker.service"),
    ("cri-dockerd", "cri-docker.service"),
    ("k3s", "k3s.service"),
    ("rke2", "rke2.service"),
    ("cloud-init", "cloud-final.service"),
    ("kubeadm", "kubeadm"),
    ("kernel", "kernel"),
    ("systemd", "init.scope"),
];
/// The beginnings of source files that only the kubelet logs from.
const KUBELET_FILES: [&str; 16] = [
    "kubelet",
    "kuberuntime_",
    "pod_workers",
    "remote_runtime",
    "remote_image",
    "eviction_manager",
    "cni.go",
    "nestedpendingoperations",
    "desired_state_of_world_populator",
    "container_manager",
    "docker_service",
    "docker_sandbox",
    "image_gc_manager",
    "cri_stats_provider",
    "status_manager",
    "bootstrap.go",
];
const KUBEADM_STEPS: [&str; 7] = [
    "[preflight]",
    "[init] Using",
    "[kubelet-start]",
    "[kubelet-check]",
    "[wait-control-plane]",
    "[discovery]",
    "error execution phase",
];

pub(crate) fn is_node_program(name: &str) -> bool {
    PROGRAMS.iter().any(|(program, _)| *program == name)
}

/// The unit that a program's name, or a name as `systemctl` takes it, stands for.
pub(crate) fn unit_named(name: &str) -> String {
    match PROGRAMS.iter().find(|(program, _)| *program == name) {
        Some((_, unit)) => (*unit).to_owned(),
        None if [".service", ".scope", ".socket", ".mount"].iter().any(|end| name.ends_with(end)) => {
            name.to_owned()
        }
        None => format!("{name}.service"),
    }
}

/// The unit that a line comes from, if its wording alone tells.
pub(crate) fn unit_that_wrote(line: &str) -> Option<String> {
    let line = head(line.trim_start(), 300);
    let file = time::klog(line).and_then(|(_, rest)| rest.split_whitespace().nth(1));
    let program = if file.is_some_and(|file| KUBELET_FILES.iter().any(|start| file.starts_with(start)))
        || crate::hidden::unread_source(line).is_some()
        || [
            "failed to run Kubelet",
            "] operationExecutor.MountVolume ",
            "PLEG is not healthy",
            "kubelet config file",
        ]
        .iter()
        .any(|it| line.contains(it))
    {
        "kubelet"
    } else if KUBEADM_STEPS.iter().any(|step| line.starts_with(step)) {
        "kubeadm"
    } else if ["Cloud-init v. ", ".py[WARNING]: ", "/var/lib/cloud/instance"]
        .iter()
        .any(|it| line.contains(it))
    {
        "cloud-init"
    } else if super::journal::after_uptime(line).is_some() {
        "kernel"
    } else {
        return unit_spoken_of(line).map(str::to_owned);
    };
    Some(unit_named(program))
}

/// The unit in one of systemd's own messages.
pub(super) fn unit_spoken_of(message: &str) -> Option<&str> {
    let starts = ["Unit ", "Started ", "Starting ", "Stopped ", "Stopping ", "Failed to start "];
    let rest = starts.iter().find_map(|start| message.strip_prefix(start)).unwrap_or(message);
    let word = rest.split([' ', ':']).next()?;
    (word.ends_with(".service") && word.len() < rest.len()).then_some(word)
}
