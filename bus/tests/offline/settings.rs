use std::net::TcpListener;

use keelwatch_bus::{Bus, Outage, Settings};
use keelwatch_settings::{SettingsError, parse};

use crate::common::{complaint, logged, settings, soon};

fn mistake(yaml: &str) -> SettingsError {
    parse::<Settings>("test.yaml", yaml).and_then(|settings| settings.check("test.yaml")).unwrap_err()
}

#[test]
fn kafka_is_used_once_it_has_brokers() {
    for embedded in ["{}", "kafka:", "kafka: {brokers: []}", "kafka: {brokers: '', prefix: x}"] {
        assert!(!settings(embedded).uses_kafka(), "{embedded}");
    }
    for brokers in ["[a, 'b:1', '[::1]']", "'a:9092, b:1,[::1]:9092'"] {
        let settings = settings(&format!("kafka: {{brokers: {brokers}}}"));
        assert!(settings.uses_kafka());
        assert_eq!(settings.kafka.brokers.to_string(), "a:9092,b:1,[::1]:9092");
    }
}

#[test]
fn only_false_or_leaving_it_out_turns_tls_off() {
    for (yaml, on) in [("tls: true", true), ("tls:", true), ("tls: {}", true), ("tls: false", false)] {
        assert_eq!(settings(&format!("kafka:\n  {yaml}\n")).kafka.tls.is_some(), on, "{yaml}");
    }
}

#[test]
fn each_mistake_is_reported_on_its_line_with_what_to_do() {
    let cases = [
        ("brokers:\n    - a:1\n    - b:port", 4, "`b:port` is not a broker address"),
        ("brokers: SSL://a:9093", 2, "set `tls` and `sasl`"),
        ("prefix: a/b", 2, "cannot begin a topic name"),
        ("compression: zstandard", 2, "zstd"),
        ("replication: 0", 2, "at least 1"),
        ("partitions:\n    logs: 0", 3, "at least 1 partition"),
        ("retention:\n    logs: 5s", 3, "at least `1m`"),
        ("tls:\n    ca_flie: x", 3, "did you mean `ca_file`?"),
        ("tls:\n    ca_file: x\n    cert_file: x", 4, "add `key_file`"),
        ("sasl: {mechanism: SCRAM-SHA512, username: a, password: b}", 2, "did you mean `"),
        ("properties:\n    client.id: a\n    lingr.ms: 5", 4, "did you mean `linger.ms`?"),
        ("properties:\n    no.such.thing: {env: UNSET}", 3, "librdkafka has no property `no.such.thing`"),
        ("properties:\n    linger.ms: soon", 3, "refuses this value for `linger.ms`"),
        ("properties:\n    message.max.bytes: 5", 3, "outside allowed range"),
        ("properties:\n    acks: 0", 3, "could be lost"),
        ("properties:\n    topic.acks: 0", 3, "could be lost"),
        ("properties:\n    enable.auto.commit: true", 3, "offsets must move only after"),
        ("properties:\n    isolation.level: read_uncommitted", 3, "must stay invisible"),
        ("tls: true\n  properties:\n    security.protocol: plaintext", 4, "already sets it"),
        ("brokers: a\njournal: true", 3, "the journal is kept in `state_file`"),
        ("brokers: a\nstate_file: state.db", 3, "remove `state_file`"),
    ];
    for (yaml, line, advice) in cases {
        let error = mistake(&format!("kafka:\n  {yaml}\n"));
        assert!(error.line == line && error.message.contains(advice), "{yaml}\n{error}");
    }
}

#[test]
fn checking_accepts_other_properties_and_reads_no_secret() {
    let yaml = "kafka:
      brokers: a
      sasl: {mechanism: plain, username: a, password: {env: KEELWATCH_UNSET}}
      properties: {linger.ms: 20, socket.nagle.disable: true, ssl.key.pem: {file: /no/such/file}}";
    settings(yaml).check("test.yaml").unwrap();
}

#[tokio::test]
async fn a_missing_or_unusable_secret_is_named_and_never_quoted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "hunter2,hunter3").unwrap();
    let cases = [
        ("sasl: {mechanism: PLAIN, username: a, password: {env: KEELWATCH_UNSET}}".into(), "KEELWATCH_UNSET"),
        (format!("properties: {{debug: {{file: {:?}}}}}", file.path()), "refuses this value for `debug`"),
        ("tls: {cert_file: hunter2, key_file: hunter2}".into(), "tls.cert_file, on line 1, cannot be read"),
        (format!("tls: {{ca_file: {:?}}}", file.path()), "ssl.ca.location"),
    ];
    let (_listener, address) = listener();
    for (yaml, expected) in cases {
        let settings = settings(&format!("kafka: {{brokers: '{address}', {yaml}}}"));
        let message = Bus::open(&settings).await.err().unwrap().to_string();
        assert!(message.contains(expected) && !message.contains("hunter"), "{message}");
    }
}

/// A port of our own, on which nothing speaks Kafka.
fn listener() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

#[tokio::test]
async fn a_broker_that_refuses_connections_is_named_with_what_to_check() {
    // Bound and not listening, so that the port stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let at = format!("cannot reach Kafka at {}:", socket.local_addr().unwrap());
    let line =
        complaint(&settings(&format!("kafka: {{brokers: '{}'}}", socket.local_addr().unwrap())), &[&at])
            .await;
    assert!(line.contains("refused") && line.contains("Check bus.kafka.brokers"), "{line}");
    assert_eq!(logged(&[&at]).len(), 1);
}

#[tokio::test]
async fn waiting_for_the_brokers_at_start_is_an_outage() {
    let ((_listener, address), outage) = (listener(), Outage::default());
    let (settings, mut since) = (settings(&format!("kafka: {{brokers: '{address}'}}")), outage.subscribe());
    tokio::select! {
        opened = Bus::open_watched(&settings, &outage) => panic!("it gave up: {:?}", opened.err()),
        began = soon(since.wait_for(Option::is_some)) => assert!(began.is_ok()),
    }
}

#[tokio::test]
async fn a_broker_that_never_answers_is_named_too() {
    let (_listener, address) = listener();
    complaint(&settings(&format!("kafka: {{brokers: '{address}'}}")), &[&format!("Kafka at {address}:")])
        .await;
}
