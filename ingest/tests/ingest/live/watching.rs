use serde_json::json;
use tokio::time::Instant;

use super::server::{Fault, Server};
use super::{Running, warnings};
use crate::fixtures::{event, healthy, only, summary, with};

fn gaps(times: &[Instant]) -> Vec<u64> {
    times.windows(2).map(|pair| (pair[1] - pair[0]).as_secs()).collect()
}

#[tokio::test(start_paused = true)]
async fn every_kind_is_listed_then_events_and_then_heartbeats_begin() {
    let server = Server::default();
    ["a", "b", "c"].into_iter().for_each(|name| server.put(healthy(name)));
    server.put(event("Pod", "shop", "a"));
    let records = Running::start(&server, "{}").after(11).await;
    assert_eq!(only("object", &records), ["object a", "object b", "object c"]);
    assert_eq!((only("started", &records).len(), only("ended", &records).len()), (19, 19));
    let last: Vec<_> = records[records.len() - 6..].iter().map(summary).collect();
    assert_eq!(last, ["started Event", "event a", "ended Event", "heartbeat", "heartbeat", "heartbeat"]);
    assert!(server.requests("secrets").is_empty());
    assert_eq!(warnings(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_watch_resumes_and_only_a_410_relists() {
    let server = Server::default();
    ["a", "b"].into_iter().for_each(|name| server.put(healthy(name)));
    let mut source = Running::start(&server, "{}");
    source.after(1).await;
    server.put(with(healthy("a"), &["metadata", "resourceVersion"], json!("7")));
    server.write("/pods", "not JSON\n");
    server.close("/pods");
    assert_eq!(source.after(3).await, []);
    assert_eq!(server.requests("resourceVersion=7").len(), 1);

    server.remove_unseen("b");
    server.write("/pods", json!({"type": "ERROR", "object": {"code": 410}}).to_string() + "\n");
    let relisted: Vec<_> = source.after(3).await.iter().map(summary).filter(|s| s != "heartbeat").collect();
    assert_eq!(relisted, ["started Pod", "object a", "ended Pod"]);
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_hangs_is_opened_again() {
    let server = Server::default();
    Running::start(&server, "{}").after(200).await;
    assert_eq!(gaps(&server.requests("/nodes?&watch")), [136]);
}

#[tokio::test(start_paused = true)]
async fn a_listing_that_hangs_or_expires_halfway_is_never_called_complete_and_begins_again() {
    for fault in [Fault::Hang, Fault::Status(410)] {
        let server = Server::default();
        ["a", "b", "c"].into_iter().for_each(|name| server.put(healthy(name)));
        server.fail(&[("continue=", fault)]);
        let mut source = Running::start(&server, "{}");
        let records = source.after(2).await;
        assert!(!records.iter().map(summary).any(|it| it == "ended Pod" || it == "heartbeat"));
        server.fail(&[]);
        let mut pods: Vec<_> = source.after(80).await.iter().map(summary).collect();
        pods.retain(|it| it.ends_with(" Pod") || it.starts_with("object"));
        assert_eq!(pods, ["started Pod", "object a", "object b", "object c", "ended Pod"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_that_is_refused_with_410_relists() {
    let server = Server::default();
    server.put(healthy("a"));
    let mut source = Running::start(&server, "{}");
    source.after(1).await;
    server.remove_unseen("a");
    server.fail(&[("/pods?&watch", Fault::Status(410))]);
    server.close("/pods");
    let relisted: Vec<_> = source.after(3).await.iter().map(summary).collect();
    assert_eq!(relisted, ["started Pod", "ended Pod"]);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_is_nested_too_deeply_is_read_without_its_depths() {
    let deep = |name| {
        with(healthy(name), &["metadata", "managedFields"], (0..200).fold(json!(1), |it, _| json!([it])))
    };
    let server = Server::default();
    [deep("a"), healthy("b")].into_iter().for_each(|pod| server.put(pod));
    let mut source = Running::start(&server, "{}");
    assert_eq!(only("object", &source.after(1).await), ["object a", "object b"]);
    server.put(deep("c"));
    assert_eq!(only("object", &source.after(1).await), ["object c"]);
}

#[tokio::test(start_paused = true)]
async fn forbidden_kinds_cost_one_warning_and_are_watched_once_granted() {
    let server = Server::default();
    server.fail(&[("/nodes", Fault::Status(403)), ("/jobs", Fault::Status(403))]);
    let mut source = Running::start(&server, "{}");
    let records = source.after(100).await;
    assert_eq!((only("heartbeat", &records).len(), only("started Node", &records).len()), (21, 0));
    let warnings = warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("forbids reading nodes, jobs"), "{warnings:?}");
    server.fail(&[]);
    assert_eq!(only("ended Node", &source.after(30).await).len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_refusing_server_is_asked_by_one_task_at_growing_intervals() {
    let server = Server::default();
    server.fail(&[("", Fault::Status(401))]);
    assert_eq!(Running::start(&server, "{}").after(100).await, []);
    assert_eq!(gaps(&server.requests("")), [1, 2, 4, 8, 16, 30, 30]);
    let warnings = warnings();
    assert!(
        warnings.len() == 8 && warnings[0].contains("https://scripted refuses our credentials"),
        "{warnings:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn heartbeats_stop_while_the_server_hangs_and_return_with_it() {
    let server = Server::default();
    let mut source = Running::start(&server, "{}");
    source.after(1).await;
    server.fail(&[("", Fault::Hang)]);
    assert_eq!(source.after(60).await, []);
    assert!(
        warnings()
            .iter()
            .all(|warning| warning.contains("cannot reach the Kubernetes API at https://scripted"))
    );
    server.fail(&[]);
    let records = source.after(40).await;
    assert!(records.len() > 3 && records.iter().all(|record| summary(record) == "heartbeat"), "{records:?}");
}

#[tokio::test(start_paused = true)]
async fn a_failing_watch_of_pods_backs_off_and_withholds_heartbeats() {
    let server = Server::default();
    server.fail(&[("/pods?&watch", Fault::Status(500))]);
    assert_eq!(only("heartbeat", &Running::start(&server, "{}").after(100).await), [""; 0]);
    assert_eq!(gaps(&server.requests("/pods?&watch")), [1, 2, 4, 8, 16, 32]);
    let warnings = warnings();
    assert!(warnings.len() == 1 && warnings[0].contains("cannot watch pods"), "{warnings:?}");
}

#[tokio::test(start_paused = true)]
async fn the_cluster_is_identified_by_kube_system_even_where_that_is_not_watched() {
    let server = Server::default();
    for name in ["kube-system", "shop"] {
        server.put(json!({"kind": "Namespace", "metadata": {"name": name, "uid": format!("uid-of-{name}")}}));
    }
    for settings in ["{}", "namespaces: {include: [shop]}"] {
        let records = Running::start(&server, settings).after(50).await;
        assert_eq!(only("identity", &records), ["identity uid-of-kube-system"; 3], "{settings}");
    }
    server.fail(&[("/namespaces?", Fault::Status(403))]);
    let records = Running::start(&server, "{}").after(50).await;
    assert!(only("identity", &records).is_empty() && only("heartbeat", &records).len() >= 10);
}
