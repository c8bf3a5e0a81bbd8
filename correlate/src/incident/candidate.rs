//! An incident as a snapshot shows it, with how much stands behind it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use keelwatch_model::{EvidenceSource, Incident, ObjectRef, Severity, kind};

use super::Tracked;
use super::story::Story;
use crate::blame::{Blame, Suspect};
use crate::catalogue::RuleId;
use crate::rule::Role;
use crate::time::{Moment, seconds};

const JUST_NOW: Duration = seconds(60);
/// A pod that is only unready may be starting for this long.
const SLOW_START: Duration = seconds(200);

pub(crate) struct Candidate {
    pub incident: Incident,
    /// Everything that has a fact in it.
    pub involved: BTreeSet<ObjectRef>,
    pub rules: BTreeSet<String>,
    pub support: Support,
    /// Its cause says what is wrong and hardly why.
    pub is_vague: bool,
    /// The greater is the more important.
    pub importance: (Support, [bool; 2], u8, bool, Severity, usize, Reverse<RuleId>),
}

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Support {
    /// An oddity that nothing suffers from, or complaints that nothing explains.
    Slight,
    /// Only a spec that looks wrong, or a table's row.
    Bare,
    /// Records tell of it, or a spec cannot work, though nothing is known to be down.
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
        let evidence = root.fact.evidence();
        let is_row = evidence.source == EvidenceSource::Status
            && blame.scene.graph.object(&evidence.object).is_some_and(|it| it.partial);
        let weight = if root.rule.implied { Role::Symptom } else { root.rule.role() }.weight();
        // Short of an outage, what holds now and is complained of comes before what is over or only written down.
        let is_told = members().any(|it| it.fact.evidence().source != EvidenceSource::Status);
        let urgency = [root.fact.is_active(), is_told].map(|holds| holds && support == Support::Recorded);
        Self {
            importance: (
                support,
                urgency,
                weight,
                !root.rule.vague,
                incident.severity,
                size,
                Reverse(root.rule_id),
            ),
            incident,
            is_vague: root.rule.vague || root.rule.implied || is_row,
            involved: members().map(|it| it.subject.clone()).collect(),
            rules: members().map(|it| it.rule.name().to_owned()).collect(),
            support,
        }
    }
}

fn support(story: &Story<'_, '_>, root: &Suspect<'_>) -> Support {
    let blame = story.blame;
    let age = blame.scene.now.past(root.fact.since);
    let has_restarted = blame.fields(story.cause.root).get("restarts").is_some_and(|count| count != "0");
    if root.rule.implied
        && root.key.object.kind == kind::POD
        && !has_restarted
        && !age.is_zero()
        && age < SLOW_START
    {
        return Support::Slight;
    }
    // A pod that is killed again and again is ready much of the time.
    let is_recurring = |it: &Suspect<'_>| {
        it.fact.evidence().source == EvidenceSource::Event && blame.scene.now.past(it.fact.last) <= JUST_NOW
    };
    let of_member = |at: usize| {
        let (it, role) = (&blame.suspects[at], blame.suspects[at].rule.role());
        let is_spec = it.rule.is_survey()
            || (role == Role::Hint && it.fact.evidence().source == EvidenceSource::Status);
        match role {
            Role::Effect if root.rule.role() == Role::Effect => Support::Slight,
            Role::Hint if is_spec => Support::Slight,
            _ if is_spec && !it.rule.vague => Support::Recorded,
            _ if is_spec || it.fact.is_bare(&blame.fields(at)) => Support::Bare,
            _ if role.opens() && it.due && (it.fact.is_active() || is_recurring(it)) => Support::Failing,
            _ => Support::Recorded,
        }
    };
    story.members().map(of_member).max().unwrap_or(Support::Slight)
}
