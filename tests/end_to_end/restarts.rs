//! The API server and keelwatch going away and coming back, on the real cluster.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use keelwatch_standins::{Fault, Webhook};
use serde_json::{Value, json};

use crate::faults::{self, FAULTS};
use crate::lab::{BUSYBOX, Namespace};
use crate::live::start;
use crate::process::{PATIENCE, Process, wait_for};
use crate::receivers::{Kind, Receivers};
use crate::{folder, kafka, output_of, provided};

const CONNECTED: &str = "connected to the Kubernetes API";
const LEADING: &str = "leading: ";
const STANDING_BY: &str = "standing by: ";

/// keelwatch's processes on one bus, and who hears from them.
struct Installation {
    config: std::path::PathBuf,
    commands: &'static [&'static str],
    processes: Vec<Process>,
    receivers: Receivers,
}

impl Installation {
    fn new(
        name: &str,
        watched: &str,
        bus: &Value,
        commands: &'static [&'static str],
        stuck: &Webhook,
    ) -> Self {
        let receivers = Receivers::start(name);
        let mut settings = json!({
            "cluster": "lab", "bus": bus, "ingest": {"namespaces": {"include": [watched]}},
            // So that even a short while of seeming recovered would resolve it.
            "rules": {"overrides": {"image.*": {"clears_for": "5s"}}},
            "notify": receivers.settings(),
        });
        settings["notify"]["receivers"]["stuck"] = json!({"webhook": {"url": stuck.url()}});
        let config = folder(name).join("keelwatch.yaml");
        fs::write(&config, settings.to_string()).expect("the configuration can be written");
        let mut installation = Self { config, commands, processes: Vec::new(), receivers };
        installation.start();
        installation
    }

    /// The first command ingests, and the last notifies.
    fn start(&mut self) {
        self.processes = self.commands.iter().map(|command| start(command, &self.config)).collect();
        self.processes[0].wait_for_log(CONNECTED);
        self.processes.last_mut().expect("a process").wait_for_log("the notifier is running");
    }

    /// A process that overran its 10 s would exit with 1.
    fn terminate(&mut self) {
        self.processes.drain(..).for_each(|process| drop(process.stop("TERM")));
    }

    fn wait_for_pages(&mut self, count: usize) {
        self.receivers.wait_for(count, Kind::First, &mut self.processes);
    }
}

#[test]
fn restarting_the_api_server_and_keelwatch_neither_pages_again_nor_resolves() {
    let namespace = Namespace::create("restarts", &folder("restarts"));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let stuck = runtime.block_on(Webhook::start());
    stuck.script().fail_always(Fault::Hang);
    let (embedded, over_kafka) = (
        json!({"state_file": "state.db"}),
        json!({"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": "restarts"}}),
    );
    let mut both = [
        Installation::new("restarts-embedded", &namespace.name, &embedded, &["run"], &stuck),
        Installation::new(
            "restarts-kafka",
            &namespace.name,
            &over_kafka,
            &["ingest", "correlate", "notify"],
            &stuck,
        ),
    ];
    faults::stage(&namespace);
    for installation in &mut both {
        installation.wait_for_pages(FAULTS.len());
        installation.terminate();
        installation.start();
    }
    // Or in time it would be an incident of its own.
    stuck.script().recover();

    let connections =
        |installation: &Installation| installation.processes[0].log().matches(CONNECTED).count();
    let before = both.each_ref().map(connections);
    namespace.restart_api_server();
    for (installation, before) in both.iter_mut().zip(before) {
        wait_for("ingest to reconnect", PATIENCE, || (connections(installation) > before).then_some(()));
        // Dropping them is `kill -9`.
        installation.processes.clear();
        installation.start();
    }

    // Its page shows that every stage has got past the restarts.
    let witness = "the witness table is corrupt";
    namespace.deploy("witness", BUSYBOX, &format!("echo 'FATAL {witness}'; exit 1"));
    for installation in &mut both {
        installation.wait_for_pages(FAULTS.len() + 1);
        installation.terminate();
        installation
            .receivers
            .assert_one_each(Kind::First, &[FAULTS[0].decisive, FAULTS[1].decisive, witness]);
        installation.receivers.assert_one_each(Kind::Resolution, &[]);
    }
}

