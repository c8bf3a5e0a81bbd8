//! Owners that are paused or killed for real, and state that Kafka has compacted.

use std::process::Stdio;
use std::time::{Duration, Instant};

use keelwatch_bus::Interrupted;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::client::DefaultClientContext;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use crate::World;
use crate::common::*;

/// Makes a test play the first owner under this prefix, in place of its own part.
const OWN_AS: &str = "KEELWATCH_TEST_OWNER";

/// A correlator in a process of its own. It has committed `owner=old`, and has read a signal since.
struct Owner {
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Owner {
    /// Runs the calling test again. `None` in that second process, once it has played its part.
    async fn start(world: &World) -> Option<Self> {
        if let Ok(prefix) = std::env::var(OWN_AS) {
            Self::play(World { prefix, ..World::new() }).await;
            return None;
        }
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        command.env(OWN_AS, &world.prefix).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.kill_on_drop(true).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut owner = Self { process, output };
        assert_eq!(owner.says().await, "ready");
        Some(owner)
    }

    async fn play(world: World) {
        let bus = world.open().await;
        let mut sessions = bus.correlator().unwrap();
        let mut session = next(&mut sessions).await;
        session.commit(vec![put("owner", "old")], &[]).await.unwrap();
        let _publisher = publish(&bus, [1]).await;
        read(&mut session, 1).await;
        println!("owner: ready");
        std::io::stdin().read_line(&mut String::new()).unwrap();
        let outcome = soon(session.commit(vec![put("owner", "stale")], &[incident("stale")])).await;
        println!("owner: {outcome:?}");
    }

    async fn says(&mut self) -> String {
        loop {
            let line = soon(self.output.next_line()).await.unwrap().expect("the owner has ended");
            if let Some((_, said)) = line.split_once("owner: ") {
                return said.into();
            }
        }
    }

    async fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.process.id().unwrap());
        assert!(Command::new("sh").args(["-c", &script]).status().await.unwrap().success());
    }
}

#[tokio::test]
async fn a_paused_owner_loses_its_partition_and_commits_nothing_when_it_wakes() {
    let world = World::new();
    let Some(mut old) = Owner::start(&world).await else { return };
    let bus = world.open().await;
    old.signal("STOP").await;
    let mut sessions = bus.correlator().unwrap();
    let mut session = next(&mut sessions).await;
    assert_eq!(restored(&mut session), ["owner=old"]);
    assert_eq!(numbers(&read(&mut session, 1).await), [1]);
    session.commit(vec![put("owner", "new")], &[incident("fresh")]).await.unwrap();

    old.process.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
    old.signal("CONT").await;
    assert_eq!(old.says().await, format!("{:?}", Err::<(), _>(Interrupted::Lost)));
    let values = |own| Vec::from_iter(world.records(own).into_iter().map(|record| record.1));
    assert_eq!(values("correlator-state"), [b"old", b"new"]);
    assert_eq!(values("incidents"), [keelwatch_model::wire::encode(&incident("fresh"))]);
}

#[tokio::test]
async fn a_killed_owners_successor_goes_on_from_its_last_commit() {
    let world = World::new();
    let Some(mut old) = Owner::start(&world).await else { return };
    let bus = world.open().await;
    old.process.kill().await.unwrap();
    let killed = Instant::now();
    let mut sessions = bus.correlator().unwrap();
    let mut session = next(&mut sessions).await;
    assert_eq!(restored(&mut session), ["owner=old"]);
    assert_eq!(numbers(&read(&mut session, 1).await), [1]);
    session.commit(Vec::new(), &[]).await.unwrap();
    eprintln!("from the kill to the successor's first commit: {:?}", killed.elapsed());
}

#[tokio::test]
async fn state_restores_whole_after_kafka_has_compacted_it() {
    let world = World::new();
    let name = world.name("correlator-state");
    let mut topic = NewTopic::new(&name, 1, TopicReplication::Fixed(1)).set("cleanup.policy", "compact");
    topic.config.extend([
        ("segment.ms", "100"),
        ("min.cleanable.dirty.ratio", "0"),
        ("delete.retention.ms", "0"),
    ]);
    let admin: AdminClient<DefaultClientContext> = world.client(&[]);
    admin.create_topics([&topic], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
    let bus = world.open().await;
    let mut sessions = bus.correlator().unwrap();
    let mut session = next(&mut sessions).await;
    let (large, larger) = ("l".repeat(1_500_000), "L".repeat(3_500_000));
    let first = vec![put("once", "kept"), put("shrinks", larger), put("removed", "superseded")];
    session.commit(first, &[]).await.unwrap();
    session.commit(vec![put("shrinks", large.clone()), remove("removed")], &[]).await.unwrap();

    let is_stale = |value: &[u8]| value == b"superseded" || value.starts_with(b"L");
    let mut round = 0;
    soon(async {
        // Each commit closes a segment, and only closed ones are compacted.
        while round == 0 || world.records("correlator-state").iter().any(|record| is_stale(&record.1)) {
            round += 1;
            session.commit(vec![put("round", round.to_string())], &[]).await.unwrap();
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    })
    .await;
    drop(session);
    let expected = ["once=kept".into(), format!("round={round}"), format!("shrinks={large}")];
    assert!(restored(&mut next(&mut sessions).await) == expected);
}
