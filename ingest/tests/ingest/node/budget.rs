//! A loud container costs only itself.

use std::time::Duration;

use keelwatch_model::{LossReason, Timestamp};

use super::rig::{Node, ago, append, cri, numbered, settle};

const SMALL: &str = "node: {budget: {lines_per_second: 10, burst: 100}}";

fn paced(from: Timestamp, count: u32, apart: Duration, text: &str) -> String {
    (0..count).map(|index| format!("{} stdout F {text}\n", from + apart * index)).collect()
}

fn count(node: &Node, text: &str) -> usize {
    node.texts().iter().filter(|line| line.starts_with(text)).count()
}

#[tokio::test(start_paused = true)]
async fn lines_over_budget_are_dropped_and_counted_and_long_ones_cost_more() {
    let mut node = Node::new(SMALL);
    append(&node.log("loud"), paced(ago(60), 1000, Duration::ZERO, "loud"));
    append(&node.log("loud"), paced(ago(50), 1, Duration::ZERO, "calm again"));
    append(&node.log("wide"), paced(ago(60), 100, Duration::ZERO, &"wide ".repeat(700)));
    append(&node.log("quiet"), paced(ago(60), 100, Duration::ZERO, "quiet"));
    node.start().await;
    assert_eq!(["loud", "calm", "wide", "quiet"].map(|text| count(&node, text)), [100, 1, 25, 100]);
    let dropped = |pod, lines| (format!("shop/{pod}/app"), LossReason::OverBudget, Some(lines));
    assert_eq!(node.losses(), [dropped("loud", 900), dropped("wide", 75)]);
    node.assert_warned_once("ingest.node.budget");
}

#[tokio::test(start_paused = true)]
async fn catching_up_and_a_clock_set_back_cost_a_steady_writer_nothing() {
    let mut node = Node::new(SMALL);
    let (log, steady) = (node.log("web"), Duration::from_millis(101));
    append(&log, "2099-01-01T00:00:00Z stdout F first\n");
    node.start().await;
    node.stop().await;
    append(&log, paced(ago(600), 5000, steady, "steady") + &paced(ago(9000), 5000, steady, "steady"));
    node.start().await;
    assert_eq!((count(&node, "steady"), node.losses()), (10_000, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_long_backlog_does_not_hold_up_another_container() {
    let mut node = Node::new("node: {budget: {burst: 1000000}}");
    append(&node.log("a-loud"), numbered(0..100_000));
    append(&node.log("z-quiet"), cri("stdout F quiet"));
    node.start().await;
    let texts = node.texts();
    assert_eq!(texts.len(), 100_001);
    assert!(texts.iter().position(|text| text == "quiet").unwrap() < 5000);
}

#[tokio::test(start_paused = true)]
async fn a_key_whose_start_was_dropped_is_still_redacted() {
    let mut node = Node::new(SMALL);
    let (log, at) = (node.log("web"), ago(60));
    append(
        &log,
        paced(at, 100, Duration::ZERO, "x") + &paced(at, 1, Duration::ZERO, "-----BEGIN PRIVATE KEY-----"),
    );
    append(&log, cri("stdout F dGFpbA=="));
    node.launch().await;
    settle().await;
    assert_eq!(node.texts()[99..], ["x", "[redacted]"]);
}
