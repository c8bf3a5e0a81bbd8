//! Each check is shown the mistake that it is there to find.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use keelwatch_model::{Body, Change, Incident, Resolution, Signal, Timestamp, wire};
use keelwatch_standins::{SlackCall, SlackMethod, WebhookRequest};
use serde_json::json;

use super::heard::{owed_to_people, read, slack, webhook};
use super::lane::Lane;
use super::reprocess::first_difference;
use super::{Outcome, against_reprocessing, false_alarms};
use crate::faults::{Blow, Fault, Service, Target};
use crate::installation::Committed;

/// One incident, `a1`, which opens, escalates and resolves.
fn life() -> [Incident; 3] {
    let sample = wire::decode(include_bytes!("../../../../notify/tests/samples/incident.json")).unwrap();
    let opened = Incident { id: "a1".into(), revision: 1, escalation: 0, change: Change::Opened, ..sample };
    let escalated = Incident { revision: 2, change: Change::Updated, escalation: 1, ..opened.clone() };
    let resolution = Some(Resolution::Recovered);
    [opened, escalated.clone(), Incident { revision: 3, change: Change::Resolved, resolution, ..escalated }]
}

/// The webhook's lane after it has been sent these changes, 10 s apart.
fn sent(start: Instant, changes: &[&Incident]) -> Lane {
    let requests = changes.iter().zip(0..).map(|(incident, nth)| WebhookRequest {
        arrived: start + Duration::from_secs(10 * nth),
        headers: [("webhook-id".parse().unwrap(), incident.revision.to_string().parse().unwrap())]
            .into_iter()
            .collect(),
        body: wire::encode(*incident),
    });
    webhook(&requests.collect::<Vec<_>>(), &life().each_ref())
}

fn counts(lane: &Lane) -> (usize, usize, usize) {
    (lane.missing.len(), lane.wrong.len(), lane.repeats.len())
}

#[test]
fn a_changed_lost_or_repeated_record_differs_from_reprocessing() {
    let [a, b] = [b"a".to_vec(), b"b".to_vec()];
    let right = [a.clone(), b.clone()];
    assert_eq!(first_difference(&right, &right), None);
    for wrong in [vec![a.clone(), b"B".to_vec()], vec![a.clone()], vec![a.clone(), a, b]] {
        assert!(first_difference(&wrong, &right).unwrap().starts_with("change 1 is"));
    }
}

#[test]
fn an_incident_that_the_signals_do_not_give_is_found() {
    let heartbeat = Signal { cluster: "c".into(), at: Timestamp::now(), body: Body::Heartbeat };
    let committed =
        Committed { signals: vec![wire::encode(&heartbeat)], incidents: vec![wire::encode(&life()[0])] };
    assert!(against_reprocessing("c", &committed).unwrap().unwrap().ends_with("nothing"));
}

#[test]
fn another_cause_a_lost_workload_or_a_second_page_is_another_outcome() {
    let reference = Outcome::all(&life());
    let differences = |change: fn(&mut Vec<Incident>)| {
        let mut feed = life().to_vec();
        change(&mut feed);
        Outcome::differences(&Outcome::all(&feed), (&reference, "the script")).len()
    };
    assert_eq!(differences(|feed| feed[0].cause.signature = "a.first-guess".into()), 0);
    assert_eq!(differences(|feed| feed[2].cause.signature = "a.wrong-guess".into()), 2);
    assert_eq!(differences(|feed| drop(feed[2].affected.pop())), 2);
    assert_eq!(differences(|feed| feed[1].change = Change::Reopened), 2);
    assert_eq!(differences(|feed| drop(feed.pop())), 2);
    assert_eq!(differences(Vec::clear), 1);
    assert_eq!(differences(|feed| feed.extend(life().map(|it| Incident { id: "b2".into(), ..it }))), 1);
}

#[test]
fn the_webhook_is_owed_every_change_in_order_and_as_committed() {
    let ([opened, escalated, resolved], start) = (life(), Instant::now());
    let altered = Incident { title: "aborted".into(), ..resolved.clone() };
    assert_eq!(counts(&sent(start, &[&opened, &escalated, &resolved])), (0, 0, 0));
    assert_eq!(counts(&sent(start, &[&opened, &escalated])), (1, 0, 0));
    assert_eq!(counts(&sent(start, &[&opened, &resolved, &escalated])), (1, 1, 0));
    assert_eq!(counts(&sent(start, &[&opened, &escalated, &altered])), (0, 1, 0));
    assert_eq!(counts(&sent(start, &[&opened, &escalated, &opened, &resolved])), (0, 0, 1));
}

#[test]
fn a_missing_webhook_id_and_a_false_alarm_are_found() {
    let [mut opened, ..] = life();
    let bare =
        WebhookRequest { arrived: Instant::now(), headers: Default::default(), body: wire::encode(&opened) };
    assert_eq!(counts(&webhook(&[bare], &[&opened])), (0, 1, 0));
    assert_eq!(false_alarms(&life()).len(), 0);
    opened.cause.signature = "keelwatch.logs-dropped".into();
    assert_eq!(false_alarms(&[opened]).len(), 1);
}

