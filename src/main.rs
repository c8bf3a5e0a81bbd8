//! The `keelwatch` binary: command line, configuration, and the wiring between the stages.

mod captures;
mod commands;
mod config;
mod engines;
mod failure;
mod logging;
#[cfg(test)]
mod manual;
mod output;
mod playback;
mod reload;
mod rule_cases;
mod shutdown;
mod stages;
mod telemetry;

use std::process::ExitCode;

use anyhow::Context;

use commands::Cli;
use failure::Failure;

/// With the system's allocator, a large cluster takes a quarter more memory and time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = Cli::from_arguments();
    logging::start();
    run(cli).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

fn run(cli: Cli) -> Result<(), Failure> {
    shutdown::prepare()?;
    let runtime = tokio::runtime::Runtime::new().context("cannot start the runtime")?;
    let result = runtime.block_on(cli.run());
    // A thread that is blocked on a pipe or a name lookup must not hold up the exit.
    runtime.shutdown_background();
    result
}
