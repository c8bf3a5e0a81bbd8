//! Scanners share the logs' partitions, and their number changes no incident.

use std::collections::BTreeSet;
use std::fs;

use keelwatch_bus::Bus;
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;
use keelwatch_model::{Body, Change, Incident, Signal, wire};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::process::{PATIENCE, Process, keelwatch, wait_for};
use crate::{folder, kafka, provided};

const PARTITIONS: usize = 4;
/// Every second one has a fault.
const PODS: usize = 40;
const RULES: &str = "
rules:
  - name: shop.payments-declined
    title: Payments are being declined
    when:
      - {from: log, text: gateway declined every card}
    settle: 5s
";

#[test]
fn two_scanners_share_the_partitions_and_give_the_incidents_of_one() {
    let (alone, shared) = (incidents("one-scanner", 1), incidents("two-scanners", 2));
    assert_eq!(alone.len(), PODS / 2);
    assert_eq!(shared, alone);
}

/// Each incident's cause and what it affects. Its id and times depend on when the findings arrived.
fn incidents(name: &str, scanners: usize) -> BTreeSet<String> {
    let folder = folder(name);
    let bus =
        json!({"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": name, "partitions": {"logs": PARTITIONS}});
    let settings = json!({"cluster": "eu", "bus": {"kafka": bus}, "rules": {"paths": ["rules.yaml"]}});
    fs::write(folder.join("keelwatch.yaml"), settings.to_string()).expect("the folder is writable");
    fs::write(folder.join("rules.yaml"), RULES).expect("the folder is writable");
    let ingest = |records: Vec<Value>| publish(&settings["bus"], &records);
    let start =
        |_| Process::start(keelwatch(["correlate", "--config", "keelwatch.yaml"]).current_dir(&folder));

    let mut processes: Vec<_> = (0..scanners).map(start).collect();
    let before = wait_for("an even share for each scanner", PATIENCE, || {
        let shares: Vec<_> = processes.iter_mut().map(share).collect();
        let is_even = shares.iter().all(|share| share.len() == PARTITIONS / scanners);
        (is_even && BTreeSet::from_iter(shares.concat()).len() == PARTITIONS).then_some(shares)
    });
    ingest((0..PODS).map(pod).chain([heartbeat(0)]).chain((0..PODS).map(line)).collect());
    wait_for("a finding for each fault", PATIENCE, || {
        let signals = kafka::committed(&format!("{name}.signals"));
        let is_finding = |json: &str| {
            matches!(wire::decode::<Signal>(json.as_bytes()).expect("a signal").body, Body::Finding(_))
        };
        (signals.iter().filter(|json| is_finding(json)).count() == PODS / 2).then_some(())
    });
    let written = kafka::partitions_in_use(&format!("{name}.logs"));
    assert_eq!(written.len(), PARTITIONS, "a partition has no logs, so a scanner may have had no work");
    assert_eq!(processes.iter_mut().map(share).collect::<Vec<_>>(), before, "partitions moved");

    ingest((5..60).step_by(5).map(heartbeat).collect());
    wait_for("an incident for each fault", PATIENCE, || {
        let changes = kafka::committed(&format!("{name}.incidents"));
        let changes =
            changes.iter().map(|json| wire::decode::<Incident>(json.as_bytes()).expect("an incident"));
        // A slow machine can leave the source silent between the two captures.
        let opened =
            changes.filter(|it| it.change == Change::Opened && !it.cause.signature.starts_with("keelwatch."));
        let opened: BTreeSet<_> = opened.map(|it| json!([it.cause, it.affected]).to_string()).collect();
        (opened.len() >= PODS / 2).then_some(opened)
    })
}

/// As a live source would. `ingest --capture` scans the lines itself.
fn publish(bus: &Value, records: &[Value]) {
    let capture: String = records.iter().map(|record| format!("{record}\n")).collect();
    let settings = keelwatch_settings::parse("bus", &bus.to_string()).expect("the settings are valid");
    let published = Runtime::new().expect("a runtime").block_on(async {
        let bus = Bus::open(&settings).await?;
        let publisher = bus.publisher()?;
        for record in Reader::new("eu", Redactor::default(), capture.as_bytes()) {
            publisher.publish(record?).await?;
        }
        anyhow::Ok(publisher.flush().await?)
    });
    published.expect("the records are published");
}

/// The partitions that a scanner last said it had.
fn share(process: &mut Process) -> Vec<i32> {
    process.assert_running();
    let log = process.log();
    let said = log.lines().rev().find_map(|line| line.split_once("scanning the logs in partitions "));
    said.and_then(|(_, list)| serde_json::from_str(list).ok()).unwrap_or_default()
}

fn time(second: usize) -> String {
    format!("2025-03-04T10:00:{second:02}Z")
}

fn heartbeat(second: usize) -> Value {
    json!({"at": time(second), "type": "HEARTBEAT"})
}

fn pod(number: usize) -> Value {
    let (name, at) = (format!("till-{number}"), time(0));
    json!({"at": at, "type": "ADDED", "object": {
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"namespace": "shop", "name": name, "uid": name, "creationTimestamp": at},
        "spec": {"containers": [{"name": "till", "image": "till:1"}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": "True"}],
            "containerStatuses": [{"name": "till", "ready": true, "state": {"running": {"startedAt": at}}}],
        },
    }})
}

fn line(number: usize) -> Value {
    let name = format!("till-{number}");
    let outcome = if number.is_multiple_of(2) { "declined" } else { "accepted" };
    json!({
        "at": time(1), "type": "LOG", "namespace": "shop", "pod": name, "uid": name, "container": "till",
        "restart": 0, "line": format!("gateway {outcome} every card in batch {number}"),
    })
}
