//! A stateful stage's session on the embedded bus.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::time::{Interval, MissedTickBehavior, interval};

use super::Embedded;
use super::queue::Reader;
use super::store::{Store, Taken};
use crate::backend::{Batch, Claim, Commit, Member, Outgoing, Outlet, Partition, Stage, Topic};
use crate::{Error, Interrupted};

/// How often the notifier looks in the file for commands from other processes.
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub struct Replica {
    pub bus: Embedded,
    pub stage: Stage,
}

impl Member for Replica {
    fn claim(&mut self) -> BoxFuture<'_, Result<Claim, Error>> {
        let (bus, stage) = (self.bus.clone(), self.stage);
        Box::pin(async move {
            let input = bus.queue(stage.input()).reader().await;
            let mut commands = None;
            if stage.takes_commands() {
                commands = Some(bus.queue(Topic::Commands).reader().await);
                bus.collect_commands(None).await?;
            }
            let restored = bus.store.with(move |store| store.state(stage)).await?;
            let mut looks = interval(LOOK_EVERY);
            looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            let readers = Arc::new(Readers { input, commands });
            Ok(Claim { partition: Box::new(Owner { bus, stage, readers, looks }), restored })
        })
    }
}

struct Readers {
    input: Reader,
    commands: Option<Reader>,
}

struct Owner {
    bus: Embedded,
    stage: Stage,
    /// Shared with a running commit, which the next owner must wait for.
    readers: Arc<Readers>,
    looks: Interval,
}

impl Partition for Owner {
    fn topic(&self) -> &str {
        self.stage.input().name()
    }

    fn command_topic(&self) -> &str {
        Topic::Commands.name()
    }

    fn number(&self) -> i32 {
        0
    }

    fn limit(&self) -> usize {
        self.bus.incidents.limit()
    }

    fn fetch(&mut self) -> BoxFuture<'_, Result<Batch, Interrupted>> {
        Box::pin(async {
            let Readers { input, commands } = &*self.readers;
            let Some(commands) = commands else { return Ok(Batch::Input(input.fetch().await)) };
            loop {
                tokio::select! {
                    biased;
                    records = commands.fetch() => return Ok(Batch::Commands(records)),
                    _ = self.looks.tick(), if self.bus.has_visitors => self.bus.collect_commands(None).await?,
                    records = input.fetch() => return Ok(Batch::Input(records)),
                }
            }
        })
    }

    fn caught_up(&self) -> bool {
        self.readers.input.caught_up() && self.readers.commands.as_ref().is_none_or(Reader::caught_up)
    }

    fn append(&mut self, record: Outgoing) -> Result<(), Error> {
        self.readers.input.queue.push(&record);
        Ok(())
    }

    fn commit(&mut self, commit: Commit) -> BoxFuture<'_, Result<(), Interrupted>> {
        let (stage, readers, incidents) = (self.stage, self.readers.clone(), self.bus.incidents.clone());
        let journals = self.bus.keeps_journal && stage == Stage::Correlator;
        let work = move |store: &mut Store| {
            let Readers { input, commands } = &*readers;
            let (position, command_position) =
                (commit.position.unwrap_or(0), commit.command_position.unwrap_or(0));
            let taken = Taken {
                incidents: if stage.input() == Topic::Incidents { input.before(position) } else { 0 },
                commands: commands.as_ref().map_or(0, |commands| commands.before(command_position)),
                journal: journals.then(|| input.records_before(position)),
            };
            store.commit(stage, &commit, &taken)?;
            commit.incidents.iter().for_each(|incident| incidents.push(incident));
            input.commit(position);
            commands.iter().for_each(|commands| commands.commit(command_position));
            Ok(())
        };
        Box::pin(async { Ok(self.bus.store.with(work).await?) })
    }
}
