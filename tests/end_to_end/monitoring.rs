//! Every service's health and metrics over real Kafka, and deploy/monitoring/, as promtool judges them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use keelwatch_model::{LogBatch, wire};
use keelwatch_standins::{Fault, Webhook};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::lab::{Namespace, kubeconfig};
use crate::node::{CLOUD_INIT_FAILURE, Node};
use crate::process::{PATIENCE, Process, keelwatch, wait_for};
use crate::scrape::Monitored;
use crate::{folder, output_of, provided, queries};

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/monitoring");

fn promtool(folder: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new("promtool");
    command.current_dir(folder).args(arguments.split(' '));
    command
}

#[test]
fn promtool_accepts_the_alerts_their_cases_and_the_dashboards_queries() {
    output_of(&mut promtool(SHIPPED, "check rules --lint-fatal alerts.yaml"));
    output_of(&mut promtool(SHIPPED, "test rules alerts.test.yaml"));

    let folder = folder("promtool");
    let record = |(number, query)| json!({"record": format!("query:{number}"), "expr": query});
    let rules: Vec<_> = queries::all().into_iter().enumerate().map(record).collect();
    fs::write(folder.join("queries.yaml"), json!({"groups": [{"name": "all", "rules": rules}]}).to_string())
        .unwrap();
    output_of(&mut promtool(folder, "check rules queries.yaml"));
}

struct Service {
    process: Process,
    at: Monitored,
}

struct Installation {
    name: &'static str,
    folder: PathBuf,
    node: Node,
}

impl Installation {
    fn new(name: &'static str, feed: &Webhook) -> Self {
        let folder = folder(name);
        let node = Node::new(&folder);
        let mut settings = node.settings();
        settings["agents"] = Value::Null;
        settings["monitoring"] = json!({"listen": "127.0.0.1:0"});
        settings["bus"] = json!({"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": name}});
        settings["ingest"]["kubeconfig"] = json!(kubeconfig());
        settings["ingest"]["namespaces"] = json!({"include": [name]});
        settings["ingest"]["lease"] = json!({"enabled": true, "namespace": name, "duration": "30s"});
        settings["rules"] = json!({"overrides": {"node.*": {"settle": "1s"}}});
        settings["notify"] = json!({
            "first_day": false,
            "receivers": {"feed": {"webhook": {"url": feed.url()}}},
            "subscriptions": [{"receivers": ["feed"], "topics": ["node.bootstrap-failed"]}],
        });
        fs::write(folder.join("keelwatch.yaml"), settings.to_string())
            .expect("the configuration can be written");
        Self { name, folder, node }
    }

    /// Waits until it is ready.
    fn start(&self, arguments: &str) -> Service {
        let mut command = keelwatch(arguments.split(' ').chain(["--config", "keelwatch.yaml"]));
        let mut process = Process::start(command.current_dir(&self.folder).env("NODE_NAME", Node::NAME));
        let at = Monitored::of(&mut process);
        at.wait_until_ready();
        Service { process, at }
    }

    /// Has promtool check the service's metrics, and gives them.
    fn scrape(&self, service: &Service) -> String {
        let (path, (_, text)) = (self.folder.join("metrics.txt"), service.at.get("/metrics"));
        fs::write(&path, &text).expect("the metrics can be written");
        output_of(promtool(&self.folder, "check metrics").stdin(File::open(path).expect("it was written")));
        text
    }

    /// Writes as another program would.
    fn produce(&self, topic: &str, records: &str) {
        let (path, topic) = (self.folder.join("records.txt"), format!("{}.{topic}", self.name));
        fs::write(&path, records).expect("the records can be written");
        let arguments = ["-P", "-b", &provided("KAFKA_PLAINTEXT"), "-t", &topic, "-p", "0", "-l"];
        output_of(Command::new("kcat").args(arguments).arg(path));
    }
}

