//! The endpoint: its socket and connections.

mod credentials;
mod requests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::Listener;
use futures::future::BoxFuture;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use keelwatch_model::Record;
use keelwatch_settings::SettingsError;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::Settings;
use credentials::{Credentials, Origin};
use requests::Desk;

/// Half of the usual limit on open files. More wait in the socket's backlog.
const MOST_CONNECTIONS: usize = 512;
/// For a handshake, for a request's headers, and between requests.
pub(crate) const IDLE: Duration = Duration::from_secs(15);

/// Where the endpoint puts records.
pub trait Intake: Send + Sync + 'static {
    /// Ends once a crash can no longer lose them. It is dropped if the agent gives up waiting.
    fn accept(&self, records: Vec<Record>) -> BoxFuture<'_, Result<(), String>>;
}

/// A bound socket. Connections wait in its backlog until [`Endpoint::serve`].
pub struct Endpoint {
    listener: TcpListener,
    address: SocketAddr,
    origin: Origin,
    credentials: Credentials,
}

impl Endpoint {
    /// Finds the mistakes that [`Endpoint::bind`] would, short of opening the port.
    pub fn check(settings: &Settings, file: &str) -> Result<(), SettingsError> {
        origin(settings, file).map_or(Ok(()), |(origin, _)| origin.read().map(drop))
    }

    /// Gives `None` unless the settings ask for an endpoint.
    pub async fn bind(settings: &Settings, file: &str) -> Result<Option<Self>, SettingsError> {
        let Some((origin, wanted)) = origin(settings, file) else { return Ok(None) };
        let credentials = origin.read()?;
        let failed = |error| {
            SettingsError::new(file, origin.line, format!("cannot listen for agents on {wanted}: {error}"))
        };
        let listener = TcpListener::bind(wanted).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Some(Self { listener, address, origin, credentials }))
    }

    pub fn url(&self) -> String {
        format!("{}://{}", if self.credentials.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Serves the agents of `cluster` until it is dropped. They send again whatever was not yet answered.
    pub async fn serve(self, cluster: String, intake: impl Intake) {
        tracing::info!("listening for node agents at {}", self.url());
        let Self { listener, address, origin, credentials } = self;
        if credentials.tls.is_none() && !address.ip().is_loopback() {
            tracing::warn!("the agents' token and logs travel unencrypted; set `agents.cert_file` for TLS");
        }
        let (replace, credentials) = watch::channel(credentials);
        let desk = Arc::new(Desk::new(cluster, credentials, Box::new(intake)));
        tokio::join!(origin.follow(replace), admit(listener, desk));
    }
}

fn origin(settings: &Settings, file: &str) -> Option<(Origin, SocketAddr)> {
    let listen = settings.listen.as_ref()?;
    Some((Origin { settings: settings.clone(), file: file.to_owned(), line: listen.line }, listen.value.0))
}

async fn admit(mut listener: TcpListener, desk: Arc<Desk>) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            // axum's form of `accept` waits out errors, such as too many open files.
            (stream, peer) = Listener::accept(&mut listener), if connections.len() < MOST_CONNECTIONS => {
                // With more agents than places, they take turns.
                let keep_alive = connections.len() < MOST_CONNECTIONS / 2;
                connections.spawn(Connection { desk: desk.clone(), peer, keep_alive }.open(stream));
            }
            Some(_) = connections.join_next() => {}
        }
    }
}

struct Connection {
    desk: Arc<Desk>,
    peer: SocketAddr,
    keep_alive: bool,
}

impl Connection {
    async fn open(self, stream: TcpStream) {
        let tls = self.desk.credentials.borrow().tls.clone();
        let Some(tls) = tls else { return self.converse(stream).await };
        match timeout(IDLE, tls.accept(stream)).await {
            Ok(Ok(stream)) => self.converse(stream).await,
            // Port probes end here too, and the agent's own log says what is wrong.
            Ok(Err(error)) => tracing::debug!("no TLS handshake with {}: {error}", self.peer),
            Err(_) => {}
        }
    }

    async fn converse(self, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) {
        let service = TowerToHyperService::new(requests::router(self.desk, self.peer));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE).max_buf_size(64 << 10);
        if let Err(error) =
            http.keep_alive(self.keep_alive).serve_connection(TokioIo::new(stream), service).await
        {
            tracing::debug!("the connection from {} ended: {error}", self.peer);
        }
    }
}
