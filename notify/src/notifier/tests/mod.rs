//! Timelines on a paused clock, with scripted destinations.

mod alarm;
mod durability;
mod failing;
mod failover;
mod first_day;
mod floods;
mod history;
#[path = "../../../tests/notify/incidents.rs"]
mod incidents;
mod lanes;
mod on_call;
mod overlaps;
mod teams;
mod world;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::BoxFuture;
use governor::Quota;
use tokio::time::Instant;

use super::Notifier;
use crate::Summary;
use crate::dedup::Style;
use crate::destination::{Connected, Destination, Outcome, Secrets};
use crate::message::{Action, Message, Thread};

const DAY: Duration = Duration::from_secs(86_400);

/// Answers a message, given how many calls came before it. `None` hangs.
type Behaviour = fn(&Message, usize) -> Option<Outcome>;

struct Scripted {
    style: Style,
    behaviour: Behaviour,
    began: Instant,
    calls: Mutex<Vec<(Duration, String)>>,
}

impl Destination for Scripted {
    fn style(&self) -> Style {
        self.style
    }

    fn send<'a>(&'a self, message: &'a Message, _: Option<&'a Thread>) -> BoxFuture<'a, Outcome> {
        let mut calls = self.calls.lock().unwrap();
        let outcome = (self.behaviour)(message, calls.len());
        let edit = if message.action == Action::Edit { " edit" } else { "" };
        let Message { incident, reason, .. } = message;
        calls.push((self.began.elapsed(), format!("{}{} {reason}{edit}", incident.id, incident.revision)));
        match outcome {
            Some(outcome) => Box::pin(async { outcome }),
            None => Box::pin(std::future::pending()),
        }
    }
}

impl Scripted {
    fn new(style: Style, behaviour: Behaviour) -> Arc<Self> {
        Arc::new(Self { style, behaviour, began: Instant::now(), calls: Mutex::default() })
    }

    fn working(style: Style) -> Arc<Self> {
        Self::new(style, |_, _| Some(Outcome::DELIVERED))
    }

    fn calls(&self) -> Vec<String> {
        self.calls.lock().unwrap().iter().map(|(_, call)| call.clone()).collect()
    }

    fn seconds(&self) -> Vec<u64> {
        self.calls.lock().unwrap().iter().map(|(at, _)| at.as_secs()).collect()
    }
}

/// Receivers named `r0`, `r1` and so on, which hear everything and take one message a second.
fn notifier(destinations: &[&Arc<Scripted>]) -> Notifier {
    let receivers =
        destinations.iter().enumerate().map(|(index, &it)| connected(&format!("r{index}"), it.clone()));
    let mut notifier = Notifier::empty();
    notifier.configure(&Default::default(), receivers.collect());
    notifier
}

async fn drain(notifier: &mut Notifier) -> Summary {
    notifier.flush(Duration::MAX).await
}

fn unavailable() -> Option<Outcome> {
    Some(Outcome::retry("unavailable".into()))
}

fn connected(name: &str, destination: Arc<dyn Destination>) -> Connected {
    Connected {
        name: name.to_owned(),
        destination,
        secrets: Secrets::default(),
        quota: Quota::with_period(Duration::from_secs(1)).unwrap(),
        deadline: Duration::from_secs(30),
    }
}
