//! The console, joined to the bus.

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use keelwatch_bus::Control;
use keelwatch_console::{Backend, Entries, Monitoring, Server};
use keelwatch_model::Command;
use keelwatch_monitor::{Health, metrics};
use tokio::sync::SetOnce;
use tokio_util::task::AbortOnDropHandle;

/// It serves from before the bus is open, so that a wait for the brokers shows on the page.
pub struct Console {
    bus: OverBus,
    task: AbortOnDropHandle<()>,
}

impl Console {
    pub fn start(server: Server, health: &Health) -> Self {
        let (bus, monitoring) =
            (OverBus::default(), Monitoring { open: health.probes(), guarded: metrics::router() });
        Self { task: AbortOnDropHandle::new(tokio::spawn(server.serve(bus.clone(), monitoring))), bus }
    }

    pub fn connect(&self, control: Control) {
        let _ = self.bus.0.set(control);
    }

    /// There is nothing to drain: a command that was answered is on the bus, and pages connect again.
    pub async fn stop(self) {
        self.task.abort();
        let _ = self.task.await;
    }
}

/// Calls wait until the bus is open.
#[derive(Clone, Default)]
pub struct OverBus(Arc<SetOnce<Control>>);

impl From<Control> for OverBus {
    fn from(control: Control) -> Self {
        Self(Arc::new(SetOnce::new_with(Some(control))))
    }
}

impl Backend for OverBus {
    fn state(&self) -> BoxFuture<'_, Result<Entries, String>> {
        async { self.0.wait().await.notifier_state().map_err(|error| error.to_string()).await }.boxed()
    }

    fn send(&self, command: Command) -> BoxFuture<'_, Result<(), String>> {
        async move { self.0.wait().await.send(&command).map_err(|error| error.to_string()).await }.boxed()
    }
}
