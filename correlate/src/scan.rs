//! Finds the log lines that rules read. One pass over a line tells which few patterns are worth trying.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use keelwatch_model::text::cut_middle;
use keelwatch_model::{Evidence, Finding, LineRef, LogLine, LogOrigin};
use keelwatch_settings::{Pattern, Sieve};

use crate::catalogue::Reader;
use crate::rule::{Rule, Source, Step};

pub(crate) struct Scanner {
    containers: Gates,
    journals: Gates,
}

/// A reader takes only a line that matches one of its patterns here.
struct Gates {
    patterns: Vec<(Reader, Pattern)>,
    /// Made for the first line, since many runs see no journal or no log.
    sieve: OnceLock<Sieve>,
}

impl Scanner {
    pub fn new(rules: &[Rule], readers: &BTreeMap<Source, Vec<Reader>>) -> Self {
        let gates = |source| Gates::new(rules, readers.get(&source).map_or(&[], Vec::as_slice));
        Self { containers: gates(Source::Log), journals: gates(Source::Journal) }
    }

    pub fn container_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.containers.patterns.iter().map(|(_, pattern)| pattern)
    }

    pub fn scan<'a>(
        &self,
        rules: &[Rule],
        origin: &LogOrigin,
        lines: impl Iterator<Item = LineRef<'a>>,
    ) -> Vec<Finding> {
        let (gates, container, unit) = match origin {
            LogOrigin::Container(run) => (&self.containers, run.container.as_str(), ""),
            LogOrigin::Journal { unit, .. } => (&self.journals, "", unit.as_str()),
        };
        let object = LazyCell::new(|| origin.object());
        let (mut findings, mut candidates) = (Vec::new(), Vec::new());
        for line in lines {
            gates.sieve().sift(line.text, &mut candidates);
            let mut last = None;
            for (reader, pattern) in candidates.iter().map(|&place| &gates.patterns[place]) {
                let rule = &rules[reader.rule];
                let condition = &rule.conditions(reader.step)[reader.position];
                let wanted = last != Some((reader.rule, reader.step))
                    && condition.covers_unit(unit)
                    && condition.covers(&object, container)
                    && pattern.is_match(line.text);
                if wanted && let Some(mut fields) = rule.read(reader.step, condition, line.text) {
                    last = Some((reader.rule, reader.step));
                    condition.capture_name(&object, &mut fields);
                    let text = cut_middle(line.text, Evidence::TEXT_LIMIT).into_owned();
                    findings.push(Finding {
                        rule: rule.name().to_owned(),
                        step: reader.step.name().to_owned(),
                        origin: origin.clone(),
                        line: LogLine { at: line.at, text },
                        fields,
                    });
                }
            }
        }
        findings
    }
}

impl Gates {
    fn new(rules: &[Rule], readers: &[Reader]) -> Self {
        let necessary = readers.iter().flat_map(|&reader| {
            let rule = &rules[reader.rule];
            let own = &rule.conditions(reader.step)[reader.position].text;
            let patterns = if reader.step == Step::When && own.is_empty() { &rule.text } else { own };
            patterns.iter().map(move |pattern| (reader, pattern.clone()))
        });
        Self { patterns: necessary.collect(), sieve: OnceLock::new() }
    }

    fn sieve(&self) -> &Sieve {
        self.sieve.get_or_init(|| Sieve::new(self.patterns.iter().map(|(_, pattern)| pattern.literals())))
    }
}

#[cfg(test)]
mod tests {
    use keelwatch_model::{ContainerRun, Timestamp};
    use regex::RegexSet;

    use super::*;
    use crate::{Catalogue, RuleFile, Settings, built_in};

    const WITHOUT_LITERALS: &str =
        r"rules: [{name: my.code, title: x, when: [{from: log, text: '\b5\d\d\b'}]}]";

    /// The rule files quote what their rules read. Each line comes as it is, and then joined to part of another.
    fn lines() -> Vec<String> {
        let mut rng = fastrand::Rng::with_seed(1);
        let all = built_in::FILES.iter().flat_map(|(_, text)| text.lines());
        let quoted: Vec<&str> = all.filter(|line| line.starts_with("      ") && line.len() > 60).collect();
        let joined = |line: &&str| {
            let other = quoted[rng.usize(..quoted.len())];
            let tail = &other[other.floor_char_boundary(rng.usize(..other.len()))..];
            [line.to_string(), [tail, " é ", &line[..line.floor_char_boundary(rng.usize(..200))]].concat()]
        };
        quoted.iter().flat_map(joined).collect()
    }

    #[test]
    fn the_scanner_finds_what_trying_every_rule_finds() {
        let mine = RuleFile { name: "mine.yaml".into(), text: WITHOUT_LITERALS.into() };
        let catalogue = Catalogue::load(&Settings::default(), "", &[mine]).unwrap();
        let [namespace, pod, container] = ["shop", "web-1", "csi-provisioner"].map(str::to_owned);
        let run = LogOrigin::Container(ContainerRun { namespace, pod, uid: None, container, restart: 0 });
        let journal = LogOrigin::Journal { node: "node-1".into(), unit: "kubelet.service".into() };
        for (source, origin, container, unit) in
            [(Source::Log, run, "csi-provisioner", ""), (Source::Journal, journal, "", "kubelet.service")]
        {
            let covering = catalogue
                .readers(source)
                .filter(|(.., it)| it.covers(&origin.object(), container) && it.covers_unit(unit));
            let readers: Vec<_> = covering.collect();
            let any = readers.iter().flat_map(|(_, rule, it)| it.text.iter().chain(rule.text.iter()));
            let any =
                RegexSet::new(any.map(Pattern::as_str).collect::<std::collections::BTreeSet<_>>()).unwrap();
            let mut total = 0;
            for text in lines() {
                let tried = if any.is_match(&text) { &readers[..] } else { &[] };
                let reading = tried.iter().filter(|(at, rule, it)| rule.read(at.step, it, &text).is_some());
                let mut expected: Vec<_> =
                    reading.map(|(at, rule, _)| (rule.name(), at.step.name())).collect();
                expected.dedup();
                let found =
                    catalogue.findings(&origin, &[LogLine { at: Timestamp::UNIX_EPOCH, text: text.clone() }]);
                assert_eq!(
                    found.iter().map(|it| (&*it.rule, &*it.step)).collect::<Vec<_>>(),
                    expected,
                    "{text}"
                );
                total += found.len();
            }
            assert!(total > 10, "only {total} findings from {source:?}");
        }
    }
}
