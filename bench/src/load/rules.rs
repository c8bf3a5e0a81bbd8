//! A user's rules. They use the words of the log lines, so that ruling them out is not too easy.

use std::collections::BTreeSet;

use anyhow::ensure;
use fastrand::Rng;

use super::{NOUNS, VERBS, faults, pick};
use crate::job::Check;

const TROUBLES: &[&str] =
    &["timed out", "was rejected", "is corrupt", "is stuck", "overflowed", "went missing"];
/// The one rule that has something to find.
const FIRING: (&str, &str) = ("shop.planted", r"fetching (?<id>\w+): x509");

pub fn file(seed: u64, count: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut patterns = BTreeSet::new();
    while patterns.len() + 1 < count {
        let [noun, other] = [NOUNS; 2].map(|words| pick(&mut rng, words));
        let (verb, trouble) = (pick(&mut rng, VERBS), pick(&mut rng, TROUBLES));
        patterns.insert(match rng.u8(..4) {
            0 => format!(r"{noun} (?<id>\d+) {trouble} while being {verb}"),
            1 => format!(r"(?i){noun} {other} {trouble}"),
            2 => format!(r"(?:cannot|could not) get {noun} (?<id>[\w-]+) {verb} for {other}"),
            _ => format!(r"code={}-{}\b.*{trouble}", noun.to_uppercase(), rng.u16(1000..9999)),
        });
    }
    let rule = |name: &str, text: &str| {
        format!(
            "  - name: {name}\n    title: Trouble in {{workload}}\n    when: [{{from: log, text: '{text}'}}]\n"
        )
    };
    let idle: String =
        patterns.iter().enumerate().map(|(index, text)| rule(&format!("shop.rule-{index}"), text)).collect();
    format!("rules:\n{idle}{}", rule(FIRING.0, FIRING.1))
}

pub fn fired() -> Check {
    Box::new(|output| {
        ensure!(output.contains(FIRING.0), "the rule {} found nothing", FIRING.0);
        faults::named()(output)
    })
}
