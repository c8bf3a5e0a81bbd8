//! `keelwatch run` with a state file.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use keelwatch_bus::Journal;
use serde_json::json;
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::faults::{Blow, Target};
use crate::installation::{Committed, Installation};
use crate::plan::Dice;
use crate::process::Process;
use crate::wait_for;

#[derive(Clone, Copy, Debug)]
enum Mishap {
    /// Started again at once.
    Kill,
    /// Killed again while it starts.
    KillTwice,
    Stop,
}

pub struct Embedded<'a> {
    pub installation: &'a Installation<'a>,
    process: Mutex<Process>,
    state_file: PathBuf,
    /// Set while a fault keeps it from its work.
    down_since: std::cell::Cell<Option<Instant>>,
}

impl<'a> Embedded<'a> {
    pub async fn start(installation: &'a Installation<'a>) -> anyhow::Result<Self> {
        let state_file = installation.folder.join("state.db");
        installation.configure(&json!({"state_file": state_file, "journal": true}), false)?;
        let process = Mutex::new(installation.start("run")?);
        let embedded = Self { installation, process, state_file, down_since: None.into() };
        embedded.commits_more_than(0, &mut *embedded.process.lock().await).await?;
        Ok(embedded)
    }

    /// How long it has been kept from its work.
    pub fn idle(&self) -> Duration {
        self.down_since.get().map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub async fn disturb(&self, over: &CancellationToken) -> anyhow::Result<()> {
        use Mishap::{Kill, KillTwice, Stop};
        let installation = self.installation;
        let strike = async {
            let (mut dice, mut done) = (installation.dice("run"), 0);
            let mut mishaps = dice.deal(&[Kill, KillTwice, Stop], &[Kill, Kill, Kill, KillTwice, Stop, Stop]);
            while installation.another(done, &installation.setup.plan.embedded, &mut dice, over).await
                && let Some(mishap) = mishaps.next()
            {
                installation.aim(&mut dice).await;
                self.suffer(mishap, &mut dice).await?;
                done += 1;
            }
            Ok(())
        };
        tokio::try_join!(strike, installation.disturb_receivers(over)).map(drop)
    }

    async fn suffer(&self, mishap: Mishap, dice: &mut Dice) -> anyhow::Result<()> {
        let (installation, process) = (self.installation, &mut *self.process.lock().await);
        let (mut began, what) = (Instant::now(), format!("{mishap:?} {}", process.name));
        self.down_since.set(Some(began));
        if let Mishap::Stop = mishap {
            process.signal("STOP").await?;
            // Now and then past the 30 s after which calls time out and a source counts as silent.
            let length = if dice.0.u8(..16) == 0 { 31.0..35.0 } else { 0.2..4.0 };
            sleep(dice.seconds(&length)).await;
            process.signal("CONT").await?;
            self.commits_more_than(self.journal().await?.signals.len(), process).await?;
            installation.suffered(Target::Whole, Blow::Stop, began, None, &what);
        } else {
            process.kill().await?;
            if let Mishap::KillTwice = mishap {
                *process = installation.start("run")?;
                sleep(dice.seconds(&(0.0..1.5))).await;
                // It may be at work by now, so each kill is a fault of its own.
                installation.suffered(Target::Whole, Blow::Kill, began, None, &what);
                began = Instant::now();
                process.kill().await?;
            }
            let before = self.journal().await?.signals.len();
            *process = installation.start("run")?;
            self.commits_more_than(before, process).await?;
            let restart = matches!(mishap, Mishap::Kill).then(|| began.elapsed());
            installation.suffered(Target::Whole, Blow::Kill, began, restart, &what);
        }
        self.down_since.set(None);
        Ok(())
    }

    async fn commits_more_than(&self, signals: usize, process: &mut Process) -> anyhow::Result<()> {
        let has_committed = async || {
            process.check_alive()?;
            // The file may not be there yet.
            Ok(self.journal().await.ok().filter(|journal| journal.signals.len() > signals).map(drop))
        };
        wait_for("`keelwatch run` to commit", has_committed).await
    }

    async fn journal(&self) -> anyhow::Result<Journal> {
        let path = self.state_file.clone();
        Ok(spawn_blocking(move || Journal::read(&path)).await??)
    }

    pub async fn incidents(&self) -> anyhow::Result<Vec<Vec<u8>>> {
        self.process.lock().await.check_alive()?;
        Ok(self.journal().await?.incidents)
    }

    pub async fn finish(&self) -> anyhow::Result<Committed> {
        self.process.lock().await.terminate().await?;
        let Journal { signals, incidents, .. } = self.journal().await?;
        Ok(Committed { signals, incidents })
    }
}
