//! The binary against a real cluster, real Kafka and a real mail server. Run these with `tests/e2e`.

mod browser;
mod capture;
mod chart;
mod console;
mod destinations;
mod explain;
mod fault_run;
mod faults;
mod in_cluster;
mod journal;
mod kafka;
mod lab;
mod live;
mod mailpit;
mod monitoring;
#[path = "../cli/node.rs"]
mod node;
mod node_agent;
mod own_rule;
#[path = "../cli/process.rs"]
mod process;
mod queries;
mod receivers;
mod restarts;
mod scanners;
#[path = "../cli/scrape.rs"]
mod scrape;
mod subscriptions;
mod traces;

/// A value that `tests/e2e` provides. Without it the test fails; it is never skipped.
fn provided(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; run this test with tests/e2e"))
}

/// A new folder for one test's files, which `tests/e2e` removes or keeps.
fn folder(test: &str) -> std::path::PathBuf {
    let folder = std::path::Path::new(&provided("E2E_FILES")).join(test);
    std::fs::create_dir_all(&folder).expect("the test's folder can be made");
    folder
}

/// Runs a tool that must succeed, and gives its output.
#[track_caller]
fn output_of(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
