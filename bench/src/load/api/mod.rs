//! A large, healthy cluster as its API server would give it. Each object is made when it is asked for.

use serde_json::{Value, json};

pub const NODES: usize = 5000;
pub const PODS: usize = 150_000;
const REPLICAS: usize = 15;
const APPS: usize = PODS / REPLICAS;
const APPS_IN_NAMESPACE: usize = 20;
const POD: &str = include_str!("pod.json");
const CREATED: &str = "2025-03-04T10:00:00Z";

/// How many objects a resource has, and the JSON of each by its number.
pub fn resource(name: &str) -> (usize, fn(usize) -> String) {
    match name {
        "namespaces" => (APPS / APPS_IN_NAMESPACE, |number| namespace(number).to_string()),
        "nodes" => (NODES, |number| node(number).to_string()),
        "pods" => (PODS, pod),
        "deployments" => (APPS, |app| deployment(app).to_string()),
        "replicasets" => (APPS, |app| replica_set(app).to_string()),
        "services" => (APPS, |app| service(app).to_string()),
        "endpointslices" => (APPS, |app| endpoint_slice(app).to_string()),
        _ => (0, |_| String::new()),
    }
}

/// A pod with a number of [`PODS`] or more replaces the one that many before it.
pub fn pod(number: usize) -> String {
    let app = number % PODS / REPLICAS;
    let values = [
        ("NAME", pod_name(number)),
        ("APP", app_name(app)),
        ("PEER", app_name(app ^ 1)),
        ("NAMESPACE", namespace_of(app)),
        ("UID", uid(1, number)),
        ("OWNER", uid(2, app)),
        ("NODE", node_name(number % NODES)),
        ("IP", address(number)),
    ];
    let value = |key| values.iter().find(|(name, _)| *name == key).map_or(key, |(_, value)| value.as_str());
    POD.split(['@', '\n']).map(value).collect()
}

fn pod_name(number: usize) -> String {
    format!("{}-7c9f8d6b54-{number:05x}", app_name(number % PODS / REPLICAS))
}

fn app_name(app: usize) -> String {
    format!("service-{app}")
}

fn namespace_of(app: usize) -> String {
    format!("team-{}", app / APPS_IN_NAMESPACE)
}

fn node_name(number: usize) -> String {
    format!("node-{number}.eu-west.example.internal")
}

fn uid(kind: u8, number: usize) -> String {
    format!("{number:08x}-000{kind}-4000-8000-5d2c91b07e3a")
}

fn address(number: usize) -> String {
    format!("10.{}.{}.{}", number >> 16, number >> 8 & 255, number & 255)
}

fn metadata(kind: u8, app: usize, suffix: &str) -> Value {
    json!({
        "name": app_name(app) + suffix, "namespace": namespace_of(app), "uid": uid(kind, app),
        "creationTimestamp": CREATED, "generation": 1, "labels": selector(app),
    })
}

fn selector(app: usize) -> Value {
    json!({"app.kubernetes.io/name": app_name(app)})
}

fn namespace(number: usize) -> Value {
    json!({"metadata": {"name": namespace_of(number * APPS_IN_NAMESPACE), "uid": uid(3, number)}})
}

fn node(number: usize) -> Value {
    let name = node_name(number);
    let labels = json!({
        "kubernetes.io/hostname": name, "kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux",
        "node.kubernetes.io/instance-type": "large", "topology.kubernetes.io/zone": format!("zone-{}", number % 3),
    });
    let conditions = [("Ready", "True"), ("MemoryPressure", "False"), ("DiskPressure", "False")]
        .map(|(kind, status)| json!({"type": kind, "status": status, "lastTransitionTime": CREATED}));
    json!({
        "metadata": {"name": name, "uid": uid(4, number), "creationTimestamp": CREATED, "labels": labels},
        "status": {"conditions": conditions, "allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"}},
    })
}

fn workload(metadata: &Value, app: usize) -> Value {
    let pod: Value = serde_json::from_str(&pod(app * REPLICAS)).expect("the template is JSON");
    let template = json!({
        "metadata": {"labels": pod["metadata"]["labels"]}, "spec": {"containers": pod["spec"]["containers"]},
    });
    json!({
        "metadata": metadata,
        "spec": {"replicas": REPLICAS, "selector": {"matchLabels": selector(app)}, "template": template},
        "status": {
            "observedGeneration": 1, "replicas": REPLICAS, "readyReplicas": REPLICAS,
            "availableReplicas": REPLICAS, "updatedReplicas": REPLICAS,
        },
    })
}

fn deployment(app: usize) -> Value {
    workload(&metadata(5, app, ""), app)
}

fn replica_set(app: usize) -> Value {
    let mut metadata = metadata(2, app, "-7c9f8d6b54");
    metadata["ownerReferences"] = json!([
        {"apiVersion": "apps/v1", "kind": "Deployment", "name": app_name(app), "uid": uid(5, app), "controller": true}
    ]);
    workload(&metadata, app)
}

fn service(app: usize) -> Value {
    let port = json!({"name": "http", "port": 80, "targetPort": 8080, "protocol": "TCP"});
    json!({
        "metadata": metadata(6, app, ""),
        "spec": {"type": "ClusterIP", "clusterIP": address((96 << 16) + app), "selector": selector(app), "ports": [port]},
    })
}

fn endpoint_slice(app: usize) -> Value {
    let mut metadata = metadata(7, app, "-x7k2p");
    metadata["labels"]["kubernetes.io/service-name"] = app_name(app).into();
    let endpoint = |number| {
        let pod = json!({"kind": "Pod", "namespace": namespace_of(app), "name": pod_name(number)});
        json!({"addresses": [address(number)], "conditions": {"ready": true}, "targetRef": pod})
    };
    let endpoints: Vec<_> = (app * REPLICAS..(app + 1) * REPLICAS).map(endpoint).collect();
    json!({"metadata": metadata, "endpoints": endpoints, "ports": [{"name": "http", "port": 8080}]})
}
