//! The command line. Each command has a file, with its options and what it does.

mod ack;
mod completions;
mod config;
mod correlate;
mod demo;
pub mod examples;
mod explain;
mod failed;
mod incidents;
mod ingest;
mod notify;
mod on_call;
mod options;
mod record;
mod remote;
mod replay;
mod route;
mod rules;
mod run;
mod send_test;
mod shadow;
mod silence;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::failure::Failure;

const AFTER_HELP: &str = "\
Examples:
  keelwatch demo       see an alert, with no cluster
  keelwatch explain    what is wrong in the current cluster now
  keelwatch run        watch it, with alerts on the terminal

Logs go to standard error; KEELWATCH_LOG=keelwatch=debug shows more, and KEELWATCH_LOG_FORMAT=json gives JSON.
Exit status: 0 whether or not incidents were found, 2 for unusable input or configuration, 1 for other failures.";

/// One alert per root cause, from Kubernetes events, object status and logs
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Run(run::Run),
    Ingest(ingest::Ingest),
    Correlate(correlate::Correlate),
    Notify(notify::Notify),
    Record(record::Record),
    Replay(replay::Replay),
    Explain(explain::Explain),
    Rules(rules::Rules),
    Config(config::Configuration),
    Route(route::Route),
    SendTest(send_test::SendTest),
    Incidents(incidents::Incidents),
    Ack(ack::Ack),
    Silence(silence::Silences),
    Failed(failed::Failed),
    Shadow(shadow::Shadow),
    Completions(completions::Completions),
}

impl Cli {
    pub fn definition() -> clap::Command {
        examples::hand_down(Self::command(), "keelwatch")
    }

    /// Exits if the process's arguments are wrong, or ask for help.
    pub fn from_arguments() -> Self {
        let matches = Self::definition().get_matches_from(explain::arguments());
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub async fn run(self) -> Result<(), Failure> {
        match self.command {
            Command::Demo(command) => command.run().await,
            Command::Run(command) => command.run().await,
            Command::Ingest(command) => command.run().await,
            Command::Correlate(command) => command.run().await,
            Command::Notify(command) => command.run().await,
            Command::Record(command) => command.run().await,
            Command::Replay(command) => command.run().await,
            Command::Explain(command) => command.run().await,
            Command::Rules(command) => command.run(),
            Command::Config(command) => command.run().await,
            Command::Route(command) => command.run().await,
            Command::SendTest(command) => command.run().await,
            Command::Incidents(command) => command.run().await,
            Command::Ack(command) => command.run().await,
            Command::Silence(command) => command.run().await,
            Command::Failed(command) => command.run().await,
            Command::Shadow(command) => command.run().await,
            Command::Completions(command) => command.run(),
        }
    }
}
