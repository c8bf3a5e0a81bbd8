//! An incident as a snapshot shows it, with how much stands behind it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use keelwatch_model::{EvidenceSource, Incident, ObjectRef, Severity};

use super::Tracked;
use super::story::Story;
use crate::blame::{Blame, Suspect};
use crate::catalogue::RuleId;
use crate::rule::Role;

pub(crate) struct Candidate {
    pub incident: Incident,
    /// Everything that has a fact in it.
    pub involved: BTreeSet<ObjectRef>,
    pub rules: BTreeSet<String>,
    pub support: Support,
    /// The greater is the more important.
    pub importance: (Support, u8, bool, Severity, usize, Reverse<RuleId>),
}

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Support {
    /// An oddity that nothing suffers from, or complaints that nothing explains.
    Slight,
    /// Only a spec that cannot work, or a table's row.
    Bare,
    /// Records tell of it, though nothing is known to be down.
    Recorded,
    /// Something is failing at this moment.
    Failing,
}

impl Candidate {
    pub fn all(blame: &Blame<'_>) -> Vec<Self> {
        let due = blame.groups.iter().filter(|group| group.members().any(|at| blame.suspects[at].due));
        due.filter_map(|group| Story::tell(blame, group, None)).map(|story| Self::of(&story)).collect()
    }

    fn of(story: &Story<'_, '_>) -> Self {
        let (blame, root) = (story.blame, &story.blame.suspects[story.cause.root]);
        let members = || story.members().map(|at| &blame.suspects[at]);
        let support = support(story, root);
        let mut incident = Tracked::open(story).announced;
        if support == Support::Slight {
            incident.severity = Severity::Info;
        }
        let size = members().map(|it| &it.key.object).collect::<BTreeSet<_>>().len();
        let weight = root.rule.role().weight();
        Self {
            importance: (support, weight, !root.rule.vague, incident.severity, size, Reverse(root.rule_id)),
            incident,
            involved: members().map(|it| it.subject.clone()).collect(),
            rules: members().map(|it| it.rule.name().to_owned()).collect(),
            support,
        }
    }
}

fn support(story: &Story<'_, '_>, root: &Suspect<'_>) -> Support {
    let blame = story.blame;
    let of_member = |at: usize| {
        let (it, role) = (&blame.suspects[at], blame.suspects[at].rule.role());
        let is_spec = it.rule.is_survey()
            || (role == Role::Hint && it.fact.evidence().source == EvidenceSource::Status);
        match role {
            Role::Effect if root.rule.role() == Role::Effect => Support::Slight,
            Role::Hint if is_spec => Support::Slight,
            _ if is_spec || it.fact.is_bare(&blame.fields(at)) => Support::Bare,
            _ if role.opens() && it.fact.is_active() && it.due => Support::Failing,
            _ => Support::Recorded,
        }
    };
    story.members().map(of_member).max().unwrap_or(Support::Slight)
}
