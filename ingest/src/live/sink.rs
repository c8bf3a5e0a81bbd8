//! What the live source needs of a bus.

use keelwatch_model::{Command, Record};

pub type SinkError = Box<dyn std::error::Error + Send + Sync>;

/// Signals and logs travel apart, each with a checkpoint of its own, so that neither waits for the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Signals,
    Logs,
}

/// Every call may wait for as long as the bus is down, and may be abandoned. An error is final.
///
/// Dropping a sink must discard what the bus has not yet accepted: by then another replica may have sent
/// something newer.
pub trait Sink: Send + Sync {
    /// Queues a record behind the earlier ones of its lane.
    fn publish(&self, record: Record) -> impl Future<Output = Result<(), SinkError>> + Send;

    /// Waits until the bus has accepted what was queued on `lane` before the call.
    fn flush(&self, lane: Lane) -> impl Future<Output = Result<(), SinkError>> + Send;

    /// Passes a change to teams' subscriptions on to the notifier. A refusal is the sink's to report.
    fn command(&self, command: Command) -> impl Future<Output = ()> + Send;

    /// What any replica last saved under `key`.
    fn load(&self, key: &str) -> impl Future<Output = Result<Option<Vec<u8>>, SinkError>> + Send;

    fn save(&self, key: &str, checkpoint: Vec<u8>) -> impl Future<Output = Result<(), SinkError>> + Send;
}
