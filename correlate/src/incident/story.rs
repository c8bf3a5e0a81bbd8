//! What there is to say about one group of facts: its cause, its evidence and what to try.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use keelwatch_model::text::digest;
use keelwatch_model::{
    Cause, Change, Evidence, EvidenceSource, Incident, ObjectRef, Rollout, Timestamp, kind,
};

use super::chain::Chain;
use super::{Decisions, Tracked, impact};
use crate::blame::{Blame, Group, Tree};
use crate::detect::Repeats;
use crate::fact::Membership;
use crate::graph::Health;
use crate::hash::HashSet;
use crate::rule::Role;
use crate::time::{Moment, minutes, seconds};

const UNFOLDING: Duration = seconds(90);
const MUCH_LATER: Duration = minutes(10);
const MOST_EVIDENCE: usize = 6;
/// A rollout further back than this is unlikely to be why.
const RECENT: Duration = minutes(30);

pub(super) struct Story<'b, 'a> {
    pub blame: &'b Blame<'a>,
    pub cause: &'b Tree,
    /// The trees that are part of the incident. A passing fact on the same object is not.
    pub trees: Vec<&'b Tree>,
    /// Another fault of the same object has only just begun, and may yet be the better explanation.
    pub is_unfolding: bool,
    /// Most reviews end with no update, and do not need it.
    chain: OnceCell<Chain<'b, 'a>>,
}

