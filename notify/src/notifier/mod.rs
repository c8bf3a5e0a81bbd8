//! The stage itself: route, deduplicate, queue, send, record.

mod alarm;
mod chronicle;
mod commands;
mod happenings;
mod heartbeat;
mod setting;
#[cfg(test)]
mod tests;

use std::time::Duration;

use keelwatch_model::{Incident, StateChange};
use keelwatch_settings::SettingsError;
use tokio::time::Instant;

pub use alarm::BrokerAlarm;
pub use commands::CommandError;
pub use happenings::{Call, Happening, What};
use setting::Setting;

use crate::clock::Clock;
use crate::health::is_about_delivery;
use crate::history::History;
use crate::journal::Journal;
use crate::ledger::{Ledger, Plan};
use crate::message::Message;
use crate::outbox::{Answer, Fate, Outbox};
use crate::render::one_line;
use crate::shadow::Shadow;
use crate::{Decision, Failure, Settings, Suppression, Verdict};

const EXPIRE_EVERY: Duration = Duration::from_secs(600);
/// A review looks at every open incident, so reminders and re-sends that fall due close together share one.
const REVIEW_GAP: Duration = Duration::from_secs(5);

/// Turns incidents into delivered messages. It owns no store: its driver commits what it reports.
///
/// Nothing is sent while there are changes that have not been taken. So a driver that commits them before it
/// calls [`deliver`](Self::deliver) again loses nothing in a crash, and repeats at most one message per lane.
/// If a commit fails, drop the notifier, which stops its calls, and restore a new one.
///
/// ```no_run
/// # use keelwatch_model::{Incident, StateChange};
/// # use keelwatch_notify::{Notifier, Settings};
/// # async fn commit(_: Vec<StateChange>, _: u64) {}
/// # async fn drive(settings: Settings, stored: Vec<(String, Vec<u8>)>, mut position: u64,
/// #     mut input: tokio::sync::mpsc::Receiver<(Incident, u64)>) -> Result<(), Box<dyn std::error::Error>> {
/// let mut notifier = Notifier::new(&settings, "keelwatch.yaml")?;
/// notifier.restore(stored)?;
/// loop {
///     tokio::select! {
///         next = input.recv() => {
///             let Some((incident, at)) = next else { break };
///             notifier.accept(&incident);
///             position = at;
///         }
///         () = notifier.deliver() => {}
///     }
///     commit(notifier.take_changes(), position).await;
/// }
/// notifier.finish_calls().await;
/// commit(notifier.take_changes(), position).await;
/// # Ok(()) }
/// ```
///
/// With no store, [`accept`](Self::accept) each incident and then [`flush`](Self::flush).
pub struct Notifier {
    setting: Setting,
    shadow: Shadow,
    happenings: Vec<Happening>,
    history: History,
    /// For all that is stored but the ledger and the outbox.
    journal: Journal,
    clock: Clock,
    review_at: Option<Instant>,
    ledger: Ledger,
    outbox: Outbox,
    expire_at: Instant,
}

/// What became of the messages since the notifier was made.
#[derive(Clone, Debug)]
pub struct Summary {
    pub delivered: usize,
    pub failed: usize,
    /// The failures that are kept: the latest thousand.
    pub failures: Vec<Failure>,
}

impl Notifier {
    /// Checks the settings, which came from `file`, and reads their secrets. It contacts nobody.
    pub fn new(settings: &Settings, file: &str) -> Result<Self, SettingsError> {
        let mut notifier = Self::empty();
        notifier.reload(settings, file)?;
        Ok(notifier)
    }

    fn empty() -> Self {
        let (clock, expire_at) = (Clock::start(), Instant::now());
        let (setting, shadow, happenings, history, journal, ledger) = Default::default();
        let outbox = Outbox::new(clock);
        Self {
            setting,
            shadow,
            happenings,
            history,
            journal,
            clock,
            review_at: None,
            ledger,
            outbox,
            expire_at,
        }
    }

    /// Queues the messages that this change calls for, and says what was decided for each receiver.
    pub fn accept(&mut self, incident: &Incident) -> Vec<Decision> {
        let is_news = self.ledger.is_news(incident);
        let plan = self.ledger.accept(incident, &self.setting.at(self.clock.now()));
        if is_news {
            self.witness(&incident.id, || What::Change(Box::new(incident.clone())));
            let now = self.clock.now();
            if let Some(story) = self.story(&incident.id) {
                story.change(incident, now);
            }
        }
        let decisions = self.follow(plan);
        let Incident { id, severity, cause, title, .. } = incident;
        let (signature, title) = (&cause.signature, one_line(title));
        let ended = |reason| decisions.iter().filter(|one| one.verdict == Verdict::Suppress(reason)).count();
        if incident.is_open() && ended(Suppression::NotSubscribed) == decisions.len() {
            tracing::warn!(incident = id, %severity, signature, "no subscription matches: {title}");
        } else if ended(Suppression::OlderThanFirstStart) > 0 {
            tracing::warn!(incident = id, %severity, signature, "older than the first start, so it pages nobody: {title}");
        }
        let repeat_at = self.setting.router.shortest_repeat().map(|every| Instant::now() + every);
        self.review_at = self.review_at.into_iter().chain(repeat_at).min();
        if self.ledger.is_overfull() {
            self.expire();
        }
        decisions
    }

