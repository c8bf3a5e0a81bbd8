//! A recorded incident through Kafka, and its traces as Jaeger gives them back.

use std::fs;
use std::process::Command;

use keelwatch_standins::Webhook;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::process::{PATIENCE, Process, Run, capture, keelwatch, wait_for};
use crate::{folder, output_of, provided};

struct Jaeger {
    http: reqwest::Client,
    runtime: Runtime,
}

impl Jaeger {
    /// Waits for a trace that `query` finds and that is `whole`.
    #[track_caller]
    fn trace(&self, query: &str, whole: impl Fn(&Value) -> bool) -> Value {
        let url = format!("{}/api/traces{query}", provided("JAEGER_API"));
        wait_for(&url, PATIENCE, || {
            let answer = self.runtime.block_on(async { self.http.get(&url).send().await?.json().await });
            let answer: Value = answer.expect("Jaeger answers");
            all(&answer["data"]).find(|trace| whole(trace)).cloned()
        })
    }
}

fn all(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn named<'a>(trace: &'a Value, name: &str) -> Vec<&'a Value> {
    all(&trace["spans"]).filter(|span| span["operationName"] == name).collect()
}

fn value<'a>(tags: &'a Value, key: &str) -> &'a Value {
    all(tags).find(|tag| tag["key"] == key).map_or(&Value::Null, |tag| &tag["value"])
}

fn parent<'a>(trace: &'a Value, span: &Value) -> Option<&'a Value> {
    let parent = all(&span["references"]).find(|reference| reference["refType"] == "CHILD_OF")?;
    all(&trace["spans"]).find(|other| other["spanID"] == parent["spanID"])
}

fn microseconds(time: &Value) -> i64 {
    time.as_str().and_then(|time| time.parse::<jiff::Timestamp>().ok()).expect("a time").as_microsecond()
}

#[test]
fn jaeger_returns_the_incident_that_was_sent_over_grpc() {
    trace_the_capture("grpc", "JAEGER_OTLP_GRPC");
}

#[test]
fn jaeger_returns_the_incident_that_was_sent_as_protobuf_over_http() {
    trace_the_capture("http/protobuf", "JAEGER_OTLP_HTTP");
}

#[test]
fn jaeger_returns_the_incident_that_was_sent_as_json_over_http() {
    trace_the_capture("http/json", "JAEGER_OTLP_HTTP");
}

fn trace_the_capture(protocol: &str, endpoint: &str) {
    // Also the cluster's name, so that each run has incidents and traces of its own.
    let name = format!("traced-{:x}", fastrand::u32(..));
    let http = reqwest::Client::builder().no_proxy().build().expect("an HTTP client");
    let jaeger = Jaeger { http, runtime: Runtime::new().expect("a runtime") };
    let webhook = jaeger.runtime.block_on(Webhook::start());
    let config = folder(&name).join("keelwatch.yaml");
    let settings = json!({
        "cluster": name,
        "bus": {"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": name, "partitions": {"logs": 1, "signals": 1}}},
        "notify": {"first_day": false, "receivers": {"feed": {"webhook": {"url": webhook.url()}}}},
    });
    fs::write(&config, settings.to_string()).expect("the configuration can be written");
    let command = |stage: &str| {
        let mut command = keelwatch([stage]);
        command.arg("--config").arg(&config).envs([
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &*provided(endpoint)),
            ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
            ("OTEL_SERVICE_NAME", &format!("{name}-{stage}")),
            ("OTEL_TRACES_SAMPLER", "parentbased_always_on"),
            ("OTEL_BSP_SCHEDULE_DELAY", "100"),
        ]);
        command
    };

    command("ingest").args(["--capture", &capture("helper-pod-pull")]).exits_with(0);
    let mut processes = ["correlate", "notify"].map(|stage| Process::start(&mut command(stage)));
    let alerts = wait_for("the resolution", PATIENCE, || {
        processes.iter_mut().for_each(Process::assert_running);
        let bodies = webhook.accepted().into_iter().map(|request| serde_json::from_slice(&request.body));
        let alerts: Vec<Value> = bodies.collect::<Result<_, _>>().expect("JSON");
        (alerts.last()?["change"] == "resolved").then_some(alerts)
    });
    assert_incident_trace(&jaeger, &alerts);
    assert_service_trace(&jaeger, &name);
    assert_another_programs_trace_goes_on(&jaeger, &name);
    for process in processes {
        assert!(!process.stop("TERM").holds("cannot send traces"));
    }
}

