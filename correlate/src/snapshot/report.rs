//! Reads a short text as what it nearly always is: the pieces that somebody picked to show one problem.
//!
//! Such a text leaves out the Services, nodes and drivers through which the engine would link the pieces. So a failure
//! which only says that something else is missing is taken to follow from the one failure that could be that thing.

use std::cmp::Reverse;

use keelwatch_model::{ChainLink, Evidence, EvidenceSource, Incident, ObjectRef, Snapshot, kind};

use crate::crash::is_consequence;
use crate::graph::Address;
use crate::incident::{Candidate, Support};

const MOST_LOGS: usize = 6;
const MOST_OBJECTS: usize = 10;
/// Longer than any stock ending, such as "no such file or directory".
const SHARED_ENDING: usize = 40;

/// Without a log, these say that something fails and nothing of why.
const STATES: [&str; 11] = [
    "workload.not-ready",
    "workload.rollout-stuck",
    "workload.crash-loop",
    "workload.init-failed",
    "workload.job-failed",
    "probe.failing",
    "probe.killed",
    "scheduling.pending",
    "storage.claim-pending",
    "node.not-ready",
    "unknown.repeated-warning",
];
const CALLS: [&str; 3] = ["dependency.unreachable", "dependency.dns", "admission.webhook-unreachable"];
const PLATFORM: [&str; 6] = [
    "storage.provisioner-silent",
    "storage.driver-missing",
    "network.cni-failed",
    "scheduling.extended-resource",
    "controller.leader-lost",
    "controller.crd-missing",
];
/// In their vague form these are timeouts.
const SLOW_STORAGE: [&str; 3] =
    ["storage.mount-failed", "storage.attach-failed", "storage.provisioning-failed"];
/// Parts of the names of what serves a whole cluster, and of its namespaces.
const PLATFORM_WORDS: [&str; 9] =
    ["kube", "system", "openshift", "csi", "cni", "provisioner", "plugin", "operator", "controller"];

/// How far a cause goes toward explaining itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Telling {
    Nothing,
    /// It waits in vain for another workload.
    OfAnother,
    /// A part of the cluster does not do its job.
    OfThePlatform,
    ItsOwnReason,
}

impl Telling {
    pub fn of(candidate: &Candidate) -> Self {
        let signature = candidate.incident.cause.signature.as_str();
        let Some(decisive) = candidate.incident.decisive() else { return Self::Nothing };
        let is_logged = matches!(decisive.source, EvidenceSource::Log | EvidenceSource::Journal);
        let only_waited = is_logged && is_consequence(&decisive.text);
        let is_slow = candidate.is_vague && SLOW_STORAGE.contains(&signature) && !is_logged;
        // Kubernetes sets these taints itself, for a state of the node.
        let is_tainted = signature == "scheduling.taint" && decisive.text.contains("{node.");
        let calls = CALLS.contains(&signature) || (only_waited && signature.starts_with("workload."));
        if candidate.support < Support::Recorded || (STATES.contains(&signature) && !is_logged) {
            Self::Nothing
        } else if calls && candidate.incident.cause.object.namespace != "kube-system" {
            Self::OfAnother
        } else if calls || PLATFORM.contains(&signature) || is_slow || is_tainted || only_waited {
            Self::OfThePlatform
        } else {
            Self::ItsOwnReason
        }
    }
}

/// Whether it is so short that somebody picked each piece for what it says. A whole cluster's logs always hold errors.
pub(super) fn is_short(snapshot: &Snapshot) -> bool {
    let described = snapshot.objects.iter().filter(|it| !it.partial).count();
    snapshot.logs.len() <= MOST_LOGS && described <= MOST_OBJECTS
}

/// A live cluster or a dump, however small, shows every link that there is.
pub(super) fn is_picked(snapshot: &Snapshot) -> bool {
    let is_whole = !snapshot.listings.is_empty() && snapshot.objects.iter().all(|it| it.uid.is_some());
    is_short(snapshot) && !is_whole
}

/// Joins the failures that are alike, and those that could follow from the most telling. One that tells nothing is
/// left to the list of what is unexplained.
pub(super) fn consolidate(mut shown: Vec<Candidate>) -> Vec<Candidate> {
    shown.sort_by_key(|it| Reverse(Telling::of(it)));
    let mut kept: Vec<Candidate> = Vec::new();
    for next in shown {
        let telling = Telling::of(&next);
        let twin = kept.iter().position(|it| is_alike(&it.incident, &next.incident));
        let leaders: Vec<usize> = (0..kept.len()).filter(|&at| could_explain(&kept[at], &next)).collect();
        match (twin, &leaders[..]) {
            (Some(at), _) | (None, &[at]) => absorb(&mut kept[at], next),
            _ if telling == Telling::Nothing && kept.first().is_some_and(|it| Telling::of(it) > telling) => {}
            _ => kept.push(next),
        }
    }
    kept
}

