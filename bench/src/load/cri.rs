//! The log lines as a container runtime writes them: a file for each container.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::faults::FAULTS;
use super::lines::{self, HEALTHY, Line};
use super::time;

pub struct Files {
    writers: Vec<BufWriter<File>>,
    /// How much has been written.
    pub bytes: u64,
}

impl Files {
    pub fn create(folder: &Path) -> Result<Self> {
        let create = |pod: String| {
            let container = folder.join(format!("shop_{pod}_uid-{pod}/app"));
            fs::create_dir_all(&container)?;
            Ok(BufWriter::new(File::create(container.join("0.log"))?))
        };
        let writers = (0..HEALTHY + FAULTS.len()).map(lines::pod).map(create).collect::<Result<_>>()?;
        Ok(Self { writers, bytes: 0 })
    }

    pub fn append(&mut self, lines: impl Iterator<Item = Line>) -> Result<()> {
        for Line { micros, writer, text } in lines {
            // A runtime's times have nanoseconds, which do not compress.
            let at = time(micros).replace('Z', &format!("{:03}Z", micros % 997));
            let line = format!("{at} stdout F {text}\n");
            self.writers[writer].write_all(line.as_bytes())?;
            self.bytes += line.len() as u64;
        }
        Ok(self.writers.iter_mut().try_for_each(Write::flush)?)
    }
}
