//! Mistakes that only show once a whole rule has been read.

use std::collections::BTreeSet;

use keelwatch_settings::{Located, SettingsError, did_you_mean};

use super::{ClearedBy, Condition, Count, Rule, Source, Step, Template};
use crate::fact::BUILT_IN_FIELDS;

/// A line and what is wrong there.
type Mistake = (u64, String);

impl Rule {
    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        let checked =
            self.check_conditions().and_then(|()| self.check_timing()).and_then(|()| self.check_fields());
        let cases = || self.cases.iter().try_for_each(|case| case.check(case.line));
        checked.and_then(|()| cases()).map_err(|(line, message)| self.error(line, &message))
    }

    pub(crate) fn error(&self, line: u64, message: &str) -> SettingsError {
        SettingsError::new(self.file(), line, format!("rule {}: {message}", self.name()))
    }

    fn check_conditions(&self) -> Result<(), Mistake> {
        let sequels = [&self.then, &self.without];
        if self.when.is_empty() || sequels.into_iter().flatten().any(|sequel| sequel.when.is_empty()) {
            return Err((self.name.line, "a `when` is empty; give it a condition".into()));
        }
        for step in Step::ALL {
            for condition in self.conditions(step) {
                let has_text = !condition.text.is_empty() || (step == Step::When && !self.text.is_empty());
                check_condition(condition, has_text).map_err(|message| (condition.line, message))?;
            }
        }
        Ok(())
    }

    fn check_timing(&self) -> Result<(), Mistake> {
        let is_status = |condition: &Located<Condition>| {
            !matches!(condition.from, Source::Event | Source::Log | Source::Journal | Source::Crash)
        };
        let message = if self.count.is_some_and(|count| !(1..=Count::MOST_TIMES).contains(&count.times)) {
            format!("`count.times` must be from 1 to {}", Count::MOST_TIMES)
        } else if self.cleared_by() == ClearedBy::Told && self.clears.on.is_empty() && self.without.is_none()
        {
            "nothing can clear it; add `clears.on`, or choose another `clears.when`".into()
        } else if self.cleared_by() == ClearedBy::Unmatched && !self.when.iter().any(is_status) {
            "`clears.when: unmatched` needs a condition on an object's status; try `quiet`".into()
        } else {
            return Ok(());
        };
        Err((self.name.line, message))
    }

    fn check_fields(&self) -> Result<(), Mistake> {
        let patterns =
            self.all_conditions().flat_map(|condition| condition.patterns()).chain(self.text.iter());
        let mut known: BTreeSet<&str> = patterns.flat_map(|pattern| pattern.names()).collect();
        known.extend(BUILT_IN_FIELDS.iter().map(|(name, _)| *name));
        known.extend(self.defaults.keys().map(String::as_str));
        known.extend(
            self.all_conditions().filter_map(|c| c.analysis).flat_map(|analysis| analysis.fields()).copied(),
        );
        if self.all_conditions().any(|condition| condition.from == Source::Keelwatch) {
            known.extend(crate::sources::REPORT_FIELDS);
        }
        match self.fields_used().into_iter().find(|(_, name)| !known.contains(name)) {
            None => Ok(()),
            Some((line, name)) => {
                let hint = did_you_mean(name, known);
                Err((line, format!("no pattern captures a field `{name}`, as (?<{name}>...) would; {hint}")))
            }
        }
    }

    fn fields_used(&self) -> Vec<(u64, &str)> {
        let optional = [&self.summary, &self.impact, &self.key, &self.same_cause];
        let texts = optional.into_iter().flatten().chain([&self.title, &self.advice]);
        let mut templates: Vec<(u64, &Template)> = texts.map(|text| (text.line, &text.value)).collect();
        for target in self.about.iter().chain(&self.blame) {
            templates.extend(target.templates().into_iter().map(|template| (target.line, template)));
        }
        let mut used = Vec::new();
        for (line, template) in templates {
            used.extend(template.fields().map(|name| (line, name)));
        }
        for comparison in &self.comparisons {
            used.extend(comparison.fields().map(|name| (comparison.line, name)));
        }
        for link in self.explains.iter().chain(&self.caused_by).chain(&self.excused_by) {
            used.extend(link.same.iter().map(|name| (link.line, name.as_str())));
        }
        used.extend(self.remember.iter().map(|name| (self.name.line, name.as_str())));
        used
    }
}

fn check_condition(condition: &Condition, has_text: bool) -> Result<(), String> {
    use Source::{Analysis, Crash, Event, Journal, Keelwatch, Log, Pod, Taint, Terminated, Waiting};
    let status = Source::Condition;
    let keys: [(&str, bool, &[Source]); 7] = [
        ("unit", !condition.unit.is_empty(), &[Journal]),
        ("container", !condition.container.is_empty(), &[Event, Waiting, Terminated, Log, Crash]),
        (
            "reason",
            !condition.reason.is_empty(),
            &[Event, Waiting, Terminated, Pod, status, Taint, Analysis, Keelwatch],
        ),
        ("type", !condition.type_.is_empty(), &[Event, Pod, status, Taint]),
        ("status", condition.status.is_some(), &[status]),
        ("unclaimed", condition.unclaimed, &[Event, Crash]),
        ("analysis", condition.analysis.is_some(), &[Analysis]),
    ];
    if let Some((key, ..)) =
        keys.iter().find(|(_, given, sources)| *given && !sources.contains(&condition.from))
    {
        let from = format!("{:?}", condition.from).to_lowercase();
        return Err(format!("`{key}` means nothing with `from: {from}`; remove it"));
    }
    match condition.from {
        Analysis if condition.analysis.is_none() => Err("say which one with `analysis:`".into()),
        Log | Journal if !has_text => Err("this would match every line; give it a `text` pattern".into()),
        _ => Ok(()),
    }
}
