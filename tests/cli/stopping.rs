//! SIGTERM while something hangs. A process that overruns its deadline exits with 1, so no test needs a clock.

use std::net::{TcpListener, TcpStream};
use std::process::Command;

use crate::process::{PATIENCE, Process, wait_for};
use crate::workspace::{NOWHERE, Workspace};

/// Starts a command whose API server, and brokers if any, accept connections and never answer. Gives it once
/// it is waiting for one of them.
fn waiting(command: &str, config: &str) -> (Process, (Workspace, TcpListener, TcpStream)) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    listener.set_nonblocking(true).expect("the listener can be polled");
    let address = listener.local_addr().expect("an address").to_string();
    let workspace = Workspace::new().with_kubeconfig();
    let kubeconfig = std::fs::read_to_string(workspace.path().join("kubeconfig")).expect("the kubeconfig");
    let workspace = workspace
        .with("kubeconfig", kubeconfig.replace(NOWHERE, &address))
        .with("k.yaml", config.replace("HUNG", &address));
    let mut process = Process::start(workspace.configured(command).env("KUBECONFIG", "kubeconfig"));
    let (connection, _) = wait_for("a connection", PATIENCE, || {
        process.assert_running();
        listener.accept().ok()
    });
    (process, (workspace, listener, connection))
}

#[test]
fn the_stages_stop_cleanly_while_the_api_server_or_the_brokers_hang() {
    let brokers = "bus: {kafka: {brokers: HUNG}}";
    for (command, config) in [
        ("run", "{}"),
        ("run", "ingest: {lease: {enabled: true}}"),
        ("run", brokers),
        ("ingest", brokers),
        ("correlate", brokers),
        ("notify", brokers),
    ] {
        let (process, _surroundings) = waiting(command, config);
        process.stop("TERM");
    }
}

#[test]
fn a_recording_is_finished_while_the_api_server_hangs() {
    let (mut record, _surroundings) = waiting("record --out new.jsonl", "{}");
    record.signal("TERM");
    let printed = record.exits_with(1);
    assert!(printed.holds("the cluster never answered"), "{}", printed.stderr);
}

#[test]
fn a_command_that_is_stuck_in_a_system_call_is_ended_at_the_deadline() {
    let workspace = Workspace::new().with_kubeconfig();
    let pipe = workspace.path().join("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // Held open for both ends and filled, so that the recording's first write never returns.
    let mut held = std::fs::File::options().read(true).write(true).open(&pipe).unwrap();
    std::thread::spawn(move || std::io::copy(&mut std::io::repeat(0), &mut held));
    let mut record = Process::start(&mut workspace.keelwatch("record --kubeconfig kubeconfig --out pipe"));
    record.wait_for_log("cannot reach the Kubernetes API");
    record.signal("TERM");
    let printed = record.exits_with(1);
    assert!(printed.holds("did not stop within 9.5s"), "{}", printed.stderr);
}
