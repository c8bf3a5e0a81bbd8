//! A command that runs beside the benchmark. It is killed when it is dropped, or when the benchmark is.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::job::Cost;

pub const PATIENCE: Duration = Duration::from_secs(180);
const GLANCE: Duration = Duration::from_millis(50);
/// Linux's unit of CPU time in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

pub struct Process {
    child: Child,
    log: PathBuf,
    started: Instant,
}

impl Process {
    /// Its standard output is discarded, and its standard error goes to `log`.
    pub fn start(command: &[&dyn AsRef<OsStr>], log: &Path) -> Result<Self> {
        let mut tethered = Command::new("setpriv");
        tethered.args(["--pdeathsig", "KILL"]).args(command.iter().map(|word| word.as_ref()));
        let child = tethered.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(log)?).spawn()?;
        Ok(Self { child, log: log.to_owned(), started: Instant::now() })
    }

    pub fn log(&self) -> Result<String> {
        Ok(fs::read_to_string(&self.log)?)
    }

    /// Seconds of user and system time so far, of all threads.
    pub fn cpu(&self) -> Result<f64> {
        let stat = self.stat()?;
        Ok(stat[11..=12].iter().map(|ticks| ticks.parse::<f64>()).sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
    }

    /// The most that has been resident so far.
    pub fn peak_mib(&self) -> Result<f64> {
        Ok(self.figure("status", "VmHWM:")? as f64 / 1024.0)
    }

    pub fn bytes_read(&self) -> Result<u64> {
        self.figure("io", "rchar:")
    }

    /// Fails if the process ends first.
    pub fn until(&self, what: &str, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let has_ended = self.has_ended()?;
            if done()? {
                return Ok(());
            }
            if has_ended || Instant::now() > deadline {
                bail!("waited in vain for {what}: {}", self.log()?);
            }
            sleep(GLANCE);
        }
    }

    /// Sends SIGTERM, and gives the cost of its whole life.
    pub fn stop(self) -> Result<Cost> {
        let peak_mib = self.peak_mib()?;
        Command::new("sh").args(["-c", r#"kill "$0""#, &self.child.id().to_string()]).status()?;
        Ok(Cost { peak_mib, ..self.finish()? })
    }

    /// Waits until it ends by itself. Its memory is not known by then.
    pub fn finish(mut self) -> Result<Cost> {
        self.until("its end", || self.has_ended())?;
        let cost = Cost { wall: self.started.elapsed().as_secs_f64(), cpu: self.cpu()?, peak_mib: f64::NAN };
        let status = self.child.wait()?;
        ensure!(status.success(), "{status}: {}", self.log()?);
        Ok(cost)
    }

    /// It has not been reaped, so its times can still be read.
    fn has_ended(&self) -> Result<bool> {
        Ok(self.stat()?[0] == "Z")
    }

    /// The fields that follow its name.
    fn stat(&self) -> Result<Vec<String>> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id()))?;
        Ok(stat.rsplit(')').next().unwrap_or_default().split_whitespace().map(str::to_owned).collect())
    }

    fn figure(&self, file: &str, label: &str) -> Result<u64> {
        let text = fs::read_to_string(format!("/proc/{}/{file}", self.child.id())).unwrap_or_default();
        let figure = text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next());
        let log = || self.log().unwrap_or_default();
        Ok(figure.with_context(|| format!("it has ended: {}", log()))?.parse()?)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
