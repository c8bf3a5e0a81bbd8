//! How an observation becomes a fact: it finds its object and passes its window.

use std::time::Duration;

use keelwatch_model::wire::Wire;
use keelwatch_model::{EvidenceSource, FailedRun, ObjectRef, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Fact, FactKey, Facts, Fields, WindowKey};
use crate::detect::{self, LastWords, Observation, Repeats};
use crate::rule::{Rule, Source, Step, Target};
use crate::scene::Scene;
use crate::time::{Moment, minutes};
use crate::window::{Waived, Window};

const KEEP_PARKED: Duration = minutes(2);
const KEEP_LAST_WORDS: Duration = minutes(60);

/// An observation that names an object by a UID we have not met. At start, logs can outrun a listing.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Parked {
    seen: Observation,
    until: Timestamp,
}

impl Wire for Parked {
    const NAME: &'static str = "stored observation";
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Remembered {
    pub value: String,
    at: Timestamp,
}

impl Wire for Remembered {
    const NAME: &'static str = "stored field";
}

impl Facts {
    pub fn observe(&mut self, scene: Scene<'_>, mut seen: Observation) {
        let Some((_, rule)) = scene.catalogue.find(&seen.rule) else { return };
        if rule.is_built_in() && scene.graph.is_set_aside(&seen.evidence.object) {
            return;
        }
        self.remember(rule, &seen);
        seen.evidence.object = scene.graph.shared(&seen.evidence.object);
        if seen.object == seen.evidence.object {
            seen.object = seen.evidence.object.clone();
        }
        if let Some(about) = &rule.about {
            let fields = self.fields(scene, rule, &seen);
            match (fields.target(about), &about.value) {
                (Some(object), _) => seen.object = object,
                (None, Target::Uid(uid)) if let Some(uid) = uid.exact(&|name| fields.get(name)) => {
                    let key = (uid, seen.rule.clone(), seen.step.name().to_owned());
                    self.parked.put(key, Parked { seen, until: scene.now.plus(KEEP_PARKED) });
                    return;
                }
                // Another step may well come from the object itself, and name nothing.
                (None, _) if seen.step != Step::When => {}
                (None, _) => return,
            }
        }
        let Some(part) = self.part(scene, rule, &seen) else { return };
        if seen.step == Step::When && !self.fields(scene, rule, &seen).comparisons_hold(false) {
            // A value that is back in range has not been held.
            if rule.held.is_some()
                && matches!(seen.evidence.source, EvidenceSource::Log | EvidenceSource::Journal)
            {
                self.tell(rule, Some(&seen.object), &part, seen.evidence.at);
            }
        } else if rule.has_window() {
            self.feed_window(scene, rule, part, seen);
        } else {
            self.assert(scene, rule, part, seen);
        }
    }

    pub fn observe_failed_run(&mut self, scene: Scene<'_>, failed: &FailedRun) {
        let Some(words) = LastWords::read(failed, scene.now) else { return };
        let (pod, container) = (scene.graph.shared(&failed.run.pod_ref()), &failed.run.container);
        let key = (pod.clone(), container.clone());
        if self.last_words.get(&key).is_some_and(|known| *known == words || words.is_behind(known)) {
            return;
        }
        let observations = words.observe(scene.catalogue, container);
        self.last_words.put(key, words);
        // What was read from an earlier run no longer stands, unless this one's late lines bear it out.
        let outdated = self.on(&pod).filter(|(_, fact)| {
            let again = observations.iter().any(|seen| seen.rule == fact.seen.rule);
            fact.seen.repeats == Repeats::LastWords && fact.seen.container == *container && !again
        });
        for key in outdated.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            if let Some(fact) = self.table.edit(&key) {
                fact.doubted.get_or_insert(scene.now);
            }
        }
        observations.into_iter().for_each(|seen| self.observe(scene, seen));
    }

