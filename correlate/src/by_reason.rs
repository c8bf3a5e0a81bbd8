//! The conditions of one source by the reasons that they name, since a record has one and few name it.

use crate::catalogue::Reader;
use crate::hash::HashMap;
use crate::rule::Rule;

/// Each list keeps the order of the rules.
pub(crate) struct ByReason {
    named: HashMap<String, Vec<Reader>>,
    /// Those that take any reason, or one with wildcards.
    open: Vec<Reader>,
}

impl ByReason {
    pub fn new(rules: &[Rule], readers: &[Reader]) -> Self {
        let (mut named, mut open) = (HashMap::<String, Vec<Reader>>::default(), Vec::new());
        for &reader in readers {
            let reasons = &reader.within(rules).2.reason;
            if reasons.is_empty() || !reasons.iter().all(|glob| glob.is_literal()) {
                named.values_mut().chain([&mut open]).for_each(|list| list.push(reader));
                continue;
            }
            for reason in reasons.iter() {
                let list = named.entry(reason.as_str().to_owned()).or_insert_with(|| open.clone());
                list.extend((list.last() != Some(&reader)).then_some(reader));
            }
        }
        Self { named, open }
    }

    pub fn readers(&self, reason: &str) -> &[Reader] {
        self.named.get(reason).unwrap_or(&self.open)
    }
}

#[cfg(test)]
mod tests {
    use crate::catalogue::Reader;
    use crate::rule::{Condition, Rule, Source};
    use crate::{Catalogue, RuleFile, Settings};

    #[test]
    fn a_reason_is_read_by_the_same_conditions_in_the_same_order() {
        let mut rng = fastrand::Rng::with_seed(1);
        let reasons = ["Failed", "BackOff", "Unhealthy", "Odd", "Fail*", "*", "FailedMount", "{Odd,Even}"];
        let rule = |number| {
            let some: Vec<_> = (0..rng.u8(..4)).map(|_| reasons[rng.usize(..reasons.len())]).collect();
            format!("{{name: a.r{number}, title: T, when: [{{from: event, reason: {some:?}, text: x}}]}}")
        };
        let text = format!("rules: [{}]", (0..60).map(rule).collect::<Vec<_>>().join(","));
        let catalogue =
            Catalogue::load(&Settings::default(), "", &[RuleFile { name: "r".into(), text }]).unwrap();
        for source in [Source::Event, Source::Waiting, Source::Condition, Source::Analysis, Source::Taint] {
            let named =
                catalogue.readers(source).flat_map(|(_, _, it)| it.reason.iter()).map(|it| it.as_str());
            for reason in named.chain(["", "Even", "Failing"]) {
                let takes = |(reader, _, it): (Reader, &Rule, &Condition)| {
                    (it.reason.is_empty() || it.reason.iter().any(|glob| glob.matches(reason)))
                        .then_some(reader)
                };
                let indexed = catalogue.readers_for(source, reason).filter_map(takes);
                assert!(indexed.eq(catalogue.readers(source).filter_map(takes)), "{source:?} {reason}");
            }
        }
    }
}
