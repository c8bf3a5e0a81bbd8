//! The correlator on a simulated cluster: its rate, its memory, and how both grow.

use std::collections::{BTreeMap, HashMap};
use std::env::current_exe;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use keelwatch_model::{Change, Incident};

use crate::Bench;
use crate::correlator::Report;
use crate::load::cluster::Cluster;
use crate::load::cluster::trouble::{Cause, STORM_SECONDS};
use crate::table::{Row, Target, rounded};

const PODS: usize = 150_000;
const FAILING: usize = 10_000;
/// Deleted pods are remembered for half an hour, so only then is the state at its full size.
const FILLING_SECONDS: u64 = 32 * 60;
/// Long enough for each Service to be examined once.
const WARMING_SECONDS: u64 = 61;
const TIMED_SECONDS: u64 = 5 * 60;
const WEEK_SECONDS: u64 = 7 * 24 * 3600;
const MOST_MIB: f64 = 512.0;

type Storm = fn(&mut Cluster, usize) -> Vec<Cause>;

const STORMS: [(&str, Storm); 4] = [
    ("registry", Cluster::lose_registry),
    ("server", Cluster::lose_server),
    ("nodes", Cluster::lose_nodes),
    ("capacity", Cluster::overcrowd),
];

/// A run of the correlator, and what it must find.
struct Trial {
    arguments: Vec<OsString>,
    planted: Vec<Cause>,
}

/// A cluster that has been watched for long, with three faults open.
struct Watched {
    cluster: Cluster,
    name: String,
    /// Of watching it from the start.
    report: Report,
    state: PathBuf,
    /// What comes right after the state.
    warming: PathBuf,
}

pub fn large(bench: &Bench) -> Result<Vec<Row>> {
    let watched = Watched::new(bench, PODS, PODS)?;
    let (ours, file) = watched.then(bench, "traffic", TIMED_SECONDS, |it| it.plant_another(TIMED_SECONDS))?;
    let decoding = Trial { arguments: vec!["--decode".into(), file.into()], planted: Vec::new() };
    let [ours, decoding] = medians(bench, [ours, decoding])?;
    let stored = fs::metadata(&watched.state)?.len() >> 20;
    let mut rows = vec![
        Row {
            measure: "Correlator, against merely decoding".to_owned(),
            detail: format!(
                "{} against {} signals per CPU-second",
                rounded(rate(&ours)),
                rounded(rate(&decoding))
            ),
            figure: rate(&ours) / rate(&decoding) * 100.0,
            unit: "%",
            target: Target::AtLeast(33.4),
        },
        Row {
            measure: "Correlator, 150,000 pods, restoring".to_owned(),
            detail: format!("{stored} MiB of state, and the next minute's signals"),
            figure: ours.prepared,
            unit: " s",
            target: Target::AtMost(10.0),
        },
    ];
    let mut stormy = 0_f64;
    for (name, storm) in STORMS {
        let [report] = medians(
            bench,
            [watched.then(bench, name, STORM_SECONDS, |it| storm(it.hold_still(), FAILING))?.0],
        )?;
        stormy = stormy.max(report.peak_mib);
        rows.push(Row {
            measure: format!("10,000 pods lose their {name}, CPU until the one incident"),
            detail: format!(
                "{:.1} s for all {} signals of {STORM_SECONDS} s; {:.0} MiB",
                report.cpu,
                rounded(report.signals as f64),
                report.peak_mib
            ),
            figure: report.cpu_to_open,
            unit: " s",
            target: Target::AtMost(5.0),
        });
    }
    let (running, restoring) = (watched.report.peak_mib, ours.peak_mib);
    rows.push(Row {
        measure: "Correlator, 150,000 pods, peak memory".to_owned(),
        detail: format!("{running:.0} MiB from the start, {restoring:.0} restored, {stormy:.0} in a storm"),
        figure: running.max(restoring).max(stormy),
        unit: " MiB",
        target: Target::AtMost(MOST_MIB),
    });
    Ok(rows)
}

pub fn one_signal(bench: &Bench) -> Result<Vec<Row>> {
    let trial = |pods: usize, lively: usize| -> Result<Trial> {
        let seconds = TIMED_SECONDS * (PODS / lively).min(10) as u64;
        Ok(Watched::new(bench, pods, lively)?
            .then(bench, "traffic", seconds, |it| it.plant_another(seconds))?
            .0)
    };
    let trials = [
        trial(PODS, PODS)?,
        trial(PODS / 100, PODS / 100)?,
        trial(PODS, PODS / 10)?,
        trial(PODS / 10, PODS / 10)?,
    ];
    let [large, small, calm, busy] = medians(bench, trials)?;
    let row = |measure: &str, large: &Report, small: &Report| Row {
        measure: measure.to_owned(),
        detail: format!("{:.1} µs against {:.1} µs", 1e6 / rate(large), 1e6 / rate(small)),
        figure: rate(small) / rate(large),
        unit: "×",
        target: Target::AtMost(1.2),
    };
    Ok(vec![
        row("One signal, at 150,000 pods against 1,500", &large, &small),
        row("One signal, at 150,000 pods against 15,000 with the same traffic", &calm, &busy),
    ])
}