impl<'b, 'a> Story<'b, 'a> {
    pub fn tell(blame: &'b Blame<'a>, group: &'b Group, known: Option<&Tracked>) -> Option<Self> {
        let members = |tree: &'b Tree| tree.members.iter().map(|&at| &blame.suspects[at]);
        let signature = |tree: &Tree| blame.suspects[tree.root].rule.signature();
        let counts = |tree: &&'b Tree| {
            members(tree).any(|it| it.due || (known.is_some() && it.fact.membership.is_some()))
        };
        let announced = known.map(|known| &known.announced.cause);
        let mut wanted: BTreeSet<&str> = group.trees.iter().filter(counts).map(signature).collect();
        wanted.extend(announced.map(|cause| cause.signature.as_str()));
        // Another object with the very same fault need not settle by itself.
        let joins = |tree: &&'b Tree| {
            let opens = members(tree).any(|it| it.is_alive() && it.rule.role().opens());
            let root = &blame.suspects[tree.root];
            opens && !root.excused && root.rule.role() != Role::Symptom && wanted.contains(signature(tree))
        };
        let trees: Vec<&Tree> = group.trees.iter().filter(|tree| counts(tree) || joins(tree)).collect();
        // Of separate faults on one object, one that began long after the others is the news.
        let mut began: BTreeMap<&str, Timestamp> = BTreeMap::new();
        for tree in trees.iter().filter(|tree| members(tree).any(|it| it.due)) {
            let root = &blame.suspects[tree.root];
            if root.rule.role() != Role::Symptom {
                let first = began.entry(signature(tree)).or_insert(root.fact.since);
                *first = root.fact.since.min(*first);
            }
        }
        let newest = began.values().max();
        let is_old = |tree: &Tree| {
            began.get(signature(tree)).zip(newest).is_some_and(|(own, newest)| newest.past(*own) > MUCH_LATER)
        };
        let cause = trees.iter().copied().max_by_key(|tree| {
            let root = &blame.suspects[tree.root];
            let stands = announced
                .is_some_and(|cause| cause.signature == signature(tree) && cause.object == tree.blamed);
            let quality = (root.rule.role().weight(), !root.rule.implied, !root.rule.vague);
            let has_words = blame.fields(tree.root).last_words().is_some();
            let order = Reverse((root.rule_id, root.fact.seen.rank, root.fact.since, tree.root));
            (
                members(tree).any(|it| it.is_alive()),
                quality,
                !is_old(tree),
                stands,
                root.is_alive(),
                has_words,
                order,
            )
        })?;
        let is_unfolding = group.trees.iter().filter(|tree| !counts(tree) && !joins(tree)).any(|tree| {
            let root = &blame.suspects[tree.root];
            root.is_alive()
                && root.rule.role().names_a_cause()
                && blame.scene.now.past(root.fact.since) < UNFOLDING
        });
        Some(Self { blame, cause, is_unfolding, chain: OnceCell::new(), trees })
    }

    fn chain(&self) -> &Chain<'b, 'a> {
        self.chain.get_or_init(|| Chain::new(self.blame, self.cause, &self.trees))
    }

    pub fn members(&self) -> impl Iterator<Item = usize> + '_ {
        self.trees.iter().flat_map(|tree| tree.members.iter().copied())
    }

    pub fn signature(&self) -> &'a str {
        self.blame.suspects[self.cause.root].rule.signature()
    }

    pub fn signatures(&self) -> BTreeSet<String> {
        self.chain().signatures().map(str::to_owned).collect()
    }

    pub fn since(&self) -> Timestamp {
        self.members().map(|at| self.blame.suspects[at].fact.since).min().unwrap_or(self.blame.scene.now)
    }

    /// Whether anything is failing at this moment, or has only just.
    pub fn is_current(&self) -> bool {
        let suspects = self.cause.members.iter().map(|&at| &self.blame.suspects[at]);
        suspects.into_iter().any(|suspect| suspect.fact.is_active() || suspect.due)
    }

    pub fn escalating(&self) -> BTreeSet<String> {
        let rules = self.members().map(|at| self.blame.suspects[at].rule);
        rules.filter(|rule| rule.escalates).map(|rule| rule.signature().to_owned()).collect()
    }

    pub fn subjects(&self) -> BTreeSet<ObjectRef> {
        let blame = self.blame;
        // A helper pod is the means by which others suffer, and nobody misses it.
        let mut helpers = BTreeSet::new();
        for at in self.members() {
            let causes = blame.causes[at].iter().map(|&cause| &blame.suspects[cause].subject);
            helpers.extend(causes.filter(|it| it.kind == kind::POD && **it != blame.suspects[at].subject));
        }
        helpers.remove(&self.cause.blamed);
        let suffering = self.members().map(|at| &blame.suspects[at]).filter(|it| it.is_alive() && !it.muted);
        let distinct: HashSet<&ObjectRef> = suffering.map(|it| &it.subject).collect();
        let subjects = distinct.into_iter().filter(|subject| !helpers.contains(subject)).cloned();
        subjects.chain(self.callers()).collect()
    }

    /// Those who are told to call a Service that cannot work need not complain to be affected.
    fn callers(&self) -> Vec<ObjectRef> {
        let (graph, root) = (self.blame.scene.graph, &self.blame.suspects[self.cause.root]);
        let broken = graph.existing(&root.key.object).filter(|_| root.rule.is_survey() && root.is_alive());
        let services = match broken {
            Some(object) if object.service().is_some() => vec![object],
            Some(object) if graph.health(&object.id) == Health::Removed => graph.services_of(object),
            _ => Vec::new(),
        };
        let pods = services.iter().flat_map(|service| graph.calls_to(&service.id));
        pods.map(|(pod, _)| graph.top(&pod.id)).filter(|caller| !graph.is_muted(caller)).collect()
    }

    /// Changes when the details do: a retry count, or what a crashed run says.
    pub fn progress(&self) -> String {
        let mut parts = self.chain().progress();
        if let Some(decisive) = self.evidence().first().filter(|it| it.source == EvidenceSource::Log) {
            // Times, addresses and ids differ from run to run.
            let words = decisive.text.split(|c: char| !c.is_alphanumeric());
            parts.extend(words.filter(|word| word.chars().all(char::is_alphabetic)).map(str::to_owned));
        }
        digest(&parts.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// As a first announcement, without its id.
    pub fn announcement(&self, subjects: &BTreeSet<ObjectRef>) -> Incident {
        let scene = self.blame.scene;
        let (affected, affected_total) = impact::affected(self, subjects);
        let everything = subjects.iter().chain([&self.cause.blamed]);
        let namespaces: BTreeSet<&String> =
            everything.map(|it| &it.namespace).filter(|name| !name.is_empty()).collect();
        let labels = |name: &&String| {
            let namespace = scene.graph.object(&ObjectRef::cluster_scoped(kind::NAMESPACE, *name))?;
            Some(((*name).clone(), namespace.labels.clone())).filter(|(_, labels)| !labels.is_empty())
        };
        Incident {
            id: String::new(),
            revision: 1,
            change: Change::Opened,
            at: scene.now,
            since: self.since(),
            cluster: scene.cluster.to_owned(),
            severity: impact::severity(self, subjects),
            escalation: 0,
            title: self.chain().title(),
            advice: self.chain().advice(),
            cause: Cause {
                signature: self.signature().to_owned(),
                object: self.cause.blamed.clone(),
                evidence: self.evidence(),
            },
            chain: self.chain().links(),
            affected,
            affected_total,
            namespace_labels: namespaces.iter().filter_map(labels).collect(),
            namespaces: namespaces.into_iter().cloned().collect(),
            rollout: self.rollout(),
            resolution: None,
            merged_into: None,
        }
    }

    /// Makes the story's facts members of the incident. Anchors move only when the cause is `announced`.
    pub fn enrol(&self, incident: &Incident, announced: bool, decisions: &mut Decisions) {
        for tree in &self.trees {
            for &at in &tree.members {
                let suspect = &self.blame.suspects[at];
                let was_anchor = suspect
                    .fact
                    .membership
                    .as_ref()
                    .is_some_and(|old| old.anchor && old.incident == incident.id);
                let is_anchor = at == tree.root && (announced || tree.blamed == incident.cause.object);
                let anchor = is_anchor || (was_anchor && !announced);
                let blamed = (at == tree.root && suspect.rule.blame.is_some()).then(|| tree.blamed.clone());
                let membership = Membership { incident: incident.id.clone(), anchor, blamed, adrift: None };
                if suspect.fact.membership.as_ref() != Some(&membership) {
                    decisions.memberships.insert(suspect.key.clone(), Some(membership));
                } else {
                    decisions.memberships.remove(suspect.key);
                }
            }
        }
    }

    fn evidence(&self) -> Vec<Evidence> {
        let root = &self.blame.suspects[self.cause.root];
        let words = self.blame.fields(self.cause.root).last_words().map_or(&[][..], |words| &words.lines);
        let own = root.fact.evidence();
        // A rule that read one of the last lines shows that line, with its own time.
        let read =
            words.iter().find(|line| root.fact.seen.repeats == Repeats::LastWords && line.text == own.text);
        let lead = read.or_else(|| words.first().filter(|_| root.rule.last_words));
        let others = self.chain().speakers().map(|at| self.blame.suspects[at].fact.evidence());
        let mut evidence: Vec<Evidence> = Vec::new();
        for next in lead.into_iter().chain([own]).chain(words.iter().take(3)).chain(others) {
            if evidence.len() < MOST_EVIDENCE && evidence.iter().all(|known| known.text != next.text) {
                evidence.push(next.clone());
            }
        }
        evidence
    }

    fn rollout(&self) -> Option<Rollout> {
        let (graph, root) = (self.blame.scene.graph, &self.blame.suspects[self.cause.root]);
        let rollout = graph.last_rollout(&root.subject)?;
        // Event times are whole seconds, so the fault can seem to precede the rollout that caused it.
        let began = root.fact.since.plus(Duration::from_secs(2));
        let is_to_blame =
            self.cause.blamed == root.subject || self.subjects().iter().all(|it| *it == root.subject);
        (is_to_blame && rollout.at <= began && began.past(rollout.at) <= RECENT).then_some(rollout)
    }
}
