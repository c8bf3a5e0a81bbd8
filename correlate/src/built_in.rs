//! The rule files that are part of the program. Half of their text is cases, which are read only on demand.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use keelwatch_settings::{Located, Pattern, SettingsError};

use crate::cases::Case;
use crate::catalogue::{parse, read};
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

/// Without their cases, and unchecked: the tests check them. Reading them is still most of a short command's time.
pub(crate) fn rules() -> Result<Vec<Rule>, SettingsError> {
    let next = AtomicUsize::new(0);
    let share = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, rules_in(*FILES.get(place)?)))).collect::<Vec<_>>()
    };
    let mut files = thread::scope(|scope| {
        // If there is no thread to be had, this one reads them all.
        let helper = thread::Builder::new().spawn_scoped(scope, share).ok();
        let mut files = share();
        files.extend(helper.into_iter().flat_map(|it| it.join().expect("reading rules does not panic")));
        files
    });
    files.sort_by_key(|(place, _)| *place);
    let files: Vec<_> = files.into_iter().map(|(_, rules)| rules).collect::<Result<_, _>>()?;
    Ok(files.into_iter().flatten().collect())
}

fn rules_in((name, text): (&str, &str)) -> Result<Vec<Rule>, SettingsError> {
    let mut rules = Pattern::trusting(|| parse(name, &without_cases(text), true))?;
    for line in sourced_lines(text) {
        if let Some(rule) = rules.iter_mut().rfind(|rule| rule.name.line < line) {
            rule.provenance.sourced = true;
        }
    }
    Ok(rules)
}

/// The numbers of the lines that say where the wording of a case that fires was seen.
fn sourced_lines(text: &str) -> impl Iterator<Item = u64> {
    let mut fires = false;
    (1..).zip(text.lines()).filter_map(move |(number, line)| {
        if let Some(case) = line.strip_prefix("      - ") {
            fires = case.starts_with("fires:");
        }
        (fires && line.starts_with("        seen:")).then_some(number)
    })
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
            whole.provenance.sourced =
                whole.cases.iter().any(|case| case.fires.is_some() && case.seen.is_some());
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
