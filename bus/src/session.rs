//! The stateful path: state, output and input position are stored together or not at all.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use keelwatch_model::wire::Wire;
use keelwatch_model::{Body, Command, Incident, Signal, StateChange, StoredState, Timestamp};
use keelwatch_trace::{Tracer, Work};

use crate::backend::{Batch, Claim, Commit, Member, Outgoing, Partition};
use crate::input::Input;
use crate::spans::Spans;
use crate::{Error, Interrupted};

/// One replica of the stage that reads `T`. Dropping it gives up its partitions.
pub struct Sessions<T> {
    member: Box<dyn Member>,
    spans: Spans,
    input: PhantomData<fn() -> T>,
}

impl<T> Sessions<T> {
    pub(crate) fn new(member: Box<dyn Member>, spans: Spans) -> Self {
        Self { member, spans, input: PhantomData }
    }

    /// Waits until this replica owns another partition and has restored its state. Cancel-safe.
    ///
    /// A partition's next session comes only after its previous one has been dropped.
    pub async fn next(&mut self) -> Result<Session<T>, Error> {
        let Claim { partition, restored } = self.member.claim().await?;
        let (input, commands) = Default::default();
        Ok(Session {
            partition,
            restored,
            input,
            commands,
            in_doubt: false,
            spans: self.spans.clone(),
            work: None,
            kind: PhantomData,
        })
    }
}

/// The ownership of one partition, from restoring its state until the first [`Interrupted`].
///
/// A partition of the signals may hold several clusters, so the correlator's keys must include the cluster.
pub struct Session<T> {
    partition: Box<dyn Partition>,
    restored: StoredState,
    input: Input,
    commands: Input,
    /// A commit failed or was cancelled, so the stage's memory may be ahead of what is stored.
    in_doubt: bool,
    spans: Spans,
    work: Option<Work>,
    kind: PhantomData<fn() -> T>,
}

impl<T: Wire> Session<T> {
    pub fn partition(&self) -> i32 {
        self.partition.number()
    }

    /// See [`Bus::traced`](crate::Bus::traced).
    pub fn tracer(&self) -> Tracer {
        self.spans.tracer.clone()
    }

    /// The state entries as of the last commit. A second call returns none.
    pub fn take_restored(&mut self) -> BTreeMap<String, Vec<u8>> {
        self.take_packed().into_iter().collect()
    }

    /// The same, for a state that may be large.
    pub fn take_packed(&mut self) -> StoredState {
        std::mem::take(&mut self.restored)
    }

    /// Waits for more input, or for the session to end. Cancel-safe. The batch is empty if all of it had
    /// to be skipped, or if only commands have come. Commit after every batch, even with nothing changed.
    pub async fn next(&mut self) -> Result<Vec<T>, Interrupted> {
        if self.in_doubt {
            return Err(Interrupted::Lost);
        }
        if self.commands.pending.is_empty() && self.input.pending.is_empty() {
            match self.partition.fetch().await? {
                Batch::Input(records) => {
                    self.spans.process(&mut self.work, &records);
                    self.input.pending = records.into();
                }
                Batch::Commands(records) => self.commands.pending = records.into(),
            }
        }
        Ok(self.input.decode(self.partition.topic())?)
    }

    /// Whether [`Session::next`] has returned all the input there is, as far as is known. It is kept
    /// current while `next` is being awaited.
    pub fn caught_up(&self) -> bool {
        self.input.pending.is_empty() && self.commands.pending.is_empty() && self.partition.caught_up()
    }

    async fn store(
        &mut self,
        changes: Vec<StateChange>,
        incidents: Vec<Outgoing>,
    ) -> Result<(), Interrupted> {
        if std::mem::replace(&mut self.in_doubt, true) {
            return Err(Interrupted::Lost);
        }
        let position = self.input.positions.get(&self.partition()).copied();
        let command_position = self.commands.positions.get(&0).copied();
        let dead_letters = self.input.dead_letters.drain(..).chain(self.commands.dead_letters.drain(..));
        let commit =
            Commit { changes, incidents, dead_letters: dead_letters.collect(), position, command_position };
        self.partition.commit(commit).await?;
        self.in_doubt = false;
        self.work.take().into_iter().for_each(Work::done);
        Ok(())
    }
}

impl Session<Signal> {
    /// Stores `changes`, publishes `incidents` and moves past all that [`Session::next`] has returned, in
    /// one transaction. Cancelling it ends the session; the next one shows whether it took effect.
    pub async fn commit(
        &mut self,
        changes: Vec<StateChange>,
        incidents: &[Incident],
    ) -> Result<(), Interrupted> {
        let traceparent = self.work.as_ref().and_then(Work::traceparent);
        let limit = self.partition.limit();
        let records = incidents
            .iter()
            .map(|incident| Outgoing::within(&incident.id, incident, limit).traced(&traceparent));
        self.store(changes, records.collect()).await
    }

    /// Writes a tick into this session's own input, and is not caught up until it has been read back.
    /// Unlike a [`Publisher`](crate::Publisher), it never waits for room.
    pub fn tick(&mut self, cluster: &str, at: Timestamp) -> Result<(), Error> {
        self.partition
            .append(Outgoing::new(cluster, &Signal { cluster: cluster.into(), at, body: Body::Tick }))
    }
}

impl Session<Incident> {
    /// The commands that woke [`Session::next`]. Call it after every `next`, which waits no more until then.
    /// Commands that were waiting when the session began come before any incident.
    pub fn take_commands(&mut self) -> Result<Vec<Command>, Interrupted> {
        Ok(self.commands.decode(self.partition.command_topic())?)
    }

    /// Stores `changes` and moves past the incidents and commands returned so far, if any, in one
    /// transaction. Cancelling it ends the session; the next one shows whether it took effect.
    pub async fn commit(&mut self, changes: Vec<StateChange>) -> Result<(), Interrupted> {
        self.store(changes, Vec::new()).await
    }
}
