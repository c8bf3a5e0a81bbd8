//! The node agent with the real journalctl, on journal files that systemd-journal-remote writes.

#[allow(dead_code, clippy::unwrap_used, reason = "it is shared with the tests of the agent's files")]
#[path = "../../ingest/tests/ingest/node/rig.rs"]
mod rig;

use std::fs;
use std::process::Command;

use keelwatch_model::{LossReason, Timestamp};

use crate::output_of;
use rig::{Node, ago, append, numbers};

fn node() -> Node {
    let mut node = Node::new("node: {journal: {exclude_units: ['chatty*']}}");
    fs::create_dir(node.path("journal")).expect("the folder is new");
    node.settings.node.journal.directory = Some(node.path("journal"));
    node.settings.node.journal.enabled = true;
    node
}

fn entry(at: Timestamp, fields: impl AsRef<[u8]>) -> Vec<u8> {
    let (time, boot) = (at.as_microsecond(), "0123456789abcdef0123456789abcdef");
    let header = format!("__REALTIME_TIMESTAMP={time}\n__MONOTONIC_TIMESTAMP={time}\n_BOOT_ID={boot}\n");
    [header.as_bytes(), fields.as_ref(), b"\n\n"].concat()
}

fn write(node: &Node, file: &str, entries: impl IntoIterator<Item = Vec<u8>>) {
    let export = node.path("export");
    fs::write(&export, entries.into_iter().flatten().collect::<Vec<_>>()).expect("the folder exists");
    let journal = node.path(&format!("journal/{file}.journal"));
    output_of(Command::new("/lib/systemd/systemd-journal-remote").arg("--output").arg(journal).arg(export));
}

fn write_numbers(node: &Node, file: &str, numbers: std::ops::Range<u32>) {
    write(node, file, numbers.map(|it| entry(ago(0), format!("_SYSTEMD_UNIT=a.service\nMESSAGE={it}"))));
}

#[tokio::test(start_paused = true)]
async fn recent_entries_arrive_under_the_units_that_rules_expect() {
    let mut node = node();
    let binary = b"panic: \xff\n\ttoken=abc123def456";
    let length = (binary.len() as u64).to_le_bytes();
    let at = Timestamp::from_second(ago(1800).as_second()).expect("it is a recent time");
    write(
        &node,
        "a",
        [
            entry(ago(86_400), "_SYSTEMD_UNIT=kubelet.service\nMESSAGE=history"),
            entry(at, "_PID=1\n_SYSTEMD_UNIT=init.scope\nUNIT=cloud-final.service\nMESSAGE=Failed"),
            entry(at, [b"_SYSTEMD_UNIT=kubelet.service\nMESSAGE\n", &length[..], binary].concat()),
            entry(at, "_SYSTEMD_UNIT=chatty.service\nMESSAGE=excluded"),
            entry(at, "_SYSTEMD_UNIT=agent.service\n_COMM=keelwatch\nMESSAGE=our own"),
            entry(at, "_SYSTEMD_UNIT=docker.service\nCONTAINER_ID_FULL=abc\nMESSAGE=a container's"),
            entry(at, "_TRANSPORT=kernel\nMESSAGE=Out of memory"),
        ],
    );
    node.start().await;
    node.until(|node| node.texts().iter().any(|text| text == "Out of memory")).await;
    let said = [
        "cloud-final.service: Failed",
        "kernel: Out of memory",
        "kubelet.service: \ttoken=[redacted]",
        "kubelet.service: panic: \u{fffd}",
    ];
    assert_eq!(node.said(), said.map(|line| format!("node-1/{line}")));
    assert!(node.lines().iter().all(|(_, line)| line.at == at));
}

#[tokio::test(start_paused = true)]
async fn it_follows_resumes_and_reports_a_cursor_that_has_vanished() {
    let mut node = node();
    let has = |count| move |node: &Node| node.texts().len() >= count;
    write_numbers(&node, "a", 0..3000);
    node.start().await;
    node.until(has(3000)).await;
    write_numbers(&node, "b", 3000..3010);
    node.until(has(3010)).await;
    node.kill().await;
    write_numbers(&node, "b", 3010..3020);
    node.start().await;
    node.until(has(3020)).await;
    node.stop().await;
    assert_eq!((node.texts(), node.losses(), node.warnings()), (numbers(0..3020), vec![], vec![]));

    for file in ["a", "b"] {
        fs::remove_file(node.path(&format!("journal/{file}.journal"))).expect("it was written");
    }
    write_numbers(&node, "c", 3020..3030);
    node.start().await;
    node.until(has(3030)).await;
    node.stop().await;
    assert_eq!(node.texts(), numbers(0..3030));
    assert_eq!(node.losses(), [(String::new(), LossReason::Rotated, None)]);
}

#[tokio::test(start_paused = true)]
async fn a_folder_without_a_journal_is_named_and_read_once_it_has_one() {
    let mut node = node();
    append(&node.path("journal/not-a-journal"), "x");
    node.start().await;
    node.until(|node| !node.warnings().is_empty()).await;
    write_numbers(&node, "a", 0..1);
    node.until(|node| node.texts() == ["0"]).await;
    node.assert_warned_once("shows no entries");
}
