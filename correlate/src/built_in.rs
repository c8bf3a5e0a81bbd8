//! The rule files that are part of the program. Half of their text is cases, which are read only on demand.

use std::sync::OnceLock;

use keelwatch_settings::{Located, SettingsError};

use crate::cases::Case;
use crate::catalogue::read;
use crate::rule::Rule;

macro_rules! files {
    ($($topic:literal),* $(,)?) => {
        &[$((concat!("config/rules/", $topic, ".yaml"), include_str!(concat!("../../config/rules/", $topic, ".yaml")))),*]
    };
}

/// In the order that decides between rules of one family.
pub(crate) const FILES: &[(&str, &str)] = files![
    "image",
    "provisioning",
    "binding",
    "volume",
    "config",
    "controller",
    "network",
    "service",
    "dependency",
    "probe",
    "workload",
    "scheduling",
    "admission",
    "node",
    "bootstrap",
    "units",
    "unknown",
    "keelwatch",
];

/// The blocks that only cases use: a rule's own, and the steps that a file's cases share.
const CASE_KEYS: [&str; 2] = ["    cases:", "  steps:"];

/// Without their cases.
pub(crate) fn rules() -> Result<Vec<Rule>, SettingsError> {
    let mut rules = Vec::new();
    for (name, text) in FILES {
        rules.extend(read(name, &without_cases(text), true)?);
    }
    Ok(rules)
}

pub(crate) fn cases(rule: &Rule) -> &'static [Located<Case>] {
    static WHOLE: [OnceLock<Vec<Rule>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let files = FILES.iter().zip(&WHOLE).filter(|((name, _), _)| *name == rule.file());
    let mut rules = files.flat_map(|((name, text), whole)| {
        whole.get_or_init(|| read(name, text, true).unwrap_or_else(|error| panic!("built-in cases: {error}")))
    });
    rules.find(|whole| whole.name() == rule.name()).map_or(&[], |whole| &whole.cases)
}

/// Every other line keeps its number.
fn without_cases(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut skipping = None;
    for line in text.lines() {
        let content = line.trim_ascii_start();
        let indent = line.len() - content.len();
        if CASE_KEYS.contains(&line) {
            skipping = Some(indent);
        } else if !content.is_empty() && !content.starts_with('#') && skipping >= Some(indent) {
            skipping = None;
        }
        if skipping.is_none() {
            kept.push_str(line);
        }
        kept.push('\n');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaving_out_the_cases_changes_nothing_else() {
        let whole: Vec<Rule> =
            FILES.iter().flat_map(|(name, text)| read(name, text, true).unwrap()).collect();
        let light = rules().unwrap();
        assert_eq!(light.len(), whole.len());
        for (light, mut whole) in light.into_iter().zip(whole) {
            assert_eq!(format!("{:?}", light.cases()), format!("{:?}", std::mem::take(&mut whole.cases)));
            assert_eq!(format!("{light:?}"), format!("{whole:?}"));
        }
    }

    #[test]
    fn every_pattern_compiles() {
        for rule in rules().unwrap() {
            let own = rule.all_conditions().flat_map(|it| it.patterns().chain(it.except.iter()));
            for pattern in own.chain(rule.text.iter()).chain(rule.except.iter()) {
                assert_eq!(regex::Regex::new(pattern.as_str()).err(), None, "{}", rule.name());
            }
        }
    }
}
