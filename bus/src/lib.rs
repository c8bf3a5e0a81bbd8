//! How stages exchange records and keep state: Kafka, or queues and SQLite inside one process.
//!
//! A [`Bus`] gives each stage its handle, and no stage can tell which backend is behind it.
//!
//! | Stage | Handle | Reads | Writes |
//! | --- | --- | --- | --- |
//! | ingest | [`Publisher`] | | logs, signals |
//! | ingest | [`Checkpoints`] | checkpoints | checkpoints |
//! | scanner | [`Scanner`] | logs | signals |
//! | correlator | [`Sessions<Signal>`] | signals | state, incidents, ticks |
//! | notifier | [`Sessions<Incident>`] | incidents, commands | state |
//! | anyone | [`Control`] | the notifier's state | commands |
//!
//! Calls wait while the brokers are away, and the log says why. Any of them can be abandoned by dropping
//! its future. To shut down: stop the sources, [`Publisher::flush`] under a timeout while the other stages
//! still run, stop those, then [`Bus::close`].
//!
//! A stateful stage runs one task for each [`Session`]:
//!
//! ```
//! use keelwatch_bus::{Bus, Error, Interrupted, Session};
//! use keelwatch_model::{Signal, StateChange};
//! use tokio::task::JoinSet;
//!
//! async fn correlate(bus: &Bus) -> Result<(), Error> {
//!     let mut sessions = bus.correlator()?;
//!     let mut tasks = JoinSet::new();
//!     loop {
//!         tokio::select! {
//!             session = sessions.next() => { tasks.spawn(count(session?)); }
//!             // After `Interrupted::Lost` there is nothing to do: a fresh session follows.
//!             Some(ended) = tasks.join_next() => if let Ok(Err(Interrupted::Failed(error))) = ended {
//!                 return Err(error);
//!             },
//!         }
//!     }
//! }
//!
//! /// Counts each cluster's signals. Its memory lives exactly as long as its session.
//! async fn count(mut session: Session<Signal>) -> Result<(), Interrupted> {
//!     let mut counts = session.take_restored();
//!     loop {
//!         let mut changes = Vec::new();
//!         for signal in session.next().await? {
//!             let tally = counts.entry(signal.cluster.clone()).or_default();
//!             tally.push(b'|');
//!             changes.push(StateChange { key: signal.cluster, value: Some(tally.clone()) });
//!         }
//!         session.commit(changes, &[]).await?;
//!     }
//! }
//! ```

mod backend;
mod checkpoints;
mod control;
mod dead_letter;
mod embedded;
mod error;
mod input;
mod kafka;
mod lag;
mod outage;
mod publisher;
mod scanner;
mod session;
pub mod settings;
mod spans;

use std::sync::Arc;

use keelwatch_model::{Incident, Signal};
use keelwatch_trace::Tracer;

use backend::{Backend, Stage, Topic};
pub use checkpoints::Checkpoints;
pub use control::Control;
use embedded::Embedded;
pub use embedded::Journal;
pub use error::{Error, Interrupted};
pub use lag::Lag;
pub use outage::Outage;
pub use publisher::Publisher;
pub use scanner::Scanner;
pub use session::{Session, Sessions};
pub use settings::Settings;
use spans::Tracing;

/// The connection between the stages. Clones share it.
#[derive(Clone)]
pub struct Bus {
    backend: Arc<dyn Backend>,
    tracing: Tracing,
}

impl Bus {
    /// Opens the bus that `settings` describe. With Kafka it waits for the brokers for as long as it takes,
    /// then creates or checks the topics.
    pub async fn open(settings: &Settings) -> Result<Self, Error> {
        Self::open_with(settings, None).await
    }

    /// As [`Bus::open`], and keeps `outage` current from now until the bus is closed or dropped.
    pub async fn open_watched(settings: &Settings, outage: &Outage) -> Result<Self, Error> {
        Self::open_with(settings, Some(outage)).await
    }

    async fn open_with(settings: &Settings, outage: Option<&Outage>) -> Result<Self, Error> {
        settings.check("bus").map_err(|mistake| Error::Settings(mistake.to_string()))?;
        if settings.uses_kafka() {
            let tracing = Tracing { prefix: Some(settings.kafka.prefix.clone()), ..Tracing::default() };
            let backend = Arc::new(kafka::Kafka::open(&settings.kafka, outage).await?);
            return Ok(Self { backend, tracing });
        }
        let Some(file) = &settings.state_file else {
            tracing::info!("state is kept in memory; set bus.state_file to keep incidents across restarts");
            return Self::in_memory();
        };
        let backend = Arc::new(Embedded::open(Some(file), settings.keeps_journal())?);
        Ok(Self { backend, tracing: Tracing::default() })
    }

    /// A bus that touches no file and no network.
    pub fn in_memory() -> Result<Self, Error> {
        Ok(Self { backend: Arc::new(Embedded::open(None, false)?), tracing: Tracing::default() })
    }

    /// Handles made from now on give each record that is published and each batch that is processed a span,
    /// and join them by `traceparent`.
    pub fn traced(mut self, tracer: Tracer) -> Self {
        self.tracing.tracer = tracer;
        self
    }

    pub fn publisher(&self) -> Result<Publisher, Error> {
        Publisher::new(&*self.backend, &self.tracing)
    }

    pub fn checkpoints(&self) -> Result<Checkpoints, Error> {
        Ok(Checkpoints(self.backend.shelf()?))
    }

    /// Joins the scanners. Kafka shares the logs among them; embedded, one works and the rest stand by.
    pub fn scanner(&self) -> Result<Scanner, Error> {
        Ok(Scanner::new(self.backend.logs()?, self.tracing.spans("scanner", Topic::Logs)))
    }

    /// Joins the correlators, which share the partitions of the signals.
    pub fn correlator(&self) -> Result<Sessions<Signal>, Error> {
        self.join(Stage::Correlator)
    }

    /// Joins the notifiers, of which one at a time has a session.
    pub fn notifier(&self) -> Result<Sessions<Incident>, Error> {
        self.join(Stage::Notifier)
    }

    fn join<T>(&self, stage: Stage) -> Result<Sessions<T>, Error> {
        Ok(Sessions::new(self.backend.join(stage)?, self.tracing.spans(stage.name(), stage.input())))
    }

    pub fn control(&self) -> Result<Control, Error> {
        Ok(Control(self.backend.desk()?))
    }

    /// How far this process's stages are behind. It does not wait: with Kafka it gives what was measured in the
    /// last few seconds, which only a bus from [`Bus::open_watched`] does.
    pub fn lag(&self) -> Vec<Lag> {
        self.backend.lag()
    }

    /// Leaves the consumer groups, so that other replicas take over at once. Drop the handles first.
    /// Returns within 3 seconds, brokers or not.
    pub async fn close(self) {
        self.backend.close().await;
    }
}
