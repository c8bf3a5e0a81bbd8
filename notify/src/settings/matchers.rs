//! Matchers that come as plain text, from a silence or a team's subscription.

use std::collections::BTreeMap;

use keelwatch_model::Labels;
use keelwatch_settings::{Glob, Located};

use super::check::check_topic;

pub(crate) fn globs(texts: &[String]) -> Result<Vec<Glob>, String> {
    texts.iter().map(|text| text.parse()).collect()
}

/// They are in no file, so they have no line.
pub(crate) fn topics(texts: &[String]) -> Result<Vec<Located<Glob>>, String> {
    let topics = globs(texts)?;
    topics.iter().try_for_each(check_topic)?;
    Ok(topics.into_iter().map(|value| Located { value, line: 0 }).collect())
}

pub(crate) fn selector(labels: &Labels) -> Result<BTreeMap<String, Glob>, String> {
    labels.iter().map(|(key, value)| Ok((key.clone(), value.parse()?))).collect()
}
