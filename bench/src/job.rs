//! Timing commands. A run counts only if it found what was planted.

use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// Bash reports times to the millisecond, and GNU time the peak memory.
const TIMED: &str = r#"TIMEFORMAT='%3R %3U %3S'; time /usr/bin/time --format %M "$@""#;

/// Judges a command's standard output.
pub type Check = Box<dyn Fn(&str) -> Result<()>>;

pub struct Job {
    command: Vec<OsString>,
    check: Check,
}

/// Times are in seconds, from the start of the process to its end.
pub struct Cost {
    pub wall: f64,
    /// User and system time, of all threads.
    pub cpu: f64,
    pub peak_mib: f64,
}

impl Cost {
    /// Of each figure by itself.
    pub fn median(costs: &[Self]) -> Self {
        let median = |figure: fn(&Self) -> f64| {
            let mut all: Vec<f64> = costs.iter().map(figure).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2]
        };
        Self { wall: median(|it| it.wall), cpu: median(|it| it.cpu), peak_mib: median(|it| it.peak_mib) }
    }
}

impl Job {
    pub fn new(command: &[&dyn AsRef<OsStr>], check: Check) -> Self {
        Self { command: command.iter().map(|word| word.as_ref().to_owned()).collect(), check }
    }

    fn run(&self) -> Result<Cost> {
        let mut bash = Command::new("bash");
        bash.args(["-c", TIMED, "bench"]).args(&self.command).env("LC_ALL", "C").stdin(Stdio::null());
        let output = bash.output()?;
        let report = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{}: {report}", output.status);
        (self.check)(&String::from_utf8_lossy(&output.stdout))?;
        let figures: Vec<f64> = report.split_whitespace().rev().map_while(|word| word.parse().ok()).collect();
        let [system, user, wall, peak_kib, ..] = figures[..] else { bail!("no times in: {report}") };
        Ok(Cost { wall, cpu: user + system, peak_mib: peak_kib / 1024.0 })
    }
}

/// The jobs take turns, so that a change in the machine's speed touches all of them alike.
pub fn medians<const N: usize>(runs: u16, jobs: [Job; N]) -> Result<[Cost; N]> {
    let mut costs = [const { Vec::new() }; N];
    for _ in 0..runs {
        for (job, costs) in jobs.iter().zip(&mut costs) {
            costs.push(job.run().with_context(|| job.command.join(" ".as_ref()).display().to_string())?);
        }
    }
    Ok(costs.map(|costs| Cost::median(&costs)))
}
