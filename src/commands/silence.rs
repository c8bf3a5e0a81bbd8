//! `keelwatch silence`

use clap::{ArgGroup, Args, Subcommand};
use keelwatch_console::api::{EndSilence, NewSilence};
use keelwatch_model::{Labels, Matchers, Timestamp};
use keelwatch_notify::{SilenceRow, one_line};
use keelwatch_settings::Span;

use super::on_call::{Reach, report};
use super::options::{Label, OutputOption, labels};
use super::remote::Author;
use crate::failure::Failure;
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  keelwatch silence add --topic 'storage.*' --namespace shop --for 2h --comment 'moving volumes'
  keelwatch silence add --incident ID --until 2030-01-07T09:00:00+01:00
  keelwatch silence list
  keelwatch silence end ID";

/// Hold back the alerts that match, for a time
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Silences {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    reach: Reach,
}

#[derive(Subcommand)]
enum Action {
    /// Begin a silence, and print its id
    Add(Box<Add>),
    /// List the silences in force
    List(OutputOption),
    /// End a silence before it expires
    End {
        id: String,
        #[command(flatten)]
        author: Author,
    },
}

#[derive(Args)]
#[command(group(ArgGroup::new("expiry").required(true)))]
struct Add {
    /// How long it lasts, such as 90m or 2d
    #[arg(long = "for", group = "expiry", value_name = "TIME")]
    length: Option<Span>,
    /// When it ends, with a UTC offset or Z
    #[arg(long, group = "expiry", value_name = "DATE")]
    until: Option<Timestamp>,
    /// Why, for whoever finds it later
    #[arg(long, default_value = "", hide_default_value = true, value_name = "TEXT")]
    comment: String,
    #[command(flatten)]
    author: Author,
    #[command(flatten)]
    matching: Matching,
}

#[derive(Args)]
#[group(required = true)]
#[command(
    next_help_heading = "Matchers (all must agree; repeat one for alternatives, and write * for any text)"
)]
struct Matching {
    /// An open incident
    #[arg(long, value_name = "ID")]
    incident: Vec<String>,
    /// A signature
    #[arg(long, visible_alias = "signature", value_name = "NAME")]
    topic: Vec<String>,
    /// A cluster
    #[arg(long, value_name = "NAME")]
    cluster: Vec<String>,
    /// A namespace
    #[arg(short, long, value_name = "NAME")]
    namespace: Vec<String>,
    /// A workload's label; with several, it must have them all
    #[arg(short, long, value_name = "KEY=VALUE")]
    label: Vec<Label>,
    /// A namespace's label; with several, it must have them all
    #[arg(long, value_name = "KEY=VALUE")]
    namespace_label: Vec<Label>,
}

impl Silences {
    pub async fn run(self) -> Result<(), Failure> {
        match self.action {
            Action::Add(add) => add.run(self.reach).await,
            Action::List(format) => list(&self.reach.open().await?.silences().await?.silences, format.open()),
            Action::End { id, author } => {
                let receipt = self.reach.open().await?.end_silence(&id, EndSilence { by: author.by }).await?;
                report(&receipt, &format!("Ended the silence {id}."));
                Ok(())
            }
        }
    }
}

impl Add {
    async fn run(self, reach: Reach) -> Result<(), Failure> {
        let Self { length, until, comment, author, matching } = self;
        let seconds =
            length.map(|Span(length)| length.as_millis().div_ceil(1000).try_into().unwrap_or(u64::MAX));
        let asked = NewSilence { by: author.by, matchers: matching.matchers()?, seconds, until, comment };
        asked.check(Timestamp::now()).map_err(Failure::unusable)?;
        let receipt = reach.open().await?.silence(asked).await?;
        Output::text().line(one_line(&receipt.result.id))?;
        report(&receipt, &format!("Silenced until {:.0}.", receipt.result.until));
        Ok(())
    }
}

impl Matching {
    fn matchers(self) -> Result<Matchers, Failure> {
        Ok(Matchers {
            incidents: self.incident,
            topics: self.topic,
            clusters: self.cluster,
            namespaces: self.namespace,
            labels: labels(self.label)?,
            namespace_labels: labels(self.namespace_label)?,
        })
    }
}

fn list(silences: &[SilenceRow], mut output: Output) -> Result<(), Failure> {
    let headings = ["ID", "UNTIL", "BY", "MATCHES", "COMMENT"];
    Ok(output.list(silences, "No silence is in force.", headings, |row| {
        let until = format!("{:.0}", row.until);
        [row.id.clone(), until, row.by.clone(), describe(&row.matchers), row.comment.clone()]
    })?)
}

/// As the options of `silence add`.
fn describe(matchers: &Matchers) -> String {
    let pairs = |labels: &Labels| labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
    let options: [(&str, &Vec<String>); 6] = [
        ("incident", &matchers.incidents),
        ("topic", &matchers.topics),
        ("cluster", &matchers.clusters),
        ("namespace", &matchers.namespaces),
        ("label", &pairs(&matchers.labels)),
        ("namespace-label", &pairs(&matchers.namespace_labels)),
    ];
    let each =
        options.iter().flat_map(|(name, values)| values.iter().map(move |value| format!("--{name} {value}")));
    each.collect::<Vec<_>>().join(" ")
}
