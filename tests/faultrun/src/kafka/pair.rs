//! The two replicas of one service, and what is done to them.

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use rdkafka::consumer::BaseConsumer;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::progress::{Progress, Work};
use super::topics::{self, Member};
use crate::faults::{Blow, Service, Target};
use crate::installation::Installation;
use crate::plan::Dice;
use crate::process::Process;
use crate::wait_for;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mishap {
    /// The active replica is replaced only once the other has taken over.
    KillActive,
    /// The active replica wakes after the other has taken over, and must be fenced.
    StopActive,
    /// Either replica is replaced at once.
    KillAny,
    /// Either replica, for a time that may or may not outlast its session or Lease.
    StopAny,
    KillBoth,
}

pub struct Pair<'a> {
    installation: &'a Installation<'a>,
    service: Service,
    replicas: [Process; 2],
    client: Arc<BaseConsumer>,
}

impl<'a> Pair<'a> {
    pub async fn start(
        installation: &'a Installation<'a>,
        service: Service,
        broker: &str,
    ) -> anyhow::Result<Self> {
        let replicas = [installation.start(service.command())?, installation.start(service.command())?];
        let mut pair = Self { installation, service, replicas, client: Arc::new(topics::consumer(broker)?) };
        pair.become_whole().await?;
        Ok(pair)
    }

    pub async fn disturb(&mut self, progress: &Progress, over: &CancellationToken) -> anyhow::Result<()> {
        use Mishap::{KillActive, KillAny, KillBoth, StopActive, StopAny};
        let (installation, mut done) = (self.installation, 0);
        let mut dice = installation.dice(self.service.command());
        let each = [KillActive, StopActive, KillAny, StopAny, KillBoth];
        let mut mishaps = dice.deal(&each, &[&each[..], &[KillActive, StopActive, StopAny]].concat());
        while installation.another(done, &installation.setup.plan.over_kafka, &mut dice, over).await
            && let Some(mishap) = mishaps.next()
        {
            self.suffer(mishap, progress, &mut dice).await?;
            done += 1;
        }
        Ok(())
    }

    async fn suffer(&mut self, mishap: Mishap, progress: &Progress, dice: &mut Dice) -> anyhow::Result<()> {
        let (installation, service) = (self.installation, self.service);
        let active = self.await_active(progress).await?;
        let is_timed = matches!(mishap, Mishap::KillActive | Mishap::StopActive);
        let victim = if is_timed || dice.0.u8(..4) > 0 { active } else { 1 - active };
        let victims = if mishap == Mishap::KillBoth { vec![0, 1] } else { vec![victim] };
        let blow =
            if matches!(mishap, Mishap::StopActive | Mishap::StopAny) { Blow::Stop } else { Blow::Kill };
        if service == Service::Notify {
            installation.aim(dice).await;
        }

        let (began, what) = (Instant::now(), format!("{mishap:?} {}", self.replicas[victim].name));
        for &victim in &victims {
            match blow {
                Blow::Stop => self.replicas[victim].signal("STOP").await?,
                _ => self.replicas[victim].kill().await?,
            }
        }
        let struck = Timestamp::now().as_millisecond();
        let failover = match is_timed {
            true => Some(self.first_work_of(1 - victim, struck, progress).await?.duration_since(began)),
            false => None,
        };
        if blow == Blow::Stop {
            sleep(dice.seconds(&if is_timed { 0.0..3.0 } else { 0.2..12.0 })).await;
            self.replicas[victim].signal("CONT").await?;
        } else {
            for victim in victims {
                self.replicas[victim] = installation.start(service.command())?;
            }
        }
        self.become_whole().await?;
        // The notifier has work only when an incident changes.
        if service != Service::Notify {
            self.work_after(Timestamp::now().as_millisecond(), progress).await?;
        }
        installation.suffered(Target::Service(service), blow, began, failover, &what);
        Ok(())
    }

    /// When work that the replica wrote after `time` became readable.
    async fn first_work_of(
        &mut self,
        replica: usize,
        mut time: i64,
        progress: &Progress,
    ) -> anyhow::Result<Instant> {
        loop {
            let work = self.work_after(time, progress).await?;
            // Until the victim has lost its place, this is the last of its own work, which was still on its way.
            if self.await_active(progress).await? == replica {
                return Ok(work.seen);
            }
            time = work.written;
        }
    }

    /// Waits for work that was written after a time in Unix milliseconds.
    pub async fn work_after(&mut self, time: i64, progress: &Progress) -> anyhow::Result<Work> {
        let (service, what) = (self.service, format!("a commit by {}", self.service.command()));
        let work = || progress.latest(service).filter(|work| work.written > time);
        wait_for(&what, async || self.check_alive().map(|()| work())).await
    }

    async fn await_active(&mut self, progress: &Progress) -> anyhow::Result<usize> {
        let active = async || {
            self.check_alive()?;
            Ok(self.active(progress).await)
        };
        wait_for("an active replica", active).await
    }

    /// The replica that holds the Lease, or the partition with the cluster's records.
    async fn active(&self, progress: &Progress) -> Option<usize> {
        let holder = match self.service {
            Service::Ingest => self.installation.cluster.lease_holder()?,
            service => {
                let partition = progress.latest(service)?.partition;
                self.members().await?.into_iter().find(|it| it.partitions.contains(&partition))?.client_id
            }
        };
        self.replicas.iter().position(|replica| holder.contains(&replica.name))
    }

    async fn members(&self) -> Option<Vec<Member>> {
        let (client, service) = (self.client.clone(), self.service);
        spawn_blocking(move || topics::members(&client, service)).await.ok()?
    }

    /// Waits until both replicas, and no dead one, are candidates for the work.
    async fn become_whole(&mut self) -> anyhow::Result<()> {
        let (since, what) = (Instant::now(), format!("both replicas of {}", self.service.command()));
        let is_whole = async || {
            self.check_alive()?;
            let mut names = self.replicas.iter().map(|replica| &replica.name);
            let is_whole = if self.service == Service::Ingest {
                let contents = self.installation.cluster.contents();
                names.all(|name| contents.candidates.get(name).is_some_and(|asked| *asked > since))
            } else {
                let members = self.members().await.unwrap_or_default();
                members.len() == 2 && names.all(|name| members.iter().any(|member| member.client_id == *name))
            };
            Ok(is_whole.then_some(()))
        };
        wait_for(&what, is_whole).await
    }

    pub fn check_alive(&mut self) -> anyhow::Result<()> {
        self.replicas.iter_mut().try_for_each(Process::check_alive)
    }

    pub async fn terminate(&mut self) -> anyhow::Result<()> {
        let [one, other] = &mut self.replicas;
        tokio::try_join!(one.terminate(), other.terminate()).map(drop)
    }
}
