//! The program behind `tests/fault-run`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use clap::Parser;
use keelwatch_faultrun::{Plan, Setup};
use tokio::signal::unix::{SignalKind, signal};

/// Run keelwatch under kills, stops and outages, and check that nothing is lost or repeated
#[derive(Parser)]
#[command(name = "tests/fault-run")]
struct Options {
    /// The seed of an earlier run, for the same stream and the same order of faults
    #[arg(long)]
    seed: Option<u64>,
    /// A handful of each fault, and no limit on failover
    #[arg(long)]
    short: bool,
    /// The binary to test
    #[arg(long)]
    keelwatch: PathBuf,
    /// An empty folder for the broker, the configurations and the logs
    #[arg(long)]
    folder: PathBuf,
}

#[tokio::main]
async fn main() -> ExitCode {
    run(Options::parse()).await.unwrap_or_else(|error| {
        eprintln!("the fault run FAILED: {error:#}");
        ExitCode::FAILURE
    })
}

async fn run(Options { seed, short, keelwatch, folder }: Options) -> anyhow::Result<ExitCode> {
    let plan = if short { Plan::SHORT } else { Plan::FULL };
    let setup = Setup { plan, seed: seed.unwrap_or_else(Setup::any_seed), keelwatch, folder };
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let report = tokio::select! {
        report = keelwatch_faultrun::run(&setup) => report?,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    };
    println!("{report}");
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
