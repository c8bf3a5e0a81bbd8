//! Finds and opens the files that `explain` is given.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use flate2::read::MultiGzDecoder;
use keelwatch_notify::one_line;
use keelwatch_paste::{Reader, Reading};

use super::progress::Progress;
use crate::failure::Failure;
use crate::output::{count, note};

/// A file is held in memory several times over while it is read.
const LARGEST_FILE: u64 = 256 << 20;
const MOST_NOTES: usize = 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

#[derive(Default)]
struct Files {
    reader: Reader,
    /// The real paths of what has been read, so that a link leads nowhere twice.
    visited: HashSet<PathBuf>,
    notes: Vec<String>,
}

pub(super) fn read(paths: &[PathBuf], progress: &Progress) -> Result<Reading, Failure> {
    let mut files = Files::default();
    for path in paths {
        let read = if path == Path::new("-") {
            progress.show("");
            files.add("standard input", io::stdin().lock())
        } else {
            files.visit(path, progress)
        };
        read.with_context(|| format!("cannot read {}", one_line(&path.to_string_lossy())))
            .map_err(Failure::Unusable)?;
    }
    files.notes.iter().take(MOST_NOTES).for_each(|line| note(one_line(line)));
    if files.notes.len() > MOST_NOTES {
        note(format_args!("And so for {}.", count(files.notes.len() - MOST_NOTES, "more file")));
    }
    progress.show("Putting it together");
    Some(files.reader.finish()).filter(|reading| !reading.is_empty()).ok_or_else(|| {
        Failure::Unusable(anyhow!(
            "nothing in the input looks like Kubernetes objects, events or logs; give it the output of \
             `kubectl describe`, `get`, `logs` or `cluster-info dump`, or of `journalctl`"
        ))
    })
}

impl Files {
    fn visit(&mut self, path: &Path, progress: &Progress) -> anyhow::Result<()> {
        // A pipe from the shell has no real path.
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.is_dir();
        if !self.visited.insert(real) {
            self.notes.extend(
                folder.then(|| format!("Skipped {}: it leads to a folder already read.", path.display())),
            );
            return Ok(());
        }
        if !folder {
            progress.show(&format!("Reading file {}: {}", self.visited.len(), path.display()));
            return self.add(&path.to_string_lossy(), File::open(path)?);
        }
        let mut entries =
            fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries
            .retain(|entry| !entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
        // A file is then read under its own name, which may say whose log it is.
        entries.sort_by_cached_key(|entry| (entry.is_symlink(), entry.clone()));
        for entry in entries {
            // Opening a pipe or a device could wait for ever.
            let read = match fs::metadata(&entry) {
                Ok(it) if it.is_file() || it.is_dir() => self.visit(&entry, progress),
                Ok(_) => Err(anyhow!("it is not a regular file")),
                Err(error) => Err(error.into()),
            };
            self.notes.extend(read.err().map(|error| format!("Skipped {}: {error:#}.", entry.display())));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, input: impl Read) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        input.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
        if bytes.starts_with(&GZIP_MAGIC) && bytes.len() as u64 <= LARGEST_FILE {
            let packed = std::mem::take(&mut bytes);
            match MultiGzDecoder::new(packed.as_slice()).take(LARGEST_FILE + 1).read_to_end(&mut bytes) {
                Err(error) if bytes.is_empty() => bail!("its gzip data is damaged: {error}"),
                Err(error) => self.notes.push(format!("Read only the beginning of {name}: {error}.")),
                Ok(_) => {}
            }
        }
        if bytes.len() as u64 > LARGEST_FILE {
            bail!("it holds more than {} MiB; split it, or keep its end with `tail`", LARGEST_FILE >> 20);
        } else if bytes.starts_with(b"PK\x03\x04") || bytes.get(257..262) == Some(b"ustar") {
            bail!("it is an archive; unpack it and give the folder");
        } else if bytes.starts_with(b"{\"at\":\"") && is_capture(&bytes) {
            bail!("it is a capture, which `keelwatch replay` reads");
        }
        self.reader.add(name, &bytes).map_err(|_| anyhow!("it is not text"))
    }
}

fn is_capture(bytes: &[u8]) -> bool {
    let first = serde_json::Deserializer::from_slice(bytes).into_iter::<serde_json::Value>().next();
    let shouted = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    first.and_then(Result::ok).is_some_and(|record| record["type"].as_str().is_some_and(shouted))
}