#[test]
fn every_service_shows_its_work_and_all_that_the_dashboard_and_alerts_ask_for() {
    let runtime = Runtime::new().unwrap();
    let feed = runtime.block_on(Webhook::start());
    let site = Installation::new("metrics", &feed);
    let _namespace = Namespace::create(site.name, &site.folder);
    let [ingest, correlate, notify, agent] =
        ["ingest", "correlate", "notify", "ingest --node"].map(|it| site.start(it));
    let active = |service: &Service, stage| service.at.value("keelwatch_active", &[("stage", stage)]);
    ingest.at.wait_for("keelwatch_active", &[], |terms| terms == 1.0);
    correlate
        .at
        .wait_for("keelwatch_last_heartbeat_timestamp_seconds", &[("cluster", "prod-eu")], |at| at > 0.0);

    feed.script().fail_always(Fault::status(503, "later"));
    site.node.append(CLOUD_INIT_FAILURE);
    notify.at.wait_for("keelwatch_deliveries_total", &[("outcome", "failed")], |count| count > 0.0);
    assert_eq!(notify.at.value("keelwatch_outbox_messages", &[]), Some(1.0));
    feed.script().recover();
    notify.at.wait_for("keelwatch_deliveries_total", &[("outcome", "delivered")], |count| count == 1.0);
    assert_eq!(notify.at.value("keelwatch_outbox_messages", &[]), Some(0.0));
    assert_eq!(agent.at.value("keelwatch_ingested_lines_total", &[]), Some(2.0));
    assert_eq!(correlate.at.value("keelwatch_scanned_lines_total", &[]), Some(2.0));
    correlate.at.wait_for("keelwatch_open_incidents", &[], |open| open >= 1.0);
    // A transaction's marker is no record.
    notify.at.wait_for("keelwatch_lag_records", &[("topic", "incidents")], |lag| lag == 0.0);

    let shown = [&ingest, &correlate, &notify, &agent].map(|service| site.scrape(service)).concat();
    for query in queries::all() {
        for name in queries::metrics_in(&query) {
            assert!(
                shown.lines().any(|line| line.split(['{', ' ']).next() == Some(name)),
                "no service shows {name}"
            );
        }
    }

    // `start` has seen it ready, although it has nothing to ingest.
    let standby = site.start("run");
    assert_eq!((active(&standby, "ingest"), active(&ingest, "ingest")), (Some(0.0), Some(1.0)));
    site.scrape(&standby);
    [ingest, correlate, notify].into_iter().for_each(|service| drop(service.process.stop("TERM")));
    for (stage, held) in [("ingest", 1.0), ("correlator", 3.0), ("notifier", 1.0)] {
        wait_for("the takeover", PATIENCE, || (active(&standby, stage) == Some(held)).then_some(()));
    }
    site.scrape(&standby);
}

#[test]
fn lag_rises_behind_a_burst_and_falls_to_nothing_and_junk_is_counted() {
    const RECORDS: usize = 20_000;
    let runtime = Runtime::new().unwrap();
    let site = Installation::new("lag", &runtime.block_on(Webhook::start()));
    let correlate = site.start("correlate");
    let logs = [("topic", "logs"), ("partition", "0")];
    site.produce("logs", "junk\n");
    correlate.at.wait_for("keelwatch_dead_letters_total", &[], |letters| letters == 1.0);
    correlate.at.wait_for("keelwatch_lag_records", &logs, |lag| lag == 0.0);

    let sample = include_str!("../../bus/tests/samples/logs-v1.jsonl").lines().next().unwrap();
    let lines = wire::decode::<LogBatch>(sample.as_bytes()).unwrap().lines.len();
    let (burst, mut sent) = (format!("{sample}\n").repeat(RECORDS), 0);
    // Lag is measured every few seconds, and a burst can be read between two measures.
    let lag = wait_for("some lag", PATIENCE, || {
        site.produce("logs", &burst);
        sent += RECORDS;
        correlate.at.value("keelwatch_lag_records", &logs).filter(|&lag| lag > 0.0)
    });
    assert!(lag <= sent as f64);
    correlate.at.wait_for("keelwatch_scanned_lines_total", &[], |scanned| scanned == (sent * lines) as f64);
    correlate.at.wait_for("keelwatch_lag_records", &logs, |lag| lag == 0.0);
}
