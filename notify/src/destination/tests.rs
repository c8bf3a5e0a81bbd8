//! The kinds of message that no change to an incident causes, sent straight to each destination.

use keelwatch_model::{Change, Incident, wire};
use keelwatch_standins::{Page, PagerDuty, Slack, Smtp, Webhook};

use super::*;
use crate::Reason;
use crate::message::{DigestKind, MOST_IN_DIGEST, Mark, Team};

const CONSOLE: &str = "https://ops.example.com/keelwatch/";

fn destination(keys: &str) -> Arc<dyn Destination> {
    let links = "[{name: Trace, url: 'https://example.com/{{ trace_id }}'}]";
    let mut settings: Settings =
        keelwatch_settings::parse("k.yaml", &format!("links: {links}\nreceivers: {{it: {{{keys}}}}}"))
            .unwrap();
    settings.link_to_console(CONSOLE).unwrap();
    connect_all(&settings).unwrap().remove(0).destination
}

fn bot(slack: &Slack) -> Arc<dyn Destination> {
    let (token, app_token, url) = (Slack::TOKEN, Slack::APP_TOKEN, slack.api_url());
    destination(&format!(
        "slack: {{token: {token}, app_token: {app_token}, channel: alerts, api_url: '{url}'}}"
    ))
}

fn mail(smtp: &Smtp) -> Arc<dyn Destination> {
    let port = smtp.port();
    destination(&format!(
        "email: {{host: 127.0.0.1, port: {port}, tls: none, from: a@example.com, to: [b@example.com]}}"
    ))
}

fn message(reason: Reason) -> Message {
    let incident: Incident = wire::decode(include_bytes!("../../tests/samples/incident.json")).unwrap();
    let mut message = Message::new("it", reason, incident);
    if reason == Reason::Acknowledged {
        message.standing.acknowledged = Some(Mark { by: "<!here>\n<b>".into(), at: message.incident.at });
    }
    message
}

