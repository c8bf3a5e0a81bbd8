//! `ingest --node`, and `run` as its endpoint.

use std::collections::BTreeSet;
use std::fs;
use std::ops::RangeInclusive;

use keelwatch_bus::Journal;
use keelwatch_model::{Body, Signal, wire};
use keelwatch_standins::Slack;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::node::{CLOUD_INIT_FAILURE, Node, endpoint_of};
use crate::process::{PATIENCE, Process, Run, wait_for};
use crate::workspace::{NOWHERE, Workspace};

/// It makes a finding of each numbered line, which the state file's journal then shows. The key keeps them
/// from being folded.
const RULES: &str = r"
rules:
  - name: test.numbered
    title: A numbered line
    key: '{number}'
    when:
      - {from: journal, text: 'line (?<number>\d+)'}
";

struct Site {
    workspace: Workspace,
    node: Node,
    /// For `run`.
    settings: Value,
}

impl Site {
    fn new() -> Self {
        let workspace = Workspace::new().with_kubeconfig().with("rules.yaml", RULES);
        let node = Node::new(workspace.path());
        let mut settings = node.settings();
        settings["bus"] = json!({"state_file": "state.db", "journal": true});
        settings["rules"] = json!({"paths": ["rules.yaml"]});
        Self { workspace, node, settings }
    }

    /// Starts `run`, and gives its URL too. A later one listens at the same.
    fn run(&mut self, options: &str) -> (Process, String) {
        self.write("k.yaml", &self.settings.to_string());
        let mut run = Process::start(&mut self.workspace.configured(&format!("run {options}")));
        let url = endpoint_of(&mut run);
        self.settings["agents"]["listen"] = json!(url.replace("http://", ""));
        (run, url)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.workspace.path().join(name), text).expect("the file can be written");
    }

    fn log(&self, numbers: RangeInclusive<u32>) {
        self.node.append(&numbers.map(|number| format!("line {number}\n")).collect::<String>());
    }

    fn committed(&self) -> Vec<Body> {
        let journal =
            Journal::read(&self.workspace.path().join("state.db")).expect("the journal can be read");
        journal.signals.iter().map(|bytes| wire::decode::<Signal>(bytes).expect("a signal").body).collect()
    }

    /// Waits for the line with the last number, and requires every line before it.
    #[track_caller]
    fn expect_lines_up_to(&self, last: u32) {
        let number = |body| match body {
            Body::Finding(finding) => finding.line.text.strip_prefix("line ")?.parse().ok(),
            _ => None,
        };
        let arrived = wait_for(&format!("line {last}"), PATIENCE, || {
            let arrived: BTreeSet<u32> = self.committed().into_iter().filter_map(number).collect();
            arrived.contains(&last).then_some(arrived)
        });
        assert_eq!(arrived, (1..=last).collect());
    }
}

#[test]
fn no_line_is_lost_when_either_end_is_killed_while_the_api_server_is_away() {
    const API_AWAY: &str = "--kubeconfig kubeconfig";
    let mut site = Site::new();
    let (mut run, url) = site.run(API_AWAY);
    run.wait_for_log("cannot reach the Kubernetes API");
    let mut agent = Process::start(&mut site.node.agent(&url));
    site.log(1..=50);
    site.expect_lines_up_to(50);

    // The kernel still takes what is sent to a stopped process, and all that dies with it.
    run.signal("STOP");
    site.log(51..=100);
    std::thread::sleep(std::time::Duration::from_secs(1));
    drop(run);
    agent.wait_for_log("cannot reach keelwatch");
    site.log(101..=150);
    let (run, _) = site.run(API_AWAY);
    site.expect_lines_up_to(150);

    // What it has read and could not send dies with the agent.
    let said = agent.log().matches("cannot reach keelwatch").count();
    drop(run);
    site.log(151..=200);
    wait_for("another failure", PATIENCE, || {
        (agent.log().matches("cannot reach keelwatch").count() > said).then_some(())
    });
    drop(agent);
    let (run, _) = site.run(API_AWAY);
    let agent = Process::start(&mut site.node.agent(&url));
    site.log(201..=250);
    site.expect_lines_up_to(250);
    assert!(site.committed().contains(&Body::AgentHeartbeat { node: Node::NAME.into() }));
    [agent, run].into_iter().for_each(|process| assert!(!process.stop("TERM").holds(Node::TOKEN)));
}

