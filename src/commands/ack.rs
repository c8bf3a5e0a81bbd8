//! `keelwatch ack`

use clap::Args;
use keelwatch_console::api::{Acknowledge, Summary};

use super::on_call::{Reach, report};
use super::remote::Author;
use crate::failure::Failure;

const EXAMPLES: &str = "\
Examples:
  keelwatch ack 3f2a9c1e7b5d4a60
  keelwatch ack 3f2a9c1e7b5d4a60 --by night-shift --console https://keelwatch.example.com";

/// Say that you are working on an incident; it holds until the incident escalates
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Ack {
    /// The incident's id, which every alert shows
    id: String,
    #[command(flatten)]
    author: Author,
    #[command(flatten)]
    reach: Reach,
}

impl Ack {
    pub async fn run(self) -> Result<(), Failure> {
        let asked = Acknowledge { by: self.author.by.clone(), escalation: None };
        let receipt = self.reach.open().await?.acknowledge(&self.id, asked).await?;
        let Summary { id, title, acknowledged, .. } = &receipt.result;
        let done = match acknowledged.as_ref().filter(|first| first.by != self.author.by.trim()) {
            Some(first) => format!("{} has already acknowledged {id}: {title}", first.by),
            None => format!("Acknowledged {id}: {title}"),
        };
        report(&receipt, &done);
        Ok(())
    }
}
