//! The window operators: N times within T, A then B, and A without B.
//!
//! A window keeps the times of its records, not a running state, so the order in which they arrive and
//! how often they are delivered change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::Timestamp;
use keelwatch_model::text::digest;
use keelwatch_model::wire::Wire;
use serde::{Deserialize, Serialize};

use crate::clock::LATENESS;
use crate::detect::{Observation, Repeats};
use crate::limits;
use crate::rule::{Rule, Step};
use crate::time::{Moment, seconds, whole_second};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Window {
    /// Each `when` occurrence, with what tells it from another in the same instant.
    hits: BTreeSet<(Timestamp, String)>,
    /// The count and time that each Event had reached.
    series: BTreeMap<String, (u32, Timestamp)>,
    sequels: BTreeSet<Timestamp>,
    /// `without` records.
    successes: BTreeSet<Timestamp>,
    /// The latest record that clears the fact.
    pub cleared: Option<Timestamp>,
    /// The record to show: the latest `when`, or `then` where the rule has one.
    pub latest: Option<Observation>,
    sequel: Option<Box<Observation>>,
    /// The last completion that was reported.
    reported: Option<Timestamp>,
}

impl Wire for Window {
    const NAME: &'static str = "stored window";
}

/// What a snapshot cannot be asked to show.
#[derive(Clone, Copy, Default)]
pub(crate) struct Waived {
    pub count: bool,
    /// The time that a `without` gives its record to come.
    pub wait: bool,
}

/// How far back a record can still matter.
fn horizon(rule: &Rule) -> Duration {
    let sequels = [&rule.then, &rule.without].into_iter().flatten().map(|sequel| sequel.within.0);
    sequels.chain(rule.count.map(|count| count.within.0)).sum::<Duration>() + LATENESS * 2
}

impl Window {
    /// Returns false if the window was full and had to forget something.
    pub fn add(&mut self, rule: &Rule, seen: Observation) -> bool {
        let at = seen.evidence.at;
        let is_later = |kept: Option<&Observation>| kept.is_none_or(|kept| kept.evidence.at <= at);
        match seen.step {
            Step::When => {
                self.count(rule, &seen);
                if is_later(self.latest.as_ref()) {
                    self.latest = Some(seen);
                }
            }
            Step::Then => {
                self.sequels.insert(at);
                if is_later(self.sequel.as_deref()) {
                    self.sequel = Some(Box::new(seen));
                }
            }
            Step::Without | Step::Clear => {
                self.cleared = self.cleared.max(Some(at));
                if seen.step == Step::Without {
                    self.succeed(at);
                }
            }
        }
        let before = self.size();
        while self.size() > limits::MARKS {
            self.forget_oldest();
        }
        before <= limits::MARKS
    }

    /// Keeps each second's first and last. A wait that holds one between them holds one of those too.
    fn succeed(&mut self, at: Timestamp) {
        self.successes.insert(at);
        let second = whole_second(at);
        let mut later = self.successes.range(second..second.plus(seconds(1))).skip(1).copied();
        if let (Some(middle), Some(_)) = (later.next(), later.next()) {
            self.successes.remove(&middle);
        }
    }

    /// The earliest occurrence that it holds.
    pub fn began(&self) -> Option<Timestamp> {
        self.hits.first().map(|(at, _)| *at)
    }

    fn sizes(&self) -> [usize; 4] {
        [self.hits.len(), self.sequels.len(), self.successes.len(), self.series.len()]
    }

    fn size(&self) -> usize {
        self.sizes().into_iter().fold(0, usize::max)
    }

    fn forget_oldest(&mut self) {
        match self.size() {
            size if size == self.hits.len() => drop(self.hits.pop_first()),
            size if size == self.sequels.len() => drop(self.sequels.pop_first()),
            size if size == self.successes.len() => drop(self.successes.pop_first()),
            _ => drop(self.series.pop_first()),
        }
    }

