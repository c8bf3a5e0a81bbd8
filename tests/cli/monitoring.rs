//! Health, metrics and structured logs, with the embedded bus or with what is needed away.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use keelwatch_standins::{Fault, Webhook};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::node::{CLOUD_INIT_FAILURE, Node, endpoint_of};
use crate::process::{PATIENCE, Process, Run, wait_for};
use crate::scrape::Monitored;
use crate::workspace::{NOWHERE, Workspace};

const ANY_PORT: &str = "127.0.0.1:0";

fn start(workspace: &Workspace, arguments: &str) -> (Process, Monitored) {
    let mut process = Process::start(&mut workspace.configured(arguments));
    let monitored = Monitored::of(&mut process);
    (process, monitored)
}

fn workspace(mut settings: Value) -> Workspace {
    settings["monitoring"] = json!({"listen": ANY_PORT});
    Workspace::new().with_kubeconfig().with("k.yaml", settings.to_string())
}

#[test]
fn a_service_that_waits_is_alive_and_says_what_it_waits_for() {
    let node = Workspace::new();
    let mut settings = Node::new(node.path()).settings();
    let embedded = workspace(json!({}));
    settings["bus"] = json!({"kafka": {"brokers": NOWHERE}});
    let kafka = workspace(settings);
    for (workspace, arguments, command, label, name) in [
        (&embedded, "run --kubeconfig kubeconfig", "run", "kubernetes", "the Kubernetes API"),
        (&kafka, "ingest --kubeconfig kubeconfig", "ingest", "kafka", "Kafka"),
        (&kafka, "ingest --node", "node", "kafka", "Kafka"),
        (&kafka, "correlate", "correlate", "kafka", "Kafka"),
        (&kafka, "notify", "notify", "kafka", "Kafka"),
    ] {
        let (mut process, service) = start(workspace, arguments);
        process.wait_for_log(&format!("cannot reach {name}"));
        assert_eq!(service.get("/healthz"), (200, "ok\n".into()));
        let (status, why) = service.get("/readyz");
        assert!(status == 503 && why.contains(&format!("{name} has not answered yet")), "{arguments}: {why}");
        assert_eq!(service.value("keelwatch_dependency_up", &[("dependency", label)]), Some(0.0));
        assert_eq!(service.value("keelwatch_ready", &[]), Some(0.0));
        assert_eq!(service.value("keelwatch_build_info", &[("command", command)]), Some(1.0));
        process.stop("TERM");
    }
}

#[test]
fn a_fault_is_counted_from_the_agent_to_the_receiver_and_its_text_is_in_no_metric() {
    let runtime = Runtime::new().unwrap();
    let feed = runtime.block_on(Webhook::start());
    feed.script().fail_next(Fault::status(503, "come back later"));
    let files = Workspace::new();
    let node = Node::new(files.path());
    let mut settings = node.settings();
    let mut of_agent = settings.clone();
    settings["rules"] = json!({"overrides": {"node.*": {"settle": "1s"}}});
    settings["notify"] = json!({"first_day": false, "receivers": {"feed": {"webhook": {"url": feed.url()}}}});
    let hub = workspace(settings);
    let (mut process, run) = start(&hub, "run --agents-only");
    of_agent["agents"]["url"] = json!(endpoint_of(&mut process));
    let machine = workspace(of_agent);
    let (_agent, agent) = start(&machine, "ingest --node --node-name node-7");
    [&run, &agent].into_iter().for_each(Monitored::wait_until_ready);
    let delivered = [("receiver", "feed"), ("outcome", "delivered")];
    run.wait_for("keelwatch_deliveries_total", &delivered, |count| count == 0.0);

    node.append(CLOUD_INIT_FAILURE);
    agent.wait_for("keelwatch_ingested_lines_total", &[], |lines| lines == 2.0);
    run.wait_for("keelwatch_deliveries_total", &delivered, |count| count == 1.0);
    run.wait_for("keelwatch_open_incidents", &[("cluster", "prod-eu")], |open| open == 1.0);
    for (name, labels, value) in [
        ("keelwatch_scanned_lines_total", &[][..], 2.0),
        ("keelwatch_incident_changes_total", &[("change", "opened")], 1.0),
        ("keelwatch_deliveries_total", &[("outcome", "failed")], 1.0),
        ("keelwatch_delivery_duration_seconds_count", &[], 2.0),
        ("keelwatch_outbox_messages", &[], 0.0),
        ("keelwatch_state_entries", &[("table", "incidents")], 1.0),
        ("keelwatch_active", &[], 2.0),
    ] {
        assert_eq!(run.value(name, labels), Some(value), "{name}");
    }
    let shown = run.get("/metrics").1 + &agent.get("/metrics").1;
    for private in ["join.sh", "scripts-user", "node-7", Node::TOKEN, &feed.url()] {
        assert!(!shown.contains(private), "{private} is in\n{shown}");
    }

    drop(process);
    agent.wait_for("keelwatch_dependency_up", &[("dependency", "endpoint")], |up| up == 0.0);
    let (status, text) = agent.get("/readyz");
    assert!(status == 200 && text.contains("the agents' endpoint has been away for"), "{text}");
}

