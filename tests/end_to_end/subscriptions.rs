//! Teams subscribe by themselves, on the real cluster, to a keelwatch that has only the documented permissions.

use std::fs;

use keelwatch_standins::Slack;
use serde_json::{Value, json};

use crate::lab::{self, BUSYBOX, Namespace};
use crate::live::start;
use crate::process::{PATIENCE, Process, Run, keelwatch, wait_for};
use crate::receivers::LONGEST_WAIT;
use crate::{folder, provided};

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/chart");

pub fn subscription(name: &str, receiver: &Value) -> Value {
    json!({
        "apiVersion": "keelwatch.io/v1alpha1", "kind": "Subscription",
        "metadata": {"name": name}, "spec": {"receivers": [receiver]},
    })
}

/// Its row in `kubectl get`, once that shows `status`.
pub fn row_when(namespace: &Namespace, name: &str, status: &str) -> String {
    wait_for(&format!("{name} to be {status}"), PATIENCE, || {
        let row = namespace.kubectl(&["get", "kwsub", name, "--no-headers"]);
        (row.split_whitespace().nth(1) == Some(status)).then_some(row)
    })
}

/// A kubeconfig whose user has the built-in role `view` and the one for subscriptions.
fn restricted_kubeconfig(namespace: &Namespace) -> String {
    for role in ["view", "keelwatch-subscriptions"] {
        let binding = format!("teams-{role}");
        namespace.kubectl(&[
            "create",
            "clusterrolebinding",
            &binding,
            "--clusterrole",
            role,
            "--user",
            "teams",
        ]);
    }
    namespace.kubeconfig_as("teams")
}

/// All that was sent to the channel with this ID.
pub fn told(slack: &Slack, channel: &str) -> String {
    slack.accepted().iter().filter(|call| call.channel == channel).map(|call| call.body.to_string()).collect()
}

#[test]
fn a_team_hears_of_its_own_incident_and_not_of_its_neighbours() {
    let folder = folder("teams");
    let [ours, theirs] = ["team-shop", "team-billing"].map(|name| Namespace::create(name, &folder));
    let (resource, roles) = (format!("{CHART}/crds"), format!("{CHART}/rbac/subscriptions.yaml"));
    lab::while_defining_resources(|| ours.kubectl(&["apply", "-f", &resource, "-f", &roles]));
    ours.kubectl(&["wait", "--for=condition=Established", "crd/subscriptions.keelwatch.io", "--timeout=2m"]);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let slack = runtime.block_on(Slack::start());
    let bot = |channel| json!({"slack": {"token": {"env": "SLACK_TOKEN"}, "channel": channel, "api_url": slack.api_url()}});
    let settings = json!({
        "cluster": "lab",
        "bus": {"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": "teams"}},
        "ingest": {"kubeconfig": "kubeconfig", "namespaces": {"include": [ours.name, theirs.name]}},
        "notify": {
            "first_day": false,
            "receivers": {"chat": bot("#alerts"), "oncall": bot("#platform")},
            "subscriptions": [{"receivers": ["oncall"]}],
            "teams": {"receivers": ["chat"], "channels": ["#team*"]},
        },
    });
    let config = folder.join("keelwatch.yaml");
    fs::write(&config, settings.to_string()).unwrap();
    fs::write(folder.join("kubeconfig"), restricted_kubeconfig(&ours)).unwrap();
    let [ingest, correlate, notify] =
        ["ingest", "correlate", "notify"].map(|command| start(command, &config));
    let subscribed = |name: &str| {
        let mut route = keelwatch("route test --live -s workload.crash-loop -n team-shop".split(' '));
        route.env("KEELWATCH_CONFIG", &config).exits_with(0).stdout.contains(&format!("team-shop/{name}"))
    };

    ours.apply(&subscription("alerts", &json!({"name": "chat", "channel": "#team"})));
    ours.apply(&subscription("greedy", &json!({"name": "oncall"})));
    row_when(&ours, "alerts", "Accepted");
    let refusal = row_when(&ours, "greedy", "Refused");
    assert!(refusal.contains("may not use the receiver") && refusal.contains("oncall"), "{refusal}");
    let versions = || ours.kubectl(&["get", "kwsub", "-o", "jsonpath={.items[*].metadata.resourceVersion}"]);
    let settled = versions();

    let (our_line, their_line) = ("the basket table is corrupt", "the invoice table is corrupt");
    ours.deploy("basket", BUSYBOX, &format!("echo 'FATAL {our_line}'; exit 1"));
    theirs.deploy("invoices", BUSYBOX, &format!("echo 'FATAL {their_line}'; exit 1"));
    let mut processes = [ingest, correlate, notify];
    wait_for("both alerts", LONGEST_WAIT, || {
        processes.iter_mut().for_each(Process::assert_running);
        let oncall = told(&slack, "C0PLATFORM");
        (oncall.contains(our_line)
            && oncall.contains(their_line)
            && told(&slack, "C0TEAM").contains(our_line))
        .then_some(())
    });
    assert_eq!(versions(), settled, "a status was written again");

    let [ingest, correlate, notify] = processes;
    ingest.stop("TERM");
    assert!(subscribed("alerts"));
    ours.kubectl(&["delete", "kwsub", "alerts"]);
    let ingest = start("ingest", &config);
    wait_for("the deleted subscription to go", PATIENCE, || (!subscribed("alerts")).then_some(()));
    [ingest, correlate, notify].into_iter().for_each(|process| drop(process.stop("TERM")));

    let team = told(&slack, "C0TEAM");
    assert!([their_line, "invoices", &theirs.name].iter().all(|text| !team.contains(text)), "{team}");
    assert_eq!(told(&slack, "C0ALERTS"), "");
}
