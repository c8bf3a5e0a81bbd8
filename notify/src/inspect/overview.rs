//! The stored entries, put together by incident.

use std::collections::BTreeMap;

use keelwatch_model::{Incident, Timestamp};

use crate::history::{Delivery, DeliveryStatus, SourceReport, Story};
use crate::{Mark, Reason, SilenceRow, Stored};

/// All that the notifier knows of the open and the recent incidents.
#[derive(Default)]
pub struct Overview {
    /// By id.
    pub incidents: BTreeMap<String, Dossier>,
    /// Those in force.
    pub silences: Vec<SilenceRow>,
    pub sources: Vec<SourceReport>,
    /// Nothing is being sent.
    pub shadow: bool,
}

pub struct Dossier {
    pub incident: Incident,
    pub acknowledged: Option<Mark>,
    /// The longest that covers it.
    pub silence: Option<SilenceRow>,
    /// Its deliveries include those that wait and those that were given up.
    pub story: Story,
    /// A message about it has been given up, or waits after a failed call.
    pub undelivered: bool,
}

impl Stored {
    pub fn overview(mut self, now: Timestamp) -> Overview {
        let mut incidents = BTreeMap::new();
        for open in self.ledger.all_open() {
            let dossier = Dossier {
                incident: open.clone(),
                acknowledged: self.ledger.acknowledged(&open.id).cloned(),
                silence: self.silences.covering(open, None, now).cloned(),
                story: self.history.stories.remove(&open.id).unwrap_or_default(),
                undelivered: false,
            };
            incidents.insert(open.id.clone(), dossier);
        }
        incidents.extend(self.history.stories.into_iter().filter_map(|(id, mut story)| {
            let incident = story.closed.take()?.incident;
            Some((id, Dossier { incident, acknowledged: None, silence: None, story, undelivered: false }))
        }));
        for failure in &self.failures {
            if let Some(dossier) = incidents.get_mut(&failure.incident().id) {
                let error = Some(failure.error.as_str());
                dossier.add_failure(Delivery::of(
                    &failure.message,
                    failure.at,
                    DeliveryStatus::Failed,
                    error,
                ));
            }
        }
        for waiting in self.waiting.iter().filter(|waiting| waiting.message.reason != Reason::Refreshed) {
            if let Some(dossier) = incidents.get_mut(&waiting.message.incident.id) {
                dossier.add_waiting(Delivery::of(
                    &waiting.message,
                    waiting.queued_at,
                    DeliveryStatus::Waiting,
                    None,
                ));
            }
        }
        Overview {
            incidents,
            silences: self.silences.in_force(now).cloned().collect(),
            sources: self.history.sources.into_values().collect(),
            shadow: self.start.is_some_and(|start| start.shadow),
        }
    }
}

impl Dossier {
    /// The story has a refusal already, but not a message that was given up for another reason.
    fn add_failure(&mut self, failure: Delivery) {
        self.undelivered = true;
        if !self.story.deliveries.iter().any(|known| known.repeats(&failure)) {
            self.story.deliver(failure);
        }
    }

    fn add_waiting(&mut self, waiting: Delivery) {
        let last =
            self.story.deliveries.iter().rfind(|it| it.receiver == waiting.receiver && it.message.is_some());
        self.undelivered |= last.is_some_and(|last| last.status == DeliveryStatus::AttemptFailed);
        self.story.deliver(waiting);
    }
}
