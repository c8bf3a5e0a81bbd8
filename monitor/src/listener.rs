//! The socket on which probes and scrapes are answered.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use keelwatch_settings::SettingsError;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use crate::settings::DEFAULT_ADDRESS;
use crate::{Health, Settings, metrics};

/// One more ends the oldest, so idle connections can neither fill the memory nor lock the kubelet out.
const MOST_CONNECTIONS: usize = 64;
const HEADERS_WITHIN: Duration = Duration::from_secs(10);
const HEADER_BYTES: usize = 16 << 10;

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Gives `None` if it is turned off, or if the default address is taken, as by another service on this machine.
    pub async fn bind(settings: &Settings, file: &str) -> Result<Option<Self>, SettingsError> {
        Self::bind_or(DEFAULT_ADDRESS, settings, file).await
    }

    async fn bind_or(
        default: SocketAddr,
        settings: &Settings,
        file: &str,
    ) -> Result<Option<Self>, SettingsError> {
        if !settings.enabled {
            return Ok(None);
        }
        let wanted = settings.listen.as_ref().map_or(default, |listen| listen.value.0);
        let bound = TcpListener::bind(wanted).await;
        let error = match bound.and_then(|socket| Ok(Self { address: socket.local_addr()?, socket })) {
            Ok(listener) => return Ok(Some(listener)),
            Err(error) => format!("cannot serve health and metrics on {wanted}: {error}"),
        };
        if let Some(listen) = &settings.listen {
            return Err(SettingsError::new(file, listen.line, error));
        }
        tracing::warn!("{error}; going on without them, until `monitoring.listen` names a free address");
        Ok(None)
    }

    /// Answers until it is dropped.
    pub async fn serve(mut self, health: Health) {
        tracing::info!("health and metrics are at http://{}", self.address);
        let routes = health.probes().merge(metrics::router());
        let mut connections = VecDeque::<AbortOnDropHandle<()>>::new();
        loop {
            // axum's form of `accept` waits out errors, such as too many open files.
            let (stream, _) = axum::serve::Listener::accept(&mut self.socket).await;
            connections.retain(|connection| !connection.is_finished());
            if connections.len() == MOST_CONNECTIONS {
                connections.pop_front();
            }
            connections.push_back(AbortOnDropHandle::new(tokio::spawn(answer(stream, routes.clone()))));
        }
    }
}

async fn answer(stream: TcpStream, routes: Router) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADERS_WITHIN).max_buf_size(HEADER_BYTES);
    let service = TowerToHyperService::new(routes);
    if let Err(error) = http.keep_alive(false).serve_connection(TokioIo::new(stream), service).await {
        tracing::debug!("a probe or a scrape ended early: {error}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_second_service_on_a_machine_goes_on_without_the_default_address() {
        let bind = async |default| Listener::bind_or(default, &Settings::default(), "k.yaml").await.unwrap();
        let first = bind("127.0.0.1:0".parse().unwrap()).await.unwrap();
        assert!(bind(first.address).await.is_none());
    }
}
