//! A child process. Only its own id is ever signalled, and only before it has been reaped.

use std::fs::File;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, bail, ensure};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::PATIENCE;

pub struct Process {
    pub name: String,
    child: Child,
    was_killed: bool,
}

/// The kernel kills it if the run itself is killed, and so cannot clean up.
pub fn tethered(program: &Path) -> Command {
    let mut command = Command::new("/usr/bin/setpriv");
    command.args(["--pdeathsig", "KILL"]).arg(program).stdin(Stdio::null()).kill_on_drop(true);
    command
}

impl Process {
    pub fn start(name: String, command: &mut Command, log: &Path) -> anyhow::Result<Self> {
        let log = File::options().append(true).create(true).open(log)?;
        let child = command.stdout(log.try_clone()?).stderr(log).spawn();
        Ok(Self { child: child.with_context(|| format!("cannot start {name}"))?, name, was_killed: false })
    }

    /// No fault of this run is a reason to exit.
    pub fn check_alive(&mut self) -> anyhow::Result<()> {
        match self.child.try_wait()? {
            Some(status) if !self.was_killed => bail!("{} ended by itself, with {status}", self.name),
            _ => Ok(()),
        }
    }

    /// `kill -9`.
    pub async fn kill(&mut self) -> anyhow::Result<()> {
        self.check_alive()?;
        self.was_killed = true;
        Ok(self.child.kill().await?)
    }

    /// Sends a signal such as `STOP`.
    pub async fn signal(&mut self, signal: &str) -> anyhow::Result<()> {
        self.check_alive()?;
        let id = self.child.id().context("a live process has an id")?.to_string();
        let sent = Command::new("/bin/sh").args(["-c", r#"kill -s "$0" "$1""#, signal, &id]).status().await?;
        ensure!(sent.success(), "cannot send {signal} to {}", self.name);
        Ok(())
    }

    /// Sends SIGTERM, and waits for the exit.
    pub async fn stop(&mut self) -> anyhow::Result<std::process::ExitStatus> {
        self.signal("TERM").await?;
        Ok(timeout(PATIENCE, self.child.wait())
            .await
            .with_context(|| format!("{} does not exit", self.name))??)
    }

    /// The same, for a program that takes SIGTERM for an orderly end.
    pub async fn terminate(&mut self) -> anyhow::Result<()> {
        let status = self.stop().await?;
        ensure!(status.success(), "{} ended with {status}", self.name);
        Ok(())
    }
}
