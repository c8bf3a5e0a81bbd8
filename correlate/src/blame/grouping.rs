//! Joins the trees whose roots are one problem: they blame the same thing, or the rule says they are.

use std::collections::BTreeMap;
use std::time::Duration;

use keelwatch_model::ObjectRef;

use super::Blame;
use crate::rule::Role;
use crate::time::{Moment, minutes};

/// A like fault that begins later than this after the last is a new one, and must page.
const SAME_WAVE: Duration = minutes(30);

/// A root cause and everything that it explains.
pub(crate) struct Tree {
    pub root: usize,
    /// The root too.
    pub members: Vec<usize>,
    pub blamed: ObjectRef,
    pub concern: String,
    /// The root's signature and its rule's `same_cause`.
    pub shared_key: Option<String>,
}

pub(crate) struct Group {
    pub trees: Vec<Tree>,
}

impl Group {
    pub fn members(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.trees.iter().flat_map(|tree| tree.members.iter().copied())
    }
}

pub(super) fn gather(blame: &Blame<'_>) -> Vec<Group> {
    let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (at, place) in blame.places.iter().enumerate() {
        if blame.suspects[at].rule.role() != Role::Context {
            members.entry(place.root).or_default().push(at);
        }
    }
    let mut trees: Vec<Tree> =
        members.into_iter().map(|(root, members)| tree(blame, root, members)).collect();
    let began = |tree: &Tree| blame.suspects[tree.root].fact.since;
    trees.sort_by_key(began);
    let mut leaders: Vec<usize> = (0..trees.len()).collect();
    let (mut by_blamed, mut by_key) = (BTreeMap::new(), BTreeMap::new());
    for (at, tree) in trees.iter().enumerate() {
        let same_blame = *by_blamed.entry((&tree.blamed, tree.concern.as_str())).or_insert(at);
        let previous = tree.shared_key.as_ref().and_then(|key| by_key.insert(key, at));
        let same_key = previous.filter(|&other| began(tree).past(began(&trees[other])) <= SAME_WAVE);
        for other in [same_blame].into_iter().chain(same_key) {
            let (one, two) = (leader(&mut leaders, at), leader(&mut leaders, other));
            leaders[one.max(two)] = one.min(two);
        }
    }
    let mut groups: BTreeMap<usize, Vec<Tree>> = BTreeMap::new();
    for (at, tree) in trees.into_iter().enumerate() {
        groups.entry(leader(&mut leaders, at)).or_default().push(tree);
    }
    groups.into_values().map(|trees| Group { trees }).collect()
}

fn tree(blame: &Blame<'_>, root: usize, members: Vec<usize>) -> Tree {
    let (suspect, fields) = (&blame.suspects[root], blame.fields(root));
    let remembered = || suspect.fact.membership.as_ref()?.blamed.clone();
    let blamed = suspect.rule.blame.as_ref().and_then(|target| fields.target(target).or_else(remembered));
    let shared = suspect.rule.same_cause.as_ref().and_then(|text| text.exact(&|name| fields.get(name)));
    // A row does not show its pod's owner, but a DaemonSet's or a Job's pods differ only in their suffix.
    let siblings = || {
        let (graph, pod) = (blame.scene.graph, &suspect.subject);
        let is_row =
            blame.scene.is_snapshot() && graph.object(pod).is_some_and(|it| it.partial && it.pod().is_some());
        let (stem, _) = pod.name.rsplit_once('-').filter(|(_, suffix)| is_row && suffix.len() == 5)?;
        Some(format!("{}/{stem}", pod.namespace))
    };
    let shared = shared.or_else(siblings);
    Tree {
        root,
        members,
        blamed: blamed.unwrap_or_else(|| suspect.subject.clone()),
        concern: blame.scene.catalogue.concern(suspect.rule.signature()).to_owned(),
        shared_key: shared.map(|text| format!("{} {text}", suspect.rule.signature())),
    }
}

fn leader(leaders: &mut [usize], mut at: usize) -> usize {
    while leaders[at] != at {
        leaders[at] = leaders[leaders[at]];
        at = leaders[at];
    }
    at
}
