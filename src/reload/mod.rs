//! What the running stages are made from, and making it again when the files change.
//!
//! An edit of the configuration takes effect whole or not at all. The files that it names are followed part by
//! part, so a broken rule file does not hold up a rotated token.

mod inputs;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use keelwatch_correlate::Catalogue;
use keelwatch_ingest::{Policy, Source};
use keelwatch_monitor::metrics::CONFIG_STALE;
use keelwatch_settings::Glob;
use tokio::signal::unix::Signal;
use tokio::sync::watch::Sender;
use tokio_util::sync::CancellationToken;

use crate::config::Config;
use crate::failure::Failure;
use crate::stages::{Notifiers, Stages};
use inputs::{Inputs, Part, Watched};

pub const GRACE: Duration = Duration::from_millis(200);
/// A change is acted on when two looks agree, so that a file is not read while it is being written.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// Each value is there if a stage of this process uses it.
pub struct Reloader {
    pub catalogue: Option<Sender<Arc<Catalogue>>>,
    pub notifiers: Option<Sender<Arc<Notifiers>>>,
    pub source: Option<Sender<Source>>,
    pub policy: Sender<Option<Policy>>,
    stages: Stages,
    in_force: Config,
    /// What the values were made from.
    inputs: Inputs,
    watched: Watched,
    /// What was wrong at the last attempt, and has been said.
    complaints: BTreeSet<String>,
}

/// New values, none of which is in use yet.
#[derive(Default)]
struct Made {
    catalogue: Option<Arc<Catalogue>>,
    notifiers: Option<Notifiers>,
    policy: Option<Option<Policy>>,
}

impl Reloader {
    /// Makes every value for the first time, so that a mistake is found before the wait for brokers.
    pub async fn start(stages: Stages, config: Config) -> Result<Self, Failure> {
        let inputs = Inputs::read(&config, stages);
        let made = make(&config, stages, &[Part::Rules, Part::Notify])?;
        let source = match made.catalogue.as_ref().filter(|_| stages.ingest) {
            Some(catalogue) => Some(Sender::new(config.source(catalogue).await?)),
            None => None,
        };
        Ok(Self {
            catalogue: made.catalogue.map(Sender::new),
            notifiers: made.notifiers.map(|notifiers| Sender::new(Arc::new(notifiers))),
            source,
            policy: Sender::new(made.policy.flatten()),
            stages,
            watched: Watched::default().and(&config, stages),
            in_force: config,
            inputs,
            complaints: BTreeSet::new(),
        })
    }

    pub fn in_force(&self) -> &Config {
        &self.in_force
    }

    pub async fn run(mut self, mut hangups: Signal, stop: CancellationToken) -> anyhow::Result<()> {
        CONFIG_STALE.set(0);
        let (mut seen, mut handled) = (None, None);
        loop {
            let asked = tokio::select! {
                Some(()) = hangups.recv() => true,
                () = tokio::time::sleep(LOOK_EVERY) => false,
                () = stop.cancelled() => return Ok(()),
            };
            tokio::task::block_in_place(|| {
                let contents = Some(self.watched.contents());
                if asked || (contents == seen && contents != handled) {
                    self.reload(asked);
                    handled.clone_from(&contents);
                }
                seen = contents;
            });
        }
    }

    /// When `asked`, it answers even if it has nothing new to say.
    fn reload(&mut self, asked: bool) {
        let before = self.inputs.clone();
        let mut complaints = BTreeSet::new();
        let mut complain = |failure: Failure, kept: &str| {
            complaints.insert(format!("not reloaded, keeping the old {kept}: {failure}"));
        };
        self.watched = Watched::default();
        if let Err(failure) = self.adopt_edit() {
            complain(failure, "configuration");
        }
        self.watched = std::mem::take(&mut self.watched).and(&self.in_force, self.stages);
        let inputs = Inputs::read(&self.in_force, self.stages);
        for (part, kept) in [(Part::Rules, "rules"), (Part::Notify, "receivers")] {
            if inputs.differ(&self.inputs, part) {
                match make(&self.in_force, self.stages, &[part]) {
                    Ok(made) => self.apply(made, &inputs, &[part]),
                    Err(failure) => complain(failure, kept),
                }
            }
        }
        for part in Part::FIXED.into_iter().filter(|&part| inputs.differ(&self.inputs, part)) {
            complaints.insert(format!("{part} changed, which takes effect only after a restart"));
        }
        for complaint in complaints.iter().filter(|complaint| asked || !self.complaints.contains(*complaint))
        {
            tracing::warn!("{complaint}");
        }
        if complaints.is_empty() && before == self.inputs && (asked || !self.complaints.is_empty()) {
            tracing::info!("the files match what is in force");
        }
        CONFIG_STALE.set((!complaints.is_empty()).into());
        self.complaints = complaints;
    }

    fn adopt_edit(&mut self) -> Result<(), Failure> {
        let Some(edited) = self.in_force.edited()? else { return Ok(()) };
        // Even if it is refused: all that it lacks may be a file that is yet to be written.
        self.watched = Watched::default().and(&edited, self.stages);
        let (old, new) = (Inputs::read(&self.in_force, self.stages), Inputs::read(&edited, self.stages));
        let parts = [Part::Rules, Part::Notify, Part::Ingest];
        let changed: Vec<Part> = parts.into_iter().filter(|&part| new.differ(&old, part)).collect();
        let made = make(&edited, self.stages, &changed)?;
        self.in_force = edited;
        self.apply(made, &new, &changed);
        Ok(())
    }

    fn apply(&mut self, made: Made, inputs: &Inputs, parts: &[Part]) {
        let followed = self.followed();
        if let Some((sender, catalogue)) = self.catalogue.as_ref().zip(made.catalogue) {
            sender.send_replace(catalogue);
        }
        if let Some((sender, notifiers)) = self.notifiers.as_ref().zip(made.notifiers) {
            sender.send_replace(Arc::new(notifiers));
        }
        if let Some(policy) = made.policy {
            self.policy.send_replace(policy);
        }
        // A new source lists the whole cluster again, so it is made only if it would differ.
        let now_followed = self.followed();
        let follows_others = !followed.iter().map(Glob::as_str).eq(now_followed.iter().map(Glob::as_str));
        if let Some(sender) = self.source.as_ref().filter(|_| follows_others || parts.contains(&Part::Ingest))
        {
            sender.send_modify(|source| source.reconfigure(&self.in_force.ingest, now_followed));
        }
        for &part in parts {
            self.inputs.adopt(inputs, part);
            tracing::info!("reloaded {part}");
        }
    }

    fn followed(&self) -> Vec<Glob> {
        self.catalogue.as_ref().map(|catalogue| catalogue.borrow().followed()).unwrap_or_default()
    }
}

fn make(config: &Config, stages: Stages, parts: &[Part]) -> Result<Made, Failure> {
    let mut made = Made::default();
    if parts.contains(&Part::Rules) && Part::Rules.is_used_by(stages) {
        made.catalogue = Some(config.catalogue()?);
    }
    if parts.contains(&Part::Notify) {
        made.policy = Some(config.policy(stages.notify)?);
        made.notifiers = stages.notify.then(|| config.notifiers()).transpose()?;
    }
    Ok(made)
}
