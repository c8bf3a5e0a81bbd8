//! Finds the log lines that rules read. One pass over a line tells which few patterns are worth trying.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use keelwatch_model::text::cut_middle;
use keelwatch_model::{Evidence, Finding, LogLine, LogOrigin};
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
    sieve: Sieve,
}

impl Scanner {
    pub fn new(rules: &[Rule], readers: &BTreeMap<Source, Vec<Reader>>) -> Self {
        let gates = |source| Gates::new(rules, readers.get(&source).map_or(&[], Vec::as_slice));
        Self { containers: gates(Source::Log), journals: gates(Source::Journal) }
    }

    pub fn scan(&self, rules: &[Rule], origin: &LogOrigin, lines: &[LogLine]) -> Vec<Finding> {
        let (gates, container, unit) = match origin {
            LogOrigin::Container(run) => (&self.containers, run.container.as_str(), ""),
            LogOrigin::Journal { unit, .. } => (&self.journals, "", unit.as_str()),
        };
        let object = LazyCell::new(|| origin.object());
        let (mut findings, mut candidates) = (Vec::new(), Vec::new());
        for line in lines {
            gates.sieve.sift(&line.text, &mut candidates);
            let mut last = None;
            for (reader, pattern) in candidates.iter().map(|&place| &gates.patterns[place]) {
                let rule = &rules[reader.rule];
                let condition = &rule.conditions(reader.step)[reader.position];
                let wanted = last != Some((reader.rule, reader.step))
                    && condition.covers_unit(unit)
                    && condition.covers(&object, container)
                    && pattern.is_match(&line.text);
                if wanted && let Some(mut fields) = rule.read(reader.step, condition, &line.text) {
                    last = Some((reader.rule, reader.step));
                    condition.capture_name(&object, &mut fields);
                    let text = cut_middle(&line.text, Evidence::TEXT_LIMIT).into_owned();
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
        let patterns: Vec<_> = necessary.collect();
        Self { sieve: Sieve::new(patterns.iter().map(|(_, pattern)| pattern.literals())), patterns }
    }
}
