//! The incidents that a route is tested with: read from a file, or described by options.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use keelwatch_correlate::Rule;
use keelwatch_model::{
    Affected, Cause, ChainLink, Change, Incident, ObjectRef, Severity, Timestamp, kind, wire,
};
use keelwatch_settings::did_you_mean;
use serde_json::Value;

use crate::commands::options::{Label, labels};
use crate::config::Config;
use crate::failure::Failure;
use crate::output::note;

#[derive(Args)]
pub struct Subject {
    /// Incidents as `replay --output json` prints them; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "signature", conflicts_with = "Described")]
    file: Option<PathBuf>,
    #[command(flatten)]
    described: Described,
}

#[derive(Args)]
#[command(next_help_heading = "An incident, in place of FILE")]
struct Described {
    /// Its cause's signature; repeat it for the rest of the chain
    #[arg(short, long, visible_alias = "topic", value_name = "NAME")]
    signature: Vec<String>,
    /// An affected namespace; repeat it for more, with the cause's first
    #[arg(short, long, value_delimiter = ',', value_name = "NAME")]
    namespace: Vec<String>,
    /// Its severity [default: critical]
    #[arg(long, value_parser = severity())]
    severity: Option<Severity>,
    /// Its cluster [default: the configuration's]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// A label of the affected workloads
    #[arg(short, long, value_name = "KEY=VALUE")]
    label: Vec<Label>,
    /// A label of the affected namespaces
    #[arg(long, requires = "namespace", value_name = "KEY=VALUE")]
    namespace_label: Vec<Label>,
}

fn severity() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(["info", "warning", "critical"])
        .try_map(|name| serde_json::from_value(name.into()))
}

impl Subject {
    pub fn incidents(self, config: &Config) -> Result<Vec<Incident>, Failure> {
        match self.file {
            Some(file) => {
                let name = if file == Path::new("-") { "standard input".as_ref() } else { file.as_path() };
                let incidents =
                    read(&file).with_context(|| format!("cannot read incidents from {}", name.display()));
                incidents.map_err(Failure::Unusable)
            }
            None => Ok(vec![self.described.incident(config)?]),
        }
    }
}

/// Each incident once, as it last stood while open.
fn read(file: &Path) -> anyhow::Result<Vec<Incident>> {
    let text =
        if file == Path::new("-") { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(file) }?;
    let mut incidents: Vec<Incident> = Vec::new();
    let values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter::<Value>();
    for (index, value) in values.enumerate() {
        let decoded = wire::decode(value?.to_string().as_bytes());
        let change: Incident = decoded.with_context(|| format!("record {}", index + 1))?;
        match incidents.iter_mut().find(|known| known.id == change.id) {
            Some(known) if change.is_open() => *known = change,
            Some(_) => {}
            None => incidents.push(change),
        }
    }
    ensure!(!incidents.is_empty(), "it holds none");
    Ok(incidents)
}

impl Described {
    fn incident(self, config: &Config) -> Result<Incident, Failure> {
        let signature =
            self.signature.first().ok_or_else(|| Failure::Unusable(anyhow!("give a --signature")))?;
        note_unknown(&self.signature, config)?;
        let (now, labels, namespace_labels) =
            (Timestamp::now(), labels(self.label)?, labels(self.namespace_label)?);
        let mut objects: Vec<ObjectRef> = self
            .namespace
            .iter()
            .map(|namespace| ObjectRef::new(kind::DEPLOYMENT, namespace, "example"))
            .collect();
        let cause =
            objects.first().cloned().unwrap_or_else(|| ObjectRef::cluster_scoped(kind::NODE, "example"));
        if objects.is_empty() {
            objects.push(cause.clone());
        }
        let link = |name: &String| ChainLink {
            signature: name.clone(),
            summary: name.clone(),
            since: now,
            inferred: false,
        };
        let affected = |object| Affected { object, labels: labels.clone(), pods: None };
        Ok(Incident {
            id: "example".to_owned(),
            revision: 1,
            change: Change::Opened,
            at: now,
            since: now,
            cluster: self.cluster.unwrap_or_else(|| config.cluster_or("default").to_owned()),
            severity: self.severity.unwrap_or(Severity::Critical),
            escalation: 0,
            title: self.signature.join(" -> "),
            advice: String::new(),
            cause: Cause { signature: signature.clone(), object: cause, evidence: Vec::new() },
            chain: self.signature.iter().map(link).collect(),
            affected_total: objects.len(),
            affected: objects.into_iter().map(affected).collect(),
            namespace_labels: self
                .namespace
                .iter()
                .map(|name| (name.clone(), namespace_labels.clone()))
                .collect(),
            namespaces: self.namespace,
            rollout: None,
            resolution: None,
            merged_into: None,
        })
    }
}

/// A misspelt signature would otherwise look like a gap in the subscriptions. keelwatch raises its own without a rule.
fn note_unknown(signatures: &[String], config: &Config) -> Result<(), Failure> {
    let catalogue = config.catalogue()?;
    let known = || catalogue.rules().iter().map(Rule::signature);
    for signature in signatures.iter().filter(|name| !name.starts_with("keelwatch.")) {
        if !known().any(|name| name == signature) {
            note(format_args!(
                "note: no rule has the signature `{signature}`; {}",
                did_you_mean(signature, known())
            ));
        }
    }
    Ok(())
}
