//! State files that are old, damaged, foreign or in use.

use std::fs;
use std::path::PathBuf;

use keelwatch_bus::{Bus, Journal};

use crate::World;
use crate::common::*;

/// Format version 1, as it was before it gained its later tables.
pub const FROZEN: &str = include_str!("../samples/state-file-v1.sql");

fn log(world: &World) -> PathBuf {
    world.file().with_extension("db-wal")
}

/// The message of a refusal, which must name the file and change neither it nor its log.
async fn refusal(world: &World) -> String {
    let bytes = || [world.file(), log(world)].map(|file| fs::read(file).unwrap_or_default());
    let before = bytes();
    let message = world.try_open().await.err().expect("it is refused").to_string();
    assert!(message.contains("state.db"), "{message}");
    assert!(bytes() == before, "the file was changed: {message}");
    message
}

/// Commits entries that fill many pages, and an incident.
async fn filled(world: &World) -> Bus {
    let bus = world.open().await;
    let entries = (0..100).map(|number| put(&number.to_string(), "x".repeat(1000))).collect();
    next(&mut bus.correlator().unwrap()).await.commit(entries, &[incident("a")]).await.unwrap();
    bus
}

/// The files that a process leaves if it is killed now.
fn killed(world: &World) -> World {
    let copy = World::new();
    fs::create_dir_all(copy.file().parent().unwrap()).unwrap();
    fs::copy(world.file(), copy.file()).unwrap();
    fs::copy(log(world), log(&copy)).unwrap();
    copy
}

#[tokio::test]
async fn a_file_from_before_the_later_tables_gains_them_and_keeps_its_state() {
    let world = World::new();
    world.database(FROZEN);
    let bus = world.open().await;
    let checkpoints = bus.checkpoints().unwrap();
    checkpoints.save("eu", b"7".to_vec()).await.unwrap();
    assert_eq!(checkpoints.load("eu").await.unwrap().unwrap(), b"7");
    assert_eq!(restored(&mut next(&mut bus.notifier().unwrap()).await), ["thread=42"]);
}

#[tokio::test]
async fn a_frozen_row_of_each_later_table_is_read() {
    let world = World::new();
    world.database(&[FROZEN, include_str!("../samples/state-file-v1-later.sql")].concat());
    let bus = world.open().await;
    assert_eq!(bus.checkpoints().unwrap().load("eu").await.unwrap().unwrap(), b"7");
    let journal = Journal { signals: vec![b"s".to_vec()], incidents: vec![b"i".to_vec()] };
    assert_eq!(Journal::read(&world.file()).unwrap(), journal);
    let mut notifier = next(&mut bus.notifier().unwrap()).await;
    soon(notifier.next()).await.unwrap();
    assert_eq!(notifier.take_commands().unwrap(), [commands::command("kim")]);
}

#[tokio::test]
async fn a_kill_keeps_each_whole_commit_and_nothing_of_a_torn_one() {
    let world = World::new();
    let bus = filled(&world).await;
    let first = fs::metadata(log(&world)).unwrap().len();
    let mut session = next(&mut bus.correlator().unwrap()).await;
    session.commit(vec![put("last", "y".repeat(20_000))], &[incident("b")]).await.unwrap();
    let second = fs::metadata(log(&world)).unwrap().len();

    for (length, entries, incidents) in [(second, 101, 2), (second - 1, 100, 1), (first + 5000, 100, 1)] {
        let copy = killed(&world);
        fs::File::options().write(true).open(log(&copy)).unwrap().set_len(length).unwrap();
        let bus = copy.open().await;
        assert_eq!(restored(&mut next(&mut bus.correlator().unwrap()).await).len(), entries);
        assert_eq!(read(&mut next(&mut bus.notifier().unwrap()).await, 1).await.len(), incidents);
    }
}

#[tokio::test]
async fn a_state_file_in_use_is_refused_under_any_name() {
    let (world, other) = (World::new(), World::new());
    let _first = world.open().await;
    fs::create_dir_all(other.file().parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(world.file(), other.file()).unwrap();
    for world in [&world, &other] {
        let message = refusal(world).await;
        assert!(message.contains("another process has it open"), "{message}");
    }
}

#[tokio::test]
async fn a_file_that_is_not_ours_to_read_is_refused_and_left_alone() {
    let cases = [
        (format!("{FROZEN} PRAGMA user_version = 2"), "format version 2"),
        ("CREATE TABLE photos (id)".into(), "another program's database"),
        ("PRAGMA application_id = 7".into(), "another program's database"),
    ];
    for (sql, expected) in cases {
        let world = World::new();
        world.database(&sql);
        assert!(refusal(&world).await.contains(expected), "{sql}");

        let world = World::new();
        let _running = world.database(&format!("PRAGMA journal_mode = WAL; {sql}"));
        assert!(refusal(&killed(&world)).await.contains(expected), "{sql}, with a log");
    }
}

#[tokio::test]
async fn a_file_that_is_cut_short_or_overwritten_anywhere_is_refused_and_left_alone() {
    const PAGE: usize = 4096;
    let world = World::new();
    filled(&world).await.close().await;
    let sound = fs::read(world.file()).unwrap();
    let cut =
        [1, 99, 512, PAGE, 5 * PAGE, sound.len() - PAGE, sound.len() - 1].map(|end| sound[..end].to_vec());
    let overwritten = (0..sound.len()).step_by(PAGE).map(|start| {
        let mut bytes = sound.clone();
        bytes[start..start + PAGE].fill(0x55);
        bytes
    });
    for damaged in cut.into_iter().chain(overwritten) {
        fs::write(world.file(), damaged).unwrap();
        let message = refusal(&world).await;
        assert!(message.contains("it was left as it is"), "{message}");
    }
    fs::write(world.file(), sound).unwrap();
    assert_eq!(restored(&mut next(&mut world.open().await.correlator().unwrap()).await).len(), 100);
}

#[tokio::test]
async fn a_log_that_has_lost_its_file_is_not_thrown_away() {
    let world = World::new();
    let _bus = filled(&world).await;
    let copy = killed(&world);
    fs::write(copy.file(), "").unwrap();
    assert!(refusal(&copy).await.contains("its -wal file holds commits"));
    fs::remove_file(copy.file()).unwrap();
    assert!(refusal(&copy).await.contains("its -wal file holds commits"));
}
