use keelwatch_model::{LogOrigin, Record};
use serde_json::{Value, json};

use super::server::{Fault, Server};
use super::{Running, log, pass, warnings};
use crate::fixtures::{exited, healthy, only, pod, running, texts, with};

const UNFOLLOWED: &str = "logs: {max_streams: 0}";
const DISCARDED: &[u8] = b"unable to retrieve container logs for containerd://1";

fn crashed() -> Value {
    pod("api", 1, exited(1, 10.0, 20.0), exited(1, 0.0, 5.0))
}

async fn last_lines(current: Vec<u8>, previous: Vec<u8>) -> Vec<String> {
    let server = Server::default();
    server.put(crashed());
    server.script().logs = [(("api", false), current), (("api", true), previous)].into();
    let mut source = Running::start(&server, UNFOLLOWED);
    let mut records = source.after(1).await;
    server.put(pod("api", 2, running(), exited(1, 10.0, 20.0)));
    records.extend(source.after(60).await);
    only("failed", &records)
}

#[tokio::test(start_paused = true)]
async fn a_failure_in_the_first_listing_gives_one_failed_run() {
    let found = last_lines(log(&[(11.0, "token=abc"), (20.5, "boom")]), log(&[(4.0, "older")])).await;
    assert_eq!(found, ["failed api#1 token=[redacted]|boom"]);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_has_moved_on_is_found_as_the_previous_one() {
    for current in [log(&[(20.9, "starting")]), log(&[(60.0, "starting")]), Vec::new()] {
        assert_eq!(last_lines(current, log(&[(20.1, "boom")])).await, ["failed api#1 boom"]);
    }
}

#[tokio::test(start_paused = true)]
async fn neither_the_kubelets_error_nor_another_run_passes_for_last_lines() {
    assert_eq!(last_lines(DISCARDED.into(), log(&[(4.0, "older")])).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn followed_lines_stand_in_for_a_discarded_log() {
    let server = Server::default();
    server.put(pod("api", 1, running(), Value::Null));
    let mut source = Running::start(&server, "{}");
    source.after(2).await;
    server.write("/api/log", log(&[(19.0, "boom")]));
    source.after(1).await;
    server.script().logs.insert(("api", false), DISCARDED.into());
    server.put(crashed());
    assert_eq!(only("failed", &source.after(1).await), ["failed api#1 boom"]);
}

#[tokio::test(start_paused = true)]
async fn hung_fetches_are_few_at_a_time_and_tried_again() {
    let server = Server::default();
    (0..20).for_each(|index| server.put(with(crashed(), &["metadata", "name"], json!(format!("a{index}")))));
    server.put(crashed());
    server.script().logs.insert(("api", false), log(&[(19.0, "boom")]));
    server.fail(&[("/log", Fault::Hang)]);
    let mut source = Running::start(&server, UNFOLLOWED);
    source.after(10).await;
    assert_eq!(server.requests("/log").len(), 8);
    source.after(40).await;
    server.fail(&[]);
    assert_eq!(only("failed", &source.after(60).await), ["failed api#1 boom"]);
}

#[tokio::test(start_paused = true)]
async fn following_resumes_without_repeats_and_crosses_restarts() {
    let server = Server::default();
    server.put(healthy("api"));
    let first = [(1.1, "a"), (1.2, "b"), (1.2, "c"), (3.0, "d")];
    server.script().logs.insert(("api", false), log(&first[..2]));
    let mut source = Running::start(&server, "{}");
    let mut records = source.after(2).await;
    server.script().logs.insert(("api", false), log(&first[..3]));
    server.close("/log");
    records.extend(source.after(5).await);
    server.script().logs = [(("api", true), log(&first)), (("api", false), log(&[(5.0, "e")]))].into();
    server.put(pod("api", 1, running(), exited(0, 0.0, 3.0)));
    server.close("/log");
    records.extend(source.after(5).await);
    let batches = records.iter().filter_map(|record| match record {
        Record::Logs(batch) if let LogOrigin::Container(run) = &batch.origin => {
            Some(format!("{} {}", run.restart, texts(&batch.lines.to_vec())))
        }
        _ => None,
    });
    assert_eq!(batches.collect::<Vec<_>>(), ["0 a|b", "0 c", "0 d", "1 e"]);
}

#[tokio::test(start_paused = true)]
async fn invalid_bytes_and_huge_lines_do_not_stop_a_log() {
    let server = Server::default();
    server.put(healthy("api"));
    let mut bytes = log(&[(1.0, "bad ?"), (2.0, &"x".repeat(3 << 20)), (3.0, "after")]);
    bytes.iter_mut().filter(|byte| **byte == b'?').for_each(|byte| *byte = 0xff);
    server.script().logs.insert(("api", false), bytes);
    let logs = only("logs", &Running::start(&server, "{}").after(2).await);
    assert_eq!(logs, [format!("logs api bad \u{fffd}|{} …|after", "x".repeat(4000))]);
}

/// A source that has sent the line `a` of `api`, and is following it.
async fn following() -> (Server, Running) {
    let server = Server::default();
    server.put(healthy("api"));
    server.script().logs.insert(("api", false), log(&[(1.0, "a")]));
    let mut source = Running::start(&server, "{}");
    assert_eq!(only("logs", &source.after(2).await), ["logs api a"]);
    (server, source)
}

#[tokio::test(start_paused = true)]
async fn a_line_of_100_mb_and_one_with_nuls_cost_only_themselves() {
    let (server, mut source) = following().await;
    server.write("/api/log", log(&[(2.0, "x")]).trim_ascii_end());
    for _ in 0..100 {
        server.write("/api/log", vec![b'x'; 1 << 20]);
        pass(0).await;
    }
    server.write("/api/log", [b"\n\0\0\0\n".to_vec(), log(&[(3.0, "a\0b"), (4.0, "after")])].concat());
    assert_eq!(only("lo", &source.after(1).await), [format!("logs api {} …|a\0b|after", "x".repeat(4000))]);
}

#[tokio::test(start_paused = true)]
async fn a_log_that_hangs_is_opened_again_where_it_stopped() {
    let (server, mut source) = following().await;
    server.script().logs.insert(("api", false), log(&[(1.0, "a"), (2.0, "b")]));
    assert_eq!(only("lo", &source.after(305).await), ["logs api b"]);
}

#[tokio::test(start_paused = true)]
async fn a_rotation_during_a_break_is_reported_and_one_of_a_quiet_log_is_not() {
    let (server, mut source) = following().await;
    server.script().logs.insert(("api", false), log(&[(9.0, "z")]));
    server.close("/log");
    assert_eq!(only("lo", &source.after(10).await), ["loss api Rotated None", "logs api z"]);
    assert!(warnings()[0].contains("may have lost lines of shop/api/app"));

    server.script().logs.clear();
    source.after(400).await;
    server.write("/api/log", log(&[(500.0, "later")]));
    assert_eq!(only("lo", &source.after(10).await), ["logs api later"]);
}

#[tokio::test(start_paused = true)]
async fn a_restart_that_the_status_shows_late_costs_no_line_even_if_the_first_try_fails() {
    let (server, mut source) = following().await;
    server.script().logs =
        [(("api", true), log(&[(1.0, "a"), (2.0, "last")])), (("api", false), log(&[(5.0, "first")]))].into();
    server.close("/log");
    server.fail(&[("previous", Fault::Status(500))]);
    let mut records = source.after(2).await;
    server.put(pod("api", 1, running(), exited(0, 0.0, 3.0)));
    records.extend(source.after(2).await);
    server.fail(&[]);
    records.extend(source.after(10).await);
    assert_eq!(only("lo", &records), ["logs api last", "logs api first"]);
}

#[tokio::test(start_paused = true)]
async fn a_run_that_came_and_went_out_of_reach_is_reported() {
    let (server, mut source) = following().await;
    server.script().logs.clear();
    server.put(pod("api", 3, running(), exited(0, 0.0, 3.0)));
    server.close("/log");
    assert_eq!(only("lo", &source.after(5).await), ["loss api Rotated None"]);
}

#[tokio::test(start_paused = true)]
async fn streams_go_to_named_and_unhealthy_pods_and_the_rest_is_reported() {
    let server = Server::default();
    let own =
        with(healthy("alerts"), &["metadata", "labels"], json!({"app.kubernetes.io/name": "keelwatch"}));
    [own, healthy("api"), healthy("web"), healthy("z-provisioner")]
        .into_iter()
        .for_each(|pod| server.put(pod));
    let mut source = Running::start(&server, "logs: {max_streams: 2}");
    source.after(2).await;
    assert_eq!(server.followed(), ["api", "z-provisioner"]);
    server.put(with(
        healthy("web"),
        &["status", "conditions"],
        json!([{"type": "Ready", "status": "False"}]),
    ));
    source.after(2).await;
    assert_eq!(server.followed(), ["web", "z-provisioner"]);
    let warnings = warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("not following 1 of 3"), "{warnings:?}");
}

#[tokio::test(start_paused = true)]
async fn forbidden_logs_cost_one_warning() {
    let server = Server::default();
    [crashed(), healthy("web")].into_iter().for_each(|pod| server.put(pod));
    server.fail(&[("/log", Fault::Status(403))]);
    Running::start(&server, "{}").after(100).await;
    let warnings = warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("`get` on pods/log"), "{warnings:?}");
}
