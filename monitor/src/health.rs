//! Whether a service is alive, and whether it is ready.
//!
//! It is alive if it answers: a stage that ends takes the process with it, and no restart cures an outage. It is
//! ready once it has reached all that it needs, so a rollout with a wrong address or credential stops at its first
//! pod. A later outage leaves it ready, since that meets every replica at once, and would take the console out of
//! its Service just when people look for it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::time::Instant;

use crate::metrics::{DEPENDENCY_UP, READY};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Starting,
    /// At work, or standing by.
    Running,
    Stopping,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    Kafka,
    Kubernetes,
    /// The agents' endpoint of `keelwatch run`.
    Endpoint,
}

impl Dependency {
    fn label(self) -> &'static str {
        match self {
            Self::Kafka => "kafka",
            Self::Kubernetes => "kubernetes",
            Self::Endpoint => "endpoint",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Kafka => "Kafka",
            Self::Kubernetes => "the Kubernetes API",
            Self::Endpoint => "the agents' endpoint",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contact {
    Never,
    Answers,
    LostAt(Instant),
}

#[derive(Default)]
struct State {
    phase: Phase,
    contacts: BTreeMap<Dependency, Contact>,
}

/// Clones share it.
#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<State>>);

impl Health {
    pub fn enter(&self, phase: Phase) {
        let mut state = self.lock();
        // A stop can be asked for while the start is still under way.
        if state.phase != Phase::Stopping {
            state.phase = phase;
        }
        READY.set(state.is_ready().into());
    }

    /// The first call also says that this service needs `dependency`.
    pub fn observe(&self, dependency: Dependency, answers: bool) {
        let mut state = self.lock();
        let contact = state.contacts.entry(dependency).or_insert(Contact::Never);
        *contact = match (*contact, answers) {
            (_, true) => Contact::Answers,
            (Contact::Answers, false) => Contact::LostAt(Instant::now()),
            (unchanged, false) => unchanged,
        };
        DEPENDENCY_UP.with_label_values(&[dependency.label()]).set(answers.into());
        READY.set(state.is_ready().into());
    }

    /// `/healthz` and `/readyz`. Their text names no address and no incident.
    pub fn probes(&self) -> Router {
        let health = self.clone();
        Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(move || std::future::ready(health.lock().readiness())))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn is_ready(&self) -> bool {
        self.phase == Phase::Running && !self.contacts.values().any(|contact| *contact == Contact::Never)
    }

    fn readiness(&self) -> (StatusCode, String) {
        let (status, verdict) = match self.phase {
            _ if self.is_ready() => (StatusCode::OK, "ready\n"),
            Phase::Stopping => (StatusCode::SERVICE_UNAVAILABLE, "not ready: stopping\n"),
            _ => (StatusCode::SERVICE_UNAVAILABLE, "not ready: starting\n"),
        };
        let troubles = self.contacts.iter().filter_map(|(dependency, contact)| {
            let trouble = match contact {
                Contact::Answers => return None,
                Contact::Never => "has not answered yet".to_owned(),
                Contact::LostAt(at) => format!("has been away for {} s", at.elapsed().as_secs()),
            };
            Some(format!("{} {trouble}; the log says why\n", dependency.title()))
        });
        (status, [verdict.to_owned()].into_iter().chain(troubles).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn answer(health: &Health) -> String {
        let (status, text) = health.lock().readiness();
        format!("{} {}", status.as_u16(), text.replace("; the log says why", ""))
    }

    #[tokio::test(start_paused = true)]
    async fn it_is_ready_from_its_first_contact_with_everything_until_it_stops() {
        let health = Health::default();
        assert_eq!(answer(&health), "503 not ready: starting\n");
        health.observe(Dependency::Kafka, true);
        health.observe(Dependency::Kubernetes, false);
        health.enter(Phase::Running);
        assert_eq!(answer(&health), "503 not ready: starting\nthe Kubernetes API has not answered yet\n");
        health.observe(Dependency::Kubernetes, true);
        assert_eq!(answer(&health), "200 ready\n");

        for _ in 0..2 {
            health.observe(Dependency::Kafka, false);
            tokio::time::advance(Duration::from_secs(20)).await;
        }
        assert_eq!(answer(&health), "200 ready\nKafka has been away for 40 s\n");
        health.observe(Dependency::Kafka, true);

        health.enter(Phase::Stopping);
        health.enter(Phase::Running);
        assert_eq!(answer(&health), "503 not ready: stopping\n");
    }
}
