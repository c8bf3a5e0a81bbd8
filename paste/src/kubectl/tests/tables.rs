use serde_json::json;

use super::*;

pub const PODS: &str = "\
NAMESPACE   NAME      READY   STATUS             RESTARTS     AGE   IP         NODE     NOMINATED NODE   READINESS GATES   LABELS
shop        till-0    1/2     CrashLoopBackOff   5 (2m ago)   1h    10.1.0.7   n1       <none>           <none>            app=till
shop        stock-0   0/1     Pending            0            1h    <none>     <none>   <none>           <none>            <none>
";

pub const STORAGE: &str = "\
NAME       STATUS    VOLUME   CAPACITY   ACCESS MODES   STORAGECLASS   VOLUMEATTRIBUTESCLASS   AGE
receipts   Pending                                      fast           <unset>                 5m
logs       Bound     disk-1   5Gi        RWO                           <unset>                 5m

NAME     CAPACITY   ACCESS MODES   RECLAIM POLICY   STATUS      CLAIM       STORAGECLASS   REASON   AGE
disk-1   5Gi        RWO            Retain           Bound       shop/logs                           5m
disk-2   1Gi        RWX            Retain           Available               slow                    5m
";

pub const ALL: &str = "\
NAME           TYPE           CLUSTER-IP   EXTERNAL-IP   PORT(S)               AGE   SELECTOR
service/till   LoadBalancer   10.96.0.5    <pending>     80:30080/TCP,53/UDP   5m    app=till

NAME                   READY   UP-TO-DATE   AVAILABLE   AGE   CONTAINERS   IMAGES   SELECTOR
deployment.apps/till   1/3     2            1           5m    till         till:2   app=till

NAME                   DESIRED   CURRENT   READY   UP-TO-DATE   AVAILABLE   NODE SELECTOR   AGE
daemonset.apps/agent   3         3         2       3            2           <none>          5m

NAME                  READY   AGE
statefulset.apps/db   0/1     5m

NAME                 STATUS   COMPLETIONS   DURATION   AGE
job.batch/report-1   Failed   0/1           4m         5m

NAME                   SCHEDULE    SUSPEND   ACTIVE   LAST SCHEDULE   AGE
cronjob.batch/report   0 * * * *   False     1        5m              9d

NAME      STATUS                        ROLES    AGE   VERSION
node/n1   NotReady,SchedulingDisabled   <none>   9d    v1.30.1

NAME             ENDPOINTS                             AGE
endpoints/till   10.1.0.7:80,10.1.0.8:80 + 1 more...   5m
";

fn headerless(text: &str) -> String {
    text.lines().filter(|line| !line.starts_with("NAME")).map(|line| format!("{line}\n")).collect()
}