#[test]
fn lines_over_a_budget_are_counted_as_dropped() {
    let files = Workspace::new();
    let node = Node::new(files.path());
    let mut settings = node.settings();
    let hub = workspace(settings.clone());
    let (mut run, _) = start(&hub, "run --agents-only");
    settings["agents"]["url"] = json!(endpoint_of(&mut run));
    settings["ingest"]["node"]["budget"] = json!({"lines_per_second": 1, "burst": 10});
    let machine = workspace(settings);
    let (_agent, agent) = start(&machine, "ingest --node");
    agent.wait_until_ready();
    let lines = format!("{} stdout F chatter\n", jiff::Timestamp::now()).repeat(1000);
    let _files = files.with("pods/shop_api-1_uid/api/0.log", lines);
    let dropped =
        agent.wait_for("keelwatch_dropped_lines_total", &[("reason", "over_budget")], |it| it > 0.0);
    assert_eq!(agent.value("keelwatch_ingested_lines_total", &[]), Some(1000.0 - dropped));
}

#[test]
fn an_edit_that_is_not_in_force_shows_until_it_is_undone() {
    let workspace = workspace(json!({}));
    let original = std::fs::read(workspace.path().join("k.yaml")).unwrap();
    let (mut process, run) = start(&workspace, "run --kubeconfig kubeconfig");
    run.wait_for("keelwatch_config_stale", &[], |stale| stale == 0.0);
    let workspace = workspace.with("k.yaml", "monitoring: {enabled: false}");
    process.wait_for_log("the `monitoring` section changed, which takes effect only after a restart");
    run.wait_for("keelwatch_config_stale", &[], |stale| stale == 1.0);
    let _workspace = workspace.with("k.yaml", original);
    run.wait_for("keelwatch_config_stale", &[], |stale| stale == 0.0);
}

#[test]
fn idle_connections_and_junk_keep_no_probe_out() {
    let workspace = workspace(json!({}));
    let (_process, run) = start(&workspace, "run --kubeconfig kubeconfig");
    let mut idle: Vec<_> = (0..200).map(|_| TcpStream::connect(&run.0).unwrap()).collect();
    idle[199].write_all(b"\x16\x03\x01 not HTTP\r\n\r\n").unwrap();
    assert_eq!([run.get("/healthz").0, run.get("/incidents").0], [200, 404]);
}

#[test]
fn an_address_that_was_asked_for_must_be_usable_unless_it_is_turned_off() {
    let holder = TcpListener::bind(ANY_PORT).unwrap();
    let taken = holder.local_addr().unwrap();
    let run = |section: String| {
        let workspace = Workspace::new().with_kubeconfig().with("k.yaml", format!("\nmonitoring: {section}"));
        (Process::start(&mut workspace.configured("run --kubeconfig kubeconfig")), workspace)
    };
    for (listen, message) in [
        (taken.to_string(), format!("k.yaml:2: cannot serve health and metrics on {taken}")),
        ("8441".into(), "write `0.0.0.0:8441`".into()),
    ] {
        let (process, _workspace) = run(format!("{{listen: '{listen}'}}"));
        let error = process.exits_with(2).stderr;
        assert!(error.contains(&message), "{error}");
    }
    let (mut process, _workspace) = run(format!("{{listen: '{taken}', enabled: false}}"));
    process.wait_for_log("the notifier is running");
    assert!(!process.stop("TERM").holds("health and metrics"));
}

fn entries(log: &str) -> Vec<Value> {
    log.lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}")))
        .collect()
}

#[test]
fn every_line_of_a_structured_log_is_json_the_last_error_too() {
    let workspace = workspace(json!({"cluster": "a \"quoted\" \\ name"}));
    let command = |arguments| {
        let mut command = workspace.configured(arguments);
        command.env("KEELWATCH_LOG_FORMAT", "json").env("CLICOLOR_FORCE", "1");
        command
    };
    let run = Process::start(&mut command("run --kubeconfig kubeconfig"));
    wait_for("both lines", PATIENCE, || {
        ["the notifier is running", "cannot reach"].iter().all(|text| run.log().contains(text)).then_some(())
    });
    let log = entries(&run.stop("TERM").stderr);
    let entry =
        |start| log.iter().find(|entry| entry["message"].as_str().unwrap().starts_with(start)).unwrap();
    assert_eq!(entry("the notifier is running")["partition"], json!(0));
    assert_eq!(entry("cannot reach")["level"], "warn");
    assert_eq!(entry("watching the cluster a \"quoted\" \\ name")["level"], "info");
    assert!(log.iter().all(|entry| entry["time"].as_str().unwrap().parse::<jiff::Timestamp>().is_ok()));

    let refused = entries(&command("notify").env("KEELWATCH_LOG", "off").exits_with(2).stderr);
    assert!(
        refused[0]["level"] == "error" && refused[0]["message"].as_str().unwrap().contains("needs Kafka")
    );
}

#[test]
fn an_unknown_log_format_is_named_and_stops_nothing() {
    let printed =
        Workspace::new().keelwatch("rules schema").env("KEELWATCH_LOG_FORMAT", "yaml").exits_with(0);
    assert!(printed.holds("ignored KEELWATCH_LOG_FORMAT: `yaml` is no format; write `text` or `json`"));
}
