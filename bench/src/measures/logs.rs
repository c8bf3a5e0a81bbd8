//! Reading log lines: the scanner alone, and `keelwatch replay`.

use std::env::current_exe;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::job::{Cost, Job, medians};
use crate::load::{capture, faults, lines, rules};
use crate::table::{Row, Target, rounded};
use crate::{Bench, peers};

/// The slow peers would take minutes for the whole load.
const SLOW_SHARE: u32 = 200;
const USER_RULES: usize = 1000;

pub fn beside_ripgrep(bench: &Bench) -> Result<Vec<Row>> {
    let count = bench.options.lines;
    let file = plain(bench, count)?;
    let rules = bench.write("rules.yaml", &rules::file(bench.options.seed, USER_RULES))?;
    let more = Job::new(&[&current_exe()?, &"scan", &file, &rules], rules::fired());
    let [ours, ripgrep, more] =
        medians(bench.options.runs, [scan(&file)?, peers::ripgrep(bench, &file)?, more])?;
    Ok(vec![
        against("Scanning, against ripgrep", rate(count, &ours), rate(count, &ripgrep), 0.5),
        Row {
            measure: "Scanning with 1,000 more rules, CPU".to_owned(),
            detail: format!("{} lines per CPU-second", rounded(rate(count, &more))),
            figure: more.cpu / ours.cpu,
            unit: "×",
            target: Target::AtMost(2.0),
        },
    ])
}

pub fn beside_alerters(bench: &Bench) -> Result<Vec<Row>> {
    let (count, few) = (bench.options.lines, bench.options.lines / SLOW_SHARE);
    let (file, short) = (plain(bench, count)?, plain(bench, few)?);
    let jobs =
        [scan(&file)?, replay(bench, count)?, peers::mtail(bench, &short)?, peers::sec(bench, &short)?];
    let [scan, replay, mtail, sec] = medians(bench.options.runs, jobs)?;
    Ok(vec![
        against("Scanning, against mtail", rate(count, &scan), rate(few, &mtail), 20.0),
        against("Scanning, against sec", rate(count, &scan), rate(few, &sec), 20.0),
        against("`replay`, against mtail", rate(count, &replay), rate(few, &mtail), 10.0),
    ])
}

pub fn growth(bench: &Bench) -> Result<Vec<Row>> {
    let count = bench.options.lines;
    let [short, long] = medians(bench.options.runs, [replay(bench, count / 10)?, replay(bench, count)?])?;
    Ok(vec![
        Row {
            measure: "`replay`, ten times the lines, CPU".to_owned(),
            detail: format!("{:.2} s against {:.2} s", long.cpu, short.cpu),
            figure: long.cpu / short.cpu,
            unit: "×",
            target: Target::AtMost(11.0),
        },
        Row {
            measure: "`replay`, ten times the lines, memory".to_owned(),
            detail: format!("{:.0} MiB against {:.0} MiB", long.peak_mib, short.peak_mib),
            figure: long.peak_mib / short.peak_mib,
            unit: "×",
            target: Target::AtMost(1.2),
        },
    ])
}

pub fn plain(bench: &Bench, count: u32) -> Result<PathBuf> {
    let text: String = lines::generate(bench.options.seed, count).map(|line| line.text + "\n").collect();
    bench.write(&format!("lines-{count}.log"), &text)
}

fn scan(file: &Path) -> Result<Job> {
    Ok(Job::new(&[&current_exe()?, &"scan", &file], faults::named()))
}

fn replay(bench: &Bench, count: u32) -> Result<Job> {
    let file =
        bench.write(&format!("capture-{count}.jsonl"), &capture::generate(bench.options.seed, count))?;
    let check = faults::diagnosed(&faults::FAULTS);
    Ok(Job::new(&[&bench.options.keelwatch, &"replay", &"-o", &"json", &file], check))
}

pub fn rate(lines: u32, cost: &Cost) -> f64 {
    f64::from(lines) / cost.cpu
}

pub fn against(measure: &str, ours: f64, theirs: f64, least: f64) -> Row {
    Row {
        measure: measure.to_owned(),
        detail: format!("{} against {} lines per CPU-second", rounded(ours), rounded(theirs)),
        figure: ours / theirs,
        unit: "×",
        target: Target::AtLeast(least),
    }
}
