//! What an incident came to, leaving out all that depends on when it was seen.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::{Change, Incident, ObjectRef, Resolution};

use super::is_about_keelwatch;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub signature: String,
    pub object: ObjectRef,
    pub affected: BTreeSet<ObjectRef>,
    pub resolution: Option<Resolution>,
    /// More than one is a false resolution, or a second incident that was merged into this one.
    pub openings: usize,
}

impl Outcome {
    pub fn all(feed: &[Incident]) -> Vec<Self> {
        let mut latest: BTreeMap<&str, (&Incident, usize)> = BTreeMap::new();
        for change in feed.iter().filter(|change| !is_about_keelwatch(change)) {
            let (last, openings) = latest.entry(&change.id).or_insert((change, 0));
            *last = change;
            *openings += usize::from(matches!(change.change, Change::Opened | Change::Reopened));
            if let Some(survivor) = &change.merged_into {
                let absorbed = latest.remove(&*change.id).map_or(0, |(_, openings)| openings);
                latest.entry(survivor).and_modify(|(_, openings)| *openings += absorbed);
            }
        }
        let outcomes = latest.into_values().map(|(last, openings)| Self {
            signature: last.cause.signature.clone(),
            object: last.cause.object.clone(),
            affected: last.affected.iter().map(|affected| affected.object.clone()).collect(),
            resolution: last.resolution,
            openings,
        });
        outcomes.collect()
    }

    pub fn differences(found: &[Self], (wanted, source): (&[Self], &str)) -> Vec<String> {
        let (mut unmatched, mut differences) = (wanted.to_vec(), Vec::new());
        for outcome in found {
            match unmatched.iter().position(|other| other == outcome) {
                Some(at) => drop(unmatched.remove(at)),
                None => differences.push(format!("not in {source}: {}", outcome.describe())),
            }
        }
        differences
            .extend(unmatched.iter().map(|outcome| format!("only in {source}: {}", outcome.describe())));
        differences
    }

    fn describe(&self) -> String {
        let Self { signature, object, affected, resolution, openings } = self;
        let affected: Vec<String> = affected.iter().map(ObjectRef::to_string).collect();
        format!(
            "{signature} on {object}, affecting {affected:?}, with {openings} openings, resolved {resolution:?}"
        )
    }
}
