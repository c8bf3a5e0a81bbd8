//! The keys that `describe` prints. They give a description its structure even when it has lost its
//! indentation.

use keelwatch_model::kind::*;

use crate::kubectl::kinds::{DEPLOYMENT_CONFIG, ENDPOINTS};

/// A kind of which nothing is read but its Events.
const OTHER: &str = "";

/// The kind that alone has this key, and how surely: a workload has a pod's keys too.
pub fn tells(key: &str) -> Option<(u8, &'static str)> {
    Some(match key {
        "Latest Version" => (4, DEPLOYMENT_CONFIG),
        "Schedule" | "Concurrency Policy" => (4, CRON_JOB),
        "Parallelism" | "Completions" | "Pods Statuses" => (3, JOB),
        "StrategyType" | "NewReplicaSet" | "OldReplicaSets" | "RollingUpdateStrategy" => (3, DEPLOYMENT),
        "Desired Number of Nodes Scheduled" | "Current Number of Nodes Scheduled" => (3, DAEMON_SET),
        "Update Strategy" | "Volume Claims" => (3, STATEFUL_SET),
        "Roles" | "Taints" | "Unschedulable" | "Allocatable" | "System Info" | "Non-terminated Pods" => {
            (3, NODE)
        }
        "Reclaim Policy" | "Claim" => (3, VOLUME),
        "IsDefaultClass" | "Provisioner" | "VolumeBindingMode" => (3, STORAGE_CLASS),
        "TargetPort" | "Session Affinity" | "IP Families" | "External Name" | "LoadBalancer Ingress" => {
            (3, SERVICE)
        }
        "Subsets" => (3, ENDPOINTS),
        "AddressType" => (3, ENDPOINT_SLICE),
        "Min available" | "Max unavailable" => (3, DISRUPTION_BUDGET),
        "Involved Object" => (3, EVENT),
        "Mountable secrets" => (3, "ServiceAccount"),
        "Scale target ref" | "Min replicas" => (3, "HorizontalPodAutoscaler"),
        "Default backend" | "Ingress Class" => (3, "Ingress"),
        "Data" | "PolicyRule" => (3, OTHER),
        "Pods Status" => (2, REPLICA_SET),
        "Volume" | "Used By" | "Mounted By" | "StorageClass" => (2, CLAIM),
        "Resource" => (2, QUOTA),
        "Endpoints" => (2, SERVICE),
        "Node" | "Containers" | "Init Containers" | "QoS Class" | "Node-Selectors" | "Tolerations" => {
            (1, POD)
        }
        _ => return None,
    })
}

#[rustfmt::skip]
pub fn is_of_object(key: &str) -> bool {
    tells(key).is_some() || matches!(key,
        "Name" | "Namespace" | "Labels" | "Annotations" | "CreationTimestamp" | "Created" | "Finalizers"
        | "Status" | "Reason" | "Message" | "Conditions" | "Events" | "Controlled By" | "Controllers"
        | "Created By" | "API Version" | "Kind" | "Metadata" | "Spec" | "Webhooks"
        // Pods
        | "Priority" | "PriorityClassName" | "Priority Class Name" | "Runtime Class Name" | "Service Account"
        | "Start Time" | "IP" | "IPs" | "Volumes" | "Ephemeral Containers" | "Replication Controllers"
        | "Image(s)" | "Termination Grace Period" | "NominatedNodeName" | "Readiness Gates" | "QoS Tier"
        | "Security Policy" | "Topology Spread Constraints" | "SeccompProfile" | "Scheduler Name"
        // Workloads
        | "Selector" | "Replicas" | "Pod Template" | "Template" | "MinReadySeconds" | "Node-Selector" | "Triggers"
        | "Strategy" | "Suspend" | "Completed At" | "Duration" | "Active Jobs" | "Last Schedule Time"
        | "Completion Mode" | "Backoff Limit" | "Number of Nodes Misscheduled"
        | "Number of Nodes Scheduled with Up-to-date Pods" | "Number of Nodes Scheduled with Available Pods"
        // Nodes
        | "Role" | "Phase" | "Lease" | "Addresses" | "Capacity" | "PodCIDR" | "PodCIDRs" | "ProviderID"
        | "ExternalID" | "Allocated resources"
        // Services and storage
        | "Type" | "Port" | "Ports" | "NodePort" | "IP Family Policy" | "External IPs" | "Internal Traffic Policy"
        | "External Traffic Policy" | "Access Modes" | "VolumeMode" | "Node Affinity" | "Source" | "Parameters"
        | "AllowVolumeExpansion" | "MountOptions" | "ReclaimPolicy" | "DataSource" | "Scopes"
        // Events
        | "Count" | "First Timestamp" | "Last Timestamp" | "Event Time"
    )
}

/// Keys that show a container even where its heading was cut off.
#[rustfmt::skip]
pub fn opens_container(key: &str) -> bool {
    matches!(key,
        "Container ID" | "Image" | "Image ID" | "Host Port" | "Host Ports" | "State" | "Last State"
        | "Last Termination State" | "Restart Count" | "Limits" | "Requests" | "Liveness" | "Readiness" | "Startup"
        | "Environment" | "Mounts" | "Exit Code"
    )
}

#[rustfmt::skip]
pub fn is_of_container(key: &str) -> bool {
    opens_container(key) || matches!(key,
        "Port" | "Ports" | "Command" | "Args" | "Reason" | "Message" | "Signal" | "Started"
        | "Finished" | "Ready" | "Environment Variables" | "Environment Variables from" | "Volume Mounts"
        | "Devices" | "QoS Tier" | "SeccompProfile" | "Restart Policy"
    )
}

/// Keys with lines of their own beneath them.
#[rustfmt::skip]
pub fn has_lines(key: &str) -> bool {
    matches!(key,
        "Labels" | "Annotations" | "Conditions" | "Volumes" | "Node-Selectors" | "Tolerations" | "Taints" | "IPs"
        | "Command" | "Args" | "Limits" | "Requests" | "Environment" | "Environment Variables" | "Mounts"
        | "Environment Variables from" | "Volume Mounts" | "Message" | "Lease" | "Addresses" | "Capacity"
        | "Allocatable" | "System Info" | "Non-terminated Pods" | "Allocated resources" | "Source" | "Subsets"
        | "Resource" | "Webhooks" | "Node Affinity" | "Volume Claims" | "Used By" | "Mounted By"
    )
}

/// Whether `key` belongs under `parent` although an object has such a key too.
pub fn is_under(parent: &str, key: &str) -> bool {
    match parent {
        "Volumes" | "Source" => {
            matches!(key, "Type" | "Name" | "StorageClass" | "Volume" | "Kind" | "Capacity")
        }
        "Volume Claims" => key != "Events",
        "Webhooks" => key != "Events",
        "Subsets" => matches!(key, "Addresses" | "Ports"),
        "IPs" => key == "IP",
        _ => false,
    }
}
