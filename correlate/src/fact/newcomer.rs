//! What little is held of a pod that has only just begun to fail, and letting go of it.

use std::time::Duration;

use keelwatch_model::{ObjectRef, Timestamp};

use super::Facts;
use crate::catalogue::Catalogue;
use crate::time::{Moment, seconds};

/// An event or a log line can arrive this long before the status that shows the same failure.
const JUST_BEGUN: Duration = seconds(10);

impl Facts {
    /// Any other pod must stay followed, or one that is ready between crashes would never be seen to loop.
    pub fn is_newcomer(&self, pod: &ObjectRef, now: Timestamp) -> bool {
        let is_recent = |at: Timestamp| now.past(at) <= JUST_BEGUN;
        self.on(pod).all(|(_, fact)| fact.membership.is_none() && is_recent(fact.noticed))
            && self.windows.on(pod).all(|(_, window)| window.began().is_none_or(is_recent))
            && self.last_words.on(pod).all(|(_, words)| is_recent(words.at))
    }

    /// Drops what the built-in rules have made of the pod, which would otherwise go out of date.
    pub fn forget(&mut self, catalogue: &Catalogue, pod: &ObjectRef) {
        let is_built_in = |rule: &str| catalogue.find(rule).is_none_or(|(_, rule)| rule.is_built_in());
        self.table.remove_on(pod, |_, fact| is_built_in(&fact.seen.rule));
        self.windows.remove_on(pod, |(rule, ..), _| is_built_in(rule));
        self.last_words.remove_on(pod, |_, _| true);
    }
}
