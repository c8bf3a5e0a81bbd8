//! Which containers are read, and what becomes of their lines.

use std::fs;

use keelwatch_model::{Body, LogOrigin, Record};

use super::rig::{Node, ago, append, cri, numbered, numbers, settle};

const KEY_LINE: &str = "TWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm90IGEga2V5IG9mIGFueWJvZHkncy4u";

#[tokio::test(start_paused = true)]
async fn fragments_are_joined_per_stream_and_keep_the_first_time() {
    let mut node = Node::new("{}");
    let (log, first) = (node.log("web"), ago(2));
    append(&log, [format!("{first} stdout P caf").as_bytes(), b"\xc3\n"].concat());
    append(&log, cri("stderr P oh ") + &cri("stderr F no\r"));
    append(&log, [format!("{} stdout F ", ago(0)).as_bytes(), b"\xa9 open\n"].concat());
    node.start().await;
    assert_eq!(node.texts(), ["oh no", "café open"]);
    assert_eq!(node.lines()[1].1.at, first);
}

#[tokio::test(start_paused = true)]
async fn a_half_written_line_waits_and_a_line_left_open_is_sent_at_last() {
    let mut node = Node::new("{}");
    let log = node.log("web");
    append(&log, cri("stderr P Password for") + cri("stdout F half").trim_end());
    node.start().await;
    assert!(node.texts().is_empty());
    settle().await;
    assert_eq!(node.texts(), ["Password for"]);
    append(&log, " and half\n");
    settle().await;
    assert_eq!(node.texts(), ["Password for", "half and half"]);
}

