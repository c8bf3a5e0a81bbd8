//! The `ingest.node:` section of the configuration file.

use std::num::NonZeroU32;
use std::path::PathBuf;

use keelwatch_settings::{Glob, Span};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "NodeSettings")]
pub struct Settings {
    /// The Node's name. By default `$NODE_NAME`, then the host name.
    pub name: Option<String>,
    /// Where the kubelet keeps the containers' logs.
    pub pod_logs: PathBuf,
    /// Where the agent notes how far it has read. It must outlive the agent's pod.
    pub checkpoint_file: PathBuf,
    /// How far back container logs are read at the first start.
    pub backlog: Span,
    /// Containers, by name, that are not read. keelwatch's own quote other logs' errors.
    pub exclude_containers: Vec<Glob>,
    /// What one container may write. Lines beyond it are dropped and counted.
    pub budget: BudgetSettings,
    pub journal: JournalSettings,
    /// Plain log files of the node. By default cloud-init's two.
    pub files: Vec<FileSettings>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetSettings {
    /// A line counts once more for each full KiB.
    pub lines_per_second: NonZeroU32,
    /// How many lines may come at once.
    pub burst: NonZeroU32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JournalSettings {
    pub enabled: bool,
    /// The journalctl program.
    pub command: PathBuf,
    /// The folder of journal files. By default this machine's.
    pub directory: Option<PathBuf>,
    /// How far back the journal is read at the first start.
    pub backlog: Span,
    /// Units that are not read. The kernel's messages have the unit `kernel`.
    pub exclude_units: Vec<Glob>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileSettings {
    /// It need not exist yet.
    pub path: PathBuf,
    /// The unit under which rules see its lines.
    pub unit: String,
}

impl Default for Settings {
    fn default() -> Self {
        let file = |path: &str, unit: &str| FileSettings { path: path.into(), unit: unit.to_owned() };
        Self {
            name: None,
            pod_logs: "/var/log/pods".into(),
            checkpoint_file: "/var/lib/keelwatch/node.json".into(),
            backlog: Span::from_secs(300),
            exclude_containers: ["keelwatch", "keelwatch-*"].into_iter().flat_map(str::parse).collect(),
            budget: BudgetSettings::default(),
            journal: JournalSettings::default(),
            files: vec![
                file("/var/log/cloud-init.log", "cloud-init.service"),
                file("/var/log/cloud-init-output.log", "cloud-final.service"),
            ],
        }
    }
}

impl Default for BudgetSettings {
    fn default() -> Self {
        const {
            Self {
                lines_per_second: NonZeroU32::new(5000).expect("not zero"),
                burst: NonZeroU32::new(50_000).expect("not zero"),
            }
        }
    }
}

impl Default for JournalSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            command: "journalctl".into(),
            directory: None,
            // As long as the rules hold a failed boot against a node, so that they also see it join after all.
            backlog: Span::from_secs(2 * 3600),
            exclude_units: Vec::new(),
        }
    }
}

impl Settings {
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Self { pod_logs, checkpoint_file, journal, files, .. } = self;
        // A bare name is looked up in PATH.
        let command = Some(&mut journal.command).filter(|command| command.components().count() > 1);
        let files = files.iter_mut().map(|file| &mut file.path);
        [pod_logs, checkpoint_file].into_iter().chain(command).chain(&mut journal.directory).chain(files)
    }

    pub(super) fn node_name(&self) -> Option<String> {
        // The kubelet names a node after its host in the same way.
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname").ok().map(|name| name.to_lowercase());
        let names = [self.name.clone(), std::env::var("NODE_NAME").ok(), host];
        names.into_iter().flatten().map(|name| name.trim().to_owned()).find(|name| !name.is_empty())
    }
}
