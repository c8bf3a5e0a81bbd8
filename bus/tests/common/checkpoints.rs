//! What every backend must do with checkpoints.

use super::*;
use crate::World;

#[tokio::test]
async fn the_last_checkpoint_of_each_key_survives_a_restart_however_large() {
    let world = World::new();
    let bus = world.open().await;
    let checkpoints = bus.checkpoints().unwrap();
    assert_eq!(soon(checkpoints.load("eu")).await.unwrap(), None);
    let large = b"shop/api/app ".repeat(300_000);
    for (key, value) in [("eu", &b"old"[..]), ("us", &large), ("eu", b"new")] {
        soon(checkpoints.save(key, value.to_vec())).await.unwrap();
    }
    drop(checkpoints);
    bus.close().await;

    let checkpoints = world.open().await.checkpoints().unwrap();
    assert_eq!(soon(checkpoints.load("eu")).await.unwrap().unwrap(), b"new");
    assert!(soon(checkpoints.load("us")).await.unwrap() == Some(large));
}