pub(super) fn could_explain(cause: &Candidate, symptom: &Candidate) -> bool {
    let (blamed, suffering) = (&cause.incident.cause.object, &symptom.incident.cause.object);
    let is_neighbour = blamed.namespace == suffering.namespace || suffering.is_unnamed();
    let telling = Telling::of(symptom);
    Telling::of(cause) > telling
        && match telling {
            Telling::OfAnother => is_platform(blamed) || (is_neighbour && !calls_outside(&symptom.incident)),
            Telling::OfThePlatform => is_platform(blamed),
            Telling::Nothing => blamed.is_unnamed(),
            Telling::ItsOwnReason => false,
        }
}

fn is_platform(id: &ObjectRef) -> bool {
    let is_named = |word: &&str| id.name.contains(word) || id.namespace.contains(word);
    id.is_unnamed() || id.kind == kind::NODE || id.namespace.is_empty() || PLATFORM_WORDS.iter().any(is_named)
}

fn calls_outside(incident: &Incident) -> bool {
    // A class such as `java.net.ConnectException` looks like a host of two labels.
    let is_public = |Address { host, port }: &Address| {
        [".com", ".io", ".net", ".org"].iter().any(|end| host.ends_with(end))
            && (port.is_some() || host.split('.').count() > 2)
    };
    let is_call = incident.cause.signature.starts_with("dependency.");
    is_call && incident.decisive().is_some_and(|it| Address::find_all(&it.text).iter().any(is_public))
}

/// The same complaint in one namespace, apart from its opening and the times, addresses and generated names in it.
fn is_alike(one: &Incident, other: &Incident) -> bool {
    let gist = |incident: &Incident| {
        let text = incident.decisive().map_or("", |it| &it.text);
        let words = text.split([' ', '"', '\t']).filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
        words.collect::<String>()
    };
    let (own, theirs) = (gist(one), gist(other));
    let shared = own.bytes().rev().zip(theirs.bytes().rev()).take_while(|(one, other)| one == other);
    let is_status = one.decisive().is_none_or(|it| it.source == EvidenceSource::Status);
    let is_state = STATES.contains(&one.cause.signature.as_str())
        && one.decisive().is_none_or(|it| it.source != EvidenceSource::Log);
    one.cause.signature == other.cause.signature
        && one.cause.object.namespace == other.cause.object.namespace
        && !is_status
        && !is_state
        && (own == theirs || shared.count() >= SHARED_ENDING)
}

/// Where the cause is only a state in keelwatch's own words, what a symptom said of it is the better evidence.
pub(super) fn lead_with_words(incident: &mut Incident) {
    let evidence = &mut incident.cause.evidence;
    let is_state = STATES.contains(&incident.cause.signature.as_str())
        && evidence.first().is_some_and(|it| it.source == EvidenceSource::Status);
    let is_said = |it: &Evidence| it.source == EvidenceSource::Log || it.text.contains(" probe failed");
    if let Some(at) = evidence.iter().position(is_said).filter(|_| is_state) {
        evidence[..=at].rotate_right(1);
    }
}

fn absorb(into: &mut Candidate, other: Candidate) {
    let (own, theirs) = (&mut into.incident, other.incident);
    let mut links = theirs.chain;
    links.retain(|link| own.chain.iter().all(|known| known.signature != link.signature));
    let marked =
        links.into_iter().enumerate().map(|(at, it)| ChainLink { inferred: it.inferred || at == 0, ..it });
    own.chain.extend(marked);
    for affected in theirs.affected {
        if own.affected.iter().all(|known| known.object != affected.object) {
            own.affected.push(affected);
            own.affected_total += 1;
        }
    }
    own.namespaces.extend(theirs.namespaces);
    own.namespaces.sort();
    own.namespaces.dedup();
    own.namespace_labels.extend(theirs.namespace_labels);
    own.severity = own.severity.max(theirs.severity);
    own.since = own.since.min(theirs.since);
    into.involved.extend(other.involved);
    into.rules.extend(other.rules);
}
