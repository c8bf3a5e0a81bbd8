//! The node agent: a node's log files and journal in, logs and heartbeats out. It needs no API server and no rules.

use std::time::Duration;

use anyhow::{Context, anyhow};
use keelwatch_ingest::node::{Agent, Sink};
use keelwatch_link::Client;
use keelwatch_model::Record;
use keelwatch_monitor::{Dependency, Health, Phase};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::endpoint::OntoBus;
use super::meters::SourceMeter;
use super::monitoring::Monitoring;
use super::open_bus;
use crate::config::Config;
use crate::failure::Failure;
use crate::shutdown;
use crate::telemetry::Telemetry;

/// A delivery waits out an outage in silence, so one that takes this long counts as an outage.
const AWAY_AFTER: Duration = Duration::from_secs(10);

/// Runs until SIGTERM or Ctrl-C, or until its records are refused for good. Stopping takes the agent at most 5 s,
/// and the bus at most 3 s more.
pub async fn run(config: Config) -> Result<(), Failure> {
    if !config.bus.uses_kafka() && config.agents.url.is_none() {
        return Err(Failure::Unusable(anyhow!(
            "the node agent has nowhere to send; in {}, set `bus.kafka.brokers`, or set `agents.url` and \
             `agents.token` to reach `keelwatch run`",
            config.place()
        )));
    }
    let cluster = config.cluster_or(Config::DEFAULT_CLUSTER);
    let agent = Agent::new(cluster, &config.ingest).map_err(Failure::unusable)?;
    let client = match config.bus.uses_kafka() {
        true => None,
        false => Client::new(&config.agents, &config.file, cluster, agent.node())?,
    };
    let stop = shutdown::on_signal()?;
    outlive_hangups()?;
    let mut monitoring = Monitoring::start("node", &config.monitoring, &config.file, &stop).await?;
    let destination = client.as_ref().map_or("Kafka", Client::url);
    tracing::info!(
        "reading the node {} of the cluster {cluster}, and sending to {destination}",
        agent.node()
    );
    if let Some(client) = client {
        monitoring.health.observe(Dependency::Endpoint, false);
        monitoring.health.enter(Phase::Running);
        return drive(agent, Route::Endpoint(Box::new(client)), &monitoring.health, &stop).await;
    }
    let telemetry = Telemetry::start()?;
    monitoring.health.observe(Dependency::Kafka, false);
    let Some(bus) = stop.run_until_cancelled(open_bus(&config.bus)).await.transpose()? else { return Ok(()) };
    let bus = telemetry.trace(bus);
    monitoring.running(&bus);
    let result = drive(agent, Route::Kafka(OntoBus(bus.publisher()?)), &monitoring.health, &stop).await;
    telemetry.close(bus).await;
    result
}

/// SIGHUP reloads the other long-running commands, so it must not end this one.
fn outlive_hangups() -> anyhow::Result<()> {
    let mut hangups = signal(SignalKind::hangup()).context("cannot handle SIGHUP")?;
    tokio::spawn(async move {
        while hangups.recv().await.is_some() {
            tracing::warn!("the node agent takes a new configuration only when it is restarted");
        }
    });
    Ok(())
}

async fn drive(agent: Agent, route: Route, health: &Health, stop: &CancellationToken) -> Result<(), Failure> {
    let (failed, mut failures) = mpsc::channel(1);
    let outlet = Outlet { route, failed, health: health.clone(), meter: SourceMeter::start() };
    tokio::select! {
        () = agent.run(outlet, stop.clone()) => Ok(()),
        Some(failure) = failures.recv() => Err(failure),
    }
}

enum Route {
    Kafka(OntoBus),
    Endpoint(Box<Client>),
}

impl Route {
    fn dependency(&self) -> Dependency {
        match self {
            Self::Kafka(_) => Dependency::Kafka,
            Self::Endpoint(_) => Dependency::Endpoint,
        }
    }
}

/// The agent retries every error for ever, so one that no retry can cure goes to `failed` instead.
struct Outlet {
    route: Route,
    failed: mpsc::Sender<Failure>,
    health: Health,
    meter: SourceMeter,
}

impl Sink for Outlet {
    type Error = keelwatch_link::Error;

    /// Deliveries show whether the other end is there, which spares the brokers a probe from every node.
    async fn deliver(&mut self, records: &[Record]) -> Result<(), Self::Error> {
        let (health, dependency) = (self.health.clone(), self.route.dependency());
        let overdue = async {
            tokio::time::sleep(AWAY_AFTER).await;
            health.observe(dependency, false);
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = self.send(records) => outcome,
            never = overdue => never,
        };
        health.observe(dependency, outcome.is_ok());
        outcome.inspect(|()| records.iter().for_each(|record| self.meter.count(record)))
    }
}

impl Outlet {
    async fn send(&mut self, records: &[Record]) -> Result<(), keelwatch_link::Error> {
        let failure = match &mut self.route {
            Route::Kafka(bus) => match bus.put(records).await {
                Ok(()) => return Ok(()),
                Err(error) => error.into(),
            },
            Route::Endpoint(client) => match client.deliver(records).await {
                Err(error) if error.is_final() => Failure::unusable(error),
                outcome => return outcome,
            },
        };
        let _ = self.failed.send(failure).await;
        std::future::pending().await
    }
}
