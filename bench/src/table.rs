//! The results, in Markdown.

use std::{fmt, fs, thread};

use anyhow::Result;

use crate::Options;

pub struct Row {
    pub measure: String,
    /// What `figure` was worked out from.
    pub detail: String,
    pub figure: f64,
    pub unit: &'static str,
    pub target: Target,
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { measure, detail, figure, unit, target } = self;
        let (bound, limit, met) = match target {
            Target::AtLeast(limit) => ("at least", limit, figure >= limit),
            Target::AtMost(limit) => ("at most", limit, figure <= limit),
        };
        let (decimals, verdict) = (usize::from(*figure < 20.0), if met { "" } else { ": **missed**" });
        write!(f, "| {measure} | {detail} | {figure:.decimals$}{unit} | {bound} {limit}{unit}{verdict} |")
    }
}

pub fn head(options: &Options) -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let load = fs::read_to_string("/proc/loadavg")?;
    Ok(format!(
        "{}, {} cores, load average {}. Medians of {} runs, seed {}.\n\n\
         | Measure | Measured | Result | Target |\n| --- | --- | --- | --- |",
        model.map_or("Unknown processor", |(_, name)| name),
        thread::available_parallelism()?,
        load.split(' ').next().unwrap_or_default(),
        options.runs,
        options.seed,
    ))
}

/// To three figures, with thousands set apart.
pub fn rounded(number: f64) -> String {
    let step = 10_f64.powf((number.log10().floor() - 2.0).max(0.0));
    let mut digits = format!("{:.0}", (number / step).round() * step);
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}
