//! Passes the API source's heartbeats on to the notifier, for a dead man's switch, and the health of every
//! source, for the console.
//!
//! They go as commands, because the incidents are a public feed. The correlator does not read the `notify`
//! section, so it sends them whether or not there is a switch.

use std::collections::HashMap;

use keelwatch_bus::Control;
use keelwatch_model::{Body, Command, Request, Signal, SourceHealth, Timestamp};
use tokio::sync::mpsc::{self, Sender};
use tokio::time::Instant;

use crate::engines::Engines;

/// A pulse that finds no room would be stale before it was sent.
const QUEUE: usize = 1024;

#[derive(Clone)]
pub struct Pulses {
    queue: Sender<Command>,
    /// The latest heartbeat of each cluster since the last commit.
    heard: HashMap<String, Timestamp>,
    sent: HashMap<String, Instant>,
    reported: HashMap<String, Instant>,
}

impl Pulses {
    /// Also gives the task that sends them, so that a wait for the brokers holds up no session.
    pub fn new(control: Control) -> (Self, impl Future<Output = ()>) {
        let (queue, mut waiting) = mpsc::channel(QUEUE);
        let send = async move {
            let mut has_warned = false;
            while let Some(pulse) = waiting.recv().await {
                let failure = control.send(&pulse).await.err();
                if let Some(error) = failure.as_ref().filter(|_| !has_warned) {
                    tracing::warn!("no heartbeat can reach a dead man's switch: {error}");
                }
                has_warned = failure.is_some();
            }
        };
        (Self { queue, heard: HashMap::new(), sent: HashMap::new(), reported: HashMap::new() }, send)
    }

    pub fn observe(&mut self, signal: &Signal) {
        if signal.body == Body::Heartbeat {
            self.heard.insert(signal.cluster.clone(), signal.at);
        }
    }

    /// Call it once what was observed has been committed.
    pub fn pass_on(&mut self, engines: &Engines) {
        let is_recent = |at| Request::is_recent(at, Timestamp::now());
        for (cluster, engine) in engines.iter() {
            // An engine whose clock has gone astray opens nothing, however well it hears.
            let Some(at) = self.heard.remove(cluster).filter(|&at| is_recent(at)) else { continue };
            let is_due = self.sent.get(cluster).is_none_or(|last| last.elapsed() >= Request::PULSE_EVERY);
            if is_due && engine.now().is_some_and(is_recent) {
                let request = Request::Pulse { cluster: cluster.to_owned() };
                let _ = self.queue.try_send(Command { at, by: String::new(), request });
                self.sent.insert(cluster.to_owned(), Instant::now());
            }
        }
        self.report_sources(engines);
    }

