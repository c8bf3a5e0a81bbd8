//! Links that pasted text does not show. A fact whose way to its cause runs through something unnamed or left
//! out attaches to the only problem that could be at the end of it.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use keelwatch_model::{EvidenceSource, ObjectRef, kind};

use super::{Blame, Suspect, links};
use crate::graph::{Address, Graph, servers};
use crate::rule::{Hop, Link, Role};

/// The surest kind of guess comes first, and twice, since one can make another unambiguous.
pub(super) const ROUNDS: [Basis; 4] = [Basis::Objects, Basis::Objects, Basis::Address, Basis::Dns];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Objects,
    Address,
    Dns,
}

impl Basis {
    fn of(link: &Link) -> Self {
        match link.via.first() {
            Some(Hop::Address) => Self::Address,
            Some(Hop::ClusterDns) => Self::Dns,
            _ => Self::Objects,
        }
    }
}

/// Roots, each with the suspects that are taken to explain it.
pub(super) fn guess(blame: &Blame<'_>, basis: Basis) -> Vec<(usize, Vec<usize>)> {
    let groups = blame.groups.iter().enumerate();
    let group_of: BTreeMap<usize, usize> =
        groups.flat_map(|(at, group)| group.members().map(move |it| (it, at))).collect();
    let mut by_rule: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &at in
        group_of.keys().filter(|&&at| blame.suspects[blame.places[at].root].rule.role().names_a_cause())
    {
        by_rule.entry(blame.suspects[at].rule_id).or_default().push(at);
    }
    let crash_loop = blame.scene.catalogue.find("workload.crash-loop").map(|(id, _)| id);
    let is_logged = |&at: &usize| {
        let it = &blame.suspects[at];
        it.rule.role() == Role::Hint && it.rule.vague && it.fact.evidence().source == EvidenceSource::Log
    };
    let logged: Vec<usize> = group_of.keys().copied().filter(is_logged).collect();
    let attach = |(&at, own): (&usize, &usize)| {
        let symptom = &blame.suspects[at];
        if blame.places[at].parent.is_some() || !symptom.is_alive() || symptom.rule.role() == Role::Effect {
            return None;
        }
        let routes =
            blame.scene.catalogue.causes_of(symptom.rule_id).iter().filter(|it| Basis::of(&it.link) == basis);
        let mut found = Vec::new();
        for route in routes {
            let Some(gap) = Gap::of(blame, at, &route.link) else { continue };
            let reached =
                by_rule.iter().filter(|(rule, _)| route.targets.contains(rule)).flat_map(|(_, all)| all);
            // Where no status is shown, an error in a log is all that tells of a crash loop.
            let is_distant = basis != Basis::Objects
                || !route.link.named.is_empty()
                || route.link.via.last() == Some(&Hop::Provisioner);
            let takes_logs = is_distant && crash_loop.is_some_and(|rule| route.targets.contains(&rule));
            let logged =
                logged.iter().filter(|&&it| takes_logs && blame.suspects[it].subject != symptom.subject);
            found.extend(reached.chain(logged).copied().filter(|other| {
                let cause = &blame.suspects[*other];
                group_of[other] != *own
                    && cause.is_alive()
                    && gap.fits(cause)
                    && links::can_explain(blame.scene, cause, symptom)
            }));
        }
        // Of several failing rows, the one that was looked into is the one that matters.
        let is_told = |&it: &usize| !blame.suspects[it].fact.is_bare(&blame.fields(it));
        let told: BTreeSet<usize> = found.iter().filter(|it| is_told(it)).map(|it| group_of[it]).collect();
        found.retain(|it| told.is_empty() || told.contains(&group_of[it]));
        if found.iter().any(|it| !logged.contains(it)) {
            found.retain(|it| !logged.contains(it));
        }
        (found.iter().map(|it| group_of[it]).collect::<BTreeSet<_>>().len() == 1).then_some((at, found))
    };
    group_of.iter().filter_map(attach).collect()
}

/// A link's way, where the text lets it lead to more than the graph shows.
struct Gap<'a> {
    graph: &'a Graph,
    link: &'a Link,
    from: &'a ObjectRef,
    /// The in-cluster addresses that the symptom names and nothing is known to answer at.
    unanswered: Vec<Address>,
    /// The servers whose client failed to connect, by its last words.
    servers: Vec<&'static str>,
}

