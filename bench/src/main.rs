//! The benchmark. `load` generates the inputs, `job` times commands on them, and `measures` makes the rows.

mod api_server;
mod broker;
mod correlator;
mod job;
mod load;
mod measures;
mod peers;
mod process;
mod scanner;
mod stages;
mod table;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand};

use crate::measures::MEASURES;

/// The program's own, for the stages that run in this one.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measure keelwatch on generated loads
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    part: Option<Part>,
    /// What to measure; the default is everything
    #[arg(value_name = "MEASURE", value_parser = PossibleValuesParser::new(MEASURES.iter().map(|it| it.0)))]
    measures: Vec<String>,
    /// Leave the generated inputs in this folder, to profile with
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

/// A stage of keelwatch that has no command of its own, as a process to be timed.
#[derive(Subcommand)]
enum Part {
    /// Redact and scan a file of log lines, and print those that a rule reads
    Scan { lines: PathBuf, rules: Vec<PathBuf> },
    /// Correlate files of signals, and print the incidents and what they cost
    Correlate(correlator::Correlate),
}

#[derive(Args)]
pub struct Options {
    /// The program to measure
    #[arg(long, default_value = "keelwatch")]
    pub keelwatch: PathBuf,
    /// How often each command runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    pub runs: u16,
    /// Log lines in the load; the slow peers get one in 200
    #[arg(long, default_value_t = 4_000_000, value_parser = clap::value_parser!(u32).range(200_000..))]
    pub lines: u32,
    /// Decides the load
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

pub struct Bench {
    pub options: Options,
    folder: PathBuf,
}

impl Bench {
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

fn main() -> Result<()> {
    let Arguments { part, measures, keep, options } = Arguments::parse();
    match part {
        Some(Part::Scan { lines, rules }) => return scanner::scan(&lines, &rules),
        Some(Part::Correlate(part)) => return part.run(),
        None => {}
    }
    let scratch = tempfile::tempdir()?;
    let bench = Bench { options, folder: keep.unwrap_or_else(|| scratch.path().to_owned()) };
    fs::create_dir_all(&bench.folder)?;
    println!("{}", table::head(&bench.options)?);
    for (name, measure) in MEASURES {
        if measures.is_empty() || measures.iter().any(|wanted| wanted == name) {
            let rows = measure(&bench).with_context(|| format!("cannot measure `{name}`"))?;
            rows.iter().for_each(|row| println!("{row}"));
        }
    }
    Ok(())
}
