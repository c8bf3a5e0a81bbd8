//! Listings, one incident, and source health.

use std::time::Duration;

use keelwatch_console::{Filter, Office};
use keelwatch_model::{Change, Incident, Request, Severity, Timestamp};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::incidents::{merged, opened, then};
use crate::rig::{Bus, PATIENCE, Rig, answer, each};

#[tokio::test]
async fn the_list_puts_what_needs_a_person_first_and_takes_every_filter() {
    let mut elsewhere = Incident {
        cluster: "prod us".into(),
        namespaces: vec!["shop".into()],
        ..opened("warning", Severity::Warning)
    };
    elsewhere.chain.truncate(1);
    elsewhere.cause.evidence[0].text = "Connection REFUSED by db".into();
    let over = then(&opened("over", Severity::Critical), Change::Resolved);
    let critical = ["acknowledged", "unattended"].map(|id| opened(id, Severity::Critical));
    let rig = Rig::with(&[&over, &elsewhere, &critical[0], &critical[1]]).await;
    rig.bus
        .tell(Timestamp::now(), Request::Acknowledge { incident: "acknowledged".into(), escalation: None });
    for (query, expected) in [
        ("", "unattended acknowledged warning"),
        ("state=all", "unattended acknowledged warning over"),
        ("state=closed", "over"),
        ("min_severity=critical", "unattended acknowledged"),
        ("cluster=prod+us", "warning"),
        ("namespace=shop", "warning"),
        ("topic=storage.*", "unattended acknowledged"),
        ("search=DB%20refused", "warning"),
        ("search=refused&min_severity=critical", ""),
        ("limit=1", "unattended"),
    ] {
        let listing = rig.get(&format!("incidents?{query}")).await;
        assert_eq!(each(&listing["incidents"], "id").join(" "), expected, "{query}");
        assert_eq!((&listing["open"], &listing["clusters"]), (&json!(3), &json!(["prod us", "prod-eu"])));
    }
    assert_eq!(rig.get("incidents?limit=1").await["total"], 3);
}

#[tokio::test]
async fn a_mistaken_filter_is_refused_by_name() {
    let rig = Rig::with(&[]).await;
    for (query, words) in [
        ("namespac=shop", "did you mean `namespace`"),
        ("state=firing", "`open`, `closed`, `all`"),
        ("topic=a[", "not a valid glob"),
        ("limit=-1", "whole number"),
        ("cluster=a&cluster=b", "given twice"),
        (&format!("search={}", "a".repeat(3000)), "at most 2000 bytes"),
    ] {
        let (status, body) = answer(rig.request(Method::GET, &format!("incidents?{query}"))).await;
        assert!(status == 400 && body["error"].to_string().contains(words), "{query}: {body}");
    }
}

#[tokio::test]
async fn an_incident_comes_with_its_steps_timeline_and_deliveries() {
    // It has every optional field.
    let full: Incident =
        serde_json::from_str(include_str!("../../../notify/src/render/template/example.json")).unwrap();
    let first = opened("a", Severity::Critical);
    let rig = Rig::with(&[&full, &first, &merged(&first, "b")]).await;
    assert_eq!(rig.get(&format!("incidents/{}", full.id)).await["incident"], json!(full));
    let detail = rig.get("incidents/a").await;
    assert_eq!(each(&detail["timeline"], "change"), ["opened", "merged"]);
    assert_eq!(each(&detail["deliveries"], "status"), ["waiting", "waiting"]);
    assert_eq!(
        (&detail["steps"][0]["command"], &detail["steps"][1]["command"]),
        (&json!(false), &json!(true))
    );
    assert_eq!(answer(rig.request(Method::GET, "incidents/c")).await.0, 404);
}

#[tokio::test]
async fn the_frozen_history_is_served_as_described() {
    let rig = Rig::with(&[]).await;
    for line in include_str!("../../../notify/tests/samples/state-history.jsonl").lines() {
        let (key, value): (String, Value) = serde_json::from_str(line).unwrap();
        rig.bus.world().store.insert(key, value.to_string().into_bytes());
    }
    let detail = rig.get("incidents/a").await;
    assert_eq!(each(&detail["timeline"], "kind"), ["change", "acknowledged", "silenced", "silence_ended"]);
    assert_eq!(each(&rig.get("sources").await["clusters"][0]["agents"], "node"), ["node-1"]);
}

#[tokio::test]
async fn a_report_on_sources_that_is_not_renewed_is_stale() {
    let rig = Rig::with(&[]).await;
    for (cluster, age) in [("fresh", 0), ("old", 600)] {
        let health = serde_json::from_value(json!({"cluster": cluster})).unwrap();
        rig.bus.tell(Timestamp::now() - Duration::from_secs(age), Request::Sources(health));
    }
    let clusters = rig.get("sources").await["clusters"].take();
    assert_eq!((&clusters[0]["stale"], &clusters[1]["stale"]), (&json!(false), &json!(true)));
}

#[tokio::test(start_paused = true)]
async fn the_state_is_read_once_for_all_who_look_and_never_while_nobody_does() {
    let (bus, filter) = (Bus::new(), Filter::default());
    let office = Office::new(bus.clone(), PATIENCE);
    sleep(Duration::from_secs(3600)).await;
    assert_eq!(bus.world().reads, 0);
    futures::future::try_join_all((0..50).map(|_| office.incidents(&filter))).await.unwrap();
    bus.publish(&opened("a", Severity::Info));
    sleep(Duration::from_secs(3600)).await;
    assert_eq!(bus.world().reads, 1);
    assert_eq!(office.incidents(&filter).await.unwrap().open, 1);
}

#[tokio::test(start_paused = true)]
async fn a_bus_that_does_not_answer_is_an_error_and_not_an_empty_list() {
    let bus = Bus::new();
    let office = Office::new(bus.clone(), Duration::from_secs(10));
    bus.world().hangs = true;
    let problem = office.silences().await.unwrap_err();
    assert!(
        !problem.is_the_callers() && problem.to_string() == "the bus did not answer in 10 s",
        "{problem}"
    );
    bus.world().hangs = false;
    sleep(Duration::from_secs(120)).await;
    office.silences().await.unwrap();
}
