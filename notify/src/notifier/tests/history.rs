//! What the console is shown. The world restarts before every wait, so all of it has been stored.

use keelwatch_model::{Change, Incident, Request, Severity, SourceHealth};

use super::world::{World, about, refusal, success};
use super::*;
use crate::history::MOST_CLOSED;
use crate::{Delivery, Dossier, Occurrence};

fn dossier(world: &World, id: &str) -> Dossier {
    world.stored().overview(world.now()).incidents.remove(id).unwrap()
}

fn deliveries(world: &World, receiver: &str) -> Vec<String> {
    let line = |Delivery { message, status, detail, .. }: Delivery| {
        let message = message.map_or("-".into(), |reason| reason.to_string());
        format!("{message} {status:?} {}", detail.unwrap_or_default()).trim_end().to_owned()
    };
    dossier(world, "a").story.deliveries.into_iter().filter(|it| it.receiver == receiver).map(line).collect()
}

fn next(incident: &Incident, change: Change) -> Incident {
    Incident { revision: incident.revision + 1, change, ..incident.clone() }
}

#[tokio::test(start_paused = true)]
async fn the_timeline_has_every_change_and_what_people_did_and_outlives_the_incident_by_a_week() {
    let mut world = World::new(&["mail"], "");
    let opened = world.fresh("a", Severity::Critical);
    world.play(&[&opened, &opened]).await;
    for _ in 0..2 {
        world.ask(Request::Acknowledge { incident: "a".into(), escalation: None }).unwrap();
    }
    world.silence(about("a"), 3600);
    world.silence_as("other", about("b"), 3600);
    world.wait(10).await;
    let open = dossier(&world, "a");
    assert_eq!((&*open.acknowledged.unwrap().by, &*open.silence.unwrap().id), ("alice", "s"));
    world.ask(Request::EndSilence { id: "s".into() }).unwrap();
    world.play(&[&next(&opened, Change::Resolved)]).await;

    world.wait(6 * 86_400).await;
    let closed = dossier(&world, "a");
    assert_eq!(closed.incident.change, Change::Resolved);
    assert!(matches!(
        Vec::from_iter(closed.story.timeline.iter().map(|moment| &moment.what))[..],
        [
            Occurrence::Change { change: Change::Opened, .. },
            Occurrence::Acknowledged { .. },
            Occurrence::Silenced { .. },
            Occurrence::SilenceEnded { .. },
            Occurrence::Change { change: Change::Resolved, .. }
        ]
    ));
    world.wait(2 * 86_400).await;
    assert!(world.store.0.keys().all(|key| !key.starts_with("history/")));
}

#[tokio::test(start_paused = true)]
async fn each_receiver_has_its_deliveries_or_the_reason_for_none() {
    let subscriptions =
        "subscriptions: [{receivers: [bot, mail, feed]}, {receivers: [pager], topics: ['node.*']}]";
    let mut world = World::new(&["bot", "mail", "feed", "pager"], subscriptions);
    world.answer("mail", |_| unavailable());
    world.answer("feed", refusal);
    let opened = world.fresh("a", Severity::Critical);
    world.play(&[&opened]).await;
    assert_eq!(deliveries(&world, "bot"), ["first Delivered"]);
    assert_eq!(deliveries(&world, "mail"), ["first AttemptFailed unavailable", "first Waiting"]);
    assert_eq!(deliveries(&world, "feed"), ["first Failed no"]);
    assert_eq!(deliveries(&world, "pager"), ["- NotSent not_subscribed"]);

    world.answer("mail", success);
    world.wait(60).await;
    assert_eq!(deliveries(&world, "mail"), ["first AttemptFailed unavailable", "first Delivered"]);
    assert!(dossier(&world, "a").undelivered);
}

#[tokio::test(start_paused = true)]
async fn a_silence_and_shadow_mode_are_given_as_reasons() {
    let mut world = World::new(&["mail"], "");
    world.silence(about("a"), 3600);
    world.play(&[&world.fresh("a", Severity::Critical)]).await;
    assert_eq!(deliveries(&world, "mail"), ["- NotSent silenced"]);

    let mut world = World::new(&["mail"], "shadow: true");
    world.play(&[&world.fresh("a", Severity::Critical)]).await;
    assert_eq!(deliveries(&world, "mail"), ["first NotSent shadow"]);
    assert!(world.stored().overview(world.now()).shadow && !dossier(&world, "a").undelivered);
}

#[tokio::test(start_paused = true)]
async fn a_long_story_keeps_its_beginning_its_end_and_what_people_did() {
    let mut world = World::new(&["feed"], "");
    let mut incident = world.fresh("a", Severity::Critical);
    world.play(&[&incident]).await;
    world.ask(Request::Acknowledge { incident: "a".into(), escalation: None }).unwrap();
    for number in 0..150 {
        incident = Incident { title: format!("title {number}"), ..next(&incident, Change::Updated) };
        incident.cause.signature = format!("app.cause-{}", number / 2);
        world.notifier.accept(&incident);
    }
    world.wait(200).await;
    let story = dossier(&world, "a").story;
    assert_eq!((story.timeline.len(), story.deliveries.len(), story.omitted), (50, 100, 102 + 51));
    assert!(matches!(story.timeline[1].what, Occurrence::Acknowledged { .. }));
    assert!(matches!(&story.timeline[49].what, Occurrence::Change { title, .. } if title == "title 149"));
    assert_eq!(deliveries(&world, "feed")[0], "first Delivered");
}

#[tokio::test(start_paused = true)]
async fn only_the_latest_closed_incidents_are_kept_and_every_open_one() {
    let mut world = World::new(&[], "");
    let closed = |id: &str| next(&incidents::opened(id, Severity::Info), Change::Resolved);
    world.play(&[&world.fresh("open", Severity::Info), &closed("oldest")]).await;
    (0..MOST_CLOSED).for_each(|number| drop(world.notifier.accept(&closed(&number.to_string()))));
    world.wait(1).await;
    let kept = world.stored().overview(world.now()).incidents;
    assert!(kept.len() == MOST_CLOSED + 1 && kept.contains_key("open") && !kept.contains_key("oldest"));
}

#[tokio::test(start_paused = true)]
async fn a_cluster_has_its_latest_report_until_a_week_passes_without_one() {
    let mut world = World::new(&[], "");
    for agents_total in [1, 2] {
        let health = SourceHealth { cluster: "eu".into(), agents_total, ..SourceHealth::default() };
        world.ask(Request::Sources(health)).unwrap();
    }
    world.wait(86_400).await;
    let sources = world.stored().overview(world.now()).sources;
    assert_eq!(Vec::from_iter(sources.iter().map(|report| report.health.agents_total)), [2]);
    world.wait(7 * 86_400).await;
    assert!(world.stored().overview(world.now()).sources.is_empty());
}