#[test]
fn a_fault_excuses_one_repeat_and_only_of_a_message_sent_before_its_end() {
    let ([opened, escalated, resolved], start) = (life(), Instant::now());
    let lane = sent(start, &[&opened, &opened, &escalated, &resolved, &resolved]);
    let fault = |service, from, to| Fault {
        target: Target::Service(service),
        blow: Blow::Kill,
        began: start + Duration::from_secs(from),
        ended: start + Duration::from_secs(to),
        failover: None,
    };
    let notify = |from, to| fault(Service::Notify, from, to);
    assert_eq!(lane.unexcused(&[notify(1, 5), notify(31, 35)]).len(), 0);
    assert_eq!(lane.unexcused(&[notify(1, 35)]).len(), 1);
    assert_eq!(lane.unexcused(&[notify(1, 5), notify(12, 25), notify(41, 45)]).len(), 1);
    assert_eq!(lane.unexcused(&[fault(Service::Ingest, 1, 5), fault(Service::Correlate, 31, 35)]).len(), 2);
}

#[test]
fn only_a_digest_may_leave_out_earlier_news() {
    let (owed, ids) = (owed_to_people(&life().each_ref()), BTreeSet::from(["a1"]));
    let heard = |texts: &[&str]| {
        let calls: Vec<_> = texts.iter().filter_map(|text| read(text, Instant::now(), &ids)).collect();
        counts(&Lane::audit("mail", &owed, &calls))
    };
    let [first, escalated, resolved] =
        ["WARNING", "ESCALATED", "RESOLVED"].map(|badge| format!("{badge}  c  Title\nIncident  a1"));
    assert_eq!(heard(&[&first, &escalated, &resolved]), (0, 0, 0));
    assert_eq!(heard(&[&first, &resolved]), (2, 1, 0));
    let announced = "DIGEST  c  News\nCRITICAL  Title\n  a1 · image.not-found";
    assert_eq!(heard(&[announced, &first, &resolved]), (0, 0, 0));
    assert_eq!(heard(&[&first, announced, &resolved]), (0, 0, 1));
    assert_eq!(heard(&[&first, &first, &escalated]), (1, 0, 1));
    assert_eq!(heard(&[&first, "DIGEST  c  News\nRESOLVED  Title\n  a1 · image.not-found"]), (0, 0, 0));
    assert_eq!(heard(&[&first, "DIGEST  c  News\nRESOLVED  Title\n  b2 · image.not-found"]), (2, 0, 0));
}

#[test]
fn a_late_edit_that_makes_an_ended_incident_look_open_is_found() {
    let [opened, _, resolved] = life();
    let (owed, ids) = (owed_to_people(&[&opened, &resolved]), BTreeSet::from(["a1"]));
    let call = |method, badge: &str, is_reply: bool| SlackCall {
        arrived: Instant::now(),
        method,
        channel: "C0".into(),
        ts: "1".into(),
        thread_ts: is_reply.then(|| "1".into()),
        body: json!({"text": format!("{badge} c\nIncident a1")}),
    };
    let mut calls = vec![
        call(SlackMethod::Post, "WARNING", false),
        call(SlackMethod::Update, "CRITICAL", false),
        call(SlackMethod::Update, "RESOLVED", false),
        call(SlackMethod::Post, "RESOLVED", true),
    ];
    assert_eq!(counts(&slack(&calls, &owed, &ids)), (0, 0, 0));
    calls.push(calls[1].clone());
    assert_eq!(counts(&slack(&calls, &owed, &ids)), (1, 0, 1));
}

#[test]
fn a_message_that_a_digest_leaves_open_needs_a_fault_before_the_next_call() {
    let ([opened, _, resolved], start) = (life(), Instant::now());
    let (owed, ids) = (owed_to_people(&[&opened, &resolved]), BTreeSet::from(["a1"]));
    let at = |second| start + Duration::from_secs(second);
    let call = |method, second, ts: &str, text: &str| SlackCall {
        arrived: at(second),
        method,
        channel: "C0".into(),
        ts: ts.into(),
        thread_ts: None,
        body: json!({ "text": text }),
    };
    let mut calls = vec![
        call(SlackMethod::Post, 0, "1", "WARNING c\nIncident a1"),
        call(SlackMethod::Post, 10, "2", "WARNING c\nIncident b2"),
        call(SlackMethod::Post, 30, "3", "DIGEST c\nRESOLVED Title\n  a1 · image.not-found"),
    ];
    let kill = |second| Fault {
        target: Target::Service(Service::Notify),
        blow: Blow::Kill,
        began: at(second),
        ended: at(second + 5),
        failover: None,
    };
    let lane = slack(&calls, &owed, &ids);
    assert_eq!(counts(&lane), (0, 0, 1));
    assert_eq!((lane.unexcused(&[kill(1)]).len(), lane.unexcused(&[kill(11)]).len()), (0, 1));
    calls.insert(1, call(SlackMethod::Update, 5, "1", "CRITICAL c\nIncident a1"));
    assert_eq!(counts(&slack(&calls, &owed, &ids)), (1, 0, 0));
}