    fn count(&mut self, rule: &Rule, seen: &Observation) {
        let (at, needed) = (seen.evidence.at, rule.count.map_or(1, |count| count.times));
        // In a flood, as many as the rule asks for in each second say all there is to say. `fold` relies on it.
        let crowd = self.hits.range((whole_second(at), String::new())..);
        let mut surplus = crowd.take_while(|(time, _)| *time <= at).skip((needed as usize).saturating_sub(1));
        if surplus.next().is_some() {
            if rule.then.is_none() && rule.without.is_none() {
                return;
            }
            // What follows may concern only the second's last.
            let between: Vec<_> = surplus.filter(|(time, _)| *time < at).cloned().collect();
            for hit in &between {
                self.hits.remove(hit);
            }
        }
        let Repeats::Counted { series, count } = &seen.repeats else {
            self.hits.insert((at, digest(&[&seen.evidence.object.name, &seen.container])));
            return;
        };
        let known = self.series.get(series).copied();
        let fresh = count.saturating_sub(known.map_or(0, |(count, _)| count));
        // An Event gives only its first and last time, so those between are taken to be evenly spaced.
        let gap = match known {
            Some((_, last)) => at.past(last) / fresh.max(1),
            None => at.past(seen.since) / fresh.saturating_sub(1).max(1),
        };
        for back in 0..fresh.min(needed) {
            self.hits.insert((at.minus(gap * back), format!("{series}#{}", count - back)));
        }
        if fresh > 0 {
            self.series.insert(series.clone(), (*count, at));
        }
    }

    /// The observation to make a fact of, if the window has completed since this was last asked.
    pub fn take_completion(&mut self, rule: &Rule, now: Timestamp, waived: Waived) -> Option<Observation> {
        let (began, at) =
            self.completions(rule, now, waived).into_iter().max_by_key(|&(began, at)| (at, began))?;
        let is_stale = rule.count.is_some() && !waived.count && now.past(at) > horizon(rule);
        if self.reported >= Some(at) || is_stale {
            return None;
        }
        let mut seen = self.latest.clone()?;
        if let Some(sequel) = &self.sequel {
            seen.fields.extend(sequel.fields.clone());
            seen.evidence.text.clone_from(&sequel.evidence.text);
            seen.evidence.at = sequel.evidence.at;
        }
        self.reported = Some(at);
        seen.since = seen.since.min(began);
        Some(seen)
    }

    /// When each match began and when its last record came.
    fn completions(&self, rule: &Rule, now: Timestamp, waived: Waived) -> Vec<(Timestamp, Timestamp)> {
        let times: Vec<Timestamp> = self.hits.iter().map(|(at, _)| *at).collect();
        let (needed, within) = rule
            .count
            .filter(|_| !waived.count)
            .map_or((1, Duration::MAX), |count| (count.times as usize, count.within.0));
        let runs = times.windows(needed.max(1)).filter_map(|run| Some((*run.first()?, *run.last()?)));
        let mut found: Vec<_> = runs.filter(|(first, last)| last.past(*first) <= within).collect();
        if let Some(then) = &rule.then {
            let follow = |(began, at): (_, Timestamp)| {
                self.sequels.range(at..=at.plus(then.within.0)).next_back().map(|&sequel| (began, sequel))
            };
            found = found.into_iter().filter_map(follow).collect();
        }
        if let Some(without) = &rule.without {
            found.retain(|&(_, at)| {
                let deadline = at.plus(without.within.0);
                (waived.wait || now >= deadline.plus(LATENESS))
                    && self.successes.range(at..=deadline).next().is_none()
            });
        }
        found
    }

    /// Forgets what can no longer matter. True if there was any.
    pub fn expire(&mut self, rule: &Rule, now: Timestamp) -> bool {
        let (oldest, before) = (now.minus(horizon(rule)), self.sizes());
        self.hits.retain(|(at, _)| *at >= oldest);
        self.series.retain(|_, (_, at)| *at >= oldest);
        self.sequels.retain(|at| *at >= oldest);
        self.successes.retain(|at| *at >= oldest);
        self.sizes() != before
    }

    pub fn is_spent(&self, rule: &Rule, now: Timestamp) -> bool {
        self.size() == 0 && self.cleared.is_none_or(|at| at < now.minus(horizon(rule)))
    }
}
