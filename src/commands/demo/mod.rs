//! `keelwatch demo`

mod scenes;
mod serve;

use std::net::SocketAddr;

use clap::Args;
use keelwatch_ingest::Redactor;

use crate::captures::Captures;
use crate::config::Config;
use crate::failure::Failure;
use crate::output::{Format, Output};
use crate::playback::play;

const CAPTURE: &[u8] = include_bytes!("../../../tests/captures/helper-pod-pull/input.jsonl.gz");
const INTRODUCTION: &str = "\
This replays a recording of a real cluster. A registry stops answering, so the storage provisioner's helper pods
cannot start, volumes are not made and pods stay Pending. keelwatch follows it as one incident, to its repair.";
const EXAMPLES: &str = "\
Examples:
  keelwatch demo
  keelwatch demo --output json
  keelwatch demo --serve          the console, with several recorded incidents";

/// Replay a bundled recording of a real incident; needs no cluster
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Demo {
    /// How to print incidents
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// Show recorded incidents in the console, until Ctrl-C
    #[arg(long, conflicts_with = "output")]
    serve: bool,
    /// Where the console listens [default: 127.0.0.1:8440, or any free port if that is taken]
    #[arg(long, requires = "serve", value_name = "IP:PORT")]
    listen: Option<SocketAddr>,
}

impl Demo {
    pub async fn run(self) -> Result<(), Failure> {
        if self.serve {
            return serve::serve(self.listen).await;
        }
        let catalogue = Config::default().catalogue()?;
        let captures =
            Captures::of(vec![("the demo".into(), Box::new(CAPTURE))], "demo", Redactor::default());
        let mut output = Output::new(self.output);
        output.prose(INTRODUCTION)?;
        play(captures, &catalogue, &mut output, None)
    }
}
