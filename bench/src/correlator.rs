//! The correlator's stage without the bus, as a process that times itself.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use keelwatch_correlate::Engine;
use keelwatch_model::{Change, Incident, Signal, StoredState, wire};
use serde::{Deserialize, Serialize};

use crate::load::cluster::NAME;
use crate::scanner;

/// The most that the bus hands over between two commits.
const BATCH: usize = 500;

#[derive(Args)]
pub struct Correlate {
    /// Restore the state from this changelog first
    #[arg(long)]
    state: Option<PathBuf>,
    /// Write the changelog here
    #[arg(long)]
    changes: Option<PathBuf>,
    /// Only decode the signals
    #[arg(long)]
    decode: bool,
    /// Files with one signal a line. The last is timed
    #[arg(required = true)]
    signals: Vec<PathBuf>,
}

/// Times are in seconds, and those of the CPU leave out reading the file.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    /// From the start until the timed file's turn.
    pub prepared: f64,
    pub signals: usize,
    pub cpu: f64,
    /// Until the last incident opened, reading included.
    pub cpu_to_open: f64,
    pub peak_mib: f64,
    pub incidents: Vec<Incident>,
}

impl Correlate {
    pub fn run(&self) -> Result<()> {
        let began = Instant::now();
        let catalogue = Arc::new(scanner::catalogue(&[])?);
        let mut engine = match &self.state {
            // The bus reads on a thread of its own, whose freed memory the engine cannot use.
            Some(path) => {
                let read = std::thread::scope(|scope| scope.spawn(|| read_state(path)).join());
                Engine::restore(catalogue, NAME, read.map_err(|_| anyhow!("reading the state panicked"))??)?
            }
            None => Engine::new(catalogue, NAME),
        };
        let mut changes = self.changes.as_ref().map(File::create).transpose()?.map(BufWriter::new);
        let mut report = Report::default();
        for path in &self.signals {
            report.prepared = began.elapsed().as_secs_f64();
            let start = cpu()?;
            report.signals = batches(path, |records| {
                let signals =
                    records.iter().map(|it| wire::decode(it)).collect::<Result<Vec<Signal>, _>>()?;
                if self.decode {
                    std::hint::black_box(signals);
                    return Ok(());
                }
                for incident in signals.into_iter().flat_map(|signal| engine.handle(&signal)) {
                    if incident.change == Change::Opened {
                        report.cpu_to_open = cpu()? - start;
                    }
                    report.incidents.push(incident);
                }
                commit(&mut engine, &mut changes)
            })?;
            report.cpu = cpu()? - start;
        }
        let start = cpu()?;
        self.signals.last().map(|path| batches(path, |_| Ok(()))).transpose()?;
        report.cpu -= cpu()? - start;
        changes.as_mut().map(Write::flush).transpose()?;
        let hits = engine.take_limit_hits();
        // An incident follows only so many of the workloads that it affects.
        ensure!(hits.iter().all(|(table, _)| *table == "incidents"), "limits were reached: {hits:?}");
        report.peak_mib = peak_mib()?;
        println!("{}", serde_json::to_string(&report)?);
        // Taking a large state apart is slow, and nothing that the service does.
        std::mem::forget(engine);
        Ok(())
    }
}

/// Gives the number of lines.
fn batches(path: &Path, mut take: impl FnMut(&[Vec<u8>]) -> Result<()>) -> Result<usize> {
    let mut input = BufReader::with_capacity(64 << 10, File::open(path)?);
    let (mut records, mut total) = (vec![Vec::new(); BATCH], 0);
    loop {
        let mut count = 0;
        for record in &mut records {
            record.clear();
            count += usize::from(input.read_until(b'\n', record)? > 0);
        }
        if count == 0 {
            return Ok(total);
        }
        take(&records[..count])?;
        total += count;
    }
}

/// A line of the changelog is a key as the service stores it, a tab, and a value unless it is removed.
fn commit(engine: &mut Engine, changelog: &mut Option<BufWriter<File>>) -> Result<()> {
    for change in engine.take_changes() {
        let key = std::hint::black_box(serde_json::to_string(&(NAME, &change.key))?);
        if let Some(file) = changelog {
            let value = change.value.as_deref().unwrap_or_default();
            [key.as_bytes(), b"\t", value, b"\n"].into_iter().try_for_each(|part| file.write_all(part))?;
        }
    }
    Ok(())
}

fn read_state(path: &Path) -> Result<impl Iterator<Item = (String, Vec<u8>)> + use<>> {
    let mut entries = StoredState::default();
    for line in BufReader::with_capacity(64 << 10, File::open(path)?).lines() {
        let line = line?;
        let (key, value) = line.split_once('\t').context("a line of the state has no tab")?;
        entries.insert(key.to_owned(), value.as_bytes());
    }
    let own = |key: String| serde_json::from_str(&key).map_or(key, |(_, own): (String, String)| own);
    Ok(entries.into_iter().map(move |(key, value)| (own(key), value)))
}

/// Of this thread, to the kernel's tick.
fn cpu() -> Result<f64> {
    let figures = fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(figures.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
}

fn peak_mib() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak memory")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
