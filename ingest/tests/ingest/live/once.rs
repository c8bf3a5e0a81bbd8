//! One look at a cluster.

use keelwatch_ingest::{Cluster, LookError};
use keelwatch_model::Snapshot;
use serde_json::json;

use super::server::{Fault, Server};
use super::{log, settings, warnings};
use crate::fixtures::{event, exited, healthy, pod, running, texts};

async fn look(server: &Server, yaml: &str) -> Result<Snapshot, LookError> {
    let cluster = Cluster::from_client(kube::Client::new(server.router(), "default"), "https://scripted");
    cluster.look(&settings(yaml), &["*-provisioner".parse().unwrap()], |_| {}).await
}

fn failing() -> Server {
    let server = Server::default();
    let waiting = json!({"waiting": {"reason": "CrashLoopBackOff"}});
    server.put(pod("crashing", 3, waiting, exited(1, 0.0, 2.0)));
    server.put(pod("restarted", 1, running(), exited(1, 0.0, 2.0)));
    server.put(healthy("disk-provisioner"));
    server.put(healthy("quiet"));
    server.put(event("Pod", "shop", "crashing"));
    for name in ["crashing", "restarted", "disk-provisioner", "quiet"] {
        server.script().logs.insert((name, true), log(&[(1.0, "before, with password=hunter2")]));
        server.script().logs.insert((name, false), log(&[(3.0, "now")]));
    }
    server
}

#[tokio::test(start_paused = true)]
async fn it_lists_every_page_and_reads_only_the_logs_that_matter() {
    let server = failing();
    let snapshot = look(&server, "{}").await.unwrap();
    assert_eq!((snapshot.objects.len(), snapshot.events.len()), (4, 1));
    let logs =
        snapshot.logs.iter().map(|log| format!("{} {} {}", log.origin.key(), log.ended, texts(&log.lines)));
    let expected = [
        "shop/crashing/app true before, with password=[redacted]",
        "shop/disk-provisioner/app false now",
        "shop/restarted/app true before, with password=[redacted]",
        "shop/restarted/app false now",
    ];
    assert_eq!(logs.collect::<Vec<_>>(), expected);
    assert!(server.requests("watch").is_empty() && server.requests("secrets").is_empty());
    assert!(look(&server, "namespaces: {exclude: [shop]}").await.unwrap().objects.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_forbidden_kind_costs_one_warning_and_proves_nothing() {
    let server = failing();
    server.fail(&[("/services", Fault::Status(403))]);
    let snapshot = look(&server, "namespaces: {include: [shop, bank]}").await.unwrap();
    assert!(snapshot.objects.len() == 4 && snapshot.listings.iter().all(|listing| listing.kind != "Service"));
    assert!(matches!(&warnings()[..], [only] if only.contains("listing services is forbidden")));
}

#[tokio::test(start_paused = true)]
async fn logs_that_never_come_cost_one_warning() {
    let server = failing();
    server.fail(&[("/log", Fault::Hang)]);
    assert_eq!(look(&server, "{}").await.unwrap().objects.len(), 4);
    assert!(matches!(&warnings()[..], [only] if only.contains("4 of 4 logs were not read")));
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_shows_nothing_is_not_a_healthy_one() {
    let server = failing();
    server.fail(&[("/", Fault::Status(403))]);
    assert!(matches!(look(&server, "{}").await, Err(LookError::Forbidden(_))));
    server.fail(&[("/", Fault::Hang)]);
    assert!(matches!(look(&server, "{}").await, Err(LookError::Unreachable { .. })));
}
