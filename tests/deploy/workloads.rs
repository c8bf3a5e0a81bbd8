//! What runs, and how it is reached.

use serde_json::json;

use crate::items;
use crate::release::{AGENT, INGEST_ONLY, KAFKA, Release, SECRETS, helm, mounted, name};

const STAGES: [&str; 3] = ["keelwatch-correlate", "keelwatch-ingest", "keelwatch-notify"];
const STATE: &str = "/var/lib/keelwatch";

#[test]
fn the_chart_passes_strict_lint_and_has_the_binarys_version() {
    for values in [String::new(), [KAFKA, AGENT, SECRETS].concat()] {
        helm(&["lint", "--strict"], &values).unwrap();
    }
    let image = |values| Release::of(&[values]).pod("keelwatch")["containers"][0]["image"].clone();
    assert_eq!(image(""), format!("keelwatch:{}", env!("CARGO_PKG_VERSION")));
    assert_eq!(image("image: {repository: 'r.example:5000/kw', tag: '1.10'}"), "r.example:5000/kw:1.10");
    let digest = format!("sha256:{}", "a".repeat(64));
    assert_eq!(image(&format!("image: {{tag: old, digest: '{digest}'}}")), format!("keelwatch@{digest}"));
}

#[test]
fn by_default_there_is_one_pod_which_needs_no_storage() {
    let release = Release::of(&[]);
    let mut kinds: Vec<_> = release.0.iter().map(|object| object["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    assert_eq!(kinds, ["ClusterRole", "ClusterRoleBinding", "ConfigMap", "Deployment", "ServiceAccount"]);
    let spec = &release.get("Deployment", "keelwatch")["spec"];
    assert_eq!((&spec["replicas"], &spec["strategy"]["type"]), (&json!(1), &json!("Recreate")));
    let pod = release.pod("keelwatch");
    assert_eq!(pod["containers"][0]["args"], json!(["run"]));
    assert!(
        items(&pod["volumes"]).iter().all(|it| it["emptyDir"].is_object() || it["configMap"].is_object())
    );
    assert!(mounted(pod, STATE).is_some());
    assert_eq!(release.config("keelwatch")["bus"], json!({"state_file": format!("{STATE}/state.db")}));
}

#[test]
fn a_persistent_volume_is_a_value_and_the_notes_say_what_it_buys() {
    let claim = |release: &Release| {
        mounted(release.pod("keelwatch"), STATE).unwrap().0["persistentVolumeClaim"]["claimName"].clone()
    };
    let made = Release::of(&["persistence: {enabled: true, size: 5Gi, storageClass: fast}"]);
    let spec = &made.get("PersistentVolumeClaim", "keelwatch")["spec"];
    assert_eq!(
        (&spec["storageClassName"], &spec["resources"]["requests"]["storage"]),
        (&json!("fast"), &json!("5Gi"))
    );
    assert_eq!(
        (claim(&made), &made.pod("keelwatch")["securityContext"]["fsGroup"]),
        (json!("keelwatch"), &json!(65532))
    );

    let given = Release::of(&["persistence: {enabled: true, existingClaim: mine, fsGroup: null}"]);
    assert_eq!((claim(&given), given.names("PersistentVolumeClaim").len()), (json!("mine"), 0));
    assert!(given.pod("keelwatch")["securityContext"]["fsGroup"].is_null());

    let notes = helm(&["install", "--dry-run=client", "keelwatch"], "").unwrap();
    assert!(
        notes.contains("With `persistence.enabled: true`, a new pod would also keep open incidents"),
        "{notes}"
    );
}

#[test]
fn with_brokers_each_stage_has_replicas_and_a_budget() {
    let release = Release::of(&[KAFKA, "correlate: {replicas: 5}"]);
    assert_eq!(release.names("Deployment"), STAGES);
    for (stage, replicas) in STAGES.into_iter().zip([5, 2, 2]) {
        let spec = &release.get("Deployment", stage)["spec"];
        assert_eq!(spec["replicas"], replicas);
        assert_eq!(release.selected_by(&spec["selector"]["matchLabels"]), [stage]);
        assert_eq!(release.pod(stage)["containers"][0]["args"], json!([stage.strip_prefix("keelwatch-")]));
        let budget = &release.get("PodDisruptionBudget", stage)["spec"];
        assert_eq!(budget["maxUnavailable"], 1);
        assert_eq!(release.selected_by(&budget["selector"]["matchLabels"]), [stage]);
    }
    let fewer = Release::of(&[KAFKA, "ingest: {replicas: 1}\nnotify: {disruptionBudget: false}"]);
    assert_eq!(fewer.names("PodDisruptionBudget"), ["keelwatch-correlate"]);
    assert_eq!(fewer.config("keelwatch")["ingest"]["lease"]["enabled"], true);
}

#[test]
fn each_stage_can_be_turned_off() {
    for off in ["ingest", "correlate", "notify"] {
        let release = Release::of(&[KAFKA, &format!("{off}: {{enabled: false}}")]);
        let left: Vec<_> = STAGES.into_iter().filter(|stage| !stage.ends_with(off)).collect();
        for kind in ["Deployment", "PodDisruptionBudget", "ServiceAccount"] {
            assert_eq!(release.names(kind), left);
        }
    }
    let agents_only = Release::of(&[KAFKA, AGENT, INGEST_ONLY, "ingest: {enabled: false}"]);
    assert!(agents_only.0.iter().all(|object| name(object) == "keelwatch-agent"));
}

#[test]
fn every_pod_has_probes_on_the_monitoring_port_requests_and_its_own_names() {
    for release in [Release::of(&[AGENT]), Release::of(&[KAFKA, AGENT])] {
        for workload in release.workloads().map(name) {
            let pod = release.pod(workload);
            let container = &pod["containers"][0];
            for (probe, path) in
                [("startupProbe", "/healthz"), ("livenessProbe", "/healthz"), ("readinessProbe", "/readyz")]
            {
                assert_eq!(container[probe]["httpGet"], json!({"path": path, "port": "monitoring"}));
            }
            assert_eq!(container["ports"][0], json!({"name": "monitoring", "containerPort": 8441}));
            let config =
                mounted(pod, "/etc/keelwatch/config").unwrap().0["configMap"]["name"].as_str().unwrap();
            assert_eq!(release.config(config)["monitoring"]["listen"], "0.0.0.0:8441");
            assert!(["cpu", "memory"].iter().all(|it| container["resources"]["requests"][it].is_string()));
            for variable in ["NODE_NAME", "POD_NAME", "POD_NAMESPACE"] {
                assert!(items(&container["env"]).iter().any(|it| it["name"] == variable), "{workload}");
            }
        }
    }
}

#[test]
fn without_brokers_agents_reach_the_one_pod_through_its_service() {
    let release = Release::of(&[AGENT]);
    let service = &release.get("Service", "keelwatch")["spec"];
    assert_eq!(service["ports"], json!([{"name": "agents", "port": 7420, "targetPort": "agents"}]));
    assert_eq!(release.selected_by(&service["selector"]), ["keelwatch"]);
    assert_eq!(release.config("keelwatch-agent")["agents"]["url"], "http://keelwatch.ops.svc:7420");
    assert_eq!(release.config("keelwatch")["ingest"]["logs"]["max_streams"], 0);

    let given = Release::of(&[AGENT, "existingSecrets: {agents: mine}"]);
    assert_eq!(
        (release.names("Secret"), given.names("Secret")),
        (vec!["keelwatch-agents".to_owned()], vec![])
    );
    for (release, secret) in [(release, "keelwatch-agents"), (given, "mine")] {
        for workload in ["keelwatch", "keelwatch-agent"] {
            assert_eq!(
                mounted(release.pod(workload), "/etc/keelwatch/agents").unwrap().0["secret"]["secretName"],
                secret
            );
        }
    }
    let over_kafka = Release::of(&[KAFKA, AGENT]);
    assert!(over_kafka.names("Service").is_empty() && over_kafka.names("Secret").is_empty());
}

#[test]
fn the_agent_needs_no_journal_folder_on_the_node() {
    let host_paths = |journal: &str| {
        let release = Release::of(&[&format!("agent: {{enabled: true, journalDirectory: '{journal}'}}")]);
        let volumes = items(&release.pod("keelwatch-agent")["volumes"]).iter();
        let paths: Vec<_> = volumes.filter_map(|volume| volume.get("hostPath")).cloned().collect();
        (json!(paths), release.config("keelwatch-agent")["ingest"]["node"]["journal"].clone())
    };
    let made = |path| json!({"path": path, "type": "DirectoryOrCreate"});
    let usual = json!([{"path": "/var/log"}, made(STATE)]);
    assert_eq!(host_paths("/var/log/journal"), (usual.clone(), json!({"directory": "/var/log/journal"})));
    assert_eq!(host_paths(""), (usual, json!({"enabled": false})));
    assert_eq!(host_paths("/run/log/journal").0[2], made("/run/log/journal"));
}

#[test]
fn the_console_leaves_loopback_only_with_a_token() {
    let private = Release::of(&[]).config("keelwatch");
    assert_eq!(private["console"], json!({"enabled": true, "listen": "127.0.0.1:8440"}));
    let public = "console: {url: 'https://kw.example.com', hosts: [kw.internal]}\n";
    for (mode, workload) in [("", "keelwatch"), (KAFKA, "keelwatch-notify")] {
        let release = Release::of(&[mode, SECRETS, public]);
        let console = &release.config("keelwatch")["console"];
        assert_eq!(
            (&console["listen"], &console["url"]),
            (&json!("0.0.0.0:8440"), &json!("https://kw.example.com"))
        );
        assert!(
            ["keelwatch.ops.svc", "kw.internal"]
                .iter()
                .all(|host| items(&console["hosts"]).contains(&json!(host)))
        );
        assert_eq!(release.selected_by(&release.get("Service", "keelwatch")["spec"]["selector"]), [workload]);
        assert_eq!(release.pod(workload)["containers"][0]["ports"][1]["name"], "console");
    }
    assert!(Release::of(&[SECRETS, "console: {enabled: false}"]).names("Service").is_empty());
}

#[test]
fn the_service_monitor_reaches_every_pod_once() {
    let release =
        Release::of(&[KAFKA, AGENT, SECRETS, "serviceMonitor: {enabled: true, labels: {release: '1'}}"]);
    let monitor = release.get("ServiceMonitor", "keelwatch-metrics");
    assert_eq!(monitor["metadata"]["labels"]["release"], "1");
    let wanted = monitor["spec"]["selector"]["matchLabels"].as_object().unwrap();
    let services = release
        .all("Service")
        .filter(|it| wanted.iter().all(|(key, value)| it["metadata"]["labels"][key] == *value));
    let [service] = services.collect::<Vec<_>>()[..] else { panic!("it selects one Service") };
    assert_eq!(service["spec"]["ports"][0]["name"], monitor["spec"]["endpoints"][0]["port"]);
    assert_eq!(release.selected_by(&service["spec"]["selector"]).len(), 4);
}

#[test]
fn a_workloads_own_pod_settings_replace_the_shared_ones() {
    let release = Release::of(&[
        KAFKA,
        "pods: {nodeSelector: {pool: ops}, priorityClassName: high, labels: {app.kubernetes.io/name: other}}\n",
        "notify: {nodeSelector: {zone: a}}\nimage: {pullSecrets: [registry]}\nlogFormat: json",
    ]);
    let [ingest, notify] = ["keelwatch-ingest", "keelwatch-notify"].map(|stage| release.pod(stage));
    assert_eq!(
        [&ingest["nodeSelector"], &notify["nodeSelector"]],
        [&json!({"pool": "ops"}), &json!({"zone": "a"})]
    );
    assert_eq!(
        (&notify["priorityClassName"], &notify["imagePullSecrets"]),
        (&json!("high"), &json!([{"name": "registry"}]))
    );
    assert!(
        items(&notify["containers"][0]["env"])
            .contains(&json!({"name": "KEELWATCH_LOG_FORMAT", "value": "json"}))
    );
    assert_eq!(release.selected_by(&json!({"app.kubernetes.io/name": "keelwatch"})), STAGES);
}

#[test]
fn any_release_name_gives_valid_names_by_which_the_rules_know_an_agent() {
    let values = [KAFKA, AGENT, SECRETS, "serviceMonitor: {enabled: true}"].concat();
    for given in ["123", "true", "prod.eu", &"x".repeat(53), &format!("keelwatch{}", "x".repeat(44))] {
        let release = Release::named(given, "007", &values);
        for service in release.names("Service") {
            assert!(
                service.starts_with("keelwatch") && service.len() <= 63 && !service.contains('.'),
                "{service}"
            );
        }
        // A pod's name keeps 58 characters of its workload's.
        let agent = release.all("DaemonSet").next().unwrap();
        assert!(
            name(agent).starts_with("keelwatch") && name(agent).ends_with("agent") && name(agent).len() <= 58
        );
        for object in &release.0 {
            assert_eq!(object["metadata"]["labels"]["app.kubernetes.io/instance"], given);
            assert!(object["metadata"].get("namespace").is_none_or(|namespace| namespace == "007"));
        }
    }
}
