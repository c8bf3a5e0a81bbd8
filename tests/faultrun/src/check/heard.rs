//! What each receiver was owed and what it heard, by the table in docs/notifications.md.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use keelwatch_model::{Change, Incident, wire};
use keelwatch_standins::{SlackCall, SlackMethod, WebhookRequest};

use super::is_about_keelwatch;
use super::lane::{Call, FIRST, Lane, News, RESOLVED, Repeat};
use crate::receivers::Receivers;

const BADGES: [(&str, &str); 8] = [
    ("CRITICAL", FIRST),
    ("WARNING", FIRST),
    ("INFO", FIRST),
    ("ESCALATED", "escalated"),
    ("UPDATED", "cause changed"),
    ("REOPENED", "reopened"),
    ("RESOLVED", RESOLVED),
    ("MERGED", "merged"),
];

pub fn lanes(receivers: &Receivers, feed: &[Incident]) -> [Lane; 3] {
    let feed: Vec<&Incident> = feed.iter().filter(|incident| !is_about_keelwatch(incident)).collect();
    let (owed, ids) = (owed_to_people(&feed), feed.iter().map(|incident| &*incident.id).collect());
    let mail: Vec<Call> =
        receivers.mail.accepted().iter().filter_map(|mail| read(&mail.text, mail.arrived, &ids)).collect();
    [
        webhook(&receivers.webhook.accepted(), &feed),
        slack(&receivers.slack.accepted(), &owed, &ids),
        Lane::audit("mail", &owed, &mail),
    ]
}

/// It is owed every change, exactly as it was committed.
pub(super) fn webhook(requests: &[WebhookRequest], feed: &[&Incident]) -> Lane {
    let news = |it: &Incident| News { incident: it.id.clone(), says: format!("revision {}", it.revision) };
    let (mut calls, mut wrong, mut keys) = (Vec::new(), Vec::new(), BTreeMap::new());
    for request in requests {
        let Ok(incident) = wire::decode::<Incident>(&request.body) else {
            wrong.push(format!("not an incident: {}", String::from_utf8_lossy(&request.body)));
            continue;
        };
        if is_about_keelwatch(&incident) {
            continue;
        }
        if !feed.contains(&&incident) {
            wrong.push(format!("{:?} is not what was committed", news(&incident)));
        }
        let key = request.header("webhook-id");
        if key.is_none_or(|key| key.is_empty()) {
            wrong.push(format!("{:?} has no webhook-id", news(&incident)));
        } else if *keys.entry((incident.id.clone(), incident.revision)).or_insert(key) != key {
            wrong.push(format!("{:?} was repeated under another webhook-id", news(&incident)));
        }
        calls.push(Call { arrived: request.arrived, news: vec![news(&incident)], is_digest: false });
    }
    let owed: Vec<News> = feed.iter().map(|incident| news(incident)).collect();
    let mut lane = Lane::audit("webhook", &owed, &calls);
    lane.wrong.extend(wrong);
    lane
}

/// Beside the posts, each incident's own message must end up saying that it is over.
pub(super) fn slack(accepted: &[SlackCall], owed: &[News], ids: &BTreeSet<&str>) -> Lane {
    let (mut posts, mut repeats, mut edits) = (Vec::new(), Vec::new(), Vec::<(&SlackCall, Instant)>::new());
    // What each incident's message shows. A repeat, alone or in a digest, takes the place of the earlier one.
    let mut shown: BTreeMap<String, (&str, String)> = BTreeMap::new();
    for raw in accepted {
        let Some(call) = read(&raw.text(), raw.arrived, ids) else { continue };
        if let [news] = &call.news[..]
            && !call.is_digest
            && raw.thread_ts.is_none()
        {
            shown.insert(news.incident.clone(), (&raw.ts, news.says.clone()));
            if let Some((_, first_told)) = edits.iter().find(|(earlier, _)| earlier.body == raw.body) {
                repeats.push(Repeat { news: news.clone(), first_told: *first_told, arrived: raw.arrived });
            }
        }
        for news in call.news.iter().filter(|news| call.is_digest && news.says == FIRST) {
            shown.remove(&news.incident);
        }
        match raw.method {
            SlackMethod::Update => edits.push((raw, raw.arrived)),
            _ => posts.push(call),
        }
    }
    let mut lane = Lane::audit("Slack", owed, &posts);
    lane.calls += edits.len();
    lane.repeats.extend(repeats);
    for end in owed.iter().filter(|news| news.says == RESOLVED && is_last(news, owed)) {
        let Some((ts, says)) = shown.get(&end.incident).filter(|(_, says)| *says != end.says) else {
            continue;
        };
        let in_digest = posts.iter().any(|call| call.is_digest && call.news.contains(end));
        match forgotten(accepted, ts).filter(|_| in_digest) {
            Some((first_told, arrived)) => {
                lane.repeats.push(Repeat { news: end.clone(), first_told, arrived })
            }
            None => lane
                .missing
                .push(format!("{} is over, and its message {ts} still says {says:?}", end.incident)),
        }
    }
    lane
}

/// When a message that was never edited or replied to arrived, and the lane's next call. A fault between the two
/// found it in flight, so its `ts` was lost and the digest that ends its incident is its repeat.
fn forgotten(accepted: &[SlackCall], ts: &str) -> Option<(Instant, Instant)> {
    let is_about_it = |call: &SlackCall| call.ts == ts || call.thread_ts.as_deref() == Some(ts);
    let [first, later @ ..] = &accepted[accepted.iter().position(is_about_it)?..] else { return None };
    Some((first.arrived, later.first()?.arrived)).filter(|_| !later.iter().any(is_about_it))
}

fn is_last(news: &News, owed: &[News]) -> bool {
    owed.iter().rfind(|other| other.incident == news.incident).is_some_and(|last| std::ptr::eq(last, news))
}

pub(super) fn owed_to_people(feed: &[&Incident]) -> Vec<News> {
    let mut latest: BTreeMap<&str, &Incident> = BTreeMap::new();
    let news = feed.iter().filter_map(|&new| {
        let says = match (new.change, latest.insert(&new.id, new)) {
            (Change::Opened, _) | (_, None) => FIRST,
            (Change::Resolved, _) => RESOLVED,
            (Change::Merged, _) => "merged",
            (Change::Reopened, _) => "reopened",
            (_, Some(old)) if new.escalation > old.escalation => "escalated",
            (_, Some(old))
                if (&new.cause.signature, &new.cause.object) != (&old.cause.signature, &old.cause.object) =>
            {
                "cause changed"
            }
            _ => return None,
        };
        Some(News { incident: new.id.clone(), says: says.into() })
    });
    news.collect()
}

/// Reads a message as a person would. `None` if it names none of `ids`.
pub(super) fn read(text: &str, arrived: Instant, ids: &BTreeSet<&str>) -> Option<Call> {
    let is_digest = text.lines().next()?.contains("DIGEST");
    let (mut news, mut says) = (Vec::new(), None);
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().take(2).collect();
        says = BADGES.iter().find(|(badge, _)| words.contains(badge)).map(|(_, says)| *says).or(says);
        if let ["Incident", id] | [id, "·"] = words[..]
            && ids.contains(id)
        {
            news.push(News { incident: id.into(), says: says.unwrap_or("nothing").into() });
        }
    }
    (!news.is_empty()).then_some(Call { arrived, news, is_digest })
}
