use keelwatch_ingest::{Lane, STOPS_WITHIN};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::bus::{Bus, Replica};
use super::server::{Fault, Server};
use super::{pass, source, warnings};
use crate::fixtures::healthy;

const ELECTED: &str = "lease: {enabled: true}";
const LEASE: &str = "keelwatch-ingest";

/// `a` leads and `b` stands by. Faults for `a` alone go on the second server.
async fn two_replicas() -> (Server, Server, Bus, Replica, Replica) {
    let (server, bus) = (Server::default(), Bus::default());
    let route_of_a = server.another_route();
    let a = Replica::start("a", source(&route_of_a, ELECTED), &bus);
    pass(1).await;
    let b = Replica::start("b", source(&server, ELECTED), &bus);
    assert_eq!(bus.senders_after(60).await, ["a"]);
    (server, route_of_a, bus, a, b)
}

fn foreign_lease(version: u32, renewed: &str) -> Value {
    json!({
        "kind": "Lease", "metadata": {"name": LEASE, "resourceVersion": version.to_string()},
        "spec": {"holderIdentity": "elsewhere", "leaseDurationSeconds": 30, "renewTime": renewed},
    })
}

#[tokio::test(start_paused = true)]
async fn by_default_no_lease_is_touched() {
    let (server, bus) = (Server::default(), Bus::default());
    let replica = Replica::start("a", source(&server, "{}"), &bus);
    assert_eq!(bus.senders_after(20).await, ["a"]);
    replica.stop().await;
    assert!(server.requests("leases").is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_standby_reads_nothing_and_takes_over_within_15_s_of_a_kill() {
    let (server, _, bus, a, _b) = two_replicas().await;
    assert_eq!(server.requests("/nodes?&limit").len(), 1);
    drop(a);
    assert_eq!(bus.senders_after(7).await, [""; 0]);
    let heartbeats = crate::fixtures::only("heartbeat", &bus.after(6).await);
    assert!(!heartbeats.is_empty());
    assert_eq!(server.get("leases", LEASE)["spec"]["leaseTransitions"], 1);
    assert_eq!(warnings(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn of_replicas_that_start_together_one_leads() {
    let (server, bus) = (Server::default(), Bus::default());
    server.fail(&[("leases", Fault::Slow)]);
    let _replicas = ["a", "b", "c"].map(|name| Replica::start(name, source(&server, ELECTED), &bus));
    assert_eq!(bus.senders_after(60).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_is_stopped_hands_over_at_once_and_a_standby_leaves_the_lease_alone() {
    let (server, _, bus, a, b) = two_replicas().await;
    b.stop().await;
    let _c = Replica::start("c", source(&server, ELECTED), &bus);
    assert_eq!(bus.senders_after(20).await, ["a"]);
    a.stop().await;
    assert_eq!(bus.senders_after(2).await, ["c"]);
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_cannot_renew_stops_before_the_other_begins() {
    let (server, route_of_a, bus, _a, _b) = two_replicas().await;
    route_of_a.fail(&[("leases", Fault::Hang)]);
    for tenth in 0..200 {
        server.put(healthy(&format!("pod-{tenth}")));
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    route_of_a.fail(&[]);
    assert_eq!(bus.senders_after(30).await, ["a", "b"]);
    assert!(warnings()[0].contains("lost the Lease default/keelwatch-ingest (no answer within"));
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_wakes_from_a_pause_sends_nothing_more() {
    let (server, _, bus, a, _b) = two_replicas().await;
    a.set_paused(true);
    server.put(healthy("stale"));
    assert_eq!(bus.senders_after(20).await, ["b"]);
    a.set_paused(false);
    assert_eq!(bus.senders_after(30).await, ["b"]);
}

#[tokio::test(start_paused = true)]
async fn what_a_deposed_leader_had_buffered_never_arrives() {
    let (server, route_of_a, bus, _a, _b) = two_replicas().await;
    bus.set_down(&[Lane::Signals]);
    server.put(healthy("stale"));
    route_of_a.fail(&[("", Fault::Hang)]);
    pass(20).await;
    bus.set_down(&[]);
    assert_eq!(bus.senders_after(10).await, ["b"]);
}

#[tokio::test(start_paused = true)]
async fn one_replica_leads_again_after_an_outage_and_after_the_lease_is_deleted() {
    let (server, route_of_a, bus, _a, _b) = two_replicas().await;
    server.remove_unseen(LEASE);
    assert_eq!(bus.senders_after(30).await, ["a"]);
    // A server that has just started forbids everything.
    [&server, &route_of_a].iter().for_each(|route| route.fail(&[("", Fault::Status(403))]));
    bus.after(20).await;
    [&server, &route_of_a].iter().for_each(|route| route.fail(&[]));
    assert_eq!(bus.senders_after(30).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn another_machines_clock_does_not_matter_but_its_duration_does() {
    let (server, bus) = (Server::default(), Bus::default());
    server.put(foreign_lease(1, "1970-01-01T00:00:01.000000Z"));
    let _a = Replica::start("a", source(&server, ELECTED), &bus);
    for version in 2..6 {
        assert_eq!(bus.senders_after(25).await, [""; 0]);
        server.put(foreign_lease(version, "1970-01-01T00:00:01.000000Z"));
    }
    server.put(foreign_lease(6, "2099-01-01T00:00:00.000000Z"));
    assert_eq!(bus.senders_after(33).await, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_forbidden_lease_is_explained_at_once_and_then_fatal() {
    let (server, bus) = (Server::default(), Bus::default());
    server.fail(&[("leases", Fault::Status(403))]);
    let replica =
        Replica::start("a", source(&server, "lease: {enabled: true, namespace: ops, name: eu}"), &bus);
    let advice =
        "cannot use the Lease ops/eu (HTTP 403: scripted); check that its namespace exists and grant `get`";
    pass(1).await;
    assert!(warnings()[0].contains(advice));
    assert!(replica.failure().await.starts_with(advice));
    assert_eq!(bus.senders_after(0).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_stop_ends_in_time_with_the_server_and_the_bus_both_hung() {
    let (server, route_of_a, bus, a, b) = two_replicas().await;
    bus.set_down(&[Lane::Signals, Lane::Logs]);
    (0..500).for_each(|index| server.put(healthy(&format!("pod-{index}"))));
    pass(1).await;
    [&server, &route_of_a].iter().for_each(|route| route.fail(&[("", Fault::Hang)]));
    for replica in [a, b] {
        let asked = Instant::now();
        replica.stop().await;
        assert!(asked.elapsed() <= STOPS_WITHIN, "{:?}", asked.elapsed());
    }
    let warnings = warnings().concat();
    assert!(
        warnings.contains("did not take ingest's last") && warnings.contains("cannot release"),
        "{warnings}"
    );
}
