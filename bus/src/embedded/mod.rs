//! The bus inside one process: queues in memory, with state and untaken incidents and commands in SQLite.
//!
//! Logs and signals are not stored. After a crash the sources read them again.

mod desk;
mod file;
mod journal;
mod owner;
mod queue;
mod schema;
mod store;

use std::path::Path;
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::Mutex;

use crate::backend::{Backend, Desk, Incoming, Logs, Member, Outlet, Positions, Shelf, Stage, Topic};
use crate::dead_letter::DeadLetter;
use crate::{Error, Lag};
pub use desk::Visitor;
pub use journal::Journal;
use owner::Replica;
use queue::{Queue, Reader};
use store::Store;

#[derive(Clone)]
pub struct Embedded {
    logs: Arc<Queue>,
    signals: Arc<Queue>,
    /// Mirrors the store's table of incidents, row for row. Both change only under the store's lock.
    incidents: Arc<Queue>,
    /// Mirrors the store's commands likewise, but for those that another process has only just left.
    commands: Arc<Queue>,
    store: SharedStore,
    /// Whether there is a file, in which other processes may leave commands.
    has_visitors: bool,
    keeps_journal: bool,
}

#[derive(Clone)]
struct SharedStore(Arc<Mutex<Store>>);

impl SharedStore {
    fn new(store: Store) -> Self {
        Self(Arc::new(store.into()))
    }

    /// Once begun, `work` runs to its end even if the caller is cancelled.
    async fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let mut store = self.0.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || work(&mut store)).await.unwrap_or(Err(Error::Closed))
    }
}

impl Shelf for SharedStore {
    fn load(&self, key: String) -> BoxFuture<'_, Result<Option<Vec<u8>>, Error>> {
        Box::pin(self.with(move |store| store.checkpoint(&key)))
    }

    fn save(&self, key: String, value: Vec<u8>) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(self.with(move |store| store.set_checkpoint(&key, &value)))
    }
}

impl Embedded {
    pub fn open(path: Option<&Path>, keeps_journal: bool) -> Result<Self, Error> {
        let store = Store::open(path)?;
        let incidents = Arc::new(Queue::default());
        for incident in store.incidents()? {
            incidents.push_stored(&incident);
        }
        let signals = Arc::new(Queue::default());
        Ok(Self {
            logs: Arc::new(Queue::feeding(signals.clone())),
            signals,
            incidents,
            commands: Arc::default(),
            store: SharedStore::new(store),
            has_visitors: path.is_some(),
            keeps_journal,
        })
    }

    fn queue(&self, topic: Topic) -> Arc<Queue> {
        match topic {
            Topic::Logs => self.logs.clone(),
            Topic::Signals => self.signals.clone(),
            Topic::Incidents => self.incidents.clone(),
            Topic::Commands => self.commands.clone(),
        }
    }

    /// Stores `command`, if any, and queues every stored command that is not queued yet.
    async fn collect_commands(&self, command: Option<Vec<u8>>) -> Result<(), Error> {
        let queue = self.commands.clone();
        let work = move |store: &mut Store| {
            command.map_or(Ok(()), |command| store.add_command(&command))?;
            store.new_commands()?.iter().for_each(|command| queue.push_stored(command));
            Ok(())
        };
        self.store.with(work).await
    }
}

impl Backend for Embedded {
    fn outlet(&self, topic: Topic) -> Result<Arc<dyn Outlet>, Error> {
        Ok(self.queue(topic))
    }

    fn logs(&self) -> Result<Box<dyn Logs>, Error> {
        Ok(Box::new(LogReader { bus: self.clone(), reader: None }))
    }

    fn join(&self, stage: Stage) -> Result<Box<dyn Member>, Error> {
        Ok(Box::new(Replica { bus: self.clone(), stage }))
    }

    fn desk(&self) -> Result<Arc<dyn Desk>, Error> {
        Ok(Arc::new(self.clone()))
    }

    fn shelf(&self) -> Result<Arc<dyn Shelf>, Error> {
        Ok(Arc::new(self.store.clone()))
    }

    fn lag(&self) -> Vec<Lag> {
        let lag =
            |topic: Topic| Lag { topic: topic.name(), partition: 0, records: self.queue(topic).unread() };
        [Topic::Logs, Topic::Signals, Topic::Incidents, Topic::Commands].map(lag).into()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        // Lets a commit that is under way finish.
        Box::pin(async { drop(self.store.0.lock().await) })
    }
}

struct LogReader {
    bus: Embedded,
    /// `None` while standing by.
    reader: Option<Reader>,
}

impl Logs for LogReader {
    fn topic(&self) -> &str {
        Topic::Logs.name()
    }

    fn signals(&self) -> &dyn Outlet {
        &*self.bus.signals
    }

    fn fetch(&mut self) -> BoxFuture<'_, Result<Vec<Incoming>, Error>> {
        Box::pin(async {
            let reader = match &mut self.reader {
                Some(reader) => reader,
                none => none.insert(self.bus.queue(Topic::Logs).reader().await),
            };
            Ok(reader.fetch().await)
        })
    }

    fn set_aside<'a>(&'a self, letter: &'a DeadLetter) -> BoxFuture<'a, Result<(), Error>> {
        let letter = letter.clone();
        Box::pin(self.bus.store.with(move |store| store.set_aside(&letter)))
    }

    fn advance(&mut self, positions: Positions) -> BoxFuture<'_, Result<(), Error>> {
        if let (Some(reader), Some(&position)) = (&self.reader, positions.get(&0)) {
            reader.commit(position);
        }
        Box::pin(async { Ok(()) })
    }
}
