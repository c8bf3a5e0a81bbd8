//! The Helm chart, installed with an image of the built binary.

mod release;

use std::fs;
use std::path::Path;

use keelwatch_model::Timestamp;
use keelwatch_standins::Slack;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::lab::{self, BUSYBOX, Namespace};
use crate::process::{PATIENCE, Run, keelwatch, wait_for};
use crate::receivers::LONGEST_WAIT;
use crate::subscriptions::{row_when, subscription, told};
use crate::{folder, kafka, provided};
use release::Release;

/// The prefix of the hub's topics.
const PREFIX: &str = "chart";

fn break_a_workload(namespace: &Namespace, line: &str) {
    namespace.deploy("broken", BUSYBOX, &format!("echo 'FATAL {line}'; exit 1"));
}

/// It watches the whole cluster, so it reports the other tests' faults too.
#[test]
fn with_the_default_values_a_restricted_pod_reports_a_broken_workload() {
    const LINE: &str = "the stock table is corrupt";
    let release = Release::prepare("chart-default", "restricted");
    let shop = Namespace::create("chart-shop", &folder("chart-shop"));
    release.install(&json!({}));
    release.wait_until_ready(1);

    break_a_workload(&shop, LINE);
    wait_for("the alert", LONGEST_WAIT, || {
        let log = release.log();
        (log.lines().any(|line| line.contains("Cause") && line.contains(LINE))
            && log.contains("chart-shop/broken"))
        .then_some(())
    });
    release.wait_until_ready(1);
    release.assert_nothing_was_forbidden();
    shop.kubectl(&["delete", "deployment/broken"]);
}

/// Values that reach the broker by TLS and a password from an existing Secret, and watch one namespace.
fn on_kafka(release: &Release, cluster: &str, watched: &Namespace) -> Value {
    let password = format!("--from-literal=password={}", provided("KAFKA_PASSWORD"));
    let authority = format!("--from-file=ca.crt={}", provided("KAFKA_CA"));
    release.namespace.kubectl(&["create", "secret", "generic", "broker", &password, &authority]);
    json!({
        "cluster": cluster,
        "existingSecrets": {"kafka": "broker"},
        "kafka": {
            "brokers": [provided("KAFKA_FOR_PODS")], "prefix": PREFIX,
            "tls": {"ca_file": "/etc/keelwatch/kafka/ca.crt"},
            "sasl": {
                "mechanism": "SCRAM-SHA-512", "username": provided("KAFKA_USER"),
                "password": {"file": "/etc/keelwatch/kafka/password"},
            },
        },
        "config": {"ingest": {"namespaces": {"include": [watched.name]}}},
    })
}

fn install_hub(hub: &Release, watched: &Namespace, slack_url: &str) {
    let token = format!("--from-literal=token={}", Slack::TOKEN);
    hub.namespace.kubectl(&["create", "secret", "generic", "slack", &token]);
    let bot = |channel| json!({"slack": {"token": {"file": "/etc/keelwatch/notify/token"}, "channel": channel, "api_url": slack_url}});
    let mut values = on_kafka(hub, "hub", watched);
    values["existingSecrets"]["notify"] = "slack".into();
    values["pods"] = json!({"securityContext": {"runAsUser": 1_000_680_000}});
    values["config"]["notify"] = json!({
        "first_day": false,
        "receivers": {"chat": bot("#alerts"), "oncall": bot("#platform")},
        "subscriptions": [{"receivers": ["oncall"]}],
        "teams": {"receivers": ["chat"], "channels": ["#team*"]},
    });
    hub.install(&values);
}

/// It has no `notify` section, and its agent finds no journal.
fn install_edge(edge: &Release, watched: &Namespace) {
    let mut values = on_kafka(edge, "edge", watched);
    values["ingest"] = json!({"replicas": 1});
    values["correlate"] = json!({"enabled": false});
    values["notify"] = json!({"enabled": false});
    values["agent"] = json!({"enabled": true, "stateDirectory": "/opt/lab/agent", "journalDirectory": "/var/log/no-journal"});
    values["config"]["ingest"]["node"] = json!({"files": []});
    edge.install(&values);
}