#[test]
fn rows_give_partial_objects() {
    let worst = json!({"ready": false, "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"finishedAt": "120s ago"}}});
    let pods = json!([
        {"kind": "Pod", "keelwatchPartial": true, "metadata": {"namespace": "shop", "labels": {"app": "till"}},
            "spec": {"nodeName": "n1"}, "status": {"podIP": "10.1.0.7", "containerStatuses": [worst, {"ready": true}]}},
        {"spec": {"nodeName": null}, "status": {"phase": "Pending", "containerStatuses": null}},
    ]);
    assert_has(objects(PODS), pods);
    let storage = json!([
        {"kind": "PersistentVolumeClaim", "spec": {"storageClassName": "fast", "volumeName": null}},
        {"spec": {"storageClassName": null, "volumeName": "disk-1"}},
        {"kind": "PersistentVolume", "spec": {"claimRef": {"name": "logs"}, "storageClassName": null}},
        {"spec": {"claimRef": null, "storageClassName": "slow", "accessModes": ["ReadWriteMany"]}},
    ]);
    assert_has(objects(STORAGE), storage);
    let all = json!([
        {"kind": "Service", "metadata": {"name": "till"}, "status": {"loadBalancer": {"ingress": null}},
            "spec": {"selector": {"app": "till"}, "ports": [{"port": 80}, {"port": 53, "protocol": "UDP"}]}},
        {"kind": "Deployment", "status": {"readyReplicas": 1},
            "spec": {"replicas": 3, "template": {"spec": {"containers": [{"image": "till:2"}]}}}},
        {"kind": "DaemonSet", "status": {"numberReady": 2}},
        {"kind": "StatefulSet", "spec": {"replicas": 1}},
        {"kind": "Job", "status": {"conditions": [{"type": "Failed"}]}},
        {"kind": "CronJob", "spec": {"schedule": "0 * * * *"}},
        {"kind": "Node", "spec": {"unschedulable": true}, "status": {"conditions": [{"status": "False"}]}},
        {"kind": "EndpointSlice", "endpoints": [{}, {}, {}]},
    ]);
    assert_has(objects(ALL), all);
    let quota =
        "NAME   AGE   REQUEST                         LIMIT\ncap    5m    pods: 9/10, requests.cpu: 1/2";
    assert_has(objects(quota), json!([{"status": {"used": {"pods": "9"}, "hard": {"requests.cpu": "2"}}}]));
}

#[test]
fn neither_the_header_nor_the_alignment_is_needed() {
    for text in [PODS, STORAGE, ALL] {
        for variant in
            [squeezed(text), headerless(text), squeezed(&headerless(text)), text.replace("   ", "\t")]
        {
            assert_eq!(objects(&variant), objects(text), "{variant}");
        }
    }
}

#[test]
fn a_status_is_taken_apart_into_phase_and_state() {
    let waits = |reason| json!([{"state": {"waiting": {"reason": reason}}}]);
    for (status, expected) in [
        ("Init:0/1", json!({"phase": "Pending", "containerStatuses": waits("PodInitializing")})),
        ("Init:CrashLoopBackOff", json!({"initContainerStatuses": waits("CrashLoopBackOff")})),
        ("ErrImagePull", json!({"phase": "Pending", "containerStatuses": waits("ErrImagePull")})),
        ("OOMKilled", json!({"containerStatuses": [{"state": {"terminated": {"reason": "OOMKilled"}}}]})),
        ("Evicted", json!({"phase": "Failed", "reason": "Evicted"})),
        ("Completed", json!({"phase": "Succeeded"})),
    ] {
        assert_has(objects(&format!("till  0/1  {status}  0  5m")), json!([{"status": expected}]));
    }
    assert!(objects("till  1/1  Terminating  0  5m")[0]["metadata"]["deletionTimestamp"].is_string());
}

#[test]
fn a_listing_needs_an_unfiltered_command_and_a_whole_table() {
    let listed = |text: &str, hint: &Hint| {
        let listings = read_with(text, hint).0.listings.into_iter();
        listings.map(|it| (it.kind, it.namespace)).collect::<Vec<_>>()
    };
    let get = hint(Verb::Get, "Pod", &[]);
    assert_eq!(listed(PODS, &get), [("Pod".to_owned(), Some("shop".to_owned()))]);
    assert_eq!(listed(PODS, &Hint { all_namespaces: true, ..get.clone() }), [("Pod".to_owned(), None)]);
    assert_eq!(
        listed("No resources found in bar namespace.", &get),
        [("Pod".to_owned(), Some("bar".to_owned()))]
    );
    for other in
        [Hint::default(), hint(Verb::Get, "Pod", &["till-0"]), Hint { filtered: true, ..get.clone() }]
    {
        assert_eq!(listed(PODS, &other), []);
    }
    let without_longest = PODS.lines().take(2).collect::<Vec<_>>().join("\n").replace("till-0 ", "till   ");
    let without_longest = without_longest.replace("NAME   ", "NAME      ").replace("till    ", "till       ");
    for text in [headerless(PODS), format!("{PODS}..."), without_longest] {
        assert_eq!(listed(&text, &get), [], "{text}");
    }
}

#[test]
fn columns_that_say_nothing_of_health_give_no_status() {
    let pods = objects_with("NAME     IMAGE\ntill-0   till:2", &hint(Verb::Get, "Pod", &[]));
    assert_has(pods, json!([{"kind": "Pod", "status": null}]));
}

#[test]
fn tables_of_other_kinds_are_passed_over() {
    let text = "NAME   CPU(cores)   MEMORY(bytes)\ntill   5m           20Mi\n\nNAME   READY   SECRET   AGE\nsite   False   tls      5m";
    assert_eq!(objects(text), [Value::Null; 0]);
}