fn assert_incident_trace(jaeger: &Jaeger, alerts: &[Value]) {
    let (id, last) = (&alerts[0]["trace_id"], &alerts[alerts.len() - 1]);
    assert!(alerts.iter().all(|alert| alert["trace_id"] == *id));
    let chain: Vec<_> = all(&last["chain"]).collect();
    // Each alert is one change and one delivery.
    let count = 1 + chain.len() + 2 * alerts.len();
    let query = format!("/{}", id.as_str().expect("the alert carries a trace id"));
    let trace = jaeger.trace(&query, |trace| all(&trace["spans"]).count() >= count);

    let (roots, children): (Vec<_>, Vec<_>) =
        all(&trace["spans"]).partition(|span| parent(&trace, span).is_none());
    let [root] = roots[..] else { panic!("expected one root: {trace:#}") };
    assert_eq!(root["operationName"], "incident image.registry-unreachable");
    assert_eq!(children.len(), count - 1);
    assert!(children.iter().all(|span| parent(&trace, span) == Some(root)));
    assert_eq!(root["startTime"], microseconds(&last["since"]));
    assert_eq!(value(&root["tags"], "k8s.cluster.name"), &last["cluster"]);
    let decisive = &last["cause"]["evidence"][0]["text"];
    assert!(all(&root["logs"]).any(|event| value(&event["fields"], "keelwatch.evidence.text") == decisive));
    assert!(chain.len() > 1);
    for link in chain {
        let spans = named(&trace, link["signature"].as_str().expect("a signature"));
        assert!(spans.iter().any(|span| span["startTime"] == microseconds(&link["since"])), "{link}");
    }
    assert_eq!(named(&trace, "deliver to feed").len(), alerts.len());
}

/// From the notifier's span, the parents lead back through the other two processes.
fn assert_service_trace(jaeger: &Jaeger, name: &str) {
    let query = format!("?service={name}-notify&operation=process%20{name}.incidents");
    let expected = ["notify", "correlate", "ingest"].map(|stage| format!("{name}-{stage}"));
    jaeger.trace(&query, |trace| {
        let last = named(trace, &format!("process {name}.incidents")).pop();
        let service = |span: &Value| trace["processes"][span["processID"].as_str()?]["serviceName"].as_str();
        std::iter::successors(last, |span| parent(trace, span)).filter_map(service).eq(&expected)
    });
}

/// `ingest --capture` scans logs itself, so the scanner gets its record from kcat.
fn assert_another_programs_trace_goes_on(jaeger: &Jaeger, name: &str) {
    let (id, record) = (format!("{:032x}", fastrand::u128(1..)), folder(name).join("record"));
    let origin =
        keelwatch_model::LogOrigin::Journal { node: "node-1".into(), unit: "kubelet.service".into() };
    let logs = keelwatch_model::LogBatch { cluster: name.into(), origin, lines: Default::default() };
    fs::write(&record, keelwatch_model::wire::encode(&logs)).expect("the record can be written");
    let (topic, header) = (format!("{name}.logs"), format!("traceparent=00-{id}-1234567890abcdef-01"));
    let arguments = ["-P", "-b", &provided("KAFKA_PLAINTEXT"), "-t", &topic, "-H", &header];
    output_of(Command::new("kcat").args(arguments).arg(record));
    let trace = jaeger.trace(&format!("/{id}"), |_| true);
    assert_eq!(named(&trace, &format!("process {topic}"))[0]["references"][0]["spanID"], "1234567890abcdef");
}
