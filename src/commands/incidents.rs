//! `keelwatch incidents`

use anyhow::Context;
use clap::Args;
use keelwatch_console::api::{Detail, Summary};
use keelwatch_console::{Filter, State};
use keelwatch_model::text::age;
use keelwatch_model::{Change, Severity, Timestamp};
use keelwatch_notify::{Delivery, one_line};
use keelwatch_settings::Glob;
use serde::Serialize;
use serde_json::json;

use super::on_call::Reach;
use super::options::OutputOption;
use crate::failure::Failure;
use crate::output::{Format, Output, note};

const EXAMPLES: &str = "\
Examples:
  keelwatch incidents                            the open ones, most severe first
  keelwatch incidents --all --namespace shop     with those that closed in the last week
  keelwatch incidents 3f2a9c1e7b5d4a60           one in full, and who was told
  keelwatch incidents --console https://keelwatch.example.com --output json";

/// List the incidents of a running keelwatch, or show one
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Incidents {
    /// The incident to show
    #[arg(conflicts_with = "Filters")]
    id: Option<String>,
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    reach: Reach,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Args)]
#[command(next_help_heading = "Filters (all must agree)")]
struct Filters {
    /// Also those that closed recently
    #[arg(long)]
    all: bool,
    /// info, warning or critical
    #[arg(long, value_name = "SEVERITY", value_parser = |name: &str| serde_json::from_value::<Severity>(name.into()))]
    min_severity: Option<Severity>,
    /// A cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// The namespace of the cause, or of anything affected
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Any signature in the chain; write * for any text
    #[arg(long, value_name = "NAME")]
    topic: Option<Glob>,
    /// Words that are all in its title, objects or evidence
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
}

impl Incidents {
    pub async fn run(self) -> Result<(), Failure> {
        let (on_call, mut output) = (self.reach.open().await?, self.output.open());
        if let Some(id) = self.id {
            return Ok(show(&on_call.incident(&id).await?, &mut output)?);
        }
        let Filters { all, min_severity, cluster, namespace, topic, search } = self.filters;
        let (state, limit) = (if all { State::All } else { State::Open }, Some(usize::MAX));
        let filter = Filter { state, min_severity, cluster, namespace, topic, search, limit };
        let listing = on_call.incidents(&filter).await?;
        let none = if listing.open == 0 && !all { "No incident is open." } else { "No incident matches." };
        let headings = ["ID", "SEVERITY", "STATE", "AGE", "CLUSTER", "TITLE"];
        Ok(output.list(&listing.incidents, none, headings, |row| {
            let lasted = age(Timestamp::now().duration_since(row.since).as_secs());
            [
                row.id.clone(),
                row.severity.to_string(),
                state_of(row),
                lasted,
                row.cluster.clone(),
                row.title.clone(),
            ]
        })?)
    }
}

fn state_of(incident: &Summary) -> String {
    match (&incident.acknowledged, incident.silenced_until) {
        _ if !incident.open => name(incident.change),
        (Some(mark), _) => format!("acknowledged by {}", mark.by),
        (None, Some(_)) => "silenced".into(),
        (None, None) => "open".into(),
    }
}

/// What the API calls it.
fn name(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or("-").to_owned()
}

fn show(detail: &Detail, output: &mut Output) -> anyhow::Result<()> {
    if output.format() == Format::Json {
        return output.line(serde_json::to_string(detail).context("cannot write the incident")?);
    }
    let mut incident = detail.incident.clone();
    if incident.is_open() {
        // How it stands, and not what last changed.
        (incident.change, incident.at) = (Change::Opened, incident.at.max(Timestamp::now()));
    }
    output.incident(&incident)?;
    if let Some(mark) = &detail.acknowledged {
        output.prose(&one_line(&format!("Acknowledged by {} at {:.0}", mark.by, mark.at)))?;
    }
    if let Some(silence) = &detail.silence {
        output.prose(&one_line(&format!(
            "Silenced by {} until {:.0} ({})",
            silence.by, silence.until, silence.id
        )))?;
    }
    if detail.story.omitted > 0 {
        note("Some older entries were not kept.");
    }
    let headings = ["AT", "RECEIVER", "MESSAGE", "STATUS", "DETAIL"];
    output.list(&detail.story.deliveries, "No delivery is on record.", headings, |row| {
        let Delivery { at, receiver, team, message, status, detail, .. } = row;
        let receiver = team.as_ref().map_or_else(|| receiver.clone(), |team| format!("{receiver} ({team})"));
        [format!("{at:.0}"), receiver, name(message), name(status), detail.clone().unwrap_or_default()]
    })
}
