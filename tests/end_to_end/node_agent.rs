//! The node agent, on the files that a real kubelet and containerd write, and with no API server at all.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use keelwatch_model::ObjectRef;
use serde_json::json;

use crate::lab::{BUSYBOX, Namespace};
use crate::live::start;
use crate::node::{CLOUD_INIT_FAILURE, Node, endpoint_of};
use crate::process::{Process, keelwatch, wait_for};
use crate::receivers::{Kind, LONGEST_WAIT, Receivers};
use crate::{folder, kafka, provided};

/// About 500 lines a second, which fill the lab's 256 KiB between two of the kubelet's looks.
const COUNT: &str = r#"exec awk 'BEGIN {
    for (n = 1; ; n++) { printf "line %d %200s\n", n, "end"; if (n % 100 == 0) { fflush(); system("sleep 0.2") } }
}'"#;

#[test]
fn every_line_of_a_pod_arrives_through_rotations_and_a_killed_agent() {
    const NAME: &str = "rotations";
    let folder = folder(NAME);
    let pods = Path::new(&provided("LAB_STATE")).join("pods");
    let mut settings = Node::new(&folder).settings();
    settings["ingest"]["node"]["pod_logs"] = json!(pods);
    settings["ingest"]["namespaces"] = json!({"include": [NAME]});
    settings["bus"] = json!({"kafka": {"brokers": [provided("KAFKA_PLAINTEXT")], "prefix": NAME}});
    let config = folder.join("keelwatch.yaml");
    fs::write(&config, settings.to_string()).unwrap();
    let start_agent = || Process::start(keelwatch(["ingest", "--node", "--config"]).arg(&config));
    let topic = |name: &str| kafka::topics(NAME).remove(name).unwrap_or_default();

    let mut agent = start_agent();
    let namespace = Namespace::create(NAME, &folder);
    namespace.deploy("counter", BUSYBOX, COUNT);
    let logs = wait_for("the pod's log folder", LONGEST_WAIT, || {
        let pod = names_in(&pods).into_iter().find(|name| name.starts_with(&format!("{NAME}_")))?;
        Some(ContainerLogs(pods.join(pod).join("counter")))
    });
    wait_for("the first lines", LONGEST_WAIT, || {
        agent.assert_running();
        numbers(&topic("logs"), "\nline ").first().copied()
    });
    logs.wait_for_rotations(2);
    agent.assert_running();
    drop(agent);
    // Enough for the file that it was reading to be renamed and then compressed.
    logs.wait_for_rotations(3);
    let mut agent = start_agent();
    logs.wait_for_rotations(2);
    let last = wait_for("a line in the newest file", LONGEST_WAIT, || logs.last_number());
    namespace.kubectl(&["scale", "deployment/counter", "--replicas=0"]);

    let arrived = wait_for("the last line", LONGEST_WAIT, || {
        agent.assert_running();
        Some(numbers(&topic("logs"), "\nline ")).filter(|arrived| arrived.last() >= Some(&last))
    });
    let missing: Vec<u64> = (1..=last).filter(|number| !arrived.contains(number)).collect();
    assert!(missing.is_empty(), "{} of {last} lines are missing, from {}", missing.len(), missing[0]);
    let signals = topic("signals");
    assert!(signals.contains("agent_heartbeat") && !signals.contains(r#""loss""#), "{signals}");
    agent.stop("TERM");
}

struct ContainerLogs(PathBuf);

impl ContainerLogs {
    /// The time in each rotated file's name, whether it is plain or compressed.
    fn rotations(&self) -> BTreeSet<String> {
        let time = |name: &String| Some(name.strip_prefix("0.log.")?.split('.').next()?.to_owned());
        names_in(&self.0).iter().filter_map(time).collect()
    }

    fn wait_for_rotations(&self, count: usize) {
        let before = self.rotations();
        wait_for(&format!("{count} more rotations"), LONGEST_WAIT, || {
            (self.rotations().difference(&before).count() >= count).then_some(())
        });
    }

    fn last_number(&self) -> Option<u64> {
        numbers(&fs::read_to_string(self.0.join("0.log")).ok()?, " F line ").pop_last()
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

fn numbers(text: &str, after: &str) -> BTreeSet<u64> {
    text.split(after).skip(1).filter_map(|rest| rest.split_once(' ')?.0.parse().ok()).collect()
}

/// `run` is configured for an API server, which never answers. The rules have their default timings.
#[test]
fn with_no_api_server_a_cloud_init_failure_reaches_slack() {
    const NAME: &str = "never-joined";
    let (folder, receivers) = (folder(NAME), Receivers::start(NAME));
    let kubeconfig = fs::read_to_string(crate::lab::kubeconfig()).unwrap();
    fs::write(folder.join("kubeconfig"), kubeconfig.replace("10.96.0.1", "127.0.0.1:1")).unwrap();
    let node = Node::new(&folder);
    let mut settings = node.settings();
    settings["ingest"]["kubeconfig"] = json!("kubeconfig");
    settings["notify"] = receivers.settings();
    settings["notify"]["subscriptions"] =
        json!([{"receivers": ["slack", "mail", "feed"], "topics": ["node.bootstrap-failed"]}]);
    let config = folder.join("run.yaml");
    fs::write(&config, settings.to_string()).unwrap();

    let mut run = start("run", &config);
    run.wait_for_log("cannot reach the Kubernetes API at https://127.0.0.1:1");
    let agent = Process::start(&mut node.agent(&endpoint_of(&mut run)));
    node.append(CLOUD_INIT_FAILURE);
    let mut processes = [agent, run];
    receivers.wait_for(1, Kind::First, &mut processes);
    processes.into_iter().for_each(|process| drop(process.stop("TERM")));

    receivers.assert_one_each(Kind::First, &["/opt/join.sh: No such file or directory"]);
    receivers.assert_never_told(Node::TOKEN);
    let cause = &receivers.feed()[0].cause;
    assert_eq!(
        (&*cause.signature, &cause.object),
        ("node.bootstrap-failed", &ObjectRef::cluster_scoped("Node", Node::NAME))
    );
}
