mod damaged;

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::Reader;
use keelwatch_model::{Body, Record, wire};
use serde_json::{Value, json};

use crate::fixtures::{event, exited, healthy, only, pod, running, summary, time, with};

fn watched(at: f64, verb: &str, object: Value) -> String {
    json!({"at": time(at), "type": verb, "object": object}).to_string() + "\n"
}

fn log(at: f64, restart: u32, line: &str) -> String {
    let record = json!({
        "at": time(at), "type": "LOG", "namespace": "shop", "pod": "api", "uid": "uid-api", "container": "app",
        "restart": restart, "line": line,
    });
    record.to_string() + "\n"
}

fn beat(at: f64) -> String {
    json!({"at": time(at), "type": "HEARTBEAT"}).to_string() + "\n"
}

fn crashed(at: f64) -> String {
    watched(at, "MODIFIED", pod("api", 0, exited(1, 0.0, 3.0), Value::Null))
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn read(input: impl AsRef<[u8]>) -> Vec<String> {
    let items = Reader::new("c", Redactor::default(), input.as_ref());
    items.map(|item| item.map_or_else(|error| error.to_string(), |record| summary(&record))).collect()
}

fn records(lines: &[String]) -> Vec<Record> {
    Reader::new("c", Redactor::default(), lines.concat().as_bytes()).map(Result::unwrap).collect()
}

#[test]
fn a_bare_capture_lists_each_kind_first_and_drops_what_is_no_news() {
    let capture = [
        watched(0.0, "ADDED", healthy("api")),
        watched(1.0, "MODIFIED", with(healthy("api"), &["metadata", "resourceVersion"], json!("2"))),
        log(1.0, 0, "a"),
        log(1.1, 0, "b"),
        watched(2.0, "ADDED", event("Pod", "shop", "api")),
        watched(3.0, "DELETED", event("Pod", "shop", "api")),
        watched(4.0, "DELETED", healthy("api")),
    ];
    let expected = "started Pod, ended Pod, object api, logs api a|b, started Event, ended Event, event api, deleted api";
    assert_eq!(read(capture.concat()).join(", "), expected);
}

#[test]
fn the_first_version_of_the_recorded_form_is_still_read() {
    let capture = r#"{"at":"2026-03-01T00:00:00Z","type":"CAPTURE","version":1}
        {"at":"2026-03-01T00:00:01Z","type":"LISTING_STARTED","kind":"Pod","namespace":"shop","filtered":true}
        {"at":"2026-03-01T00:00:01Z","type":"ADDED","object":{"kind":"Pod","metadata":{"name":"api"}}}
        {"at":"2026-03-01T00:00:01Z","type":"LISTING_ENDED","kind":"Pod","namespace":"shop","filtered":true}
        {"at":"2026-03-01T00:00:02Z","type":"LOG","pod":"api","written":"2026-03-01T00:00:00Z","tail":true,"line":"x"}
        {"at":"2026-03-01T00:00:02Z","type":"RUN_FAILED","pod":"api"}"#;
    assert_eq!(read(capture), ["started Pod", "object api", "ended Pod", "failed api#0 x"]);
    let newer = read(capture.replace(r#""version":1"#, r#""version":2"#));
    assert!(newer.len() == 1 && newer[0].contains("format version 2"), "{newer:?}");
}

#[test]
fn encodings_make_no_difference() {
    let (first, second) = (log(0.0, 0, "a"), beat(1.0));
    let windows = format!("\u{feff}{first}\n  \n{}", second.trim_end()).replace('\n', "\r\n");
    for input in [windows.into_bytes(), [gzip(&first), gzip(&second)].concat()] {
        assert_eq!(read(input), ["logs api a", "heartbeat"]);
    }
    assert_eq!(read(""), [""; 0]);
}

#[test]
fn a_bad_line_is_named_but_not_quoted_and_reading_goes_on() {
    let huge = "x".repeat(17 << 20);
    let lines =
        ["{oops", r#"{"type":"LATER","line":7}"#, r#"{"type":"LOG"}"#, r#"{"restart":"hunter2"}"#, &huge];
    let expected = [
        "line 1: not a capture record (invalid JSON at column 2); skipped",
        "line 3: not a capture record (`at` is missing); skipped",
        "line 4: not a capture record (the value before column 20 is not valid for its field); skipped",
        "line 5: longer than 16 MiB; skipped",
        "heartbeat",
    ];
    assert_eq!(read(lines.join("\n") + "\n" + &beat(0.0)), expected);
}

#[test]
fn a_truncated_gzip_keeps_what_was_readable_and_says_so() {
    let whole = gzip(&(0..2000).map(|second| beat(second.into())).collect::<String>());
    let items = read(&whole[..whole.len() / 2]);
    assert!(items.len() > 500, "{}", items.len());
    assert!(items.last().unwrap().starts_with(&format!("line {}: the gzip data ends early", items.len())));
}

#[test]
fn captures_merge_by_time_and_share_their_runs() {
    let (objects, logs) = (beat(0.0) + &crashed(4.0), log(1.0, 0, "boom") + "?");
    let inputs = [("objects".to_owned(), objects.as_bytes()), ("logs".to_owned(), logs.as_bytes())];
    let (good, bad): (Vec<_>, Vec<_>) =
        Reader::merge("c", Redactor::default(), inputs).partition(Result::is_ok);
    let good: Vec<_> = good.iter().flatten().map(summary).collect();
    assert_eq!(
        good,
        ["heartbeat", "logs api boom", "started Pod", "ended Pod", "object api", "failed api#0 boom"]
    );
    assert!(bad[0].as_ref().unwrap_err().to_string().starts_with("logs: line 2: "));
}

#[test]
fn late_repeated_and_shuffled_lines_amend_a_failed_run_once() {
    let records = records(&[
        log(1.0, 0, "one"),
        crashed(4.0),
        watched(5.0, "MODIFIED", pod("api", 1, running(), exited(1, 0.0, 3.0))),
        log(6.0, 1, "next run"),
        beat(40.0),
        log(3.0, 0, "three"),
        log(1.0, 0, "one"),
        log(2.0, 0, "two"),
        beat(45.0),
        log(2.0, 0, "two"),
    ]);
    assert_eq!(only("failed", &records), ["failed api#0 one", "failed api#0 one|two|three"]);
    assert!(
        records.iter().filter_map(|r| if let Record::Signal(s) = r { Some(s.at) } else { None }).is_sorted()
    );
}

#[test]
fn a_status_may_come_before_every_line() {
    assert_eq!(only("failed", &records(&[crashed(4.0), log(3.0, 0, "boom")])), ["failed api#0 boom"]);
}

#[test]
fn a_clean_exit_and_another_pod_of_the_same_name_are_no_failed_run() {
    let completed = watched(4.0, "MODIFIED", pod("api", 0, exited(0, 0.0, 3.0), Value::Null));
    for status in [completed, crashed(4.0).replace("uid-api", "uid-new")] {
        assert_eq!(only("failed", &records(&[log(1.0, 0, "fine"), status])), [""; 0]);
    }
}

#[test]
fn a_private_key_over_several_lines_is_removed_with_or_without_its_first_line() {
    let body = "MIIEvQIBADANBgkq".repeat(4);
    let key = ["-----BEGIN PRIVATE KEY-----", &body, "QUJD", "-----END PRIVATE KEY-----", "done"];
    let replay = |prefix: &str, lines: &[&str]| {
        read(lines.iter().map(|line| log(0.0, 0, &format!("{prefix}{line}"))).collect::<String>()).concat()
    };
    assert_eq!(replay("", &key[1..]), "logs api [redacted]|[redacted]|-----END PRIVATE KEY-----|done");
    assert!(replay("I0301 ", &key).contains("KEY-----|I0301 [redacted]|"));
}

#[test]
fn a_long_line_is_redacted_before_it_is_cut() {
    let line = format!("{} password={} end", "x".repeat(5000), "s".repeat(9000));
    assert!(read(log(0.0, 0, &line))[0].ends_with("x password=[redacted] end"));
}

#[test]
fn the_worst_tail_fits_a_kafka_record() {
    let mut lines: Vec<_> =
        (0..40).map(|index| log(f64::from(index) / 100.0, 0, &"\u{1}".repeat(8000))).collect();
    lines.push(crashed(4.0));
    let Some(Record::Signal(signal)) = records(&lines).pop() else { panic!("no signal") };
    assert!(matches!(signal.body, Body::FailedRun(_)) && wire::encode(&signal).len() < 1_000_000);
}

#[test]
fn real_captures_lose_their_one_password_and_nothing_else() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/captures");
    let mut redacted = 0;
    for case in ["database-cascade", "cloud-provider-missing", "helper-pod-pull", "mount-failure"] {
        let file = std::fs::File::open(format!("{folder}/{case}/input.jsonl.gz")).unwrap();
        for record in Reader::new("c", Redactor::default(), file) {
            let text = format!("{:?}", record.unwrap());
            redacted += text.matches("shop:[redacted]@").count();
            assert!(!text.replace("shop:[redacted]@", "").contains("[redacted]"), "{text}");
            assert!(!text.contains("not-a-real-password"));
        }
    }
    assert!(redacted > 0);
}
