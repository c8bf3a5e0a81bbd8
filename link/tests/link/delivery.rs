//! What arrives, and when the agent is told so.

use axum::Router;
use axum::http::StatusCode;
use keelwatch_link::Error;
use keelwatch_link::parcel::{LARGEST_BODY, Parcel};
use keelwatch_model::{Body, ContainerRun, LogOrigin, Loss, LossReason, Record, wire};
use tokio::net::TcpListener;

use crate::rig::*;

fn one_of_each() -> Vec<Record> {
    let run = ContainerRun {
        namespace: "shop".into(),
        pod: "api-1".into(),
        uid: Some("7d0c".into()),
        container: "api".into(),
        restart: 2,
    };
    let loss = Loss {
        node: Some(NODE.into()),
        origin: Some(kubelet()),
        reason: LossReason::OverBudget,
        lines: Some(40),
    };
    let [heartbeat] = heartbeat();
    vec![logs(LogOrigin::Container(run), ["cannot reach the database"]), heartbeat, signal(Body::Loss(loss))]
}

#[test]
fn the_frozen_sample_is_still_read_and_written() {
    let parcel: Parcel = wire::decode(SAMPLE.as_bytes()).unwrap();
    assert_eq!(wire::encode(&parcel), SAMPLE.trim_end().as_bytes());
    assert_eq!(parcel.into_records(), one_of_each());
}

#[tokio::test]
async fn every_kind_of_record_arrives_as_it_was_and_in_order() {
    let mut rig = Rig::start().await;
    rig.client().deliver(&one_of_each()).await.unwrap();
    assert_eq!(rig.records(), one_of_each());
}

#[tokio::test]
async fn no_text_is_too_much_for_the_endpoint() {
    let mut rig = Rig::start().await;
    // JSON writes a NUL in six bytes.
    let mut texts: Vec<String> = (0..100).map(|number| format!("{number}{}", "\0".repeat(8000))).collect();
    texts.push(format!("first{}last", "\0".repeat(LARGEST_BODY)));
    rig.client().deliver(&[logs(kubelet(), &texts)]).await.unwrap();
    let lines = rig.records().into_iter().flat_map(|record| match record {
        Record::Logs(batch) => batch.lines,
        Record::Signal(signal) => panic!("{signal:?}"),
    });
    let arrived: Vec<String> = lines.map(|line| line.text).collect();
    assert!(arrived.len() == 101 && arrived[..100] == texts[..100]);
    assert!(arrived[100].starts_with("first") && arrived[100].ends_with("last"));
}

#[tokio::test]
async fn what_the_bus_had_not_accepted_at_a_crash_is_not_vouched_for_and_reaches_the_next_process() {
    let mut rig = Rig::start().await;
    let mut client = rig.client();
    client.deliver(&[]).await.unwrap();
    rig.records();
    rig.verdict.send_replace(None);
    let records = one_of_each();
    let (outcome, address) = tokio::join!(client.deliver(&records), async {
        assert_eq!(rig.offered.recv().await.unwrap(), one_of_each());
        rig.crash().await
    });
    assert!(!outcome.unwrap_err().is_final());

    let mut next = Rig::with(&format!("listen: {address}\ntoken: {TOKEN}")).await;
    deliver_at_last(&mut client, &records).await;
    assert_eq!(next.records(), records);
}

#[tokio::test]
async fn a_failing_bus_is_named_and_gets_one_copy_however_often_the_agent_tries() {
    let mut rig = Rig::start().await;
    let mut client = rig.client();
    client.deliver(&[]).await.unwrap();
    rig.verdict.send_replace(Some(Err("the disk is full".into())));
    for _ in 0..3 {
        let error = client.deliver(&heartbeat()).await.unwrap_err();
        assert!(error.to_string().ends_with("the disk is full") && !error.is_final(), "{error}");
    }
    assert_eq!(rig.records(), heartbeat());
}

#[tokio::test]
async fn sixteen_parcels_are_taken_at_once_and_the_rest_in_turn() {
    let mut rig = Rig::start().await;
    rig.verdict.send_replace(None);
    let agents: Vec<_> = (0..24)
        .map(|_| rig.client())
        .map(|mut client| tokio::spawn(async move { client.deliver(&heartbeat()).await }))
        .collect();
    for _ in 0..16 {
        rig.offered.recv().await.unwrap();
    }
    // This one needs no turn, and comes after the others.
    let mut stranger = client(&format!("url: {}\ntoken: x{TOKEN}", rig.url));
    assert!(matches!(stranger.deliver(&[]).await, Err(Error::WrongToken { .. })));
    assert!(rig.offered.is_empty());
    rig.verdict.send_replace(Some(Ok(())));
    for agent in agents {
        agent.await.unwrap().unwrap();
    }
    assert_eq!(rig.records().len(), 24);
}

#[tokio::test]
async fn another_servers_answer_is_no_receipt_and_cannot_put_the_token_in_the_log() {
    for (status, expected) in [
        (StatusCode::OK, "check that `agents.url` leads to `agents.listen`"),
        (StatusCode::BAD_GATEWAY, "you sent Bearer [redacted]"),
    ] {
        let other = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = client(&format!("url: http://{}\ntoken: {TOKEN}", other.local_addr().unwrap()));
        let page =
            Router::new().fallback(move || async move { (status, format!("you sent Bearer {TOKEN}")) });
        tokio::spawn(axum::serve(other, page).into_future());
        let error = client.deliver(&heartbeat()).await.unwrap_err().to_string();
        assert!(error.ends_with(expected), "{error}");
    }
}
