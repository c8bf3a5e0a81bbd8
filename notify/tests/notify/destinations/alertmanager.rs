//! What Alertmanager is sent. The end-to-end tests show what the real one makes of it.

use keelwatch_model::{Incident, Timestamp};
use keelwatch_notify::Notifier;
use keelwatch_standins::{Fault, Webhook};
use serde_json::{Value, json};

use super::until;
use crate::{life, only, sample, send};

async fn replicas<const N: usize>() -> ([Webhook; N], Notifier) {
    let replicas = futures::future::join_all((0..N).map(|_| Webhook::start())).await;
    // Both ways to write a URL.
    let urls: Vec<_> =
        replicas.iter().zip(["/", "/api/v2/alerts/"]).map(|(one, end)| one.url() + end).collect();
    (
        replicas.try_into().ok().unwrap(),
        only(&format!("alertmanager: {{urls: {urls:?}, labels: {{env: prod}}}}")),
    )
}

fn alerts(replica: &Webhook) -> Vec<Value> {
    replica.accepted().iter().map(|request| request.json()[0].clone()).collect()
}

fn time(value: &Value) -> Timestamp {
    value.as_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn labels_stay_as_they_began_while_annotations_follow_the_incident() {
    let ([replica], mut notifier) = replicas().await;
    let mut life = life();
    life[2].cause.signature = "node.down".into();
    life[2].cause.object.namespace = "elsewhere".into();
    send(&mut notifier, &life).await;
    let labels = json!({
        "alertname": "image.registry-unreachable", "cluster": "prod-eu", "incident": "a", "severity": "warning", "env": "prod",
    });
    let alerts = alerts(&replica);
    assert!(alerts.iter().all(|alert| alert["labels"] == labels), "{alerts:?}");
    assert_eq!(
        ["severity", "signature"].map(|key| &alerts[2]["annotations"][key]),
        ["critical", "node.down"]
    );
    let firing = alerts[..4].iter().map(|alert| time(&alert["endsAt"]) > Timestamp::now());
    assert_eq!(firing.collect::<Vec<_>>(), [true, true, true, false]);
}

#[tokio::test]
async fn a_cluster_s_clock_that_is_ahead_still_gives_a_start_before_the_end() {
    let ([replica], mut notifier) = replicas().await;
    let ahead = "2200-01-01T00:00:00Z".parse().unwrap();
    send(&mut notifier, &life().map(|change| Incident { since: ahead, at: ahead, ..change })).await;
    let alerts = alerts(&replica);
    assert!(alerts.iter().all(|alert| time(&alert["startsAt"]) <= time(&alert["endsAt"])));
    assert!(time(&alerts[3]["endsAt"]) <= Timestamp::now());
}

#[tokio::test]
async fn a_replica_that_hangs_is_left_behind() {
    let ([hanging, well], mut notifier) = replicas().await;
    hanging.script().fail_always(Fault::Hang);
    assert_eq!(send(&mut notifier, &life()).await.failed, 0);
    assert!(well.accepted().len() >= 4);
    until(|| hanging.refused().len() == 1).await;
}

#[tokio::test]
async fn it_is_retried_while_any_replica_may_recover_and_kept_when_all_refuse() {
    let ([one, two], mut notifier) = replicas().await;
    one.script().fail_always(Fault::status(400, "invalid"));
    two.script().fail_next(Fault::status(503, ""));
    two.script().fail_next(Fault::status(401, Webhook::KEY));
    let error = send(&mut notifier, &[sample()]).await.failures.remove(0).error;
    assert!(
        error.contains("replica 1: HTTP 400") && error.contains("replica 2: HTTP 401 Unauthorized: [secret]"),
        "{error}"
    );
}
