//! What happens to a log line between its source and the correlator, without the bus.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use keelwatch_correlate::{Catalogue, RuleFile, Settings};
use keelwatch_ingest::{KeyBlock, Redactor};
use keelwatch_model::{Body, ContainerRun, Lines, LogBatch, LogOrigin, Timestamp};

const BATCH_LINES: usize = 500;
const BATCH_BYTES: usize = 128 << 10;

pub fn catalogue(rules: &[PathBuf]) -> Result<Catalogue> {
    let read =
        |path: &PathBuf| Ok(RuleFile { name: path.display().to_string(), text: fs::read_to_string(path)? });
    let files = rules.iter().map(read).collect::<Result<Vec<_>>>()?;
    Ok(Catalogue::load(&Settings::default(), "", &files)?)
}

pub fn scan(lines: &Path, rules: &[PathBuf]) -> Result<()> {
    let (catalogue, redactor, mut block) = (catalogue(rules)?, Redactor::default(), KeyBlock::default());
    let [namespace, pod, container] = ["shop", "web-1", "app"].map(str::to_owned);
    let origin = LogOrigin::Container(ContainerRun { namespace, pod, uid: None, container, restart: 0 });
    let mut batch = LogBatch { cluster: "bench".to_owned(), origin, lines: Lines::default() };
    let mut input = BufReader::with_capacity(64 << 10, File::open(lines)?);
    let mut output = BufWriter::new(io::stdout().lock());
    let mut line = String::new();
    loop {
        batch.lines = Lines::default();
        batch.lines.reserve(BATCH_BYTES);
        while batch.lines.len() < BATCH_LINES && input.read_line(&mut line)? > 0 {
            let text = redactor.cleaned_line(line.trim_end_matches('\n'), &mut block);
            batch.lines.push(Timestamp::UNIX_EPOCH, &text);
            line.clear();
        }
        if batch.lines.is_empty() {
            return Ok(output.flush()?);
        }
        for signal in catalogue.scan(&batch) {
            if let Body::Finding(finding) = signal.body {
                writeln!(output, "{} {}", finding.rule, finding.line.text)?;
            }
        }
    }
}
