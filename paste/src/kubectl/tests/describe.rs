use serde_json::json;

use super::*;

pub const POD: &str = include_str!("pod.txt");
pub const KINDS: &str = include_str!("kinds.txt");

#[test]
fn a_pod_gives_its_spec_its_status_and_its_events() {
    let till = json!({
        "name": "till", "image": "till:2", "resources": {"limits": {"memory": "64Mi"}},
        "ports": [{"containerPort": 8080, "name": "web"}, {"containerPort": 53, "protocol": "UDP"}],
        "livenessProbe": {
            "httpGet": {"scheme": "HTTPS", "port": "web", "path": "/alive", "host": null},
            "initialDelaySeconds": 5, "timeoutSeconds": 2, "periodSeconds": 10, "failureThreshold": 3,
        },
        "readinessProbe": {"grpc": {"port": 9000, "service": null}},
        "startupProbe": {"tcpSocket": {"port": 8080}},
        "env": [
            {"name": "STOCK_ADDR", "value": "stock:7000"},
            {"value": null, "valueFrom": {"secretKeyRef": {"name": "db", "key": "pw"}}},
            {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        ],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    });
    let status = json!({
        "name": "till", "ready": false, "restartCount": 4, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {
            "exitCode": 2, "message": "cannot start\nsecond line\nthird line", "finishedAt": "2025-03-03T09:04:01Z",
        }},
    });
    let pod = json!({
        "kind": "Pod", "keelwatchPartial": null,
        "metadata": {"labels": {"tier": "front"}, "ownerReferences": [{"kind": "ReplicaSet"}]},
        "spec": {
            "nodeName": "n1", "initContainers": [{"name": "migrate"}], "containers": [till],
            "volumes": [{"persistentVolumeClaim": {"claimName": "receipts"}}, {"configMap": {"name": "till-settings"}}],
            "nodeSelector": {"disk": "ssd"},
            "tolerations": [{"key": "team", "value": "shop"}, {"operator": "Exists", "effect": "NoExecute"}],
        },
        "status": {
            "phase": "Running", "podIP": "10.1.0.7", "containerStatuses": [status],
            "conditions": [{"type": "Ready", "status": "False"}, {"type": "PodScheduled"}],
        },
    });
    let subject = json!({"kind": "Pod", "namespace": "shop", "name": "till-5f6d7c8b9-abcde"});
    assert_has(objects(POD), json!([pod, {"reason": "Scheduled"}, {"involvedObject": subject, "count": 12}]));
}

#[test]
fn indentation_and_spacing_change_nothing() {
    let indented: String = POD.lines().map(|line| format!("    {line}\n")).collect();
    let flattened: String = POD.lines().map(|line| format!("{}\n", line.trim())).collect();
    let double_spaced = POD.replace('\n', "\n\n");
    for text in [&indented, indented.trim_start(), &flattened, &squeezed(POD), &double_spaced] {
        assert_eq!(objects(text), objects(POD), "{text}");
    }
}

#[test]
fn the_start_and_the_age_of_events_date_the_output() {
    let latest = read_with(POD, &Hint::default()).0.clues.into_iter().max();
    assert_eq!(latest, "2025-03-03T09:06:00Z".parse().ok());
}

