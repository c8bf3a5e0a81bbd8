//! Writing a capture.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use keelwatch_model::{ContainerRun, Listing, LogLine, Timestamp};

use super::format::{self, Fields};
use super::scrub::scrub;
use crate::Redactor;
use crate::entry::Entry;

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error("{} already holds something; remove it or choose another name", .0.display())]
    Exists(PathBuf),
    #[error("cannot write the capture {}: {reason}", .path.display())]
    Write { path: PathBuf, reason: io::Error },
}

enum Output {
    Plain(fs::File),
    Gzip(Box<GzEncoder<fs::File>>),
}

pub(crate) struct Writer {
    path: PathBuf,
    output: BufWriter<Output>,
    redactor: Redactor,
    unflushed: bool,
}

impl Writer {
    pub(crate) fn create(path: &Path, redactor: Redactor, at: Timestamp) -> Result<Self, RecordError> {
        if fs::metadata(path).is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Err(RecordError::Exists(path.to_owned()));
        }
        let mut options = OpenOptions::new();
        // Redacted or not, a capture describes a whole cluster.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.append(true).create(true).open(path).map_err(|reason| failed(path, reason))?;
        let output = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            Output::Gzip(Box::new(GzEncoder::new(file, Compression::default())))
        } else {
            Output::Plain(file)
        };
        let mut writer =
            Self { path: path.to_owned(), output: BufWriter::new(output), redactor, unflushed: false };
        writer.write(at, format::HEADER, Fields { version: Some(format::VERSION), ..Fields::default() })?;
        Ok(writer)
    }

    pub(crate) fn entry(&mut self, at: Timestamp, entry: &Entry) -> Result<(), RecordError> {
        match entry {
            Entry::Heartbeat => self.write(at, format::HEARTBEAT, Fields::default()),
            Entry::Watched(verb, object) => {
                let mut object = object.clone();
                scrub(&mut object, &self.redactor);
                self.write(at, verb.name(), Fields { object: Some(object), ..Fields::default() })
            }
            Entry::ListingStarted(listing) => {
                self.write(at, format::LISTING_STARTED, listing_fields(listing))
            }
            Entry::ListingEnded(listing) => self.write(at, format::LISTING_ENDED, listing_fields(listing)),
            Entry::Identity(uid) => {
                self.write(at, format::IDENTITY, Fields { uid: Some(uid.clone()), ..Fields::default() })
            }
            Entry::Loss(loss) => {
                self.write(at, format::LOSS, Fields { loss: Some(loss.clone()), ..Fields::default() })
            }
            Entry::FailedRun(failed) => {
                for line in &failed.lines {
                    self.write(
                        at,
                        format::LOG,
                        Fields { tail: Some(true), ..line_fields(&failed.run, line) },
                    )?;
                }
                self.write(at, format::RUN_FAILED, run_fields(&failed.run))
            }
        }
    }

    /// The lines must already be redacted.
    pub(crate) fn lines(
        &mut self,
        at: Timestamp,
        run: &ContainerRun,
        lines: &[LogLine],
    ) -> Result<(), RecordError> {
        lines.iter().try_for_each(|line| self.write(at, format::LOG, line_fields(run, line)))
    }

    /// Makes what has been written readable, even from a gzip file that is never finished.
    pub(crate) fn flush(&mut self) -> Result<(), RecordError> {
        if std::mem::take(&mut self.unflushed) {
            self.output.flush().map_err(|reason| failed(&self.path, reason))?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<(), RecordError> {
        self.flush()?;
        match self.output.into_parts().0 {
            Output::Plain(_) => Ok(()),
            Output::Gzip(encoder) => encoder.finish().map(drop).map_err(|reason| failed(&self.path, reason)),
        }
    }

    fn write(&mut self, at: Timestamp, record: &'static str, fields: Fields) -> Result<(), RecordError> {
        self.unflushed = true;
        serde_json::to_writer(&mut self.output, &Fields { at: Some(at), record: record.into(), ..fields })
            .map_err(io::Error::from)
            .and_then(|()| self.output.write_all(b"\n"))
            .map_err(|reason| failed(&self.path, reason))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.flush(),
            Self::Gzip(encoder) => encoder.flush(),
        }
    }
}

fn failed(path: &Path, reason: io::Error) -> RecordError {
    RecordError::Write { path: path.to_owned(), reason }
}

fn listing_fields(listing: &Listing) -> Fields {
    Fields {
        kind: Some(listing.kind.clone()),
        namespace: listing.namespace.clone(),
        filtered: listing.filtered.then_some(true),
        ..Fields::default()
    }
}

fn run_fields(run: &ContainerRun) -> Fields {
    Fields {
        namespace: Some(run.namespace.clone()),
        pod: Some(run.pod.clone()),
        uid: run.uid.clone(),
        container: Some(run.container.clone()),
        restart: Some(run.restart),
        ..Fields::default()
    }
}

fn line_fields(run: &ContainerRun, line: &LogLine) -> Fields {
    Fields { written: Some(line.at), line: Some(line.text.clone()), ..run_fields(run) }
}
