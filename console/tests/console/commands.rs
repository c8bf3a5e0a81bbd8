//! Acknowledging and silencing.

use keelwatch_console::api::Acknowledge;
use keelwatch_console::{Client, ConsoleUrl, Filter, State, Token};
use keelwatch_model::{Change, Severity};
use keelwatch_settings::Secret;
use serde_json::json;

use crate::incidents::{escalated, merged, opened, then};
use crate::rig::{Rig, TOKEN, each};

#[tokio::test]
async fn the_first_acknowledgement_stands_and_shows_at_once() {
    let rig = Rig::with(&[&opened("a", Severity::Warning)]).await;
    for by in [" night-shift ", "day-shift"] {
        let (status, receipt) = rig.post("incidents/a/acknowledge", json!({"by": by, "escalation": 0})).await;
        assert_eq!((status, &receipt["result"]["acknowledged"]["by"]), (200, &json!("night-shift")));
    }
    assert_eq!(each(&rig.get("incidents/a").await["timeline"], "by"), ["night-shift"]);
}

#[tokio::test]
async fn an_acknowledgement_that_could_not_hold_is_refused_and_not_sent() {
    let new = |id| opened(id, Severity::Warning);
    let rig = Rig::with(&[
        &escalated(&new("worse")),
        &then(&new("over"), Change::Resolved),
        &merged(&new("part"), "worse"),
    ])
    .await;
    rig.bus.world().backlog = Some(Vec::new());
    for (id, body, status, words) in [
        ("worse", json!({"by": "me", "escalation": 0}), 409, "has got worse"),
        ("over", json!({"by": "me"}), 409, "is over"),
        ("part", json!({"by": "me"}), 409, "merged into worse"),
        ("worst", json!({"by": "me"}), 404, "did you mean `worse`"),
        ("worse", json!({"by": " "}), 400, "your name"),
        ("worse", json!({"by": "a\nb"}), 400, "one line"),
        ("worse", json!({"name": "me"}), 400, "unknown field `name`"),
    ] {
        let found = rig.post(&format!("incidents/{id}/acknowledge"), body).await;
        assert!(found.0 == status && found.1.to_string().contains(words), "{id}: {found:?}");
    }
    assert_eq!(rig.bus.world().backlog, Some(Vec::new()));
}

#[tokio::test]
async fn with_no_notifier_running_a_command_is_kept_and_the_answer_says_so() {
    let rig = Rig::with(&[&opened("a", Severity::Warning)]).await;
    rig.bus.world().backlog = Some(Vec::new());
    let (status, receipt) = rig.post("incidents/a/acknowledge", json!({"by": "me"})).await;
    assert_eq!(
        (status, &receipt["applied"], &receipt["result"]["acknowledged"]),
        (202, &json!(false), &json!(null))
    );
    assert_eq!(rig.bus.world().backlog.as_ref().unwrap()[0].by, "me");
}

#[tokio::test]
async fn a_silence_shows_on_what_it_covers_until_it_is_ended() {
    let rig = Rig::with(&[&opened("a", Severity::Warning)]).await;
    let asked =
        json!({"by": "me", "matchers": {"topics": ["image.*"]}, "seconds": 3600, "comment": "mirror"});
    let (status, receipt) = rig.post("silences", asked).await;
    let silence = &receipt["result"];
    assert_eq!((status, &rig.get("silences").await["silences"]), (200, &json!([silence])));
    assert_eq!(rig.get("incidents/a").await["silence"], *silence);
    assert_eq!(rig.get("incidents").await["incidents"][0]["silenced_until"], silence["until"]);

    let end = format!("silences/{}/end", silence["id"].as_str().unwrap());
    assert_eq!(rig.post(&end, json!({"by": "you"})).await.0, 200);
    let detail = rig.get("incidents/a").await;
    assert!(detail["silence"].is_null() && each(&detail["timeline"], "by") == ["me", "you"], "{detail}");
    assert_eq!(rig.post(&end, json!({"by": "you"})).await.0, 404);
}

#[tokio::test]
async fn a_silence_that_is_not_what_was_meant_is_refused() {
    let rig = Rig::with(&[]).await;
    for (key, value, words) in [
        ("matchers", json!({}), "needs a matcher"),
        ("matchers", json!({"topics": ["*"], "namespace": ["shop"]}), "unknown field `namespace`"),
        ("matchers", json!({"topics": ["a["]}), "not a valid glob"),
        ("matchers", json!({"incidents": ["gone"]}), "no open or recent incident"),
        ("seconds", json!(0), "already be over"),
        ("seconds", json!(u64::MAX), "outlast"),
        ("seconds", json!(null), "one of `seconds` and `until`"),
        ("until", json!("2080-01-01T00:00:00Z"), "one of `seconds` and `until`"),
        ("comment", json!("a".repeat(1001)), "at most 1000"),
    ] {
        let mut asked = json!({"by": "me", "matchers": {"topics": ["*"]}, "seconds": 60});
        asked[key] = value;
        let (status, body) = rig.post("silences", asked).await;
        assert!([400, 404].contains(&status) && body.to_string().contains(words), "{key}: {body}");
    }
    assert_eq!(rig.get("silences").await["silences"], json!([]));
}

#[tokio::test]
async fn the_client_sends_its_token_and_filter_and_passes_refusals_on() {
    let rig = Rig::configured(&format!("token: {TOKEN}")).await;
    rig.bus.publish(&opened("a/b c", Severity::Warning));
    let client = |token| Client::new(ConsoleUrl::local(rig.address).unwrap(), token).unwrap();
    let refusal = client(None).silences().await.unwrap_err();
    assert!(refusal.is_the_callers() && refusal.to_string().contains("token is missing"), "{refusal}");

    let client = client(Token::read(&Secret::Inline(TOKEN.into())).ok());
    assert!(
        client.acknowledge("a/b c", Acknowledge { by: "me".into(), escalation: None }).await.unwrap().applied
    );
    let filter = Filter {
        state: State::All,
        min_severity: Some(Severity::Warning),
        cluster: Some("prod-eu".into()),
        namespace: Some("code".into()),
        topic: "{image,node}.*".parse().ok(),
        search: Some("net/http: tls".into()),
        limit: Some(5),
    };
    assert_eq!(client.incidents(&filter).await.unwrap().incidents.len(), 1);
    assert_eq!(client.incidents(&Filter { search: Some("a&b".into()), ..filter }).await.unwrap().total, 0);
}
