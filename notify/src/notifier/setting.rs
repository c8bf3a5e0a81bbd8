//! The circumstances in which incidents are judged, and how they are restored and changed.

use keelwatch_model::Timestamp;
use keelwatch_settings::SettingsError;
use tokio::time::Instant;

use super::Notifier;
use crate::destination::{self, Connected, Switch};
use crate::first_day::Start;
use crate::health::Health;
use crate::ledger::Context;
use crate::routing::{Route, Router};
use crate::silence::Silences;
use crate::{RestoreError, Settings, Stored};

#[derive(Default)]
pub(super) struct Setting {
    pub router: Router,
    pub silences: Silences,
    pub health: Health,
    pub switch: Option<Switch>,
    pub shadow: bool,
    /// Whether incidents come as they happen.
    pub live: bool,
    first_day: bool,
    start: Option<Start>,
}

impl Setting {
    pub fn at(&self, now: Timestamp) -> Context<'_> {
        let Self { router, silences, health, shadow, live, first_day, start, switch: _ } = self;
        Context {
            router,
            silences,
            health,
            start: start.filter(|_| *live),
            first_day: *first_day,
            shadow: *shadow,
            now,
        }
    }
}

impl Notifier {
    /// Takes new settings, and keeps its state and the messages that wait. On an error nothing changes.
    pub fn reload(&mut self, settings: &Settings, file: &str) -> Result<(), SettingsError> {
        settings.check(file)?;
        let receivers = destination::connect_all(settings).map_err(|mistake| mistake.in_file(file))?;
        let switch = settings.heartbeat.as_ref().map(Switch::new).transpose();
        self.setting.switch = switch.map_err(|mistake| mistake.in_file(file))?;
        self.configure(settings, receivers);
        Ok(())
    }

    pub(super) fn configure(&mut self, settings: &Settings, receivers: Vec<Connected>) {
        let route = |Connected { name, destination, .. }: &Connected| Route {
            receiver: name.clone(),
            style: destination.style(),
            takes_digests: destination.takes_digests(),
            subscriptions: settings.subscriptions_of(name),
        };
        let Setting { router, shadow, first_day, .. } = &mut self.setting;
        router.routes = receivers.iter().map(route).collect();
        for Route { receiver, subscriptions, .. } in &router.routes {
            if subscriptions.is_empty() && !settings.is_for_teams(receiver) {
                tracing::warn!(receiver, "no subscription names this receiver, so it will hear nothing");
            }
        }
        router.teams.set_policy(settings.allowance());
        (*shadow, *first_day) = (settings.shadow, settings.first_day);
        self.outbox.connect(receivers, &mut self.ledger);
        self.review_at = Some(Instant::now());
        if self.setting.live {
            self.go_live();
        }
    }

    /// Loads the latest value of every committed entry, in any order. Call it before anything else.
    pub fn restore<K: AsRef<str>, V: AsRef<[u8]>>(
        &mut self,
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Result<(), RestoreError> {
        let Stored { ledger, waiting, failures, silences, subscriptions, shadow, health, history, start } =
            Stored::read(entries)?;
        (self.ledger, self.shadow, self.history) = (ledger, shadow, history);
        (self.setting.silences, self.setting.health, self.setting.start) = (silences, health, start);
        subscriptions.into_iter().for_each(|one| self.setting.router.teams.restore(one));
        failures.into_iter().for_each(|one| self.outbox.restore_failure(one));
        waiting.into_iter().for_each(|one| self.outbox.restore_waiting(one));
        Ok(())
    }

    /// Says that incidents come as they happen, and not from a replay. That turns on the first day's summary,
    /// alerts about failing receivers and [`take_happenings`](Self::take_happenings). Call it after a restore.
    pub fn go_live(&mut self) {
        let Setting { shadow, first_day, start, live, .. } = &mut self.setting;
        *live = true;
        if *shadow {
            tracing::warn!("shadow mode is on: no alert is sent");
        }
        let mut next = Start { at: self.clock.now(), shadow: *shadow };
        match start {
            Some(last) if last.shadow == *shadow => return,
            Some(_) if *shadow => self.shadow.clear(&mut self.journal),
            Some(_) => self.ledger.leave_shadow(first_day.then_some(next)),
            // State with no start in it is that of an earlier version, whose first day is long past.
            None if !self.ledger.is_empty() => next.at = Timestamp::UNIX_EPOCH,
            None => {}
        }
        *start = Some(next);
        self.journal.put("", &next);
    }
}