    fn report_sources(&mut self, engines: &Engines) {
        for (cluster, engine) in engines.iter() {
            if self.reported.get(cluster).is_none_or(|last| last.elapsed() >= SourceHealth::EVERY) {
                let request = Request::Sources(engine.source_health());
                let _ = self.queue.try_send(Command { at: Timestamp::now(), by: String::new(), request });
                self.reported.insert(cluster.to_owned(), Instant::now());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use jiff::SignedDuration;
    use keelwatch_bus::Bus;
    use keelwatch_correlate::Catalogue;
    use keelwatch_model::Record;
    use keelwatch_settings::parse;
    use keelwatch_standins::Webhook;
    use tokio::sync::watch;
    use tokio::time::{sleep, timeout};
    use tokio_util::sync::CancellationToken;
    use tokio_util::task::AbortOnDropHandle;

    use super::*;
    use crate::stages::{Notifiers, correlate, notify};

    const LONG_ENOUGH: Duration = Duration::from_secs(120);

    fn correlator(bus: &Bus) -> AbortOnDropHandle<anyhow::Result<()>> {
        let rules = watch::channel(Arc::new(Catalogue::load(&Default::default(), "k.yaml", &[]).unwrap())).1;
        let (sessions, control) = (bus.correlator().unwrap(), bus.control().unwrap());
        AbortOnDropHandle::new(tokio::spawn(correlate::run(
            sessions,
            control,
            rules,
            CancellationToken::new(),
        )))
    }

    async fn publish(bus: &Bus, cluster: &str, age: i64, body: Body) {
        let signal =
            Signal { cluster: cluster.into(), at: Timestamp::now() - SignedDuration::from_secs(age), body };
        bus.publisher().unwrap().publish(Record::Signal(signal)).await.unwrap();
    }

    #[tokio::test]
    async fn only_a_recent_heartbeat_of_the_api_becomes_a_pulse_and_nothing_joins_the_incidents() {
        let bus = Bus::in_memory().unwrap();
        publish(&bus, "backlog", 600, Body::Heartbeat).await;
        publish(&bus, "lost-api", 0, Body::Tick).await;
        publish(&bus, "lost-api", 0, Body::AgentHeartbeat { node: "node-1".into() }).await;
        publish(&bus, "stuck-clock", -1800, Body::Heartbeat).await;
        publish(&bus, "stuck-clock", 0, Body::Heartbeat).await;
        // Last in every order, so any other pulse would come first.
        publish(&bus, "working", 0, Body::Heartbeat).await;
        let _correlator = correlator(&bus);
        let mut session = bus.notifier().unwrap().next().await.unwrap();
        assert_eq!(timeout(LONG_ENOUGH, session.next()).await.unwrap().unwrap(), []);
        let first = session.take_commands().unwrap().remove(0);
        assert_eq!(first.request, Request::Pulse { cluster: "working".into() });
    }

    #[tokio::test]
    async fn the_notifier_learns_which_sources_are_silent() {
        let bus = Bus::in_memory().unwrap();
        let agent = |node: &str| Body::AgentHeartbeat { node: node.into() };
        publish(&bus, "eu", 100, Body::Heartbeat).await;
        publish(&bus, "eu", 100, agent("node-2")).await;
        publish(&bus, "eu", 0, Body::Tick).await;
        publish(&bus, "eu", 0, agent("node-1")).await;
        let _correlator = correlator(&bus);
        let mut session = bus.notifier().unwrap().next().await.unwrap();
        timeout(LONG_ENOUGH, session.next()).await.unwrap().unwrap();
        let Request::Sources(health) = session.take_commands().unwrap().remove(0).request else {
            panic!("the first command is no report")
        };
        let agents: Vec<_> = health.agents.iter().map(|agent| (&*agent.node, agent.heard.silent)).collect();
        assert_eq!(agents, [("node-2", true), ("node-1", false)]);
        assert_eq!((health.api.unwrap().silent, health.agents_total, health.agents_silent), (true, 2, 1));
    }

    #[tokio::test]
    async fn the_switch_is_pinged_only_once_a_heartbeat_has_passed_both_stages() {
        let (bus, switch) = (Bus::in_memory().unwrap(), Webhook::start().await);
        let settings = parse("k.yaml", &format!("heartbeat: {{url: '{}'}}", switch.url())).unwrap();
        let notifiers = watch::channel(Arc::new(Notifiers::new(settings, "k.yaml").unwrap())).1;
        let notifier = notify::run(bus.notifier().unwrap(), notifiers, CancellationToken::new());
        let _notifier = AbortOnDropHandle::new(tokio::spawn(notifier));
        publish(&bus, "eu", 0, Body::Heartbeat).await;
        sleep(Duration::from_millis(500)).await;
        assert_eq!(switch.accepted().len(), 0);

        let _correlator = correlator(&bus);
        let pinged = async {
            while switch.accepted().is_empty() {
                publish(&bus, "eu", 0, Body::Heartbeat).await;
                sleep(Duration::from_millis(50)).await;
            }
        };
        timeout(LONG_ENOUGH, pinged).await.unwrap();
    }
}
