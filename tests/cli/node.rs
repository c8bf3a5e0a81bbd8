//! A node made of plain files, so that its agent reads nothing of this machine. The end-to-end tests use this too.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::process::{Process, keelwatch};

pub const CLOUD_INIT_FAILURE: &str = "\
/var/lib/cloud/instance/scripts/part-001: line 7: /opt/join.sh: No such file or directory
cc_scripts_user.py[WARNING]: Failed to run module scripts-user (scripts in /var/lib/cloud/instance/scripts)
";

pub struct Node(PathBuf);

impl Node {
    pub const NAME: &str = "node-7";
    pub const TOKEN: &str = "made-up-token-0123456789";

    pub fn new(folder: &Path) -> Self {
        let node = Self(folder.to_owned());
        fs::create_dir_all(folder.join("pods")).expect("the folder can be made");
        fs::write(folder.join("token"), Self::TOKEN).expect("the token can be written");
        node.append("");
        node
    }

    /// A configuration for both ends, but for the endpoint's URL.
    pub fn settings(&self) -> Value {
        json!({
            "cluster": "prod-eu",
            "agents": {"listen": "127.0.0.1:0", "token": {"file": self.0.join("token")}},
            "ingest": {"node": {
                "pod_logs": self.0.join("pods"),
                "checkpoint_file": self.0.join("node.json"),
                "journal": {"enabled": false},
                "files": [{"path": self.0.join("cloud-init-output.log"), "unit": "cloud-final.service"}],
            }},
        })
    }

    /// Its agent, with `agent.yaml` as the configuration.
    pub fn agent(&self, url: &str) -> Command {
        let mut settings = self.settings();
        settings["agents"]["url"] = json!(url);
        let config = self.0.join("agent.yaml");
        fs::write(&config, settings.to_string()).expect("the configuration can be written");
        let mut command = keelwatch(["ingest", "--node", "--config"]);
        command.arg(config).env("NODE_NAME", Self::NAME);
        command
    }

    /// Adds to cloud-init's log.
    pub fn append(&self, text: &str) {
        let log = File::options().create(true).append(true).open(self.0.join("cloud-init-output.log"));
        log.and_then(|mut log| log.write_all(text.as_bytes())).expect("the log can be written");
    }
}

/// The URL at which `run` says that it listens.
pub fn endpoint_of(run: &mut Process) -> String {
    const SAID: &str = "listening for node agents at ";
    run.wait_for_log(SAID);
    let log = run.log();
    log.split(SAID).nth(1).and_then(|rest| rest.lines().next()).expect("a URL follows").to_owned()
}
