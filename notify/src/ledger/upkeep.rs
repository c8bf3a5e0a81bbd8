//! Keeping the ledger true to what was really delivered, and within its bounds.

use std::collections::BTreeSet;
use std::time::Duration;

use keelwatch_model::{Change, Incident, Timestamp};

use super::record::Ending;
use super::{Ledger, Planned, Record};
use crate::Reason;
use crate::clock::after;
use crate::first_day::Start;
use crate::message::{DigestKind, Mark, Message, Thread};
use crate::routing::{Route, Target};
use crate::told::Told;

const DAY: Duration = Duration::from_secs(86_400);
/// Far longer than the time in which an incident can reopen.
const KEEP_CLOSED: Duration = DAY;
/// An incident may stay open and unchanged for months, and must still be closed.
const KEEP_OPEN: Duration = DAY.saturating_mul(366);
pub(crate) const MOST_RECORDS: usize = 20_000;

impl Ledger {
    pub fn restore(&mut self, id: &str, record: Record) {
        self.records.insert(id.to_owned(), record);
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn open(&self, id: &str) -> Option<&Incident> {
        self.records.get(id)?.open.as_ref()
    }

    pub fn all_open(&self) -> impl Iterator<Item = &Incident> {
        self.records.values().filter_map(|record| record.open.as_ref())
    }

    pub fn acknowledged(&self, id: &str) -> Option<&Mark> {
        self.records.get(id)?.acknowledged.as_ref()
    }

    pub fn reopened(&self, id: &str) -> Option<Timestamp> {
        self.records.get(id)?.reopened
    }

    pub fn thread(&self, message: &Message) -> Option<Thread> {
        self.records.get(&message.incident.id)?.told.get(&message.audience())?.thread.clone()
    }

    /// Changes what the message's audience is known to have.
    pub fn amend(&mut self, message: &Message, change: impl FnOnce(&mut Told)) {
        self.update(message, |record, audience| {
            if let Some(told) = record.told.get_mut(&audience) {
                change(told);
            }
        });
    }

    /// Notes that the audience never got its first message.
    pub fn retract(&mut self, message: &Message, refused: bool) {
        self.update(message, |record, audience| {
            record.told.remove(&audience);
            record.refused.extend(refused.then_some(audience));
        });
    }

    fn update(&mut self, message: &Message, change: impl FnOnce(&mut Record, String)) {
        if let Some(record) = self.records.get_mut(&message.incident.id) {
            change(record, message.audience());
            self.journal.put(&message.incident.id, record);
        }
    }

    /// Makes up for a message that was lost, with the incident as it now stands: an old trigger would page for
    /// something that is over. An open incident is left to the next review. `earlier` are the audience's other
    /// lost messages about it, oldest first.
    pub fn retry(&mut self, lost: Message, earlier: &[Message], route: &Route) -> Vec<Planned> {
        let (id, audience) = (lost.incident.id.clone(), lost.audience());
        let mut known = self.records.get_mut(&id);
        if let Some(record) = known.as_mut().filter(|record| record.open.is_some() && lost.incident.is_open())
        {
            let acknowledged = record.acknowledged.is_some();
            match record.told.get_mut(&audience).filter(|told| told.is_open()) {
                Some(told) => {
                    let since_reopening = earlier.iter().rev().take_while(|it| it.incident.is_open());
                    for message in since_reopening.chain([&lost]) {
                        told.make_up_for(message, acknowledged);
                    }
                }
                None => {
                    let target = lost.team.map(|team| Target { receiver: lost.receiver, team });
                    record.teams.extend(target.map(|target| (audience.clone(), target)));
                    record.refused.remove(&audience);
                    record.heirs.insert(audience);
                }
            }
            self.journal.put(&id, *record);
            return Vec::new();
        }
        if known.as_ref().is_some_and(|record| record.follows(&audience)) {
            return Vec::new();
        }
        let told = known.as_ref().and_then(|record| record.told.get(&audience));
        let mut incident = lost.incident.clone();
        match known.as_ref().and_then(|record| record.ending.clone()) {
            Some(Ending { change, revision, at, resolution, merged_into }) => {
                incident = Incident { change, revision, at, resolution, merged_into, ..incident };
            }
            None if incident.is_open() => incident.change = Change::Resolved,
            None => {}
        }
        let reason = if incident.change == Change::Merged { Reason::Merged } else { Reason::Resolved };
        let fold = (told.is_none() && route.takes_digests).then_some(DigestKind::CatchUp);
        let actions = Told::style(told, route.style).actions(reason).iter();
        let message = Message { reason, incident, ..lost };
        actions
            .map(|&action| Planned {
                message: Message { action, ..message.clone() },
                fold,
                late: false,
                shadow: false,
            })
            .collect()
    }

    /// Forgets what was only told in shadow. With a `start`, whatever is open and was not really announced
    /// counts as found by it.
    pub fn leave_shadow(&mut self, start: Option<Start>) {
        for (id, record) in &mut self.records {
            record.told.retain(|_, told| !told.shadow);
            if !record.told.values().any(Told::is_open) {
                record.old =
                    start.zip(record.open.as_ref()).and_then(|(start, open)| start.finds(open, start.at));
            }
            self.journal.put(id, record);
        }
    }

    pub fn is_overfull(&self) -> bool {
        self.records.len() > MOST_RECORDS
    }

    /// Forgets what is too old and, if there is too much, the oldest tenth, closed incidents first.
    /// Incidents in `needed` still have messages that wait or can be retried.
    pub fn expire(&mut self, needed: &BTreeSet<&str>, now: Timestamp) {
        let excess = if self.is_overfull() { self.records.len() - MOST_RECORDS / 10 * 9 } else { 0 };
        let mut idle: Vec<_> = self.records.iter().filter(|(id, _)| !needed.contains(id.as_str())).collect();
        idle.sort_by_key(|(_, record)| (!record.is_closed(), record.changed_at));
        let doomed = idle.into_iter().enumerate().filter(|(rank, (_, record))| {
            let keep = if record.open.is_some() { KEEP_OPEN } else { KEEP_CLOSED };
            *rank < excess || after(record.changed_at, keep) < now
        });
        for id in doomed.map(|(_, (id, _))| id.clone()).collect::<Vec<_>>() {
            self.journal.remove::<Record>(&id);
            if self.records.remove(&id).is_some_and(|record| record.open.is_some()) {
                tracing::warn!(incident = id, "forgot an open incident; its resolution will not be sent");
            }
        }
    }
}