#[tokio::test(start_paused = true)]
async fn the_first_start_skips_history_but_a_later_line_may_have_any_time() {
    let mut node = Node::new("{}");
    let log = node.log("web");
    let old = format!("{} stdout F old\n", ago(3600)).repeat(10_000);
    append(&log, format!("2099-01-01T00:00:00Z stdout F ahead\n{old}{} stdout F recent\n", ago(60)));
    node.start().await;
    append(&log, "1970-01-01T00:00:01Z stdout F behind\n");
    append(&node.log("new"), "1970-01-01T00:00:01Z stdout F born\n");
    settle().await;
    let said = ["new/app: born", "web/app: ahead", "web/app: behind", "web/app: recent"];
    assert_eq!(node.said(), said.map(|line| format!("shop/{line}")));
    assert!(node.losses().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_log_that_has_long_been_quiet_is_followed_from_its_end() {
    let mut node = Node::new("{}");
    let log = node.log("web");
    append(&log, "old, and with no time to tell by\n");
    fs::File::open(&log).unwrap().set_modified(ago(3600).into()).unwrap();
    node.start().await;
    node.stop().await;
    append(&log, cri("stdout F new"));
    node.start().await;
    assert_eq!(node.texts(), ["new"]);
}

#[tokio::test(start_paused = true)]
async fn each_run_is_its_own_origin_and_a_deleted_pod_is_read_to_its_end() {
    let mut node = Node::new("{}");
    let (first, second) = (node.log("web"), node.log("web").with_file_name("1.log"));
    append(&first, numbered(0..1));
    node.start().await;
    append(&second, numbered(1..2));
    settle().await;
    append(&second, numbered(2..20_000) + cri("stdout P 20000").trim_end());
    fs::remove_dir_all(node.path("pods/shop_web_uid-1")).unwrap();
    settle().await;
    assert_eq!(node.texts(), numbers(0..20_001));
    let restart = |index: usize| match &node.lines()[index].0 {
        LogOrigin::Container(run) => run.restart,
        other => panic!("{other:?}"),
    };
    assert_eq!([restart(0), restart(1)], [0, 1]);
    node.stop().await;
    assert!(!fs::read_to_string(&node.settings.node.checkpoint_file).unwrap().contains("web"));
    assert_eq!((node.losses(), node.warnings()), (vec![], vec![]));
}

#[tokio::test(start_paused = true)]
async fn filters_apply_and_keelwatch_does_not_read_itself() {
    let mut node = Node::new("{namespaces: {exclude: ['dev-*']}, labels: {include: {a: b}}}");
    for folder in ["dev-1_web_u/app", "ops_agent-x_u/keelwatch", "ops_n_u/keelwatch-notify", "ops_db_u/db"] {
        append(&node.path(&format!("pods/{folder}/0.log")), cri("stdout F hello"));
    }
    node.start().await;
    assert_eq!(node.said(), ["ops/db/db: hello"]);
    node.assert_warned_once("`ingest.labels` does not apply");
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_read_is_named_once_and_stops_nothing_else() {
    let mut node = Node::new("{}");
    append(&node.path("pods/odd name/app/0.log"), cri("stdout F odd"));
    append(&node.path("pods/stray-file"), "x");
    fs::create_dir_all(node.log("folder")).unwrap();
    fs::create_dir_all(node.log("link").parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(node.path("docker/x-json.log"), node.log("link")).unwrap();
    append(&node.log("web"), cri("stdout F fine"));
    node.start().await;
    assert_eq!(node.texts(), ["fine"]);
    for words in ["odd name", "not a regular file", "missing or not mounted"] {
        node.assert_warned_once(words);
    }
    append(&node.path("docker/x-json.log"), cri("stdout F mounted"));
    settle().await;
    assert_eq!(node.texts(), ["fine", "mounted"]);
}

#[tokio::test(start_paused = true)]
async fn damaged_lines_are_sent_as_far_as_they_are_text() {
    let mut node = Node::new("{}");
    let (log, at) = (node.log("web"), ago(1));
    append(&log, [format!("{at} stdout F a\0b").as_bytes(), b"\xff\nno format\nnor here\n"].concat());
    append(&log, "\0".repeat(400_000) + &cri("stdout F after a power cut") + &cri("stdout F"));
    node.start().await;
    assert_eq!(node.texts(), ["a\0b\u{fffd}", "no format", "nor here", "after a power cut", ""]);
    assert_eq!(node.lines()[1].1.at, at);
    node.assert_warned_once("neither CRI's nor Docker's");
}

#[tokio::test(start_paused = true)]
async fn a_line_of_100_megabytes_is_cut_whether_or_not_the_runtime_split_it() {
    let mut node = Node::new("{}");
    let (log, text) = (node.log("web"), "a b ".repeat(4096));
    let (split, whole) = (cri(&format!("stdout P {text}")).repeat(64), text.repeat(64));
    (0..100).for_each(|_| append(&log, &split));
    append(&log, cri("stdout F end") + cri("stdout F x").trim_end());
    (0..100).for_each(|_| append(&log, &whole));
    append(&log, "\n".to_owned() + &cri("stdout F next"));
    node.start().await;
    let texts = node.texts();
    assert_eq!(texts, [format!("{} …", &text[..4000]), format!("x{} …", &text[..3999]), "next".to_owned()]);
}

#[tokio::test(start_paused = true)]
async fn credentials_are_removed_across_fragments_and_restarts() {
    let mut node = Node::new("redact: ['customer=(?<secret>\\S+)']");
    let log = node.log("web");
    append(&log, cri("stdout P customer=ann pass") + &cri("stdout F word=hunter2"));
    append(&log, cri("stdout F -----BEGIN PRIVATE KEY-----") + &cri(&format!("stdout F {KEY_LINE}")));
    node.start().await;
    node.stop().await;
    append(&log, cri("stdout F dGFpbA==") + &cri("stdout F -----END PRIVATE KEY-----"));
    node.start().await;
    let texts = node.texts();
    assert_eq!(texts[0], "customer=[redacted] password=[redacted]");
    assert_eq!(texts[2..], ["[redacted]", "[redacted]", "-----END PRIVATE KEY-----"]);
}

#[tokio::test(start_paused = true)]
async fn a_heartbeat_goes_out_at_once_and_every_ten_seconds() {
    let mut node = Node::new("{}");
    node.start().await;
    assert_eq!(node.records().len(), 1);
    tokio::time::sleep(std::time::Duration::from_secs(30)).await;
    let beat = Body::AgentHeartbeat { node: "node-1".to_owned() };
    let is_beat =
        |record: &Record| matches!(record, Record::Signal(it) if it.body == beat && it.cluster == "c");
    assert_eq!(node.records().iter().map(is_beat).collect::<Vec<_>>(), [true; 4]);
}
