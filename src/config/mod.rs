//! The configuration file. Each section belongs to the crate that uses it.

mod options;
mod paths;
mod rules;

use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use keelwatch_correlate::Catalogue;
use keelwatch_ingest::{Cluster, Policy, Source};
use keelwatch_settings::{SettingsError, did_you_mean, from_text};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use options::Options;
pub use rules::expand as rule_files;

use crate::failure::Failure;
use crate::stages::Notifiers;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub cluster: Option<ClusterName>,
    pub bus: keelwatch_bus::Settings,
    pub ingest: keelwatch_ingest::Settings,
    pub agents: keelwatch_link::Settings,
    pub rules: keelwatch_correlate::Settings,
    pub notify: keelwatch_notify::Settings,
    pub monitoring: keelwatch_monitor::Settings,
    pub console: keelwatch_console::Settings,
    /// What messages call the file.
    #[serde(skip)]
    pub file: String,
    /// Where it can be read again, which a pipe cannot.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    pub files: paths::Files,
    #[serde(skip)]
    text: Text,
    #[serde(skip)]
    options: Options,
}

/// The file as it was read. It may hold secrets.
#[derive(Default)]
struct Text(String);

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Text").finish_non_exhaustive()
    }
}

fn read(path: &Path) -> Result<String, Failure> {
    let text = fs::read_to_string(path);
    text.with_context(|| format!("cannot read the configuration {}", path.display()))
        .map_err(Failure::Unusable)
}

impl Config {
    /// The name of a cluster that has neither a configured name nor a kubeconfig's context.
    pub const DEFAULT_CLUSTER: &str = "default";

    /// Reads and checks every section, whichever stages will run. It reads no secret.
    pub fn load(path: &Path) -> Result<Self, Failure> {
        let config = Self::parse(&path.display().to_string(), &read(path)?)?;
        Ok(config.anchored(Some(path).filter(|path| path.is_file())))
    }

    fn parse(file: &str, text: &str) -> Result<Self, SettingsError> {
        let parsed: Option<Self> = keelwatch_settings::parse(file, text)?;
        let mut config =
            Self { file: file.to_owned(), text: Text(text.to_owned()), ..parsed.unwrap_or_default() };
        config.bus.check(file)?;
        config.ingest.check(file)?;
        config.agents.check(file)?;
        config.notify.check(file)?;
        config.console.check(file)?;
        if let Some(url) = config.console.public_url() {
            config.notify.link_to_console(url.as_str()).map_err(|why| SettingsError::new(file, 0, why))?;
        }
        Ok(config)
    }

    fn anchored(mut self, path: Option<&Path>) -> Self {
        self.files = paths::anchor(&mut self, path.and_then(Path::parent).unwrap_or(Path::new("")));
        Self { path: path.map(Path::to_owned), ..self }
    }

    /// What the file says now, if that has changed.
    pub fn edited(&self) -> Result<Option<Self>, Failure> {
        let text = self.path.as_deref().map(read).transpose()?;
        match text.filter(|text| *text != self.text.0) {
            // Far more often a write that failed than a wish to lose every receiver.
            Some(text) if text.trim().is_empty() => {
                Err(SettingsError::new(&self.file, 0, "it is empty; write `{}` to ask for the defaults")
                    .into())
            }
            Some(text) => Ok(Some(self.with_text(&text)?)),
            None => Ok(None),
        }
    }

    fn with_text(&self, text: &str) -> Result<Self, SettingsError> {
        Self::parse(&self.file, text)?.anchored(self.path.as_deref()).with_options(self.options.clone())
    }

    /// The keys and values alone, to compare with another version's.
    pub fn keys(&self) -> Value {
        let whole = |_| {
            ["bus", "ingest", "agents", "rules", "notify", "monitoring", "console"]
                .map(|key| (key, &*self.text.0))
                .into_iter()
                .collect()
        };
        keelwatch_settings::parse(&self.file, &self.text.0).unwrap_or_else(whole)
    }

    /// The live source. It makes no call to the cluster.
    pub async fn source(&self, catalogue: &Catalogue) -> Result<Source, Failure> {
        let cluster = Cluster::connect(&self.ingest).await.map_err(Failure::unusable)?;
        let name = self.cluster_or(cluster.context_name().unwrap_or(Self::DEFAULT_CLUSTER)).to_owned();
        tracing::info!("watching the cluster {name} at {}", cluster.address());
        Ok(Source::new(&name, cluster, &self.ingest, catalogue.followed()))
    }

    /// Reads the receivers' secrets.
    pub fn notifiers(&self) -> Result<Notifiers, SettingsError> {
        Notifiers::new(self.own_notify()?, &self.file)
    }

    /// What teams may subscribe to, if the administrator has said. A process that neither `notifies` nor knows any
    /// receiver feeds a notifier that has another file.
    pub fn policy(&self, notifies: bool) -> Result<Option<Policy>, SettingsError> {
        let settings = self.own_notify()?;
        if !notifies && settings.receivers.is_empty() {
            return Ok(Some(Policy::Elsewhere));
        }
        Ok(settings.teams.is_some().then(|| {
            Policy::Known(Arc::new(move |subscription| {
                settings.admit(subscription).map_err(|refusal| refusal.to_string())
            }))
        }))
    }

    /// A copy for a stage to keep.
    fn own_notify(&self) -> Result<keelwatch_notify::Settings, SettingsError> {
        Ok(self.with_text(&self.text.0)?.notify)
    }

    /// The built-in rules with the user's files and overrides.
    pub fn catalogue(&self) -> Result<Arc<Catalogue>, SettingsError> {
        let files = rules::read(&self.rules.paths, &self.file)?;
        Catalogue::load(&self.rules, &self.file, &files).map(Arc::new)
    }

    pub fn cluster_or<'a>(&'a self, default: &'a str) -> &'a str {
        self.cluster.as_ref().map_or(default, |name| &name.0)
    }

    pub fn require_receiver(&self, name: &str) -> Result<(), Failure> {
        if self.notify.receivers.contains_key(name) {
            return Ok(());
        }
        let hint = match self.file.is_empty() {
            true => "give the configuration with --config".to_owned(),
            false => did_you_mean(name, self.notify.receivers.keys().map(String::as_str)),
        };
        Err(Failure::Unusable(anyhow!("no receiver is named `{name}`; {hint}")))
    }

    /// Where a missing key should go.
    pub fn place(&self) -> &str {
        if self.file.is_empty() { "a file given with --config" } else { &self.file }
    }

    /// For a command that runs one stage, and would otherwise talk to nobody.
    pub fn require_brokers(&self, command: &str) -> Result<(), Failure> {
        if self.bus.uses_kafka() {
            return Ok(());
        }
        let file = self.place();
        Err(Failure::Unusable(anyhow!(
            "`keelwatch {command}` runs one stage and needs Kafka to reach the others; set `bus.kafka.brokers` \
             in {file}, or use `keelwatch run`, which needs no Kafka"
        )))
    }
}

/// What alerts call a cluster. It is also the key of the cluster's signals and state.
#[derive(Clone, Debug)]
pub struct ClusterName(String);

impl FromStr for ClusterName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const LONGEST: usize = 253;
        let name = text.trim();
        if (1..=LONGEST).contains(&name.chars().count()) && !name.contains(char::is_control) {
            Ok(Self(name.to_owned()))
        } else {
            Err(format!("a cluster's name is 1 to {LONGEST} characters on one line, such as `prod-eu`"))
        }
    }
}

impl<'de> Deserialize<'de> for ClusterName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer, "the cluster's name", str::parse)
    }
}

#[cfg(test)]
mod tests;
