//! The short fault run. It has its own broker and a scripted cluster, so it disturbs no other test.

use keelwatch_faultrun::{Plan, Setup};

#[tokio::test(flavor = "multi_thread")]
async fn kills_stops_and_outages_lose_nothing_and_repeat_one_message_each_at_most() {
    let (keelwatch, folder) = (env!("CARGO_BIN_EXE_keelwatch").into(), crate::folder("fault-run"));
    let setup = Setup { plan: Plan::SHORT, seed: Setup::any_seed(), keelwatch, folder };
    let report = keelwatch_faultrun::run(&setup).await.unwrap();
    assert!(report.passed(), "{report}");
}