#[test]
fn one_of_two_replicas_leads_and_the_other_takes_over_where_it_stopped() {
    const NAME: &str = "election";
    let folder = folder(NAME);
    let namespace = Namespace::create(NAME, &folder);
    let settings = json!({
        "cluster": "lab",
        "bus": {"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": NAME}},
        "ingest": {
            "kubeconfig": "kubeconfig", "namespaces": {"include": [NAME]},
            "lease": {"enabled": true, "namespace": NAME},
        },
    });
    let config = folder.join("keelwatch.yaml");
    fs::write(&config, settings.to_string()).unwrap();
    fs::write(folder.join("kubeconfig"), namespace.kubeconfig_as(NAME)).unwrap();
    start("ingest", &config)
        .wait_for_log("grant `get`, `create` and `update` on `leases.coordination.k8s.io`");

    namespace.kubectl(&["apply", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/chart/rbac/lease.yaml")]);
    namespace.kubectl(&["create", "rolebinding", "lease", "--role=keelwatch-lease", "--user", NAME]);
    namespace.kubectl(&["create", "rolebinding", "view", "--clusterrole=view", "--user", NAME]);
    // Any faster, and kcat would never find the end of the topic.
    namespace.deploy("counter", BUSYBOX, "n=0; while :; do echo \"number $n.\"; n=$((n + 1)); sleep 1; done");
    let mut first = start("ingest", &config);
    first.wait_for_log(LEADING);
    let mut second = start("ingest", &config);
    second.wait_for_log(STANDING_BY);
    wait_for("a checkpoint of the log", PATIENCE, || {
        kafka::topics(NAME)["ingest-state"].contains("lab/logs").then_some(())
    });
    assert!(
        !second.log().contains(CONNECTED) || first.log().contains("lost the Lease"),
        "both were ingesting"
    );

    let killed = Instant::now();
    drop(first);
    second.wait_for_log(CONNECTED);
    println!("the standby was reading {:.1?} after kill -9", killed.elapsed());
    let mut third = start("ingest", &config);
    third.wait_for_log(STANDING_BY);
    second.signal("STOP");
    third.wait_for_log(CONNECTED);
    second.signal("CONT");
    second.wait_for_log("lost the Lease");

    let written = namespace.kubectl(&["logs", "deployment/counter", "--tail=1"]);
    let logs = wait_for("the newest line", PATIENCE, || {
        kafka::topics(NAME).remove("logs").filter(|logs| logs.contains(written.trim()))
    });
    let last: usize = written.trim_matches(|it: char| !it.is_ascii_digit()).parse().unwrap();
    let missing: Vec<_> = (0..last).filter(|number| !logs.contains(&format!("number {number}."))).collect();
    assert_eq!((missing, logs.matches("number 0.").count()), (Vec::new(), 1));

    [second, third].into_iter().for_each(|process| drop(process.stop("TERM")));
    assert_eq!(
        namespace.kubectl(&["get", "lease/keelwatch-ingest", "-o", "jsonpath={.spec.holderIdentity}"]),
        ""
    );
}

/// The kernel gives such a process no default action for a signal.
#[test]
fn a_command_with_nothing_to_drain_ends_on_sigterm_as_a_containers_first_process() {
    let log = folder("first-process").join("log");
    let mut command = Command::new("unshare");
    command.args(["--pid", "--kill-child", env!("CARGO_BIN_EXE_keelwatch"), "replay", "-"]);
    let mut unshare = command.stdin(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
    unshare.stdin.as_ref().unwrap().write_all(b"not a record\n").unwrap();
    wait_for("it to read", PATIENCE, || fs::read_to_string(&log).unwrap().contains("line 1").then_some(()));

    let first = output_of(Command::new("pgrep").args(["-P", &unshare.id().to_string()]));
    output_of(Command::new("kill").args(["-s", "TERM", first.trim()]));
    wait_for("the exit", PATIENCE, || unshare.try_wait().unwrap());
    assert_eq!(unshare.wait().unwrap().code(), Some(143));
}
