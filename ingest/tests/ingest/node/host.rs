//! cloud-init's files, and a journal that cannot be read. The real journalctl is in the end-to-end tests.

use std::time::Duration;

use keelwatch_model::Timestamp;

use super::rig::{Node, ago, append, cri, settle};

const FAILED_BOOT: &str = "\
Cloud-init v. 24.1 running 'modules:final' at Sun, 01 Mar 2026 12:00:01 +0000. Up 9.10 seconds.
+ /opt/join.sh --token abcdef.0123456789abcdef

part-001: line 7: /opt/join.sh: No such file or directory
2026-03-01 12:04:05,918 - cc_scripts_user.py[WARNING]: Failed to run module scripts-user
";

#[tokio::test(start_paused = true)]
async fn a_failure_from_before_the_first_start_is_sent_with_the_times_of_the_file() {
    let mut node = Node::new("{}");
    append(&node.path("cloud-init-output.log"), FAILED_BOOT);
    node.start().await;
    let lines = node.lines();
    assert!(lines.iter().all(|(origin, _)| origin.key() == "node-1/cloud-final.service"));
    assert_eq!(lines[1].1.text, "+ /opt/join.sh --token [redacted]");
    let times = ["00:01", "04:05.917999998", "04:05.917999999", "04:05.918"];
    let times = times.map(|time| format!("2026-03-01T12:{time}Z").parse::<Timestamp>().unwrap());
    assert_eq!(lines.iter().map(|(_, line)| line.at).collect::<Vec<_>>(), times);
    node.kill().await;
    node.start().await;
    assert_eq!(node.lines(), lines);
}

#[tokio::test(start_paused = true)]
async fn a_file_may_appear_later_and_lines_with_no_time_take_the_files() {
    let mut node = Node::new("{}");
    node.start().await;
    let (file, written) = (node.path("cloud-init.log"), ago(30));
    append(&file, "curl: (7) Failed to connect\r\nno newline");
    std::fs::File::open(&file).unwrap().set_modified(written.into()).unwrap();
    settle().await;
    settle().await;
    let said = ["curl: (7) Failed to connect", "no newline"];
    assert_eq!(node.said(), said.map(|text| format!("node-1/cloud-init.service: {text}")));
    assert!(
        node.lines().iter().all(|(_, line)| (written - Duration::from_secs(1)..written).contains(&line.at))
    );
    assert_eq!(node.warnings(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn only_the_last_mebibyte_of_a_file_is_sent_at_first() {
    let mut node = Node::new("{}");
    append(&node.path("cloud-init.log"), (0..3000).map(|line| format!("{line:<1023}\n")).collect::<String>());
    node.start().await;
    let texts = node.texts();
    assert_eq!((texts.len(), texts[0].trim()), (1024, "1976"));
}

#[tokio::test(start_paused = true)]
async fn a_missing_or_failing_journalctl_costs_one_warning_and_nothing_else() {
    for (command, words) in [("/no/such/journalctl", "No such file"), ("false", "exit status: 1")] {
        let mut node = Node::new(&format!("node: {{journal: {{command: '{command}'}}}}"));
        node.settings.node.journal.enabled = true;
        append(&node.log("web"), cri("stdout F hello"));
        node.start().await;
        node.until(|node| !node.warnings().is_empty()).await;
        node.assert_warned_once(words);
        assert_eq!(node.texts(), ["hello"]);
    }
}
