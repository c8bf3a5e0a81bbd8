//! `keelwatch send-test`

use anyhow::anyhow;
use clap::Args;
use keelwatch_notify::{TestError, send_test};

use super::options::SourceOptions;
use crate::failure::Failure;
use crate::output::note;

const EXAMPLES: &str = "\
Examples:
  keelwatch send-test oncall --config keelwatch.yaml";

/// Open and resolve a test incident at one receiver; a pager will page
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SendTest {
    /// A name under `notify.receivers`
    receiver: String,
    #[command(flatten)]
    source: SourceOptions,
}

impl SendTest {
    pub async fn run(self) -> Result<(), Failure> {
        let (config, receiver) = (self.source.load()?, self.receiver);
        config.require_receiver(&receiver)?;
        match send_test(&config.notify, &config.file, &receiver, config.cluster_or("test")).await {
            Ok(()) => note(format_args!("`{receiver}` took a test alert and its resolution.")),
            Err(TestError::Settings(mistake)) => return Err(mistake.into()),
            Err(TestError::Undelivered(why)) => {
                return Err(anyhow!("`{receiver}` did not get the test: {why}").into());
            }
        }
        Ok(())
    }
}
