//! Writing down in the history what the notifier saw, decided and sent.

use keelwatch_model::Timestamp;

use super::Notifier;
use crate::history::{Delivery, DeliveryStatus, Occurrence, Story};
use crate::message::Message;
use crate::outbox::{Attempt, Fate, Parcel};
use crate::{Decision, Reason, Suppression, Verdict};

impl Notifier {
    /// A replay has no readers, and so keeps no history.
    pub(super) fn story(&mut self, incident: &str) -> Option<&mut Story> {
        self.setting.live.then(|| self.history.of(incident))
    }

    pub(super) fn note(&mut self, incident: &str, at: Timestamp, what: Occurrence) {
        if let Some(story) = self.story(incident) {
            story.note(at, what);
        }
    }

    /// The open incidents that a silence covers.
    pub(super) fn covered_by(&self, silence: &str) -> Vec<String> {
        let now = self.clock.now();
        let covered =
            self.ledger.all_open().filter(|open| self.setting.silences.covers(silence, open, None, now));
        covered.map(|open| open.id.clone()).collect()
    }

    pub(super) fn note_decision(&mut self, Decision { incident, receiver, team, verdict }: &Decision) {
        let at = self.clock.now();
        if let Verdict::Suppress(why) = verdict
            && *why != Suppression::StaleRevision
            && let Some(story) = self.story(incident)
        {
            let (receiver, team, detail) = (receiver.clone(), team.clone(), Some(why.to_string()));
            let status = DeliveryStatus::NotSent;
            story.deliver(Delivery { at, receiver, team, message: None, status, detail, times: 1 });
        }
    }

    pub(super) fn note_unsent(&mut self, message: &Message, why: &str) {
        self.note_message(message, DeliveryStatus::NotSent, Some(why));
    }

    pub(super) fn note_attempt(&mut self, Attempt { parcel, fate, .. }: &Attempt) {
        let (status, error) = match (fate, &**parcel) {
            (Fate::Delivered, Parcel::One(_)) => (DeliveryStatus::Delivered, None),
            (Fate::Delivered, Parcel::Digest(_)) => (DeliveryStatus::Digested, None),
            (Fate::Failed { error, .. }, _) => (DeliveryStatus::AttemptFailed, Some(error.as_str())),
            (Fate::Refused(error), _) => (DeliveryStatus::Failed, Some(error.as_str())),
        };
        parcel.messages().iter().for_each(|message| self.note_message(message, status, error));
    }

    /// Re-sends are left out: each would cost a write, every minute for every open incident.
    fn note_message(&mut self, message: &Message, status: DeliveryStatus, detail: Option<&str>) {
        let at = self.clock.now();
        if message.reason != Reason::Refreshed
            && let Some(story) = self.story(&message.incident.id)
        {
            story.deliver(Delivery::of(message, at, status, detail));
        }
    }
}