impl<'a> Gap<'a> {
    fn of(blame: &Blame<'a>, at: usize, link: &'a Link) -> Option<Self> {
        let (graph, symptom, fields) = (blame.scene.graph, &blame.suspects[at], blame.fields(at));
        let from = &symptom.key.object;
        let (mut unanswered, mut servers) = (Vec::new(), Vec::new());
        match Basis::of(link) {
            Basis::Address if !graph.knows_all(kind::SERVICE, &from.namespace) => {
                let is_logged =
                    symptom.fact.evidence().source == EvidenceSource::Log || fields.last_words().is_some();
                let addresses = fields.addresses().into_iter().filter(|(_, answering)| answering.is_none());
                unanswered.extend(
                    addresses.map(|(address, _)| address).filter(|it| may_be_a_service(it, is_logged)),
                );
                let words = fields.last_words().into_iter().flat_map(|words| &words.lines);
                servers.extend(words.flat_map(|line| servers::unreachable_in(&line.text, from)));
                if unanswered.is_empty() && servers.is_empty() {
                    return None;
                }
            }
            Basis::Dns if graph.cluster_dns().is_empty() => {}
            Basis::Objects if !link.via.is_empty() => {}
            _ => return None,
        }
        Some(Self { graph, link, from, unanswered, servers })
    }

    fn fits(&self, cause: &Suspect<'_>) -> bool {
        let (graph, from, to) = (self.graph, self.from, &cause.key.object);
        let is_sketchy = |id: &ObjectRef| graph.object(id).is_none_or(|object| object.partial);
        let is_unplaced = |id: &ObjectRef| id.is_unnamed() || (is_sketchy(id) && graph.node_of(id).is_none());
        let is_neighbour = from.namespace == to.namespace || to.is_unnamed() || from.is_unnamed();
        match (&self.link.via[..], to.kind.as_str()) {
            ([Hop::Address, ..], kind::POD) => {
                is_neighbour && self.servers.iter().any(|name| to.name.contains(name))
                    || self.unanswered.iter().any(|address| match address.host.parse::<IpAddr>() {
                        Ok(_) => is_neighbour,
                        Err(_) => address.host.split('.').next().is_some_and(|name| to.name.contains(name)),
                    })
            }
            ([Hop::ClusterDns, ..], kind::POD) => {
                ["coredns-", "kube-dns-", "dns-default-"].iter().any(|it| to.name.starts_with(it))
            }
            ([.., Hop::Pods], kind::POD) if !self.link.named.is_empty() => {
                self.link.named.iter().any(|glob| glob.matches(&to.name))
                    && (is_unplaced(from) || is_unplaced(to))
            }
            ([Hop::Pods | Hop::Children], kind::POD | kind::REPLICA_SET) if from.kind != kind::CLAIM => {
                let has_owner =
                    graph.object(to).is_some_and(|object| object.owner.is_some() && !object.partial);
                is_neighbour
                    && !has_owner
                    && (to.is_unnamed() || from.is_unnamed() || to.name.starts_with(&from.name))
            }
            ([.., Hop::Pods], kind::POD) => from.kind == kind::CLAIM && is_neighbour && is_sketchy(to),
            ([.., Hop::Node], kind::NODE) => from.kind == kind::POD && (is_unplaced(from) || to.is_unnamed()),
            ([Hop::CandidateNodes], kind::NODE) => is_sketchy(from) || is_sketchy(to),
            ([Hop::Class, Hop::Claims], kind::CLAIM) => {
                graph.class_of(from).is_none() || graph.class_of(to).is_none()
            }
            ([Hop::Claims], kind::CLAIM) => is_neighbour && (is_sketchy(from) || to.is_unnamed()),
            ([.., Hop::NamedAfter], kind::POD) => {
                let has_uid = graph.object(from).is_some_and(|object| object.uid.is_some());
                to.is_unnamed() || (!has_uid && to.name.contains("-pvc-"))
            }
            ([Hop::Provisioner], kind::POD) => {
                let has = |word| to.name.contains(word);
                to.is_unnamed() || is_sketchy(to) && (has("provisioner") || has("csi") && has("controller"))
            }
            _ => false,
        }
    }
}

/// An IP address counts only in a program's own log, and not the API server's, which is the first in its range.
fn may_be_a_service(address: &Address, is_logged: bool) -> bool {
    match address.host.parse::<IpAddr>() {
        Ok(ip) => is_logged && !ip.is_loopback() && !ip.is_unspecified() && !address.host.ends_with(".0.1"),
        Err(_) => {
            address.host != "localhost" && (!address.host.contains('.') || address.host.contains(".svc"))
        }
    }
}