pub fn week(bench: &Bench) -> Result<Vec<Row>> {
    const PODS: usize = 600;
    let trial = |seconds: u64| -> Result<Trial> {
        let mut cluster = Cluster::new(bench.options.seed, PODS, PODS)?;
        let planted = cluster.plant_lasting(seconds);
        Ok(Trial {
            arguments: vec![record(bench, &format!("churn-{seconds}"), &mut cluster, seconds)?.into()],
            planted,
        })
    };
    let [short, long] = medians(bench, [trial(WEEK_SECONDS / 10)?, trial(WEEK_SECONDS)?])?;
    Ok(vec![
        Row {
            measure: "Correlator, a week of churn against a tenth of it, CPU".to_owned(),
            detail: format!(
                "{:.1} s against {:.1} s, {} signals",
                long.cpu,
                short.cpu,
                rounded(long.signals as f64)
            ),
            figure: long.cpu / short.cpu,
            unit: "×",
            target: Target::AtMost(11.0),
        },
        Row {
            measure: "Correlator, a week of churn against a tenth of it, memory".to_owned(),
            detail: format!("{:.1} MiB against {:.1} MiB", long.peak_mib, short.peak_mib),
            figure: long.peak_mib / short.peak_mib,
            unit: "×",
            target: Target::AtMost(1.2),
        },
    ])
}

impl Watched {
    fn new(bench: &Bench, pods: usize, lively: usize) -> Result<Self> {
        let (name, mut cluster) =
            (format!("cluster-{pods}-{lively}"), Cluster::new(bench.options.seed, pods, lively)?);
        let planted = cluster.plant_lasting(FILLING_SECONDS + WARMING_SECONDS + 10 * TIMED_SECONDS);
        let signals = record(bench, &format!("{name}-start"), &mut cluster, FILLING_SECONDS)?;
        let (changes, state) = (signals.with_extension("changes"), signals.with_extension("state"));
        let report =
            Trial { arguments: vec!["--changes".into(), changes.clone().into(), signals.into()], planted }
                .run()?;
        compact(&changes, &state)?;
        fs::remove_file(changes)?;
        let warming = record(bench, &format!("{name}-warming"), &mut cluster, WARMING_SECONDS)?;
        Ok(Self { cluster, name, report, state, warming })
    }

    /// Restoring, and then the seconds that follow `plant`, whose file is given too.
    fn then(
        &self,
        bench: &Bench,
        name: &str,
        seconds: u64,
        plant: impl Fn(&mut Cluster) -> Vec<Cause>,
    ) -> Result<(Trial, PathBuf)> {
        let mut cluster = self.cluster.clone();
        let planted = plant(&mut cluster);
        let file = record(bench, &format!("{}-{name}", self.name), &mut cluster, seconds)?;
        let arguments = [Path::new("--state"), &self.state, &self.warming, &file].map(OsString::from).into();
        Ok((Trial { arguments, planted }, file))
    }
}

impl Trial {
    fn run(&self) -> Result<Report> {
        let output = Command::new(current_exe()?).arg("correlate").args(&self.arguments).output()?;
        ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        let report: Report = serde_json::from_slice(&output.stdout)?;
        // An incident that opened is judged by its last cause, and one that was merged away still counts.
        let mut opened: BTreeMap<&str, &Incident> = BTreeMap::new();
        for it in &report.incidents {
            ensure!(it.change != Change::Resolved, "`{}` resolved, and no fault has ended", it.title);
            if it.change == Change::Opened || opened.contains_key(it.id.as_str()) {
                opened.insert(&it.id, it);
            }
        }
        let found: Vec<_> =
            opened.values().map(|it| (&*it.cause.signature, &*it.cause.object.name)).collect();
        let is_found =
            |cause: &Cause| found.iter().any(|it| it.0 == cause.0 && cause.1.is_none_or(|name| name == it.1));
        let (planted, run) = (&self.planted, self.arguments.last());
        ensure!(
            found.len() == planted.len() && planted.iter().all(is_found),
            "{run:?} gave {found:?}, not {planted:?}"
        );
        Ok(report)
    }
}

/// The trials take turns, so that a change in the machine's speed touches all of them alike.
fn medians<const N: usize>(bench: &Bench, trials: [Trial; N]) -> Result<[Report; N]> {
    let mut reports = [const { Vec::new() }; N];
    for _ in 0..bench.options.runs {
        for (trial, reports) in trials.iter().zip(&mut reports) {
            reports.push(trial.run()?);
        }
    }
    Ok(reports.map(|reports| {
        let median = |figure: fn(&Report) -> f64| {
            let mut all: Vec<f64> = reports.iter().map(figure).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2]
        };
        Report {
            prepared: median(|it| it.prepared),
            signals: reports[0].signals,
            cpu: median(|it| it.cpu),
            cpu_to_open: median(|it| it.cpu_to_open),
            peak_mib: median(|it| it.peak_mib),
            incidents: Vec::new(),
        }
    }))
}

fn rate(report: &Report) -> f64 {
    report.signals as f64 / report.cpu
}

fn record(bench: &Bench, name: &str, cluster: &mut Cluster, seconds: u64) -> Result<PathBuf> {
    let path = bench.write(&format!("{name}.signals"), "")?;
    let mut file = BufWriter::with_capacity(1 << 20, File::create(&path)?);
    cluster.run(seconds, &mut file)?;
    file.flush()?;
    Ok(path)
}

/// Keeps each key's last value, in the order of writing, as a broker does.
fn compact(changes: &Path, state: &Path) -> Result<()> {
    let mut last: HashMap<String, (usize, String)> = HashMap::new();
    for (offset, line) in BufReader::new(File::open(changes)?).lines().enumerate() {
        let line = line?;
        match line.split_once('\t').context("a line of the changelog has no tab")? {
            (key, "") => last.remove(key),
            (key, _) => last.insert(key.to_owned(), (offset, line)),
        };
    }
    let mut file = BufWriter::new(File::create(state)?);
    last.into_values().collect::<BTreeMap<_, _>>().values().try_for_each(|line| writeln!(file, "{line}"))?;
    Ok(file.flush()?)
}
