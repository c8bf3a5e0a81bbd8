//! `keelwatch replay`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::anyhow;
use clap::Args;
use keelwatch_notify::{Notifier, Settings, Summary};

use super::options::SourceOptions;
use crate::captures::Captures;
use crate::failure::Failure;
use crate::output::{Format, Output, count, note};
use crate::playback::play;

/// How long a failing receiver is retried.
const PATIENCE: Duration = Duration::from_secs(30);
const EXAMPLES: &str = "\
Examples:
  keelwatch replay outage.jsonl.gz
  keelwatch replay outage.jsonl.gz --output json | jq .title
  keelwatch replay outage.jsonl.gz --config keelwatch.yaml --deliver";

/// Show what would have been announced for a capture
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Replay {
    /// Captures of one cluster, plain or gzip, which are merged by time; - is standard input
    #[arg(required = true, value_name = "CAPTURE")]
    captures: Vec<PathBuf>,
    /// How to print incidents
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// Also send the alerts to the configured receivers, and wait until they have gone
    #[arg(long)]
    deliver: bool,
    #[command(flatten)]
    source: SourceOptions,
}

impl Replay {
    pub async fn run(self) -> Result<(), Failure> {
        let config = self.source.load()?;
        let catalogue = config.catalogue()?;
        let captures = Captures::open(&self.captures, &config)?;
        let mut notifier = self.deliver.then(|| remote_notifier(config.notify, &config.file)).transpose()?;
        play(captures, &catalogue, &mut Output::new(self.output), notifier.as_mut())?;
        match notifier {
            Some(mut notifier) => report(&notifier.flush(PATIENCE).await),
            None => Ok(()),
        }
    }
}

/// Terminal receivers are left out: the replay is already on standard output, perhaps as JSON.
fn remote_notifier(mut settings: Settings, file: &str) -> Result<Notifier, Failure> {
    let Settings { receivers, subscriptions, teams, .. } = &mut settings;
    let had_subscriptions = !subscriptions.is_empty();
    receivers.retain(|_, receiver| receiver.terminal.is_none());
    if let Some(teams) = teams {
        teams.receivers.value.retain(|name| receivers.contains_key(&name.value));
    }
    teams.take_if(|teams| teams.receivers.is_empty());
    subscriptions.retain_mut(|subscription| {
        subscription.receivers.value.retain(|name| receivers.contains_key(&name.value));
        !subscription.receivers.is_empty()
    });
    if receivers.is_empty() || (had_subscriptions && subscriptions.is_empty()) {
        return Err(Failure::Unusable(anyhow!(
            "--deliver has nobody to send to; give --config a file whose `notify` section has a subscribed receiver \
             other than the terminal"
        )));
    }
    Ok(Notifier::new(&settings, file)?)
}

fn report(summary: &Summary) -> Result<(), Failure> {
    note(format_args!("Delivered {}.", count(summary.delivered, "message")));
    match summary.failed {
        0 => Ok(()),
        failed => {
            Err(anyhow!("{} could not be delivered; the log above says why", count(failed, "message")).into())
        }
    }
}
