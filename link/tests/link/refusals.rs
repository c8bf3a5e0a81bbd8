//! What the endpoint does not take.

use keelwatch_link::parcel::{Item, LARGEST_BODY, Parcel};
use keelwatch_link::{Client, Error};
use keelwatch_model::{Body, LogLine, LogOrigin, Record, Timestamp, wire};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::*;

async fn post(rig: &Rig, token: Option<&str>, body: String) -> (u16, String) {
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("a client");
    let request = http.post(format!("{}/agent/records", rig.url)).body(body);
    let request = token.into_iter().fold(request, |request, token| request.bearer_auth(token));
    let response = request.send().await.expect("an answer");
    (response.status().as_u16(), response.text().await.expect("a text"))
}

#[tokio::test]
async fn only_the_whole_token_is_let_in() {
    let mut rig = Rig::start().await;
    for token in [None, Some(""), Some(&TOKEN[..20]), Some(&format!("{TOKEN}0")), Some(&TOKEN.to_uppercase())]
    {
        assert_eq!(post(&rig, token, SAMPLE.into()).await.0, 401, "{token:?}");
    }
    assert_eq!(rig.records(), []);
    assert_eq!(post(&rig, Some(TOKEN), SAMPLE.into()).await.0, 204);
    assert_eq!(rig.records().len(), 3);
}

#[tokio::test]
async fn a_wrong_token_is_named_by_its_source_and_either_end_takes_a_new_one_while_running() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, theirs] = ["ours", "theirs"].map(|name| folder.path().join(name));
    std::fs::write(&theirs, format!("{TOKEN}\r\n")).unwrap();
    std::fs::write(&ours, format!("old-{TOKEN}")).unwrap();
    let mut rig = Rig::with(&format!("listen: 127.0.0.1:0\ntoken: {{file: {theirs:?}}}")).await;
    let mut client = client(&format!("url: {}\ntoken: {{file: {ours:?}}}", rig.url));

    let error = client.deliver(&[logs(kubelet(), vec!["x".repeat(1000); 1000])]).await.unwrap_err();
    let text = error.to_string();
    assert!(text.contains(&format!("the token is wrong; the file {}", ours.display())), "{text}");
    assert!(!error.is_final() && !text.contains(TOKEN));

    [ours, theirs].iter().for_each(|file| std::fs::write(file, format!("new-{TOKEN}\n")).unwrap());
    deliver_at_last(&mut client, &heartbeat()).await;
    assert_eq!(rig.records(), heartbeat());
    assert!(matches!(rig.client().deliver(&[]).await, Err(Error::WrongToken { .. })));
}

#[tokio::test]
async fn a_parcel_with_anything_wrong_in_it_is_refused_whole_and_by_name() {
    let mut rig = Rig::start().await;
    let beat = r#""agent_heartbeat""#;
    for (from, to, reason) in [
        (r#""version":1"#, r#""version":2"#, "this node agent's parcel has format version 2"),
        (r#""version":1,"#, "", "missing field `version`"),
        (beat, r#""heartbeat""#, "unknown variant `heartbeat`"),
        (beat, r#""tick""#, "unknown variant `tick`"),
        (beat, r#""object""#, "unknown variant `object`"),
        (r#""node-1","items""#, r#""two\nlines","items""#, "a node's name"),
        ("]}\n", "", "EOF"),
    ] {
        let (status, text) = post(&rig, Some(TOKEN), SAMPLE.replace(from, to)).await;
        assert!(status == 400 && text.contains(reason), "{to}: {status} {text}");
    }
    assert_eq!(rig.client().deliver(&[signal(Body::Tick)]).await, Err(Error::NotAnAgents));
    assert_eq!(rig.records(), []);
}

#[tokio::test]
async fn an_agent_of_another_cluster_is_told_both_names() {
    let mut rig = Rig::start().await;
    let settings = settings(&format!("url: {}/\ntoken: {TOKEN}", rig.url));
    let mut client = Client::new(&settings, "k.yaml", "staging", NODE).unwrap().unwrap();
    let error = client.deliver(&heartbeat()).await.unwrap_err();
    let text = error.to_string();
    assert!(error.is_final() && text.contains(r#""staging", but this keelwatch serves "prod-eu""#), "{text}");
    assert_eq!(rig.records(), []);
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_whether_or_not_its_length_is_declared() {
    let mut rig = Rig::start().await;
    let over = LARGEST_BODY + 1;
    let padded = format!("{SAMPLE}{}", " ".repeat(over - SAMPLE.len()));
    for (rest, status) in [
        (format!("content-length: {over}\r\n\r\n"), "HTTP/1.1 413"),
        (format!("transfer-encoding: chunked\r\n\r\n{over:x}\r\n{padded}\r\n0\r\n\r\n"), "HTTP/1.1 400"),
    ] {
        let mut stream = TcpStream::connect(rig.url.replace("http://", "")).await.unwrap();
        let request = format!("POST /agent/records HTTP/1.1\r\nauthorization: Bearer {TOKEN}\r\n{rest}");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut answer = [0; 12];
        stream.read_exact(&mut answer).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&answer), status);
    }
    assert_eq!(rig.records(), []);
}

#[tokio::test(start_paused = true)]
async fn a_connection_that_says_nothing_is_closed() {
    let rig = Rig::start().await;
    let mut stream = TcpStream::connect(rig.url.replace("http://", "")).await.unwrap();
    let read = tokio::time::timeout(std::time::Duration::from_secs(3600), stream.read(&mut [0])).await;
    assert_eq!(read.unwrap().unwrap(), 0);
}

#[tokio::test]
async fn origins_and_lines_are_bounded_and_an_odd_unit_does_not_stop_an_agent() {
    let mut rig = Rig::start().await;
    let origin = |unit: &str| LogOrigin::Journal { node: NODE.into(), unit: unit.into() };
    let body = |unit: &str| {
        let lines = vec![LogLine { at: Timestamp::UNIX_EPOCH, text: "x".repeat(9000) }];
        let items = vec![Item::Logs { origin: origin(unit), lines }];
        String::from_utf8(wire::encode(&Parcel { cluster: "prod-eu".into(), node: NODE.into(), items }))
            .unwrap()
    };
    for unit in ["two\nlines".to_owned(), "é".repeat(127)] {
        let (status, text) = post(&rig, Some(TOKEN), body(&unit)).await;
        assert!(status == 400 && text.contains("a log's origin"), "{status} {text}");
        rig.client().deliver(&[logs(origin(&unit), vec!["x".to_owned()])]).await.unwrap();
        assert_eq!(rig.records().len(), 1);
    }
    assert_eq!(post(&rig, Some(TOKEN), body("kubelet.service")).await.0, 204);
    let Some(Record::Logs(batch)) = rig.records().pop() else { panic!("no lines arrived") };
    assert_eq!(batch.lines.to_vec()[0].text.chars().count(), 8192);
}
