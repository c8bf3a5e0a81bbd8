//! Opening the captures that a command was given, and reporting what is wrong in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use keelwatch_ingest::Redactor;
use keelwatch_ingest::capture::{Problem, Reader};
use keelwatch_model::Record;

use crate::config::Config;
use crate::failure::Failure;
use crate::output::{count, note};

/// Past this many, bad lines are only counted.
const MOST_REPORTED: usize = 100;
const STANDARD_INPUT: &str = "-";

type Input = Box<dyn Read + Send>;

/// The records of one or more captures, merged by time. Bad lines are reported and skipped.
pub struct Captures {
    reader: Reader<Input>,
    names: String,
    records: usize,
    problems: usize,
    /// A misdated line is a problem, but is kept.
    skipped: usize,
}

impl Captures {
    pub fn open(paths: &[PathBuf], config: &Config) -> Result<Self, Failure> {
        if paths.iter().filter(|path| is_standard_input(path)).count() > 1 {
            return Err(Failure::Unusable(anyhow!("standard input can be read only once; give `-` once")));
        }
        let inputs =
            paths.iter().map(|path| open(path)).collect::<Result<_, _>>().map_err(Failure::Unusable)?;
        Ok(Self::of(inputs, config.cluster_or("capture"), config.ingest.redactor()))
    }

    /// Each input comes with the name that messages call it.
    pub fn of(inputs: Vec<(String, Input)>, cluster: &str, redactor: Redactor) -> Self {
        let names = inputs.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        Self { reader: Reader::merge(cluster, redactor, inputs), names, records: 0, problems: 0, skipped: 0 }
    }

    /// How many records were read. It is an error if there were none.
    pub fn finish(self) -> Result<usize, Failure> {
        if self.problems > MOST_REPORTED {
            for (done, lines) in [("redated", self.problems - self.skipped), ("skipped", self.skipped)] {
                if lines > 0 {
                    note(format_args!("warning: {done} {} in all", count(lines, "line")));
                }
            }
        }
        match self.records {
            0 => Err(Failure::Unusable(nothing_usable(&self.names))),
            records => Ok(records),
        }
    }
}

impl Iterator for Captures {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        loop {
            match self.reader.next()? {
                Ok(record) => {
                    self.records += 1;
                    return Some(record);
                }
                Err(error) => {
                    self.problems += 1;
                    self.skipped += usize::from(!matches!(error.problem, Problem::Misdated { .. }));
                    if self.problems <= MOST_REPORTED {
                        note(format_args!("warning: {error}"));
                    }
                }
            }
        }
    }
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == STANDARD_INPUT
}

fn open(path: &Path) -> anyhow::Result<(String, Input)> {
    if is_standard_input(path) {
        return Ok(("standard input".into(), Box::new(io::stdin())));
    }
    let name = path.display().to_string();
    if path.is_dir() {
        bail!("{name} is a folder; name the capture files in it");
    }
    let open = || File::open(path).with_context(|| format!("cannot open {name}"));
    // A pipe cannot be read twice, so it is judged only once it has ended.
    if path.is_file() {
        find_a_record(&name, open()?)?;
    }
    let file = open()?;
    Ok((name, Box::new(file)))
}

/// Refuses a file that is no capture before anything is printed or sent, with one message in place of one
/// for each of its lines.
fn find_a_record(name: &str, file: File) -> anyhow::Result<()> {
    let mut first_problem = None;
    for item in Reader::new("", Redactor::default(), file) {
        match item {
            Ok(_) => return Ok(()),
            Err(problem) => _ = first_problem.get_or_insert(problem),
        }
    }
    if let Some(problem) = first_problem {
        note(format_args!("warning: {name}: {problem}"));
    }
    Err(nothing_usable(name))
}

fn nothing_usable(name: &str) -> anyhow::Error {
    anyhow!(
        "no usable record in {name}; a capture is JSON Lines, plain or gzip, as `keelwatch record` writes it"
    )
}
