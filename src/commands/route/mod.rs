//! `keelwatch route`

mod subject;

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::{Args, Subcommand};
use keelwatch_model::{Incident, SubscriptionSpec, TeamSubscription};
use keelwatch_notify::{Explanation, Stored, explain, one_line};
use serde::Deserialize;
use serde_json::json;

use super::options::{ConfigOption, OutputOption};
use super::remote::Remote;
use crate::failure::Failure;
use crate::output::{Format, Output, note, table};
use subject::Subject;

const EXAMPLES: &str = "\
Examples:
  keelwatch route test --signature storage.claim-pending --namespace shop --severity critical
  keelwatch replay outage.jsonl.gz --output json | keelwatch route test -
  keelwatch route test incident.json --live";

/// Show who would hear of an incident
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Route {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    config: ConfigOption,
}

#[derive(Subcommand)]
enum Action {
    /// Say for each receiver whether it would get an incident, and why; sends nothing
    #[command(after_help = EXAMPLES)]
    Test(Test),
}

#[derive(Args)]
struct Test {
    /// Take the running notifier's silences and teams' subscriptions into account
    #[arg(long)]
    live: bool,
    /// Take this Subscription manifest into account, as if it were applied
    #[arg(long, value_name = "FILE")]
    subscription: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    subject: Subject,
}

#[derive(Deserialize)]
struct Manifest {
    metadata: Metadata,
    spec: SubscriptionSpec,
}

#[derive(Clone, Deserialize)]
struct Metadata {
    namespace: String,
    name: String,
}

impl Route {
    pub async fn run(self) -> Result<(), Failure> {
        let Action::Test(test) = self.action;
        let config = self.config.load()?;
        let incidents = test.subject.incidents(&config)?;
        let manifests: Vec<Manifest> =
            test.subscription.iter().map(|path| read(path)).collect::<Result<_, _>>()?;
        let mut stored =
            if test.live { Remote::open(&config).await?.stored().await? } else { Stored::default() };
        let mut output = test.output.open();
        for incident in &incidents {
            for Manifest { metadata, spec } in &manifests {
                let (cluster, Metadata { namespace, name }) = (incident.cluster.clone(), metadata.clone());
                stored.subscribe(TeamSubscription { cluster, namespace, name, spec: spec.clone() });
            }
            print(&mut output, incident, &explain(&config.notify, incident, Some(&stored)))?;
        }
        if config.notify.teams.is_some() && !test.live {
            note("The cluster's Subscriptions were not considered; --live adds them, and silences.");
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Manifest, Failure> {
    let file = path.display().to_string();
    let text = std::fs::read_to_string(path).with_context(|| anyhow!("cannot read {file}"));
    Ok(keelwatch_settings::parse(&file, &text.map_err(Failure::Unusable)?)?)
}

fn print(output: &mut Output, incident: &Incident, explanations: &[Explanation]) -> anyhow::Result<()> {
    if output.format() == Format::Json {
        return output
            .line(json!({"incident": incident.id, "title": incident.title, "routes": explanations}));
    }
    let rows = explanations.iter().map(|Explanation { receiver, team, would_get, why }| {
        let who = team.as_ref().map_or_else(|| receiver.clone(), |team| format!("{receiver} for {team}"));
        [who, if *would_get { "yes" } else { "no" }.to_owned(), why.clone()]
    });
    let nobody = if explanations.iter().any(|route| route.would_get) { "" } else { "\nNobody would get it." };
    let headline = one_line(&format!("{}  {}  {}", incident.severity, incident.cluster, incident.title));
    output.prose(&format!("{headline}\n{}{nobody}", table(["RECEIVER", "GETS IT", "WHY"], rows)))
}
