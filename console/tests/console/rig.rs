//! A console on a free port, and a notifier behind it that can be stopped or cut off.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use futures::future::BoxFuture;
use keelwatch_console::{Backend, Entries, Monitoring, Server, Settings};
use keelwatch_model::{Command, Incident, Request, Timestamp};
use keelwatch_notify::Notifier;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use tokio_util::task::AbortOnDropHandle;

use crate::description;

pub const TOKEN: &str = "a-token-for-these-tests";
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct World {
    pub notifier: Notifier,
    pub store: Entries,
    pub reads: usize,
    /// While it is set, commands are kept here and not taken.
    pub backlog: Option<Vec<Command>>,
    pub hangs: bool,
}

#[derive(Clone)]
pub struct Bus(Arc<Mutex<World>>);

impl Bus {
    pub fn new() -> Self {
        let mut notifier = Notifier::new(&Default::default(), "k.yaml").expect("the defaults work");
        notifier.go_live();
        Self(Arc::new(Mutex::new(World {
            notifier,
            store: Entries::new(),
            reads: 0,
            backlog: None,
            hangs: false,
        })))
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.0.lock().expect("no test has panicked with it")
    }

    pub fn publish(&self, incident: &Incident) {
        self.world().notifier.accept(incident);
    }

    pub fn tell(&self, at: Timestamp, request: Request) {
        self.world().notifier.command(&Command { at, by: "day-shift".into(), request }).expect("it is taken");
    }
}

impl Backend for Bus {
    fn state(&self) -> BoxFuture<'_, Result<Entries, String>> {
        let mut world = self.world();
        if world.hangs {
            return Box::pin(std::future::pending());
        }
        world.reads += 1;
        for change in world.notifier.take_changes() {
            match change.value {
                Some(value) => world.store.insert(change.key, value),
                None => world.store.remove(&change.key),
            };
        }
        Box::pin(std::future::ready(Ok(world.store.clone())))
    }

    fn send(&self, command: Command) -> BoxFuture<'_, Result<(), String>> {
        let mut world = self.world();
        match &mut world.backlog {
            Some(backlog) => backlog.push(command),
            None => drop(world.notifier.command(&command)),
        }
        Box::pin(async { Ok(()) })
    }
}

pub struct Rig {
    pub bus: Bus,
    pub address: SocketAddr,
    http: reqwest::Client,
    _server: AbortOnDropHandle<()>,
}

pub fn settings(keys: &str) -> Settings {
    keelwatch_settings::parse("k.yaml", &format!("{{{keys}}}")).expect("the settings parse")
}

impl Rig {
    pub async fn with(incidents: &[&Incident]) -> Self {
        let rig = Self::configured("").await;
        incidents.iter().for_each(|incident| rig.bus.publish(incident));
        rig
    }

    pub async fn configured(keys: &str) -> Self {
        let settings = settings(&format!("listen: '127.0.0.1:0', {keys}"));
        let server = Server::bind(&settings, "k.yaml").await.expect("it binds").expect("it is enabled");
        let (bus, address) = (Bus::new(), server.address());
        let route = |path| Router::new().route(path, get(async || "ok"));
        let monitoring = Monitoring { open: route("/healthz"), guarded: route("/metrics") };
        let server = AbortOnDropHandle::new(tokio::spawn(server.serve(bus.clone(), monitoring)));
        let http = reqwest::Client::builder().no_proxy().build().expect("a client");
        Self { bus, address, http, _server: server }
    }

    /// A path that does not begin with a slash is under `/api/v1/`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let prefix = if path.starts_with('/') { "" } else { "/api/v1/" };
        self.http.request(method, format!("http://{}{prefix}{path}", self.address))
    }

    pub async fn get(&self, path: &str) -> Value {
        let (status, body) = answer(self.request(Method::GET, path)).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    pub async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        answer(self.request(Method::POST, path).json(&body)).await
    }
}

/// The status and the body, which must be as described. So must the request, if it was accepted.
pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let (client, request) = request.build_split();
    let request = request.expect("a request");
    let operation = description::operation(request.method(), request.url().path());
    let sent = request.body().and_then(|body| serde_json::from_slice::<Value>(body.as_bytes()?).ok());
    let response = client.execute(request).await.expect("an answer");
    let (status, body) = (response.status().as_u16(), response.json().await.expect("the answer is JSON"));
    description::assert_exchange(operation, sent.as_ref(), status, &body);
    (status, body)
}

pub async fn status(request: RequestBuilder) -> u16 {
    request.send().await.expect("an answer").status().as_u16()
}

/// One field of each item.
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().into_iter().flatten().filter_map(|item| item[field].as_str()).collect()
}
