//! An owner that dies or is paused with work in hand, and the one that takes over.

use std::collections::BTreeSet;

use keelwatch_model::Severity::Critical;

use super::durability::Store;
use super::incidents::opened;
use super::world::World;
use super::*;

#[tokio::test(start_paused = true)]
async fn a_paused_owner_that_wakes_repeats_one_message_on_each_lane_and_then_must_commit() {
    let lanes = [Style::Posts, Style::Pages, Style::Feed].map(Scripted::working);
    let (mut paused, mut store) = (notifier(&lanes.each_ref()), Store::default());
    for id in ["a", "b", "c"] {
        paused.accept(&opened(id, Critical));
    }
    store.commit(&mut paused);
    let mut successor = notifier(&lanes.each_ref());
    successor.restore(&store.0).unwrap();
    store.run(&mut successor, DAY / 24).await;

    // Its commit is refused, so however long it goes on, nothing takes its changes.
    for _ in 0..10 {
        paused.deliver().await;
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
    for lane in lanes {
        assert_eq!(lane.calls(), ["a1 first", "b1 first", "c1 first", "a1 first"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_with_a_digest_in_flight_loses_no_incident_and_repeats_only_that_digest() {
    let mut world = World::new(&["mail"], "");
    let ids: BTreeSet<String> = (0..100).map(|number| format!("i{number}")).collect();
    for id in &ids {
        world.notifier.accept(&world.fresh(id, Critical));
    }
    while world.notifier.waiting() == ids.len() {
        world.store.commit(&mut world.notifier);
        world.notifier.deliver().await;
    }
    let repeated = world.messages("mail").len();
    // The crash: what the delivery changed is never stored.
    world.notifier.take_changes();
    world.wait(600).await;

    let told: Vec<String> = world.messages("mail").into_iter().map(|message| message.incident.id).collect();
    assert!(repeated > 1, "the first message was no digest");
    assert_eq!((told.len(), told.into_iter().collect()), (ids.len(), ids));
}
