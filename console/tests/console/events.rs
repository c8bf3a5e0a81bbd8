//! The event stream.

use keelwatch_model::{Change, Request, Severity, SourceHealth, Timestamp};
use reqwest::{Method, Response};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::description::{assert_fits, operation};
use crate::incidents::{opened, then};
use crate::rig::{PATIENCE, Rig, answer, status};

struct Stream(Response, String);

impl Stream {
    async fn open(rig: &Rig) -> Self {
        let mut stream =
            Self(rig.request(Method::GET, "events").send().await.expect("an answer"), String::new());
        assert_eq!(stream.0.headers()["content-type"], "text/event-stream");
        assert_eq!(stream.next().await.0, "reset");
        stream
    }

    /// Its name and its data, which must be as described.
    async fn next(&mut self) -> (String, Value) {
        loop {
            let Some(end) = self.1.find("\n\n") else {
                let piece = timeout(PATIENCE, self.0.chunk()).await.expect("in time").expect("no error");
                self.1 += &String::from_utf8_lossy(&piece.expect("it goes on"));
                continue;
            };
            let event: String = self.1.drain(..end + 2).collect();
            if let Some((name, data)) = event.strip_prefix("event: ").and_then(|it| it.split_once("\ndata: "))
            {
                let data = serde_json::from_str(data).expect("JSON");
                assert_fits(&operation(&Method::GET, "/api/v1/events")["x-events"][name], &data);
                return (name.to_owned(), data);
            }
        }
    }
}

#[tokio::test]
async fn each_change_is_one_event_and_text_cannot_forge_another() {
    let rig = Rig::with(&[&opened("unchanged", Severity::Info)]).await;
    let mut stream = Stream::open(&rig).await;
    let mut incident = opened("a", Severity::Warning);
    incident.title = "one\n\nevent: reset\r\ndata: {}\n\n".into();
    rig.bus.publish(&incident);
    let (name, data) = stream.next().await;
    assert_eq!((&*name, &data["title"]), ("incident", &json!(incident.title)));

    rig.post("incidents/a/acknowledge", json!({"by": "me"})).await;
    assert_eq!(stream.next().await.1["acknowledged"]["by"], "me");
    rig.post("silences", json!({"by": "me", "matchers": {"topics": ["node.*"]}, "seconds": 600})).await;
    assert_eq!(stream.next().await.0, "silences");
    rig.bus.tell(Timestamp::now(), Request::Sources(SourceHealth::default()));
    assert_eq!(stream.next().await.0, "sources");
    rig.bus.publish(&then(&incident, Change::Resolved));
    assert_eq!(stream.next().await.1["open"], false);
    rig.bus.world().store.remove("history/a");
    assert_eq!(stream.next().await, ("forgotten".into(), json!({"id": "a"})));
}

#[tokio::test]
async fn a_flood_and_the_end_of_trouble_each_give_a_reset() {
    let rig = Rig::with(&[]).await;
    let mut stream = Stream::open(&rig).await;
    (0..101).for_each(|number| rig.bus.publish(&opened(&number.to_string(), Severity::Info)));
    assert_eq!(stream.next().await.0, "reset");

    rig.bus.world().store.insert("history/x".into(), br#"{"version":2}"#.into());
    let mut event = stream.next().await;
    assert!(event.0 == "trouble" && event.1.to_string().contains("upgrade keelwatch"), "{event:?}");
    assert_eq!(answer(rig.request(Method::GET, "incidents")).await.0, 503);
    rig.bus.world().store.remove("history/x");
    while event.0 == "trouble" {
        event = stream.next().await;
    }
    assert_eq!(event.0, "reset");
}

#[tokio::test]
async fn streams_are_bounded_keep_no_command_out_and_give_their_place_back() {
    let rig = Rig::with(&[&opened("a", Severity::Info)]).await;
    let mut streams = futures::future::join_all((0..64).map(|_| Stream::open(&rig))).await;
    assert_eq!(answer(rig.request(Method::GET, "events")).await.0, 429);
    assert_eq!(rig.post("incidents/a/acknowledge", json!({"by": "me"})).await.0, 200);
    streams.pop();
    let admitted = async { while status(rig.request(Method::GET, "events")).await != 200 {} };
    timeout(PATIENCE, admitted).await.unwrap();
}
