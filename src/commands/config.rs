//! `keelwatch config`

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use clap::{Args, Subcommand, ValueEnum};
use keelwatch_ingest::Cluster;
use keelwatch_link::{Client, Endpoint};

use super::options::ConfigOption;
use crate::config::Config;
use crate::failure::Failure;
use crate::output::{Output, count, note};

const EXAMPLES: &str = "\
Examples:
  keelwatch config check keelwatch.yaml
  keelwatch config check keelwatch.yaml --stage correlate    where the receivers' secrets are not at hand";

/// Check a configuration
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Configuration {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    config: ConfigOption,
}

#[derive(Subcommand)]
enum Action {
    /// Find what a start would refuse, in rules and secrets too, without using the network
    #[command(after_help = EXAMPLES)]
    Check {
        /// The configuration file, in place of --config
        file: Option<PathBuf>,
        /// Read only the files and secrets that these stages need [default: all]
        #[arg(long, value_enum, value_delimiter = ',', value_name = "STAGE")]
        stage: Vec<Stage>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    Ingest,
    /// The node agent
    Node,
    /// The agents' endpoint of `keelwatch run`
    Endpoint,
    Correlate,
    Notify,
}

impl Configuration {
    pub async fn run(self) -> Result<(), Failure> {
        let Action::Check { file, stage } = self.action;
        let config = file.as_deref().map_or_else(|| self.config.load(), Config::load)?;
        if config.file.is_empty() {
            return Err(Failure::Unusable(anyhow!("name the file to check, or set KEELWATCH_CONFIG")));
        }
        let runs = |wanted| stage.is_empty() || stage.contains(&wanted);
        let mut checks = vec![bus(&config), tracing_variables()];
        if runs(Stage::Ingest) {
            checks.push(kubeconfig(&config).await);
        }
        if runs(Stage::Node) && !config.bus.uses_kafka() {
            checks
                .push(Client::new(&config.agents, &config.file, "", "").map(|_| None).map_err(Failure::from));
        }
        if runs(Stage::Endpoint) {
            checks.push(Endpoint::check(&config.agents, &config.file).map(|()| None).map_err(Failure::from));
        }
        if runs(Stage::Ingest) || runs(Stage::Correlate) {
            checks.push(rules(&config));
        }
        if runs(Stage::Notify) {
            checks.push(receivers(&config));
        }
        // Every part's first mistake, so that one run shows several.
        let mut mistakes: Vec<String> =
            checks.iter().filter_map(|check| check.as_ref().err()).map(ToString::to_string).collect();
        // Both ends read the agents' token.
        mistakes.dedup();
        if !mistakes.is_empty() {
            return Err(Failure::Unusable(anyhow!(mistakes.join("\nerror: "))));
        }
        let found: Vec<String> = checks.into_iter().flatten().flatten().collect();
        Ok(Output::text().line(format_args!("{} is valid: {}.", config.file, found.join(", ")))?)
    }
}

/// What is worth saying of a part that is in order.
type Checked = Result<Option<String>, Failure>;

fn bus(config: &Config) -> Checked {
    config.bus.check_secrets().map_err(|error| Failure::Unusable(anyhow!("{}: {error}", config.file)))?;
    let state = match &config.bus.state_file {
        Some(file) if !can_be_a_file(file) => {
            let message =
                format!("{} cannot be the state file: it is a folder, or inside a file", file.display());
            return Err(keelwatch_settings::SettingsError::new(&config.file, file.line, message).into());
        }
        Some(file) => format!("state in {}", file.display()),
        None if config.bus.uses_kafka() => "state in Kafka".to_owned(),
        None => "state in memory".to_owned(),
    };
    Ok(Some(state))
}

fn tracing_variables() -> Checked {
    keelwatch_trace::Settings::from_environment().map(|_| None).map_err(Failure::unusable)
}

fn can_be_a_file(path: &Path) -> bool {
    !path.is_dir() && !path.ancestors().skip(1).any(Path::is_file)
}

/// Unless the file chooses a cluster, the one at hand here says nothing about where the file will be used.
async fn kubeconfig(config: &Config) -> Checked {
    match Cluster::check(&config.ingest).await {
        Ok(()) => {}
        Err(error) if config.ingest.kubeconfig.is_some() || config.ingest.context.is_some() => {
            return Err(Failure::Unusable(anyhow!("{}: {error}", config.file)));
        }
        Err(error) => note(format_args!("note: on this machine, ingest would not start: {error}")),
    }
    Ok(None)
}

fn rules(config: &Config) -> Checked {
    let catalogue = config.catalogue()?;
    let own = catalogue.rules().iter().filter(|rule| !rule.is_built_in()).count();
    Ok(Some(format!("{} ({own} of your own)", count(catalogue.rules().len(), "rule"))))
}

fn receivers(config: &Config) -> Checked {
    config.notifiers()?;
    if config.console.enabled {
        config.console.read_token(&config.file)?;
    }
    let (receivers, subscriptions) = (config.notify.receivers.len(), config.notify.subscriptions.len());
    Ok(Some(format!("{}, {}", count(receivers, "receiver"), count(subscriptions, "subscription"))))
}