#[test]
fn each_kind_is_told_by_its_fields() {
    let ready = json!({"conditions": {"ready": true}});
    let unready = json!({"addresses": ["10.1.0.9"], "conditions": {"ready": false}});
    let expected = [
        json!({"kind": "Node", "keelwatchPartial": null,
            "spec": {"unschedulable": true, "taints": [{"key": "gpu", "value": "yes"}, {"effect": "NoExecute"}]},
            "status": {"conditions": [{"reason": "NodeStatusUnknown", "lastTransitionTime": "2025-03-03T10:01:00Z"}]}}),
        json!({"kind": "Service", "keelwatchPartial": null, "spec": {"selector": {"app": "till"}, "ports": [
            {"name": "web", "port": 80, "targetPort": "http"}, {"name": null, "protocol": "UDP", "targetPort": 5353}]}}),
        json!({"kind": "EndpointSlice", "metadata": {"labels": {"kubernetes.io/service-name": "till"}},
            "endpoints": [ready, ready]}),
        json!({"kind": "Deployment", "keelwatchPartial": null, "metadata": {"labels": {"owner": "sales", "app": null}},
            "spec": {"replicas": 3, "template": {"metadata": {"labels": {"app": "till"}}},
                "selector": {"matchLabels": {"app": "till"}, "matchExpressions": [{"values": ["front", "back"]}]}},
            "status": {"readyReplicas": 1, "updatedReplicas": 2, "conditions": [{"reason": "ProgressDeadlineExceeded"}]}}),
        json!({"kind": "StatefulSet", "keelwatchPartial": true, "spec": {"replicas": 2}, "status": {"replicas": 1}}),
        json!({"kind": "DaemonSet", "status": {"desiredNumberScheduled": 3, "numberReady": 2}}),
        json!({"kind": "Job", "status": {"active": 1, "ready": 0, "failed": 2}}),
        json!({"kind": "CronJob", "status": {"active": [{}]},
            "spec": {"jobTemplate": {"spec": {"template": {"spec": {"containers": [{"image": "report:1"}]}}}}}}),
        json!({"kind": "PersistentVolume", "metadata": {"labels": {"speed": "high"}}, "spec": {
            "claimRef": {"name": "receipts"}, "capacity": {"storage": "5Gi"}, "storageClassName": "fast",
            "accessModes": ["ReadWriteOnce", "ReadOnlyMany"]}}),
        json!({"kind": "PersistentVolumeClaim", "keelwatchPartial": true, "status": {"phase": "Pending"},
            "metadata": {"annotations": {"volume.kubernetes.io/storage-provisioner": "disks.example.com"}}}),
        json!({"kind": "StorageClass", "volumeBindingMode": "WaitForFirstConsumer"}),
        json!({"kind": "ResourceQuota", "status": {"used": {"pods": "9"}, "hard": {"pods": "10"}}}),
        json!({"kind": "Namespace", "metadata": {"name": "shop"}}),
        json!({"kind": "PodDisruptionBudget", "status": {"disruptionsAllowed": 2}}),
        json!({"kind": "EndpointSlice", "endpoints": [unready], "ports": [{"port": 7000}]}),
        json!({"kind": "EndpointSlice", "endpoints": [unready]}),
        json!({"kind": "ValidatingWebhookConfiguration", "webhooks": [
            {"name": "check.example.com", "clientConfig": {"service": {"name": "gate", "namespace": "guard"}}}]}),
        json!({"kind": "DeploymentConfig", "spec": {"replicas": 2}, "status": {"replicas": 2, "readyReplicas": 1}}),
    ];
    let found = objects(KINDS);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    found.into_iter().zip(expected).for_each(|(found, expected)| assert_has(found, expected));
}

#[test]
fn a_fragment_is_a_partial_object_that_the_command_may_name() {
    let state = "    State:  Waiting\n      Reason:  CrashLoopBackOff\n    Last State:  Terminated\n      Reason:  OOMKilled";
    let status = json!({"containerStatuses": [{"lastState": {"terminated": {"reason": "OOMKilled"}}}]});
    assert_has(
        objects(state),
        json!([{"keelwatchPartial": true, "metadata": {"name": null}, "status": status}]),
    );
    let named = objects_with(state, &hint(Verb::Describe, "Pod", &["till"]));
    assert_has(named, json!([{"kind": "Pod", "metadata": {"name": "till", "namespace": "shop"}}]));

    let row = "Ready  False  Mon, 03 Mar 2025 10:00:00 +0000  Mon, 03 Mar 2025 09:00:00 +0000  KubeletNotReady  no network";
    assert_has(
        objects(row),
        json!([{"kind": "Node", "status": {"conditions": [{"message": "no network"}]}}]),
    );
    assert_has(objects("Conditions:\n  Type  Status\n  PodScheduled  False"), json!([{"kind": "Pod"}]));
    assert_has(
        objects("Taints:  a=b:NoSchedule\nTaints:  c:NoExecute"),
        json!([{"kind": "Node"}, {"kind": "Node"}]),
    );
}

#[test]
fn an_elision_makes_an_object_partial_and_may_hide_headings() {
    let text = "Name:  till\nLabels:  a=b\n...\n  till:\n    Image:  till:2\n[snip]\n    Restart Count:  7";
    let status = json!({"containerStatuses": [{"name": "till", "restartCount": 7}]});
    assert_has(objects(text), json!([{"kind": "Pod", "status": status}]));
    assert_eq!(
        objects(&POD.replace("    Limits:\n      memory:  64Mi", "    ..."))[0]["keelwatchPartial"],
        true
    );
}

#[test]
fn other_kinds_give_only_their_events_and_never_their_values() {
    let text = "Name:  site\nNamespace:  shop\nAPI Version:  example.com/v1\nKind:  Certificate\nStatus:\n  Conditions:\n    \
        Reason:  Failed\nEvents:\n  Warning  Failed  5m  issuer  no answer\n\n\
        Name:  db\nNamespace:  shop\nType:  Opaque\n\nData\n====\ntoken:  hunter2\n\n\
        Name:  settings\nNamespace:  shop\n\nData\n====\nnotes:\n----\nState:  Waiting\n\nhunter2\n\nEvents:  <none>";
    assert_has(objects(text), json!([{"involvedObject": {"kind": "Certificate", "name": "site"}}]));
}

#[test]
fn a_description_ends_where_other_text_begins() {
    let text = "State:  Waiting\n  Reason:  CrashLoopBackOff\nexec /app: exec format error\n\nAny ideas?";
    assert_eq!(read_with(text, &Hint::default()).1, ["exec /app: exec format error", "Any ideas?"]);
}
