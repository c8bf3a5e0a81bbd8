//! The notifier through its public API, against stand-in receivers.

// The lint spares `#[test]` functions, but not the functions that they share.
#![allow(clippy::unwrap_used)]

mod decisions;
mod destinations;
mod email;
mod heartbeat;
mod incidents;
mod policy;
mod secrets;
mod settings;
mod slack;
mod stored;
mod terminal;
mod webhook;

use std::time::Duration;

use keelwatch_model::{Change, Incident, Severity};
use keelwatch_notify::{Notifier, Summary};
use keelwatch_settings::{SettingsError, parse};

fn try_notifier(yaml: &str) -> Result<Notifier, SettingsError> {
    Notifier::new(&parse("k.yaml", yaml)?, "k.yaml")
}

/// A notifier with one receiver, `it`, which has these keys and no rate limit to speak of.
fn only(receiver: &str) -> Notifier {
    try_notifier(&format!("receivers: {{it: {{{receiver}, rate_limit: {{messages: 1000, per: 1s}}}}}}"))
        .unwrap()
}

/// Delivers each change before it accepts the next.
async fn send(notifier: &mut Notifier, incidents: &[Incident]) -> Summary {
    for incident in incidents {
        notifier.accept(incident);
        notifier.flush(Duration::from_secs(60)).await;
    }
    notifier.flush(Duration::ZERO).await
}

fn sample() -> Incident {
    incidents::opened("a", Severity::Critical)
}

/// Opened as a warning, changed a little, escalated and resolved.
fn life() -> [Incident; 4] {
    let opened = incidents::opened("a", Severity::Warning);
    let grown = Incident { affected_total: 9, ..incidents::then(&opened, Change::Updated) };
    let escalated = incidents::escalated(&grown);
    let resolved = incidents::then(&escalated, Change::Resolved);
    [opened, grown, escalated, resolved]
}

/// An incident with `text` wherever a cluster can put text.
fn saying(text: &str) -> Incident {
    let mut incident = sample();
    incident.advice = format!("{text}\nkubectl logs {text}");
    incident.chain[1].summary = text.into();
    for field in [
        &mut incident.title,
        &mut incident.cluster,
        &mut incident.cause.evidence[0].text,
        &mut incident.chain[0].summary,
        &mut incident.affected[0].object.name,
    ] {
        *field = text.into();
    }
    incident
}
