//! The long-running stages. Each is written once, against whichever bus it is given.

mod console;
mod correlate;
mod endpoint;
mod ingest;
mod meters;
mod monitoring;
pub mod node;
mod notify;
mod pulses;
mod scan;
mod sessions;
mod supervisor;
mod tenure;
mod ticks;

use anyhow::Context;
use keelwatch_bus::Bus;
use keelwatch_console::Server;
use keelwatch_link::Endpoint;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch::Sender;

pub use console::{Console, OverBus};
use monitoring::Monitoring;
pub use notify::{Notifiers, run as run_notifier};
use supervisor::Supervisor;

use crate::config::Config;
use crate::failure::Failure;
use crate::reload::{self, Reloader};
use crate::shutdown;
use crate::telemetry::Telemetry;

/// The stages that this process runs.
#[derive(Clone, Copy, Default)]
pub struct Stages {
    pub ingest: bool,
    /// For node agents, if the configuration asks for it.
    pub endpoint: bool,
    /// A scanner and the correlator.
    pub correlate: bool,
    pub notify: bool,
}

impl Stages {
    pub const ALL: Self = Self { ingest: true, endpoint: true, correlate: true, notify: true };

    fn command(self) -> &'static str {
        match self {
            Self { correlate: true, notify: true, .. } => "run",
            Self { correlate: true, .. } => "correlate",
            Self { notify: true, .. } => "notify",
            _ => "ingest",
        }
    }

    /// Runs until SIGTERM or Ctrl-C, or until a stage fails.
    pub async fn run(self, config: Config) -> Result<(), Failure> {
        let bus = &config.bus.clone();
        let endpoint = match self.endpoint {
            true => Endpoint::bind(&config.agents, &config.file).await?,
            false => None,
        };
        let configured = config.cluster_or(Config::DEFAULT_CLUSTER).to_owned();
        let reloader = Reloader::start(self, config).await?;
        let telemetry = Telemetry::start()?;
        let hangups = signal(SignalKind::hangup()).context("cannot handle SIGHUP")?;
        let shutdown = shutdown::on_signal()?;
        let config = reloader.in_force();
        let mut monitoring =
            Monitoring::start(self.command(), &config.monitoring, &config.file, &shutdown).await?;
        let server = if self.notify { Server::bind(&config.console, &config.file).await? } else { None };
        let console = server.map(|server| Console::start(server, &monitoring.health));
        let outage = monitoring.outage_of(bus);
        reloader.source.iter().for_each(|source| monitoring.needs_kubernetes(source.borrow().answers()));
        let alerting = reloader.notifiers.as_ref().filter(|_| bus.uses_kafka()).map(Sender::subscribe);
        let _alarm = alerting
            .map(|notifiers| notify::watch_brokers(outage.subscribe(), notifiers, &configured))
            .transpose()?;
        let opened = shutdown.run_until_cancelled(Bus::open_watched(bus, &outage)).await;
        let Some(bus) = opened.transpose().map_err(Failure::unusable)? else {
            return Ok(());
        };
        let bus = telemetry.trace(bus);
        if let Some(console) = &console {
            console.connect(bus.control()?);
        }
        // In the order of the flow, which is the order they stop in: each still runs while the one before drains.
        let mut supervisor = Supervisor::default();
        if let Some(endpoint) = endpoint {
            let cluster = reloader.source.as_ref().map_or(configured, |source| source.borrow().name().into());
            let publisher = bus.publisher()?;
            supervisor.start("the agents' endpoint", endpoint::GRACE, |stop| {
                endpoint::run(endpoint, cluster, publisher, stop)
            });
        }
        if let Some(source) = reloader.source.as_ref().map(Sender::subscribe) {
            let policy = reloader.policy.subscribe();
            supervisor.start("ingest", ingest::GRACE, |stop| ingest::run(source, policy, bus.clone(), stop));
        }
        if let Some(catalogue) = reloader.catalogue.as_ref().filter(|_| self.correlate).map(Sender::subscribe)
        {
            let (scanner, sessions, control) = (bus.scanner()?, bus.correlator()?, bus.control()?);
            supervisor.start("the scanner", scan::GRACE, |stop| scan::run(scanner, catalogue.clone(), stop));
            supervisor.start("the correlator", correlate::GRACE, |stop| {
                correlate::run(sessions, control, catalogue, stop)
            });
        }
        if let Some(notifiers) = reloader.notifiers.as_ref().map(Sender::subscribe) {
            let sessions = bus.notifier()?;
            supervisor.start("the notifier", notify::GRACE, |stop| notify::run(sessions, notifiers, stop));
        }
        supervisor.start("reloading", reload::GRACE, |stop| reloader.run(hangups, stop));
        monitoring.running(&bus);
        let result = supervisor.run_until(&shutdown).await;
        if let Some(console) = console {
            console.stop().await;
        }
        telemetry.close(bus).await;
        Ok(result?)
    }
}

/// Opening waits out brokers that are away, so an error from it is one of configuration.
pub async fn open_bus(settings: &keelwatch_bus::Settings) -> Result<Bus, Failure> {
    Bus::open(settings).await.map_err(Failure::unusable)
}
