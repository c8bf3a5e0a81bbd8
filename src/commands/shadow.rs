//! `keelwatch shadow`

use clap::Args;

use super::options::{ConfigOption, OutputOption};
use super::remote::Remote;
use crate::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  keelwatch shadow --config keelwatch.yaml
  keelwatch shadow --config keelwatch.yaml --output json";

/// Report what shadow mode would have sent, by signature and receiver
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Shadow {
    #[command(flatten)]
    output: OutputOption,
    #[command(flatten)]
    config: ConfigOption,
}

impl Shadow {
    pub async fn run(self) -> Result<(), Failure> {
        let config = self.config.load()?;
        let rows = Remote::open(&config).await?.stored().await?.shadow();
        let none = match config.notify.shadow {
            true => "Nothing would have been sent so far.",
            false => "There is no report; `notify.shadow: true` begins one.",
        };
        let headings = ["SIGNATURE", "RECEIVER", "INCIDENTS", "MESSAGES", "SUMMARISED", "SINCE"];
        Ok(self.output.open().list(&rows, none, headings, |row| {
            let [incidents, messages, summarised] =
                [row.incidents, row.messages, row.summarised].map(|number| number.to_string());
            let since = format!("{:.0}", row.since);
            [row.signature.clone(), row.receiver.clone(), incidents, messages, summarised, since]
        })?)
    }
}