#[tokio::test]
async fn a_full_digest_of_hostile_text_names_every_incident_and_its_cause() {
    let entry = |number: usize| {
        let mut entry = message(Reason::First);
        let incident = &mut entry.incident;
        incident.id = format!("id-{number}-");
        incident.title = format!("<!channel> <img src=x>\r\nBcc: x {}", "&".repeat(9000));
        incident.cause.evidence[0].text = format!("{} cause-{number}.", "🔥".repeat(9000));
        incident.change = if number == 0 { Change::Resolved } else { Change::Opened };
        entry
    };
    let digest = Digest {
        kind: DigestKind::Overflow,
        entries: (0..MOST_IN_DIGEST).map(entry).collect(),
        remaining: 7,
    };
    let (slack, smtp) = (Slack::start().await, Smtp::start().await);
    for destination in
        [bot(&slack), destination(&format!("slack: {{webhook_url: '{}'}}", slack.webhook_url())), mail(&smtp)]
    {
        assert_eq!(destination.send_digest(&digest).await, Outcome::DELIVERED);
    }
    let (calls, mail) = (slack.accepted(), smtp.accepted().remove(0));
    let only_link = [format!("<{CONSOLE}|Console>")];
    assert!(calls.iter().all(|call| call.live_markup() == only_link && call.text().chars().count() < 15_000));
    assert!(!mail.html.contains("<img") && mail.header("Bcc").is_none());
    assert_eq!(mail.subject, "[DIGEST] prod-eu: News of 40 incidents");
    for text in [calls[0].text(), calls[1].text(), mail.text, mail.html] {
        let is_named =
            |number| text.contains(&format!("id-{number}-")) && text.contains(&format!("cause-{number}."));
        assert!(
            (0..MOST_IN_DIGEST).all(is_named)
                && text.contains("7 more")
                && text.find("RESOLVED") > text.find("id-39-"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn each_kind_of_digest_says_why_it_came() {
    let smtp = Smtp::start().await;
    for kind in [DigestKind::FirstDay, DigestKind::CatchUp] {
        mail(&smtp).send_digest(&Digest { kind, entries: vec![message(Reason::First)], remaining: 0 }).await;
    }
    assert_eq!(
        smtp.accepted().iter().map(|mail| &*mail.subject).collect::<Vec<_>>(),
        [
            "[SUMMARY] prod-eu: 1 incident from before keelwatch started",
            "[DIGEST] prod-eu: 1 incident already over"
        ]
    );
}

#[tokio::test]
async fn an_acknowledgement_names_who_as_text_and_a_reminder_says_how_long() {
    let (slack, smtp) = (Slack::start().await, Smtp::start().await);
    let reminder = Message { occasion: "2026-03-01T18:10:00Z".parse().ok(), ..message(Reason::Reminder) };
    bot(&slack).send(&message(Reason::Acknowledged), None).await;
    for message in [message(Reason::Acknowledged), reminder] {
        mail(&smtp).send(&message, None).await;
    }
    let (call, mails) = (slack.accepted().remove(0), smtp.accepted());
    let who = "Acknowledged by <!here> <b> at 14:08:20 UTC";
    assert!(call.text().contains(who) && !call.live_markup().contains(&"<!here>".into()));
    assert_eq!(call.buttons(), ["Silence for 1 h"]);
    assert!(mails[0].text.starts_with("ACKNOWLEDGED prod-eu") && mails[0].text.contains(who));
    assert!(mails[0].html.contains("&lt;!here&gt; &lt;b&gt;"));
    assert!(mails[1].text.starts_with("REMINDER") && mails[1].text.contains("14:02:11 UTC, 4 h"));
}

#[tokio::test]
async fn a_page_is_acknowledged_and_rings_again_when_that_lapses() {
    let server = PagerDuty::start().await;
    let pager = destination(&format!(
        "pagerduty: {{routing_key: {}, url: '{}'}}",
        PagerDuty::ROUTING_KEY,
        server.url()
    ));
    let mut escalated = message(Reason::Escalated);
    escalated.standing.lapsed = true;
    for (message, page) in [
        (message(Reason::First), Page::Triggered),
        (message(Reason::Acknowledged), Page::Acknowledged),
        (escalated, Page::Triggered),
    ] {
        assert_eq!(pager.send(&message, None).await, Outcome::DELIVERED);
        assert_eq!(server.pages(), [("a".into(), page)].into());
    }
}

#[tokio::test]
async fn a_team_hears_in_its_own_place_without_buttons_or_the_trace() {
    let (slack, smtp) = (Slack::start().await, Smtp::start().await);
    let (channel, to) = (Some("#team".into()), vec!["shop@example.com".into()]);
    let team = Some(Team { cluster: "prod-eu".into(), namespace: "shop".into(), channel, to });
    let message = Message { team, ..message(Reason::First) };
    let digest = Digest { kind: DigestKind::Overflow, entries: vec![message.clone()], remaining: 0 };
    for destination in [bot(&slack), mail(&smtp)] {
        destination.send(&message, None).await;
        destination.send_digest(&digest).await;
    }
    let (calls, mails, trace) = (slack.accepted(), smtp.accepted(), keelwatch_trace::trace_id("a"));
    assert_eq!((calls.len(), mails.len()), (2, 2));
    assert!(
        calls.iter().all(|call| call.channel == "C0TEAM"
            && call.buttons().is_empty()
            && !call.text().contains(&trace))
    );
    assert!(mails.iter().all(|mail| mail.recipients == ["shop@example.com"] && !mail.text.contains(&trace)));
    assert!(calls.iter().all(|call| !call.text().contains(CONSOLE)));
    assert!(mails.iter().all(|mail| !mail.text.contains(CONSOLE)));
}

#[tokio::test]
async fn every_destination_links_to_the_incidents_page_and_a_digest_to_the_list() {
    let (slack, smtp, server) = (Slack::start().await, Smtp::start().await, Webhook::start().await);
    let (url, key, message) = (server.url(), PagerDuty::ROUTING_KEY, message(Reason::First));
    for keys in [
        format!("webhook: {{url: '{url}'}}"),
        format!("alertmanager: {{urls: ['{url}']}}"),
        format!("pagerduty: {{routing_key: {key}, url: '{url}'}}"),
    ] {
        destination(&keys).send(&message, None).await;
    }
    let digest = Digest { kind: DigestKind::Overflow, entries: vec![message.clone()], remaining: 0 };
    for destination in [bot(&slack), mail(&smtp)] {
        destination.send(&message, None).await;
        destination.send_digest(&digest).await;
    }
    let (page, calls, mails) = (format!("{CONSOLE}#/incidents/a"), slack.accepted(), smtp.accepted());
    let posted: Vec<_> = server.accepted().iter().map(|request| request.json()).collect();
    assert_eq!(posted[0]["links"][0]["url"], page);
    assert_eq!(posted[1][0]["generatorURL"], page);
    assert_eq!(posted[2]["links"][0]["href"], page);
    assert!(
        calls[0].text().contains(&page) && mails[0].html.contains(&page) && mails[0].text.contains(&page)
    );
    assert!(calls[1].text().contains(CONSOLE) && mails[1].html.contains(CONSOLE));
}