    fn follow(&mut self, plan: Plan) -> Vec<Decision> {
        for Decision { incident, receiver, team, verdict } in &plan.decisions {
            match verdict {
                Verdict::Send(reason) => tracing::debug!(receiver, team, incident, %reason, "queued"),
                Verdict::Suppress(reason) => tracing::debug!(receiver, team, incident, %reason, "suppressed"),
            }
        }
        plan.decisions.iter().for_each(|decision| self.note_decision(decision));
        for planned in plan.messages {
            if planned.shadow {
                self.note_unsent(&planned.message, "shadow");
                self.shadow.count(&planned, self.clock.now(), &mut self.journal);
            } else {
                self.outbox.push(planned, &mut self.ledger);
            }
        }
        plan.decisions
    }

    /// Queues what has fallen due with no change to any incident, if it is time to look.
    fn review(&mut self) {
        if self.review_at.is_none_or(|at| at > Instant::now()) {
            return;
        }
        let now = self.clock.now();
        let Setting { router, health, silences, .. } = &mut self.setting;
        let is_barred =
            |it: &Message| it.team.as_ref().is_some_and(|team| !router.teams.allows(&it.receiver, team));
        self.outbox.refuse(is_barred, "the policy for teams no longer allows it", &mut self.ledger);
        let silence_ends = silences.expire(now, &mut self.journal).map(|at| self.clock.instant(at));
        for incident in health.prune(router, now, &mut self.journal) {
            self.accept(&incident);
        }
        let (plan, next) = self.ledger.review(&self.setting.at(now));
        self.follow(plan);
        let repeat_at = next.map(|at| self.clock.instant(at).max(Instant::now() + REVIEW_GAP));
        self.review_at = silence_ends.into_iter().chain(repeat_at).min();
    }

    fn settle(&mut self, answer: Answer, patience: Duration) {
        let Some(attempt) = self.outbox.settle(answer, patience, &mut self.ledger) else { return };
        self.witness_call(&attempt);
        self.note_attempt(&attempt);
        if !self.setting.live {
            return;
        }
        let changes = self.setting.health.observe(&attempt, &self.setting.router, &mut self.journal);
        // Either way, news of a failing receiver may need another messenger.
        let lost_news = matches!(attempt.fate, Fate::Refused(_))
            && attempt.parcel.messages().iter().any(|message| is_about_delivery(&message.incident));
        if lost_news || !changes.is_empty() {
            self.review_at = Some(Instant::now());
        }
        for incident in changes {
            self.accept(&incident);
        }
    }

    /// The entries that changed since this was last called. Commit them together with the position of the
    /// last incident accepted.
    pub fn take_changes(&mut self) -> Vec<StateChange> {
        self.history.save(&mut self.journal);
        self.ledger.journal.take().chain(self.outbox.journal.take()).chain(self.journal.take()).collect()
    }

    /// Sends what is waiting, and returns as soon as there are changes to take: at once if there already are,
    /// and otherwise when a message has been delivered or given up, or old state has expired.
    ///
    /// Cancel-safe: calls that are under way go on.
    pub async fn deliver(&mut self) {
        self.deliver_with(Duration::MAX).await;
    }

    async fn deliver_with(&mut self, patience: Duration) {
        loop {
            self.review();
            for message in self.outbox.spare_pagers() {
                self.note_unsent(&message, "over_before_it_could_page");
            }
            self.history.save(&mut self.journal);
            if !(self.ledger.journal.is_empty() && self.outbox.journal.is_empty() && self.journal.is_empty())
            {
                return;
            }
            self.setting.ping();
            let turn = if self.setting.shadow { None } else { self.outbox.start(&self.ledger) };
            let wake = turn.into_iter().chain(self.review_at).fold(self.expire_at, Instant::min);
            tokio::select! {
                Some(answer) = self.outbox.answer() => {
                    self.settle(answer, patience);
                    // Even a failed attempt is to be traced, and goes into the history.
                    if self.setting.live {
                        return;
                    }
                }
                () = self.setting.ping_ended() => {}
                () = tokio::time::sleep_until(wake) => {}
            }
            if self.expire_at <= Instant::now() {
                self.expire();
            }
        }
    }

    /// Waits for the calls under way and starts no more, so that a clean stop repeats nothing. Cancel-safe;
    /// take the changes afterwards either way.
    pub async fn finish_calls(&mut self) {
        while self.outbox.is_sending()
            && let Some(answer) = self.outbox.answer().await
        {
            self.settle(answer, Duration::MAX);
        }
        self.setting.finish_ping().await;
    }

    /// Sends until the outbox is empty, for a driver with no store: changes are discarded. Once a receiver
    /// has been failing for `patience`, all its messages count as failed.
    pub async fn flush(&mut self, patience: Duration) -> Summary {
        self.review();
        while self.waiting() > 0 && !self.setting.shadow {
            self.take_changes();
            self.deliver_with(patience).await;
        }
        self.outbox.summary()
    }

    /// How many messages are in the outbox, including those being sent.
    pub fn waiting(&self) -> usize {
        self.outbox.len()
    }

    /// The messages that were given up in the last week, oldest first.
    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.outbox.failures.0.values()
    }

    fn expire(&mut self) {
        self.expire_at = Instant::now() + EXPIRE_EVERY;
        self.outbox.failures.expire(&self.clock, &mut self.outbox.journal);
        self.ledger.expire(&self.outbox.incidents(), self.clock.now());
        self.history.expire(&self.ledger, self.clock.now(), &mut self.journal);
    }
}