#[test]
fn with_no_api_source_a_cloud_init_failure_reaches_slack() {
    let runtime = Runtime::new().unwrap();
    let slack = runtime.block_on(Slack::start());
    let mut site = Site::new();
    site.settings["rules"] = json!({"overrides": {"node.*": {"settle": "1s"}}});
    site.settings["notify"] = json!({
        "receivers": {"chat": {"slack": {"webhook_url": slack.webhook_url()}}},
        "subscriptions": [{"receivers": ["chat"], "topics": ["node.bootstrap-failed"]}],
    });
    let (_run, url) = site.run("--agents-only");
    let _agent = Process::start(site.node.agent(&url).args(["--node-name", "from-the-flag"]));
    site.node.append(CLOUD_INIT_FAILURE);
    let text = wait_for("the alert", PATIENCE, || slack.accepted().first().map(|call| call.text()));
    for part in ["A bootstrap script failed on node from-the-flag", "/opt/join.sh: No such file", "prod-eu"] {
        assert!(text.contains(part), "{part:?} is not in {text}");
    }
}

#[test]
fn a_wrong_token_is_said_at_both_ends_and_costs_no_line() {
    let mut site = Site::new();
    site.settings["agents"]["token"] = json!(Node::TOKEN);
    let (mut run, url) = site.run("--agents-only");
    site.write("token", "yesterdays-token-0123456789");
    let mut agent = Process::start(&mut site.node.agent(&url));
    site.log(1..=3);
    agent.wait_for_log("the token is wrong");
    run.wait_for_log("refused an agent at 127.0.0.1: the token is missing or wrong");
    assert!(site.committed().iter().all(|body| *body == Body::Tick));

    site.write("token", Node::TOKEN);
    site.expect_lines_up_to(3);
    [agent, run].into_iter().for_each(|process| assert!(!process.stop("TERM").holds("0123456789")));
}

#[test]
fn an_agent_of_another_cluster_ends_with_both_names() {
    let mut site = Site::new();
    site.settings["cluster"].take();
    let (_run, url) = site.run("--kubeconfig kubeconfig");
    let printed = site.node.agent(&url).exits_with(2);
    assert!(printed.holds(r#"cluster is "prod-eu", but this keelwatch serves "away""#), "{}", printed.stderr);
}

#[test]
fn the_agent_needs_no_kubeconfig_or_rules_and_stops_when_asked_while_its_destination_is_away() {
    let site = Site::new();
    let mut settings = site.node.settings();
    settings["ingest"]["kubeconfig"] = json!("missing");
    settings["rules"] = json!({"paths": ["missing"]});
    settings["agents"]["url"] = json!(format!("http://{NOWHERE}"));
    for (bus, waits_for) in [
        (json!({}), format!("cannot reach keelwatch at http://{NOWHERE}")),
        (json!({"kafka": {"brokers": NOWHERE}}), format!("Kafka at {NOWHERE}")),
    ] {
        settings["bus"] = bus;
        site.write("k.yaml", &settings.to_string());
        let mut agent = Process::start(&mut site.workspace.configured("ingest --node"));
        agent.wait_for_log(&waits_for);
        agent.signal("HUP");
        agent.wait_for_log("only when it is restarted");
        agent.stop("TERM");
    }
}

#[test]
fn what_cannot_work_is_refused_at_the_start() {
    const ENDPOINT: &str = "agents: {listen: '127.0.0.1:0', url: 'http://127.0.0.1:1', token: {env: UNSET}}";
    for (config, command, error) in [
        ("{}", "ingest --node", "the node agent has nowhere to send; in k.yaml, set `bus.kafka.brokers`"),
        ("{}", "ingest --node-name n", "--node"),
        ("{}", "ingest --node --node-name=", "as `kubectl get nodes` shows it"),
        ("{}", "ingest --node --capture c", "cannot be used with"),
        ("{}", "run --agents-only", "no agent could reach this process"),
        (
            "agents: {listen: '127.0.0.1:0'}",
            "run --agents-only",
            "k.yaml:1: the agents' endpoint needs a token",
        ),
        (ENDPOINT, "run --agents-only", "UNSET is not set"),
        (ENDPOINT, "config check --stage endpoint", "UNSET is not set"),
        (ENDPOINT, "config check --stage node", "UNSET is not set"),
    ] {
        let workspace = Workspace::new().with("k.yaml", config);
        let printed = workspace.configured(command).exits_with(2);
        assert!(printed.holds(error), "{command}: {}", printed.stderr);
    }
    Workspace::new().with("k.yaml", ENDPOINT).configured("config check --stage correlate").exits_with(0);
}
