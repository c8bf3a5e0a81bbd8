//! A bus that takes nothing, or no logs.

use std::ops::Range;

use keelwatch_ingest::Lane;
use keelwatch_model::Record;

use super::bus::{BUFFER, Bus, Replica};
use super::server::Server;
use super::{log, pass, source, warnings};
use crate::fixtures::{event, healthy, only};

/// The batches that wait in the lane and in the sink.
const HELD: usize = 64 + BUFFER - 1;

async fn following() -> (Server, Bus, Replica) {
    let (server, bus) = (Server::default(), Bus::default());
    server.put(healthy("api"));
    let replica = Replica::start("a", source(&server, "{}"), &bus);
    bus.after(2).await;
    (server, bus, replica)
}

/// A numbered line a second, which is a batch each.
async fn write(server: &Server, numbers: Range<usize>) {
    for number in numbers {
        let line = log(&[(number as f64, &number.to_string())]);
        server.write("/api/log", &line);
        server.script().logs.entry(("api", false)).or_default().extend(line);
        pass(1).await;
    }
}

fn numbers(records: &[Record]) -> Vec<usize> {
    let batches =
        records.iter().filter_map(|it| if let Record::Logs(batch) = it { Some(batch) } else { None });
    batches.flat_map(|batch| batch.lines.iter()).map(|line| line.text.parse().unwrap()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_full_lane_of_logs_holds_up_no_signal_and_loses_no_line() {
    let (server, bus, _replica) = following().await;
    bus.set_down(&[Lane::Logs]);
    write(&server, 0..200).await;
    bus.after(0).await;
    server.put(event("Pod", "shop", "api"));
    let records = bus.after(10).await;
    assert_eq!((only("event", &records).len(), only("heartbeat", &records).len(), records.len()), (1, 2, 3));
    bus.set_down(&[]);
    let records = bus.after(10).await;
    assert_eq!((numbers(&records), only("loss", &records)), ((0..200).collect(), Vec::new()));
}

#[tokio::test(start_paused = true)]
async fn a_bus_that_is_down_slows_the_listing_and_no_object_is_dropped() {
    let (server, bus) = (Server::default(), Bus::default());
    (0..600).for_each(|index| server.put(healthy(&format!("pod-{index}"))));
    bus.set_down(&[Lane::Signals, Lane::Logs]);
    let _replica = Replica::start("a", source(&server, "logs: {max_streams: 0}"), &bus);
    pass(3600).await;
    let pages_of_two = server.requests("/v1/pods?").len();
    assert!((10..70).contains(&pages_of_two), "{pages_of_two}");
    bus.set_down(&[]);
    assert_eq!(only("object", &bus.after(1).await).len(), 600);
}

#[tokio::test(start_paused = true)]
async fn the_lines_of_a_pod_that_goes_meanwhile_are_counted_logged_and_reported() {
    let (server, bus, _replica) = following().await;
    bus.set_down(&[Lane::Logs]);
    write(&server, 0..HELD).await;
    server.write("/api/log", log(&[(100.0, "100"), (101.0, "101"), (102.0, "102")]));
    server.close("/api/log");
    server.delete(healthy("api"));
    assert_eq!(only("loss", &bus.after(10).await), ["loss api BusDown Some(3)"]);
    assert!(warnings()[0].contains("lost 3 lines of shop/api/app"));
    bus.set_down(&[]);
    assert_eq!(numbers(&bus.after(10).await), Vec::from_iter(0..HELD));
}

#[tokio::test(start_paused = true)]
async fn a_log_that_was_not_read_to_its_end_is_let_go_and_said_to_have_lost_more() {
    let (server, bus, _replica) = following().await;
    bus.set_down(&[Lane::Logs]);
    write(&server, 0..HELD + 5).await;
    server.delete(healthy("api"));
    assert_eq!(only("loss", &bus.after(10).await), ["loss api BusDown Some(1)", "loss api BusDown None"]);
    assert_eq!(server.followed(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_rotation_while_the_follower_waited_is_reported() {
    let (server, bus, _replica) = following().await;
    bus.set_down(&[Lane::Logs]);
    write(&server, 0..100).await;
    server.script().logs.clear();
    write(&server, 150..152).await;
    bus.set_down(&[]);
    assert_eq!(only("loss", &bus.after(10).await), ["loss api Rotated None"]);
}
