//! What the notifier is asked to do, by people and by clusters.

use std::collections::BTreeMap;

use keelwatch_model::{Command, Request, Silence, Timestamp};
use tokio::time::Instant;

use super::Notifier;
use crate::Suppression;
use crate::history::{Occurrence, SourceReport, short};
use crate::message::{Mark, Message};
use crate::outbox::Failure;
use crate::silence::SilenceRow;

/// Why a command had no effect.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CommandError(String);

impl Notifier {
    /// Carries out a command. The messages that it calls for are queued by the next [`deliver`](Self::deliver).
    pub fn command(&mut self, Command { at, by, request }: &Command) -> Result<(), CommandError> {
        if !matches!(request, Request::Pulse { .. } | Request::Sources(_)) {
            self.review_at = Some(Instant::now());
        }
        let (teams, journal) = (&mut self.setting.router.teams, &mut self.journal);
        match request {
            Request::Acknowledge { incident, escalation } => {
                self.acknowledge(incident, *escalation, Mark { by: by.clone(), at: *at })
            }
            Request::Silence(silence) => self.silence(silence, by, *at),
            Request::EndSilence { id } => self.end_silence(id, by, *at),
            Request::Retry { receiver, numbers } => self.retry(receiver.as_deref(), numbers),
            Request::SetSubscription(subscription) => teams.set(subscription, journal),
            Request::RemoveSubscription { cluster, namespace, name } => {
                teams.remove(&(cluster.clone(), namespace.clone(), name.clone()), journal);
                Ok(())
            }
            Request::AllSubscriptions { cluster, subscriptions } => {
                teams.replace(cluster, subscriptions, journal)
            }
            Request::Pulse { cluster } => {
                self.setting.switch.iter_mut().for_each(|switch| switch.hear(cluster, *at));
                Ok(())
            }
            Request::Sources(health) => {
                self.history.hear(SourceReport { reported_at: *at, health: health.clone() }, journal);
                Ok(())
            }
        }
        .map_err(CommandError)
    }

    fn acknowledge(&mut self, id: &str, escalation: Option<u32>, mark: Mark) -> Result<(), String> {
        let is_first = self.ledger.acknowledged(id).is_none();
        self.ledger.acknowledge(id, escalation, mark.clone())?;
        if is_first {
            self.note(id, mark.at, Occurrence::Acknowledged { by: short(&mark.by) });
        }
        Ok(())
    }

    fn end_silence(&mut self, id: &str, by: &str, at: Timestamp) -> Result<(), String> {
        for incident in self.covered_by(id) {
            self.note(&incident, at, Occurrence::SilenceEnded { by: short(by) });
        }
        self.setting.silences.end(id, &mut self.journal)
    }

    fn silence(&mut self, silence: &Silence, by: &str, at: Timestamp) -> Result<(), String> {
        let Silence { id, matchers, until, comment } = silence.clone();
        let row = SilenceRow { id, by: by.to_owned(), until, comment, matchers };
        self.setting.silences.insert(row.clone())?;
        self.journal.put(&row.id, &row);
        // People silence a storm while it is still in the queue. What waits in spite of an older silence is owed.
        let now = self.clock.now();
        let is_silenced = |Message { incident, team, .. }: &Message| {
            let within = team.as_ref().map(|team| team.namespace.as_str());
            self.ledger
                .open(&incident.id)
                .is_some_and(|open| self.setting.silences.covers(&row.id, open, within, now))
        };
        for message in self.outbox.withdraw(is_silenced) {
            self.ledger.retract(&message, false);
            self.note_unsent(&message, &Suppression::Silenced.to_string());
        }
        for incident in self.covered_by(&row.id) {
            self.note(
                &incident,
                at,
                Occurrence::Silenced { by: short(by), until, comment: short(&row.comment) },
            );
        }
        Ok(())
    }

    /// What has nowhere to go stays kept.
    fn retry(&mut self, receiver: Option<&str>, numbers: &[u64]) -> Result<(), String> {
        let router = &self.setting.router;
        let chosen = self.outbox.failures.0.extract_if(.., |number, Failure { message, .. }| {
            receiver.is_none_or(|name| name == message.receiver)
                && (numbers.is_empty() || numbers.contains(number))
                && router.route(&message.receiver).is_some()
                && message.team.as_ref().is_none_or(|team| router.teams.allows(&message.receiver, team))
        });
        let mut runs: BTreeMap<_, Vec<Message>> = BTreeMap::new();
        for (number, Failure { message, .. }) in chosen {
            self.outbox.journal.remove::<Failure>(number);
            runs.entry((message.audience(), message.incident.id.clone())).or_default().push(message);
        }
        if runs.is_empty() {
            return Err("no kept message matches, or its receiver is gone".into());
        }
        for mut earlier in runs.into_values() {
            let Some(lost) = earlier.pop() else { continue };
            let Some(route) = router.route(&lost.receiver) else { continue };
            for planned in self.ledger.retry(lost, &earlier, route) {
                self.outbox.push(planned, &mut self.ledger);
            }
        }
        Ok(())
    }
}
