//! More incidents than a rate limit lets through.

use keelwatch_model::Change::{Resolved, Updated};
use keelwatch_model::Severity::{Critical, Info, Warning};

use super::incidents::{escalated, then};
use super::world::{World, refusal, success};
use super::*;
use crate::message::MOST_IN_DIGEST;
use crate::outbox::Parcel;

#[tokio::test(start_paused = true)]
async fn a_thousand_incidents_in_ten_seconds_are_all_named_within_two_minutes_while_mail_hangs() {
    let mut world = World::new(&["bot", "mail"], "");
    world.answer("mail", |_| None);
    // Stricter than the lane's own pace, so that it answers 429.
    let mut open_at = Instant::now();
    world.answer("bot", move |message| {
        if Instant::now() < open_at {
            return Some(Outcome::Retry { error: "429".into(), after: Some(Duration::from_secs(1)) });
        }
        open_at = Instant::now() + Duration::from_millis(1100);
        success(message)
    });
    for number in 0..1000 {
        world
            .notifier
            .accept(&world.fresh(&number.to_string(), [Info, Warning, Warning, Critical][number % 4]));
        if number % 100 == 99 {
            world.run(1).await;
        }
    }
    let early = world.messages("bot");
    world.run(110).await;
    let late = world.messages("bot");
    assert!(early.iter().filter(|it| it.priority == Critical).count() * 2 > early.len());
    assert!(late.is_sorted_by_key(|message| std::cmp::Reverse(message.priority)));
    let mut named =
        Vec::from_iter(early.iter().chain(&late).map(|it| it.incident.id.parse::<usize>().unwrap()));
    named.sort_unstable();
    assert_eq!(named, Vec::from_iter(0..1000));
    assert_eq!(world.notifier.waiting(), 1000);
}

#[tokio::test(start_paused = true)]
async fn people_get_digests_and_then_news_of_each_incident_while_pagers_and_programs_get_each_alone() {
    let mut world = World::new(&["bot", "feed", "pager"], "");
    let all = Vec::from_iter((0..60).map(|number| world.fresh(&number.to_string(), Warning)));
    all.iter().for_each(|incident| drop(world.notifier.accept(incident)));
    world.notifier.accept(&then(&all[0], Updated));
    world.wait(70).await;
    let shape = |parcel: &Parcel| match parcel {
        Parcel::Digest(digest) => (digest.entries.len(), digest.remaining),
        Parcel::One(_) => (1, 0),
    };
    assert_eq!(Vec::from_iter(world.parcels("bot").iter().map(shape)), [(MOST_IN_DIGEST, 20), (20, 0)]);
    assert_eq!((world.parcels("pager").len(), world.parcels("feed").len()), (60, 61));

    world.play(&[&escalated(&all[1]), &then(&all[2], Updated), &then(&all[3], Resolved)]).await;
    world.play(&[&then(&escalated(&all[1]), Resolved)]).await;
    assert_eq!(world.heard("bot"), "1 escalated; 3 resolved; 1 resolved edit; 1 resolved");
}

#[tokio::test(start_paused = true)]
async fn a_digest_that_was_in_flight_at_a_crash_is_repeated_as_one_message() {
    let mut world = World::new(&["mail"], "");
    // Only the receiver's own limit makes a flood of these few. The digest then gets no answer.
    let mut answers =
        [Outcome::Retry { error: "429".into(), after: Some(Duration::from_secs(8)) }].into_iter();
    world.answer("mail", move |_| answers.next());
    ["a", "b", "c"].into_iter().for_each(|id| drop(world.notifier.accept(&world.fresh(id, Warning))));
    world.run(10).await;
    world.answer("mail", success);
    world.wait(10).await;
    assert_eq!(world.heard("mail"), "Overflow[a first, b first, c first]");
}

#[tokio::test(start_paused = true)]
async fn every_incident_of_a_refused_digest_is_kept() {
    let mut world = World::new(&["mail"], "");
    world.answer("mail", refusal);
    let all = Vec::from_iter((0..30).map(|number| world.fresh(&number.to_string(), Warning)));
    world.play(&Vec::from_iter(&all)).await;
    assert_eq!(world.stored().failures().len(), 30);
}
