//! The agents' endpoint: node agents' records in, the same records out.

use std::time::Duration;

use futures::future::BoxFuture;
use keelwatch_bus::Publisher;
use keelwatch_link::{Endpoint, Intake};
use keelwatch_model::Record;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

/// There is nothing to drain: an agent sends again what was not answered.
pub const GRACE: Duration = Duration::from_millis(100);

/// A node agent's way onto the bus, from either side of the endpoint.
pub struct OntoBus(pub Publisher);

impl OntoBus {
    /// Ends once a crash can no longer lose the records.
    pub async fn put(&self, records: &[Record]) -> Result<(), keelwatch_bus::Error> {
        for record in records {
            self.0.publish(record).await?;
        }
        self.0.flush().await
    }
}

/// The bus fails only for good, so its first error also ends the stage.
struct Guarded(OntoBus, mpsc::Sender<keelwatch_bus::Error>);

impl Intake for Guarded {
    fn accept(&self, records: Vec<Record>) -> BoxFuture<'_, Result<(), String>> {
        Box::pin(async move {
            let outcome = self.0.put(&records).await;
            outcome
                .inspect_err(|error| drop(self.1.try_send(error.clone())))
                .map_err(|error| error.to_string())
        })
    }
}

pub async fn run(
    endpoint: Endpoint,
    cluster: String,
    publisher: Publisher,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let (failed, mut failures) = mpsc::channel(1);
    tokio::select! {
        () = endpoint.serve(cluster, Guarded(OntoBus(publisher), failed)) => Ok(()),
        Some(error) = failures.recv() => Err(error.into()),
        () = stop.cancelled() => Ok(()),
    }
}
