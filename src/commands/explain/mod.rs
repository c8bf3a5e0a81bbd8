//! `keelwatch explain`

mod files;
mod progress;
mod summary;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use clap::Args;
use keelwatch_correlate::{Catalogue, diagnose};
use keelwatch_ingest::{Cluster, LookError};
use keelwatch_model::{Incident, Location, Snapshot};
use keelwatch_notify::report;

use super::options::{KubeOptions, SourceOptions};
use crate::config::{Config, Options};
use crate::failure::Failure;
use crate::output::{self, Output, note};
use progress::Progress;

/// kubectl runs a program of this name for `kubectl keelwatch`.
const PLUGIN: &str = "kubectl-keelwatch";
const EXAMPLES: &str = "\
Examples:
  keelwatch explain --namespace shop
  keelwatch explain ticket.txt --output markdown
  kubectl describe pod api-0 | keelwatch explain -
  keelwatch explain must-gather.local.123/ --output json";

/// Find the root cause in pasted output or a dump, or with no path in the current cluster
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// Files, plain or gzip, and folders, in any order; - is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the diagnosis
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    kube: KubeOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Text,
    /// For a ticket
    Markdown,
    /// One incident per line, and nothing else
    Json,
}

struct Diagnosis {
    incidents: Vec<Incident>,
    summary: String,
    dated: bool,
}

/// The process's arguments. Under the name of kubectl's plugin, the command is always `explain`.
pub fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let plugin =
        arguments.first().is_some_and(|program| Path::new(program).file_stem() == Some(PLUGIN.as_ref()));
    if plugin && !arguments.get(1).is_some_and(|first| first == "explain" || first == "--version") {
        arguments.insert(1, "explain".into());
    }
    arguments
}

impl Explain {
    pub async fn run(self) -> Result<(), Failure> {
        let options = Options::from(self.kube);
        let of_cluster =
            options.kubeconfig.is_some() || options.context.is_some() || !options.namespaces.is_empty();
        if of_cluster && !self.paths.is_empty() {
            return Err(Failure::Unusable(anyhow!(
                "--namespace, --context and --kubeconfig choose what to read from a cluster; give them or a path"
            )));
        }
        let config = self.source.load_with(options)?;
        let progress = Progress::start();
        let diagnosis = match self.paths.is_empty() {
            true => of_live_cluster(&config, &progress).await,
            false => of_files(&self.paths, &config, &progress),
        };
        drop(progress);
        Ok(diagnosis?.print(self.output)?)
    }
}

async fn of_live_cluster(config: &Config, progress: &Progress) -> Result<Diagnosis, Failure> {
    let catalogue = config.catalogue()?;
    let cluster = Cluster::connect(&config.ingest).await.map_err(Failure::unusable)?;
    progress.show(&format!("Reading the cluster at {}", cluster.address()));
    let snapshot = match cluster.look(&config.ingest, &catalogue.followed(), |step| progress.show(step)).await
    {
        Ok(snapshot) => snapshot,
        Err(error @ LookError::Forbidden(_)) => return Err(Failure::unusable(error)),
        Err(error) => return Err(Failure::Broken(error.into())),
    };
    let name = config.cluster_or(cluster.context_name().unwrap_or("default"));
    Ok(Diagnosis::of(&snapshot, 0, catalogue, name))
}

fn of_files(paths: &[PathBuf], config: &Config, progress: &Progress) -> Result<Diagnosis, Failure> {
    // Compiling the rules takes about as long as reading a large paste.
    let (catalogue, reading) = std::thread::scope(|scope| {
        let reading = scope.spawn(|| files::read(paths, progress));
        (config.catalogue(), reading.join())
    });
    let (catalogue, reading) = (catalogue?, reading.map_err(|_| anyhow!("reading the input failed"))??);
    progress.show("Looking for causes");
    let redactor = config.ingest.redactor();
    let snapshot =
        keelwatch_ingest::snapshot(reading.at, &reading.objects, reading.listings, reading.logs, &redactor);
    let mut diagnosis = Diagnosis::of(&snapshot, reading.implied, catalogue, config.cluster_or("pasted"));
    for evidence in diagnosis.incidents.iter_mut().flat_map(|incident| &mut incident.cause.evidence) {
        evidence.location =
            reading.places.find(evidence).map(|(file, line)| Location { file: file.into(), line });
    }
    Ok(Diagnosis { dated: reading.dated, ..diagnosis })
}

impl Diagnosis {
    fn of(snapshot: &Snapshot, implied: usize, catalogue: Arc<Catalogue>, cluster: &str) -> Self {
        let found = diagnose(catalogue, cluster, snapshot);
        Self { summary: summary::of(snapshot, implied, &found), incidents: found.incidents, dated: true }
    }

    fn print(&self, format: Format) -> anyhow::Result<()> {
        let mut output =
            Output::new(if format == Format::Json { output::Format::Json } else { output::Format::Text });
        for incident in &self.incidents {
            match format {
                Format::Text => output.prose(report::text(incident, self.dated).trim_end())?,
                Format::Markdown => output.line(report::markdown(incident, self.dated))?,
                Format::Json => output.incident(incident)?,
            }
        }
        match format {
            Format::Text => output.line(&self.summary)?,
            Format::Markdown => output.line(report::inline(&self.summary))?,
            Format::Json => note(&self.summary),
        }
        Ok(())
    }
}
