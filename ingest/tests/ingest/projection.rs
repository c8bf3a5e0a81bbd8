use keelwatch_ingest::Redactor;
use keelwatch_ingest::project::{Projection, project};
use keelwatch_model::{Event, Object, ObjectRef};
use serde_json::{Value, json};

use crate::fixtures::{time, with};

fn projected(kind: &str, json: Value) -> Option<Projection> {
    let json = with(with(json, &["kind"], json!(kind)), &["metadata", "name"], json!("x"));
    project(&with(json, &["metadata", "namespace"], json!("n")), time(99.0), &Redactor::default())
}

fn object(kind: &str, json: Value) -> Object {
    let Some(Projection::Object(object)) = projected(kind, json) else { panic!("{kind} is not an object") };
    *object
}

fn event(json: Value) -> Event {
    let Some(Projection::Event(event)) = projected("Event", json) else { panic!("not an event") };
    *event
}

fn detail(kind: &str, json: Value) -> Value {
    let detail = serde_json::to_value(object(kind, json).detail).unwrap();
    detail.as_object().unwrap().values().next().unwrap().clone()
}

#[test]
fn both_event_apis_give_the_same_event() {
    let about = json!({"kind": "Pod", "name": "p", "uid": "u", "fieldPath": "spec.initContainers{init}"});
    let core = event(json!({
        "involvedObject": about, "type": "Warning", "message": "(combined from similar events): token=abc",
        "source": {"component": "kubelet"}, "count": 4, "firstTimestamp": time(1.0), "lastTimestamp": time(5.0),
    }));
    let newer = event(json!({
        "regarding": about, "type": "Warning", "note": "token=abc", "reportingController": "kubelet",
        "eventTime": time(1.0), "series": {"count": 4, "lastObservedTime": time(5.0)},
    }));
    assert_eq!(core, newer);
    assert_eq!((core.count, core.first, core.last, core.warning), (4, time(1.0), time(5.0), true));
    assert_eq!((core.message.as_str(), core.container.as_deref()), ("token=[redacted]", Some("init")));
    assert_eq!(core.object, ObjectRef::new("Pod", "n", "p"));
}

#[test]
fn an_event_without_count_or_time_happened_once_when_it_was_seen() {
    let bare =
        event(json!({"involvedObject": {"kind": "Node", "namespace": "default", "name": "a", "uid": "a"}}));
    assert_eq!((bare.count, bare.first, bare.last), (1, time(99.0), time(99.0)));
    assert_eq!((bare.object, bare.object_uid), (ObjectRef::cluster_scoped("Node", "a"), None));
}

#[test]
fn a_pod_keeps_what_rules_read() {
    let pod = json!({
        "spec": {
            "hostNetwork": true,
            "containers": [{"name": "app", "image": "a:1", "resources": {"limits": {"memory": "1Gi"}}}],
            "initContainers": [{"name": "init"}, {"name": "proxy", "restartPolicy": "Always"}],
            "volumes": [{"name": "tmp", "ephemeral": {}}, {"persistentVolumeClaim": {"claimName": "data"}}],
            "tolerations": [{"operator": "Exists"}, {"key": "k", "effect": "NoSchedule"}],
        },
        "status": {"podIP": "10.0.0.1", "message": "password=x", "containerStatuses": [
            {"name": "app", "image": "resolved/a:1", "lastState": {"terminated": {"exitCode": 3221225477_u32}}},
        ]},
    });
    let object = object("Pod", pod);
    let pod = object.pod().unwrap();
    let roles: Vec<_> = pod.containers.iter().map(|c| (c.name.as_str(), c.init)).collect();
    assert_eq!(roles, [("init", true), ("proxy", false), ("app", false)]);
    let app = &pod.containers[2];
    assert_eq!((app.image.as_str(), app.memory_limit.as_deref()), ("a:1", Some("1Gi")));
    assert_eq!(app.last.as_ref().unwrap().exit_code, -1_073_741_819);
    assert_eq!((pod.ips.len(), pod.message.as_str()), (0, "password=[redacted]"));
    assert_eq!(pod.claims, ["x-tmp", "data"]);
    assert_eq!(pod.tolerations.iter().map(|t| t.value.as_deref()).collect::<Vec<_>>(), [None, Some("")]);
}