/// The lab is one cluster, so another that calls itself `edge` is a capture of its identity.
fn speak_as_a_namesake_of_edge(folder: &Path) {
    let (config, capture) = (folder.join("namesake.yaml"), folder.join("namesake.jsonl"));
    let bus = json!({"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": PREFIX}});
    fs::write(&config, json!({"cluster": "edge", "bus": bus}).to_string()).expect("it can be written");
    fs::write(&capture, json!({"at": Timestamp::now(), "type": "IDENTITY", "uid": "namesake"}).to_string())
        .expect("it can be written");
    keelwatch(["ingest", "--config"]).arg(config).arg("--capture").arg(capture).exits_with(0);
}

#[test]
fn with_kafka_a_hub_reports_for_itself_and_for_an_ingest_only_cluster() {
    const AT_THE_HUB: &str = "the order table is corrupt";
    const AT_THE_EDGE: &str = "the till table is corrupt";
    const SHARED_NAME: &str = "More than one cluster sends to keelwatch as";
    let (hub, edge) =
        (Release::prepare("chart-hub", "restricted"), Release::prepare("chart-edge", "privileged"));
    let [orders, tills] = ["chart-orders", "chart-tills"].map(|name| Namespace::create(name, &folder(name)));
    let runtime = Runtime::new().unwrap();
    let slack = runtime.block_on(Slack::start());
    install_hub(&hub, &orders, &lab::open_to_pods(&runtime, &slack.api_url()));
    install_edge(&edge, &tills);
    tills.apply(&subscription("alerts", &json!({"name": "chat", "channel": "#team"})));
    hub.wait_until_ready(6);
    edge.wait_until_ready(2);
    row_when(&tills, "alerts", "Forwarded");

    break_a_workload(&orders, AT_THE_HUB);
    break_a_workload(&tills, AT_THE_EDGE);
    let kube_system = orders.kubectl(&["get", "namespace/kube-system", "-o", "jsonpath={.metadata.uid}"]);
    // A lone statement counts only if edge speaks both before and after it.
    wait_for("edge's identity", PATIENCE, || {
        let signals = kafka::committed(&format!("{PREFIX}.signals"));
        signals.iter().any(|it| it.contains(r#""cluster":"edge""#) && it.contains(&kube_system)).then_some(())
    });
    speak_as_a_namesake_of_edge(&folder("chart-edge"));
    wait_for("the alerts", LONGEST_WAIT, || {
        let oncall = told(&slack, "C0PLATFORM");
        let expected = [AT_THE_HUB, AT_THE_EDGE, &format!("{SHARED_NAME} edge"), &kube_system];
        (expected.iter().all(|text| oncall.contains(text)) && told(&slack, "C0TEAM").contains(AT_THE_EDGE))
            .then_some(())
    });

    assert!(!told(&slack, "C0TEAM").contains(AT_THE_HUB));
    assert!(!told(&slack, "C0PLATFORM").contains(&format!("{SHARED_NAME} hub")));
    let topics = kafka::topics(PREFIX);
    let has = |topic: &str, cluster: &str, text| {
        // A record of logs has several lines.
        let mut records = topics[topic].split(r#"{"version":"#);
        records.any(|it| it.contains(&format!(r#""cluster":"{cluster}""#)) && it.contains(text))
    };
    assert!(has("incidents", "hub", AT_THE_HUB) && has("incidents", "edge", AT_THE_EDGE));
    // Where there are agents, ingest follows no log.
    assert!(has("logs", "edge", AT_THE_EDGE) && has("signals", "edge", "agent_heartbeat"));
    assert!(edge.log().contains("cannot read the journal"));
    for (release, pods, watched) in [(hub, 6, orders), (edge, 2, tills)] {
        release.wait_until_ready(pods);
        release.assert_nothing_was_forbidden();
        watched.kubectl(&["delete", "deployment/broken"]);
    }
}
