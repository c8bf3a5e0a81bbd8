//! Every line arrives once and in order, however the log is rotated; what cannot is reported.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use keelwatch_model::{LossReason, Timestamp};
use serde_json::json;

use super::rig::{Node, append, cri, numbered, numbers, settle};

fn gzip(path: &Path) -> PathBuf {
    let packed = path.with_added_extension("gz");
    let mut encoder = GzEncoder::new(File::create(&packed).unwrap(), Compression::fast());
    encoder.write_all(&fs::read(path).unwrap()).unwrap();
    encoder.finish().unwrap();
    fs::remove_file(path).unwrap();
    packed
}

fn dated(log: &Path, count: u32) -> PathBuf {
    log.with_added_extension(format!("20260301-{count:06}"))
}

/// As the kubelet does it: compress the one before, rename, and have the runtime open a new file.
fn rotate(log: &Path, count: u32) {
    if dated(log, count - 1).exists() {
        gzip(&dated(log, count - 1));
    }
    fs::rename(log, dated(log, count)).unwrap();
    append(log, "");
}

async fn started() -> (Node, PathBuf) {
    let mut node = Node::new("{}");
    let log = node.log("web");
    append(&log, numbered(0..100));
    node.start().await;
    (node, log)
}

fn assert_whole(node: &Node, count: u32) {
    assert_eq!(node.texts(), numbers(0..count));
    assert_eq!((node.losses(), node.warnings()), (vec![], vec![]));
}

fn assert_one_gap(node: &Node) {
    assert_eq!(node.losses(), [("shop/web/app".to_owned(), LossReason::Rotated, None)]);
}

#[tokio::test(start_paused = true)]
async fn a_renamed_file_is_finished_first_and_a_line_may_span_the_rotation() {
    let (node, log) = started().await;
    rotate(&log, 1);
    settle().await;
    append(&log, cri("stdout F 00") + &numbered(201..300));
    // The runtime's last writes to the old file can come after its first to the new.
    tokio::time::sleep(std::time::Duration::from_millis(500)).await;
    append(&dated(&log, 1), numbered(100..200) + &cri("stdout P 2"));
    settle().await;
    assert_whole(&node, 300);
}

#[tokio::test(start_paused = true)]
async fn many_rotations_with_gzip_are_followed_running_or_not() {
    for restart in [false, true] {
        let (mut node, log) = started().await;
        if restart {
            node.kill().await;
        }
        for count in 1..=20 {
            append(&log, numbered(count * 100..count * 100 + 100));
            rotate(&log, count);
        }
        // The kubelet is in the middle of compressing the last.
        append(&dated(&log, 20).with_added_extension("tmp"), b"\x1f\x8b");
        append(&log, numbered(2100..2200));
        if restart {
            node.start().await;
        }
        settle().await;
        assert_whole(&node, 2200);
    }
}

#[tokio::test(start_paused = true)]
async fn dockers_numbered_files_are_found_through_the_link() {
    let docker = |numbers: Range<u32>| -> String {
        let line =
            |log: String| format!("{}\n", json!({"log": log, "stream": "stderr", "time": Timestamp::now()}));
        numbers.map(|number| line(number.to_string()) + &line("\n".to_owned())).collect()
    };
    let mut node = Node::new("{}");
    let file = node.path("docker/abc/abc-json.log");
    append(&file, docker(0..10));
    fs::create_dir_all(node.log("web").parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(&file, node.log("web")).unwrap();
    node.start().await;
    node.stop().await;
    for count in 1..=11 {
        append(&file, docker(count * 10..count * 10 + 10));
        let rotated = file.with_added_extension((12 - count).to_string());
        fs::rename(&file, &rotated).unwrap();
        if count < 11 {
            gzip(&rotated);
        }
    }
    append(&file.with_added_extension("1.gz"), b"\x1f\x8b");
    append(&file, docker(120..130));
    node.start().await;
    assert_whole(&node, 130);
}

#[tokio::test(start_paused = true)]
async fn a_copied_and_truncated_file_is_noticed_even_when_it_has_outgrown_the_old() {
    let (node, log) = started().await;
    append(&log, numbered(100..110));
    fs::copy(&log, log.with_added_extension("1")).unwrap();
    fs::write(&log, numbered(110..500)).unwrap();
    settle().await;
    assert_whole(&node, 500);
}

#[tokio::test(start_paused = true)]
async fn other_content_on_the_same_inode_is_read_from_its_start() {
    let (mut node, log) = started().await;
    node.stop().await;
    fs::write(&log, numbered(100..500)).unwrap();
    node.start().await;
    assert_eq!(node.texts(), numbers(0..500));
    assert_one_gap(&node);
}

#[tokio::test(start_paused = true)]
async fn files_rotated_away_during_an_outage_are_reported_and_the_rest_is_read() {
    let (node, log) = started().await;
    node.set_bus_down(true);
    append(&log, numbered(100..110));
    settle().await;
    for count in 1..=3 {
        append(&log, numbered(count * 100 + 10..count * 100 + 110));
        rotate(&log, count);
    }
    (1..=2).for_each(|count| fs::remove_file(dated(&log, count).with_added_extension("gz")).unwrap());
    node.set_bus_down(false);
    settle().await;
    settle().await;
    // The first file was still open.
    assert_eq!(node.texts(), [numbers(0..210), numbers(310..410)].concat());
    assert_one_gap(&node);
}

#[tokio::test(start_paused = true)]
async fn a_damaged_archive_is_reported_and_passed() {
    let (mut node, log) = started().await;
    node.stop().await;
    rotate(&log, 1);
    append(&dated(&log, 2).with_added_extension("gz"), "not gzip at all");
    append(&log, numbered(100..200));
    node.start().await;
    assert_eq!(node.texts(), numbers(0..200));
    assert_one_gap(&node);
    node.assert_warned_once("cannot read the log");
}

/// A writer that does not wait for the agent, which is stopped and started at arbitrary points.
#[tokio::test]
async fn a_writer_that_rotates_beside_a_restarting_agent_loses_and_repeats_nothing() {
    let mut node = Node::new("{}");
    let log = node.log("web");
    append(&log, "");
    let writer = std::thread::spawn(move || {
        for count in 1..=40 {
            for part in numbered(count * 500 - 500..count * 500).as_bytes().chunks(3001) {
                append(&log, part);
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            rotate(&log, count);
        }
    });
    while !writer.is_finished() {
        node.launch().await;
        tokio::time::sleep(std::time::Duration::from_millis(30)).await;
        node.stop().await;
    }
    tokio::time::pause();
    node.start().await;
    assert_whole(&node, 20_000);
}
