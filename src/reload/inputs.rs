//! Telling what has changed.
//!
//! Files are compared by content and opened by name each time. That sees a ConfigMap's swapped symbolic link
//! and an editor's rename as well as a plain write, on any file system.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use serde_json::{Value, json};

use crate::config::{Config, rule_files};
use crate::stages::Stages;

/// The configuration, divided by what a change to it calls for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Rules,
    Notify,
    Ingest,
    Bus,
    Cluster,
    Connection,
    Agents,
    Monitoring,
    Console,
}

impl Part {
    /// Those that a running process cannot change.
    pub const FIXED: [Self; 6] =
        [Self::Bus, Self::Cluster, Self::Connection, Self::Agents, Self::Monitoring, Self::Console];

    pub fn is_used_by(self, stages: Stages) -> bool {
        match self {
            Self::Rules => stages.ingest || stages.correlate,
            // Ingest judges teams' subscriptions by it.
            Self::Notify => stages.ingest || stages.notify,
            Self::Ingest | Self::Connection => stages.ingest,
            Self::Cluster => stages.ingest || stages.endpoint,
            Self::Agents => stages.endpoint,
            Self::Bus | Self::Monitoring => true,
            Self::Console => stages.notify,
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rules => "the rules",
            Self::Notify => "the `notify` section",
            Self::Ingest => "the `ingest` section",
            Self::Bus => "the `bus` section or a file that it names",
            Self::Agents => "the `agents` section",
            Self::Monitoring => "the `monitoring` section",
            Self::Console => "the `console` section or its token",
            Self::Cluster => "`cluster`",
            Self::Connection => "`ingest.kubeconfig` or `ingest.context`",
        })
    }
}

/// By path. `None` for what cannot be read.
pub type Contents = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// The keys and files of each part that this process uses. Comments and layout are not among them.
#[derive(Clone, PartialEq)]
pub struct Inputs(BTreeMap<Part, (Value, Contents)>);

impl Inputs {
    pub fn read(config: &Config, stages: Stages) -> Self {
        let keys = config.keys();
        let mut filters = keys["ingest"].as_object().cloned().unwrap_or_default();
        filters.retain(|key, _| key != "kubeconfig" && key != "context");
        let connection = format!("{:?}", (&config.ingest.kubeconfig, &config.ingest.context));
        let rules = config.rules.paths.iter().map(|path| path.as_path());
        let parts = [
            (Part::Rules, keys["rules"].clone(), expanded(rules)),
            (Part::Notify, keys["notify"].clone(), notify_files(config, stages).to_vec()),
            (Part::Ingest, filters.into(), Vec::new()),
            (Part::Bus, keys["bus"].clone(), config.files.bus.clone()),
            (Part::Cluster, json!(config.cluster_or("")), Vec::new()),
            // The endpoint follows its token and certificate files by itself.
            (Part::Agents, keys["agents"].clone(), Vec::new()),
            (Part::Monitoring, keys["monitoring"].clone(), Vec::new()),
            (Part::Console, keys["console"].clone(), config.files.console.clone()),
            (Part::Connection, connection.into(), Vec::new()),
        ];
        let used = parts.into_iter().filter(|(part, ..)| part.is_used_by(stages));
        Self(used.map(|(part, keys, files)| (part, (keys, contents(files)))).collect())
    }

    pub fn differ(&self, other: &Self, part: Part) -> bool {
        self.0.get(&part) != other.0.get(&part)
    }

    pub fn adopt(&mut self, other: &Self, part: Part) {
        self.0.extend(other.0.get(&part).map(|inputs| (part, inputs.clone())));
    }
}

/// The paths at which a change is looked for.
#[derive(Default)]
pub struct Watched(BTreeSet<PathBuf>);

impl Watched {
    pub fn and(mut self, config: &Config, stages: Stages) -> Self {
        let rules = config.rules.paths.iter().filter(|_| Part::Rules.is_used_by(stages));
        self.0.extend(rules.map(|path| path.value.clone()).chain(config.path.clone()));
        self.0.extend(config.files.bus.iter().chain(notify_files(config, stages)).cloned());
        self.0.extend(config.files.console.iter().filter(|_| Part::Console.is_used_by(stages)).cloned());
        self
    }

    pub fn contents(&self) -> Contents {
        contents(expanded(self.0.iter().map(PathBuf::as_path)))
    }
}

/// A process reads only the secrets of the stages that it runs.
fn notify_files(config: &Config, stages: Stages) -> &[PathBuf] {
    if stages.notify { &config.files.notify } else { &[] }
}

fn expanded<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    paths.flat_map(|path| rule_files(path).unwrap_or_else(|_| vec![path.to_owned()])).collect()
}

/// A pipe is left alone: reading it could block, or take what was meant for someone else.
fn contents(files: Vec<PathBuf>) -> Contents {
    let read = |file: &Path| file.is_file().then(|| fs::read(file).ok()).flatten();
    files.into_iter().map(|file| (read(&file), file)).map(|(bytes, file)| (file, bytes)).collect()
}
