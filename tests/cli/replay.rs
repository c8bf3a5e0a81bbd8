//! `demo` and `replay`.

use std::fs::{self, File};

use keelwatch_model::{Change, Incident};

use crate::process::{Run, capture, keelwatch};
use crate::workspace::{Workspace, unzipped};

const CASE: &str = "flapping-operator";

fn as_recorded() -> Vec<Incident> {
    let incidents = keelwatch(["replay", &capture(CASE), "--output", "json"]).exits_with(0).incidents();
    assert!(!incidents.is_empty());
    incidents
}

#[test]
fn the_demo_opens_deepens_and_resolves_in_any_folder_whatever_is_configured() {
    let demo = Workspace::new().keelwatch("demo").env("KEELWATCH_CONFIG", "missing.yaml").exits_with(0);
    let badges = ["CRITICAL", "WARNING", "UPDATED", "RESOLVED"];
    let mut shown: Vec<&str> = demo
        .stdout
        .lines()
        .filter_map(|line| badges.into_iter().find(|badge| line.starts_with(badge)))
        .collect();
    shown.dedup();
    assert_eq!(shown[1..], ["UPDATED", "RESOLVED"], "{}", demo.stdout);
    assert!(
        demo.stdout.starts_with("This replays") && demo.stdout.contains("registry.example.internal:5000")
    );
    assert!(!demo.holds("\x1b"), "there is colour in a file");
    assert_eq!(demo.stderr, "");
}

#[test]
fn the_demo_as_json_is_the_replay_of_its_capture() {
    let demo = keelwatch(["demo", "--output", "json"]).exits_with(0);
    let replay =
        keelwatch(["replay", &capture("helper-pod-pull"), "-o", "json", "--cluster", "demo"]).exits_with(0);
    assert_eq!(demo.stdout, replay.stdout);
    assert_eq!(demo.incidents().last().map(|incident| incident.change), Some(Change::Resolved));
}

#[test]
fn text_leaves_out_an_update_that_only_counts_a_retry() {
    let [text, json] = ["text", "json"].map(|format| keelwatch(["demo", "--output", format]).exits_with(0));
    assert!(json.holds("2 of 3 retries") && !text.holds("2 of 3 retries"));
    assert!(text.holds("provisioning timeout") && text.holds("3 of 3 retries"), "{}", text.stdout);
}

#[test]
fn a_replay_gives_the_same_bytes_each_time() {
    for format in ["text", "json"] {
        let [first, second] = [(); 2]
            .map(|()| keelwatch(["replay", &capture("registry-outage"), "-o", format]).exits_with(0).stdout);
        assert!(!first.is_empty() && first == second, "{format} differs");
    }
}

#[test]
fn a_dash_is_standard_input() {
    let piped =
        keelwatch(["replay", "-", "-o", "json"]).stdin(File::open(capture(CASE)).unwrap()).exits_with(0);
    assert_eq!(piped.incidents(), as_recorded());
}

#[test]
fn the_pieces_of_a_capture_may_be_named_in_any_order() {
    let text = unzipped(CASE);
    let (early, late) =
        text.split_at(text.rfind("\"HEARTBEAT\"").and_then(|at| text[..at / 2].rfind('\n')).unwrap());
    let workspace = Workspace::new().with("early", early).with("late", late);
    assert_eq!(workspace.keelwatch("replay late early -o json").exits_with(0).incidents(), as_recorded());
}

#[test]
fn bad_lines_are_named_and_skipped_but_never_quoted() {
    let text = format!("password=hunter2\n{}", unzipped(CASE).replacen('\n', "\n{\"at\":\n", 1));
    let replay =
        Workspace::new().with("torn.jsonl", text).keelwatch("replay torn.jsonl -o json").exits_with(0);
    assert_eq!(replay.incidents(), as_recorded());
    assert!(replay.holds("torn.jsonl: line 1:") && replay.holds("torn.jsonl: line 3:"), "{}", replay.stderr);
    assert!(!replay.holds("hunter2"));
}

#[test]
fn a_flood_of_bad_lines_is_counted() {
    let workspace = Workspace::new().with("noisy", unzipped(CASE) + &"noise\n".repeat(500));
    let replay = workspace.keelwatch("replay noisy").exits_with(0);
    assert_eq!(replay.stderr.lines().count(), 101);
    assert!(replay.stderr.ends_with("skipped 500 lines in all\n"), "{}", replay.stderr);
}

#[test]
fn one_unusable_input_stops_the_replay_before_it_prints() {
    let workspace = Workspace::new()
        .with("good", fs::read(capture(CASE)).unwrap())
        .with("empty", "")
        .with("folder/notes.txt", "these\nare not\nrecords\n");
    for (inputs, message) in [
        ("good missing", "cannot open missing"),
        ("good empty", "no usable record in empty"),
        ("good folder/notes.txt", "no usable record in folder/notes.txt"),
        ("good folder", "folder is a folder"),
        ("-", "no usable record in standard input"),
        ("- -", "only once"),
    ] {
        let replay = workspace.keelwatch(&format!("replay {inputs}")).exits_with(2);
        assert!(replay.stdout.is_empty() && replay.stderr.contains(message), "{inputs}: {}", replay.stderr);
    }
}

#[test]
fn a_quiet_capture_says_so_on_standard_error_only() {
    let workspace = Workspace::new().with("quiet", r#"{"at":"2026-03-01T14:02:11Z","type":"HEARTBEAT"}"#);
    let replay = workspace.keelwatch("replay quiet").exits_with(0);
    assert_eq!((&*replay.stdout, &*replay.stderr), ("", "No incident opened in 1 record.\n"));
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let workspace = Workspace::new().with("torn", format!("noise\n{}", unzipped(CASE)));
    for arguments in ["demo", "replay torn", "replay torn -o json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            workspace.keelwatch(arguments).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(0), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_a_failure() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let demo = keelwatch(["demo"]).stdout(full).output().unwrap();
    assert_eq!(demo.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&demo.stderr).contains("cannot write to standard output"));
}

#[test]
fn the_alert_in_the_readme_is_one_that_the_demo_prints() {
    let flowing = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown = flowing(include_str!("../../README.md").split("```").nth(1).unwrap());
    let printed = keelwatch(["demo"]).exits_with(0).stdout;
    let is_it = |alert: String| {
        shown
            .split('…')
            .try_fold(alert.as_str(), |rest, part| Some(rest.split_once(part.trim())?.1))
            .is_some()
    };
    assert!(shown.contains("Chain") && printed.split("\n\n").map(flowing).any(is_it), "{printed}");
}
