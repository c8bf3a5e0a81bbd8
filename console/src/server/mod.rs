//! The console's socket and connections.

mod assets;
mod events;
mod guard;
mod routes;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::middleware::{from_fn_with_state, map_response};
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use keelwatch_settings::SettingsError;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::{Backend, Office, Settings};
use guard::Guard;

/// More wait in the socket's backlog.
const MOST_CONNECTIONS: usize = 256;
const LONGEST_HEAD: usize = 64 << 10;
/// For a request's headers, for its body, and between requests.
const IDLE: Duration = Duration::from_secs(15);
/// For each call to the bus.
const PATIENCE: Duration = Duration::from_secs(10);

/// Routes that share the console's listener.
#[derive(Default)]
pub struct Monitoring {
    pub open: Router,
    /// These need the token, if there is one.
    pub guarded: Router,
}

/// A bound socket. Connections wait in its backlog until [`Server::serve`].
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    guard: Guard,
}

impl Server {
    /// Gives `None` if the console is turned off, or if its default address is taken: several services may
    /// share a machine.
    pub async fn bind(settings: &Settings, file: &str) -> Result<Option<Self>, SettingsError> {
        Self::bind_at(settings.address(), settings, file).await
    }

    async fn bind_at(
        wanted: SocketAddr,
        settings: &Settings,
        file: &str,
    ) -> Result<Option<Self>, SettingsError> {
        if !settings.enabled {
            return Ok(None);
        }
        settings.check(file)?;
        let guard = Guard::new(settings, settings.read_token(file)?);
        let bound = TcpListener::bind(wanted).await;
        match (bound.and_then(|it| Ok((TcpListener::local_addr(&it)?, it))), &settings.listen) {
            (Ok((address, listener)), _) => Ok(Some(Self { listener, address, guard })),
            (Err(error), Some(listen)) => Err(SettingsError::new(
                file,
                listen.line,
                format!("the console cannot listen on {wanted}: {error}"),
            )),
            (Err(error), None) => {
                tracing::warn!(
                    "going on without a console: {wanted}: {error}; `console.listen` sets another address"
                );
                Ok(None)
            }
        }
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until it is dropped, which also ends every connection. A command that was answered is on the bus.
    pub async fn serve(self, backend: impl Backend, monitoring: Monitoring) {
        let Self { mut listener, address, guard } = self;
        tracing::info!("the console is at http://{address}/");
        let router = router(Arc::new(guard), Office::new(backend, PATIENCE), monitoring);
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                (stream, _) = Listener::accept(&mut listener), if connections.len() < MOST_CONNECTIONS => {
                    connections.spawn(converse(stream, router.clone()));
                }
                Some(_) = connections.join_next() => {}
            }
        }
    }
}

fn router(guard: Arc<Guard>, office: Office, Monitoring { open, guarded }: Monitoring) -> Router {
    routes::router(office)
        .merge(guarded)
        .route_layer(from_fn_with_state(guard.clone(), guard::callers))
        .merge(assets::router())
        .merge(open)
        .fallback(routes::nothing_here)
        .method_not_allowed_fallback(routes::wrong_method)
        .layer(from_fn_with_state(guard, guard::hosts))
        .layer(map_response(guard::harden))
}

async fn converse(stream: TcpStream, router: Router) {
    // Events are small, and must not wait for more to follow.
    let _ = stream.set_nodelay(true);
    let served = http1::Builder::new()
        .max_buf_size(LONGEST_HEAD)
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    if let Err(error) = served.await {
        tracing::debug!("a connection to the console ended: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_address_that_nobody_asked_for_may_be_taken() {
        let other = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let bound = Server::bind_at(other.local_addr().unwrap(), &Settings::default(), "k.yaml").await;
        assert!(matches!(bound, Ok(None)));
    }
}