#[test]
fn a_count_may_have_a_point_or_quotes() {
    let applied = |replicas| json!({"spec": {"replicas": replicas}, "status": {}});
    let desired = |replicas| detail("Deployment", applied(replicas))["desired"].clone();
    assert_eq!([json!(2), json!(2.0), json!("2")].map(desired), [2, 2, 2].map(Value::from));
}

#[test]
fn a_manifest_that_was_never_applied_wants_no_pods() {
    assert_eq!(detail("Deployment", json!({"spec": {"replicas": 2}}))["desired"], Value::Null);
}

#[test]
fn a_container_keeps_its_ports_and_the_mounts_that_hold_data() {
    let pod = detail(
        "Pod",
        json!({"spec": {
            "volumes": [{"name": "data", "emptyDir": {}}, {"name": "settings", "configMap": {}}],
            "containers": [{"ports": [{"containerPort": 8080}], "volumeMounts": [
                {"name": "settings", "mountPath": "/etc/app"}, {"name": "data", "mountPath": "/data"},
            ]}],
        }}),
    );
    let container = &pod["containers"][0];
    assert_eq!((&container["ports"], &container["mounts"]), (&json!([{"number": 8080}]), &json!(["/data"])));
}

#[test]
fn the_owner_is_the_controller_and_only_our_annotations_are_kept() {
    let object = object(
        "Pod",
        json!({"metadata": {
            "ownerReferences": [{"kind": "Job", "name": "j"}, {"kind": "Node", "name": "a", "controller": true}],
            "annotations": {"keelwatch.io/mute": "true", "other": "x"},
        }}),
    );
    assert_eq!(object.owner, Some(ObjectRef::cluster_scoped("Node", "a")));
    assert_eq!(object.annotations.keys().collect::<Vec<_>>(), ["keelwatch.io/mute"]);
}

#[test]
fn each_kind_has_its_detail() {
    let daemons = json!({"desiredNumberScheduled": 3, "currentNumberScheduled": 2, "numberReady": 1});
    for (kind, json, expected) in [
        (
            "DaemonSet",
            json!({"status": daemons}),
            json!({"desired": 3, "current": 2, "ready": 1, "updated": 0, "images": {}}),
        ),
        (
            "ReplicaSet",
            json!({"spec": {}, "status": {}}),
            json!({"desired": 1, "current": 0, "ready": 0, "images": {}}),
        ),
        ("CronJob", json!({"status": {"active": [{}]}}), json!({"current": 1, "ready": 0, "images": {}})),
        (
            "Service",
            json!({"spec": {"clusterIP": "None", "type": "LoadBalancer", "ports": [{"port": 80}]}}),
            json!({"ports": [{"number": 80}], "load_balancer_ready": false}),
        ),
        (
            "EndpointSlice",
            json!({"endpoints": [{}, {"conditions": {"ready": false}}]}),
            json!({"service": "", "ready": 1}),
        ),
        ("PodDisruptionBudget", json!({"spec": {"selector": {}}}), json!({"selector": {}, "allowed": 0})),
        (
            "PersistentVolumeClaim",
            json!({"metadata": {"annotations": {"volume.kubernetes.io/storage-provisioner": "p"}}}),
            json!({"phase": "", "provisioner": "p"}),
        ),
        (
            "ValidatingWebhookConfiguration",
            json!({"webhooks": [{"name": "w", "clientConfig": {"service": {"namespace": "a", "name": "b"}}}]}),
            json!({"webhooks": [{"name": "w", "service": {"kind": "Service", "namespace": "a", "name": "b"}}]}),
        ),
    ] {
        assert_eq!(detail(kind, json), expected, "{kind}");
    }
}

#[test]
fn the_template_digest_follows_the_template_and_not_the_scale() {
    let digest = |replicas: u32, image: &str| {
        let spec = json!({"replicas": replicas, "template": {"spec": {"containers": [{"image": image}]}}});
        detail("Deployment", json!({"spec": spec}))["template"].clone()
    };
    assert_eq!(digest(1, "a"), digest(2, "a"));
    assert_ne!(digest(1, "a"), digest(1, "b"));
}

#[test]
fn fields_of_the_wrong_type_are_unknown_and_secrets_are_nothing() {
    assert_eq!(object("Pod", json!({"spec": 7, "status": {"conditions": "x"}})), object("Pod", json!({})));
    assert_eq!(projected("Secret", json!({})), None);
}
