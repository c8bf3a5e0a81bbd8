//! Thins a flood of findings before it reaches the correlator.
//!
//! Of one rule's lines in one second, a window counts only the first `times`, and a fact shows only the last.
//! Those between change nothing. A repeated batch is thinned in the same way, so it stays harmless.

use keelwatch_model::{Finding, Timestamp};

use crate::rule::Rule;

/// One rule's findings within a second, in order of time.
struct Run<'a> {
    rule: &'a Rule,
    at: Timestamp,
    /// How many more must be kept for the count. Lines of one instant may be one line, repeated.
    owed: u32,
    /// The place of the latest, if it is kept only for being that.
    spare: Option<usize>,
}

/// `findings` are one writer's.
pub(crate) fn fold<'a>(findings: Vec<Finding>, rule_of: impl Fn(&str) -> Option<&'a Rule>) -> Vec<Finding> {
    let (mut runs, mut kept) = (Vec::<Run<'_>>::new(), vec![true; findings.len()]);
    for (place, finding) in findings.iter().enumerate() {
        let (Some(rule), at) = (rule_of(&finding.rule), finding.line.at) else { continue };
        runs.retain(|run| run.goes_on(rule, at));
        if let Some(run) = runs.iter_mut().find(|run| run.rule.name() == rule.name()) {
            if run.owed > 0 {
                run.owed -= u32::from(at > run.at);
            } else if let Some(earlier) = run.spare.replace(place) {
                kept[earlier] = false;
            }
            run.at = at;
        } else if reads_lines_alike(rule) {
            let owed = rule.count.map_or(0, |count| count.times.saturating_sub(1));
            runs.push(Run { rule, at, owed, spare: None });
        }
    }
    findings.into_iter().zip(kept).filter_map(|(finding, kept)| kept.then_some(finding)).collect()
}

impl Run<'_> {
    fn goes_on(&self, next: &Rule, at: Timestamp) -> bool {
        // With no window in the way, each line can take the fact back from a rival.
        let is_contested = self.rule.count.is_none()
            && next.family() == self.rule.family()
            && next.name() != self.rule.name();
        at >= self.at && at.as_second() == self.at.as_second() && !is_contested
    }
}

/// Whether it treats all lines of one writer the same, whatever they say and whatever comes between them.
fn reads_lines_alike(rule: &Rule) -> bool {
    let tells_apart = rule.key.is_some()
        || rule.about.is_some()
        || !rule.comparisons.is_empty()
        || !rule.remember.is_empty();
    let has_other_steps = rule.then.is_some() || rule.without.is_some() || !rule.clears.on.is_empty();
    !tells_apart && !has_other_steps
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::sync::Arc;
    use std::time::Duration;

    use fastrand::Rng;
    use keelwatch_model::{Body, ContainerRun, LogBatch, LogLine, LogOrigin, Signal};

    use super::*;
    use crate::{Catalogue, Engine, RuleFile, Settings};

    const RULES: &str = r"rules:
      - {name: my.plain, title: '{n}', settle: 0s, when: [{from: log, text: 'plain (?<n>\d+)'}]}
      - {name: my.few, title: '{n}', count: {times: 4, within: 1s}, when: [{from: log, text: 'few (?<n>\d+)'}]}
      - {name: my.many, title: x, settle: 0s, count: {times: 25, within: 5s}, when: [{from: log, text: few}]}
      - {name: my.left, title: x, family: side, settle: 1s, when: [{from: log, text: left}]}
      - {name: my.right, title: x, family: side, settle: 1s, when: [{from: log, text: right}]}
      - {name: my.both, title: x, family: side, count: {times: 3, within: 2s}, when: [{from: log, text: both}]}
      - {name: my.keyed, title: x, key: '{n}', when: [{from: log, text: 'keyed (?<n>\d+)'}]}
      - {name: my.large, title: x, where: [n > 7], when: [{from: log, text: 'large (?<n>\d+)'}]}
      - name: my.cleared
        title: x
        when: [{from: log, text: broken}]
        clears: {on: [{from: log, text: mended}]}";
    const WORDS: [&str; 10] = [
        "plain",
        "few",
        "left",
        "right",
        "both",
        "keyed",
        "large",
        "broken",
        "mended",
        "x509: certificate has expired",
    ];
    const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

    /// With lines of one instant, repeated lines and late ones.
    fn batch(rng: &mut Rng, at: &mut Timestamp) -> LogBatch {
        let words: Vec<_> = (0..rng.u8(1..4)).map(|_| WORDS[rng.usize(..WORDS.len())]).collect();
        let (pace, count) = (rng.u64(1..30), rng.u8(..60));
        let line = |_| {
            *at += Duration::from_millis(pace * rng.u64(..3));
            let late = Duration::from_millis(if rng.u8(..30) == 0 { rng.u64(..1500) } else { 0 });
            LogLine { at: *at - late, text: format!("{} {}", words[rng.usize(..words.len())], rng.u8(..10)) }
        };
        let lines = (0..count).map(line).collect();
        let [namespace, pod, container] = ["shop", "web-1", "app"].map(str::to_owned);
        let origin = LogOrigin::Container(ContainerRun { namespace, pod, uid: None, container, restart: 0 });
        LogBatch { cluster: "eu".into(), origin, lines }
    }

    #[test]
    fn folded_findings_leave_the_same_state_and_incidents_as_all_of_them() {
        let mine = RuleFile { name: "mine.yaml".into(), text: RULES.into() };
        let catalogue = Arc::new(Catalogue::load(&Settings::default(), "", &[mine]).unwrap());
        let signal = |at, body| Signal { cluster: "eu".into(), at, body };
        let (mut all, mut folded, mut announced) = (0, 0, 0);
        for seed in 0..30 {
            let (mut rng, mut at, mut sent) = (Rng::with_seed(seed), START, Vec::new());
            let mut engines = [(); 2].map(|()| Engine::new(catalogue.clone(), "eu"));
            let mut stored = [BTreeMap::new(), BTreeMap::new()];
            for _ in 0..20 {
                sent.push(batch(&mut rng, &mut at));
                // As after a restart.
                let batch = &sent[if rng.u8(..5) == 0 { rng.usize(..sent.len()) } else { sent.len() - 1 }];
                let findings = catalogue.findings(&batch.origin, &batch.lines.to_vec());
                let plain = findings.into_iter().map(|it| signal(it.line.at, Body::Finding(it))).collect();
                let inputs: [Vec<Signal>; 2] = [plain, catalogue.scan(batch)];
                let beat = [signal(at, Body::Heartbeat)];
                let [expected, found] = [0, 1].map(|side| {
                    let signals = beat.iter().chain(&inputs[side]);
                    let incidents: Vec<_> = signals.flat_map(|it| engines[side].handle(it)).collect();
                    let changes = engines[side].take_changes().into_iter();
                    stored[side].extend(changes.map(|it| (it.key, it.value.map(String::from_utf8))));
                    stored[side].retain(|_, value| value.is_some());
                    (incidents, stored[side].clone())
                });
                assert_eq!(found, expected, "seed {seed}");
                (all, folded) = (all + inputs[0].len(), folded + inputs[1].len());
                announced += found.0.len();
            }
        }
        assert!(folded * 4 < all * 3 && announced > 50, "{folded} of {all}, and {announced} announced");
    }
}