    /// Takes in what only the passing of time reveals.
    pub fn observe_time(&mut self, scene: Scene<'_>) {
        let known = self.parked.iter().filter(|((uid, ..), _)| scene.graph.with_uid(uid).is_some());
        for key in known.map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            if let Some(parked) = self.parked.remove(&key) {
                self.observe(scene, parked.seen);
            }
        }
        let rule_of = |key: &WindowKey| scene.catalogue.find(&key.0).map(|(_, rule)| rule);
        // An absence cannot be believed while nothing is being heard.
        let is_heard = |rule: &Rule| {
            !scene.clock.is_api_silent() || rule.when.iter().all(|it| it.from == Source::Journal)
        };
        let waits = |rule: &&Rule| rule.without.is_some() && is_heard(rule);
        let waiting = self
            .windows
            .iter()
            .filter_map(|(key, _)| rule_of(key).filter(waits).map(|rule| (key.clone(), rule)));
        for (key, rule) in waiting.collect::<Vec<_>>() {
            let window = self.windows.get(&key).cloned().unwrap_or_default();
            let count = window.latest.as_ref().is_some_and(|seen| seen.needs_no_count(scene, rule));
            self.complete(scene, rule, key, window, Waived { count, wait: scene.is_snapshot() });
        }
        for seen in detect::due_analyses(scene).into_iter().chain(scene.silences()) {
            if !self.already_holds(scene, &seen) {
                self.observe(scene, seen);
            }
        }
    }

    pub fn expire(&mut self, scene: Scene<'_>) {
        self.parked.remove_if(|_, parked| parked.until < scene.now);
        self.last_words.remove_if(|(pod, _), words| {
            let matters = scene.graph.entry(pod).is_some_and(|entry| !crate::graph::is_ready(&entry.object));
            !matters && scene.now.past(words.at) > KEEP_LAST_WORDS
        });
        for key in self.windows.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            let mut is_spent = true;
            if let Some((_, rule)) = scene.catalogue.find(&key.0) {
                self.windows.amend(&key, |window| {
                    let forgot = window.expire(rule, scene.now);
                    is_spent = window.is_spent(rule, scene.now);
                    forgot
                });
            }
            if is_spent {
                self.windows.remove(&key);
            }
        }
    }

    pub(super) fn fields<'a>(
        &'a self,
        scene: Scene<'a>,
        rule: &'a Rule,
        seen: &'a Observation,
    ) -> Fields<'a> {
        Fields { scene, facts: self, rule, seen, since: seen.since }
    }

    /// An analysis repeats its verdict at every review, which is no new occurrence.
    fn already_holds(&self, scene: Scene<'_>, seen: &Observation) -> bool {
        let workload = scene.graph.top(&seen.object);
        let about_workload = self.on(&workload).filter(|(_, fact)| fact.evidence().object == seen.object);
        self.on(&seen.object).chain(about_workload).any(|(_, fact)| {
            let same = fact.seen.rule == seen.rule && fact.seen.uid == seen.uid && fact.is_active();
            same && (fact.seen.rank < seen.rank || fact.evidence().text == seen.evidence.text)
        })
    }

    fn remember(&mut self, rule: &Rule, seen: &Observation) {
        for (name, value) in rule.remember.iter().filter_map(|name| seen.fields.get_key_value(name)) {
            if self.remembered.get(name).is_none_or(|known| known.at <= seen.evidence.at) {
                self.remembered.put(name.clone(), Remembered { value: value.clone(), at: seen.evidence.at });
            }
        }
    }

    fn part(&self, scene: Scene<'_>, rule: &Rule, seen: &Observation) -> Option<String> {
        match &rule.key {
            Some(key) => key.exact(&|name| self.fields(scene, rule, seen).get(name)),
            None if seen.object == seen.evidence.object => Some(seen.container.clone()),
            None => Some(String::new()),
        }
    }

    fn feed_window(&mut self, scene: Scene<'_>, rule: &Rule, part: String, seen: Observation) {
        let object = rule.key.is_none().then(|| seen.object.clone());
        if matches!(seen.step, Step::Without | Step::Clear) {
            self.tell(rule, object.as_ref(), &part, seen.evidence.at);
        }
        let key = (rule.name().to_owned(), object, part);
        let mut window = self.windows.get(&key).cloned().unwrap_or_default();
        // A snapshot's absences are judged at its review, once all its records are in.
        let waived = Waived { count: seen.needs_no_count(scene, rule), wait: false };
        if !window.add(rule, seen) {
            self.windows.count_limit_hit();
        }
        self.complete(scene, rule, key, window, waived);
    }

    fn complete(
        &mut self,
        scene: Scene<'_>,
        rule: &Rule,
        key: WindowKey,
        mut window: Window,
        waived: Waived,
    ) {
        let completed = window.take_completion(rule, scene.now, waived);
        // The record that clears it may have arrived first.
        if let Some(seen) =
            completed.filter(|seen| window.cleared < Some(seen.evidence.at) || rule.without.is_some())
        {
            self.assert(scene, rule, key.2.clone(), seen);
            if let Some(at) = window.cleared {
                self.tell(rule, key.1.as_ref(), &key.2, at);
            }
        }
        self.windows.put(key, window);
    }

    /// Marks as over the facts that a record clears.
    fn tell(&mut self, rule: &Rule, object: Option<&ObjectRef>, part: &str, at: Timestamp) {
        let is_cleared = |(key, fact): &(&FactKey, &Fact)| {
            fact.seen.rule == rule.name() && key.part == part && fact.last <= at && fact.told.is_none()
        };
        let cleared: Vec<FactKey> = match object {
            Some(object) => self.on(object).filter(is_cleared).map(|(key, _)| key.clone()).collect(),
            None => self.table.iter().filter(is_cleared).map(|(key, _)| key.clone()).collect(),
        };
        for key in cleared {
            if let Some(fact) = self.table.edit(&key) {
                fact.told = Some(at);
            }
        }
    }

    fn assert(&mut self, scene: Scene<'_>, rule: &Rule, part: String, seen: Observation) {
        let key = FactKey { object: seen.object.clone(), family: rule.family().to_owned(), part };
        if self.table.get(&key).is_some_and(|old| old.carries_on(scene, &seen)) {
            return self.table.amend(&key, |fact| fact.update(scene, rule, seen));
        }
        let since =
            self.predecessors_since(scene, rule, &seen).map_or(seen.since, |since| since.min(seen.since));
        self.table.put(key, Fact::new(Observation { since, ..seen }, scene.now));
    }
}
