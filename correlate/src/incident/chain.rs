//! The chain from cause to symptoms, and the words that come from it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::ChainLink;

use crate::blame::{Blame, Suspect, Tree};
use crate::rule::Template;

const LONGEST: usize = 20;
const NAMES_SHOWN: usize = 2;

/// The facts that say the same thing at the same distance from the cause.
struct Link {
    /// The one whose fields and evidence are shown.
    speaker: usize,
    members: Vec<usize>,
}

pub(super) struct Chain<'b, 'a> {
    blame: &'b Blame<'a>,
    /// The cause first.
    links: Vec<Link>,
}

impl<'b, 'a> Chain<'b, 'a> {
    pub fn new(blame: &'b Blame<'a>, cause: &Tree, trees: &[&Tree]) -> Self {
        let mut alike: BTreeMap<(usize, &str), Vec<usize>> = BTreeMap::new();
        let signature = |at: usize| blame.suspects[at].rule.signature();
        // An earlier fault of the same object that is over has no place in this one's story.
        let is_told = |tree: &&&Tree| {
            signature(tree.root) == signature(cause.root)
                || tree.members.iter().any(|&at| blame.suspects[at].is_alive())
        };
        for at in trees.iter().filter(is_told).flat_map(|tree| tree.members.iter().copied()) {
            let (suspect, place) = (&blame.suspects[at], blame.places[at]);
            let is_obvious =
                place.parent.is_none_or(|parent| blame.suspects[parent].subject == suspect.subject);
            let is_like_cause = signature(at) == signature(cause.root);
            if !suspect.rule.implied || !is_obvious || is_like_cause {
                alike.entry((place.tier, suspect.rule.signature())).or_default().push(at);
            }
        }
        let speaker = |members: &[usize]| {
            members.iter().copied().max_by_key(|&at| {
                let it = &blame.suspects[at];
                let furthest = it.rule.progress.then_some(it.fact.last);
                (at == cause.root, Reverse(it.rule_id), it.is_alive(), furthest, Reverse((it.fact.since, at)))
            })
        };
        let links =
            alike.into_values().filter_map(|members| Some(Link { speaker: speaker(&members)?, members }));
        let mut links: Vec<Link> = links.collect();
        // Of rival readings, such as "retrying" and "gave up", the one that its family lists first is shown.
        links.sort_by_key(|link| (link.speaker != cause.root, blame.suspects[link.speaker].rule_id));
        let mut families = BTreeSet::new();
        links.retain(|link| {
            families.insert((blame.places[link.speaker].tier, blame.suspects[link.speaker].rule.family()))
        });
        links.sort_by_key(|link| {
            let depth = link.members.iter().map(|&at| blame.places[at].depth).max();
            (link.speaker != cause.root, blame.places[link.speaker].tier, depth)
        });
        // The two ends of a very long chain are the cause and what people notice.
        if links.len() > LONGEST {
            links.drain(LONGEST / 2..links.len() - LONGEST / 2);
        }
        Self { blame, links }
    }

    pub fn speakers(&self) -> impl Iterator<Item = usize> + '_ {
        self.links.iter().map(|link| link.speaker)
    }

    pub fn signatures(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.links.iter().map(|link| self.speaker(link).rule.signature())
    }

    pub fn links(&self) -> Vec<ChainLink> {
        let link = |(position, link): (usize, &Link)| ChainLink {
            signature: self.speaker(link).rule.signature().to_owned(),
            summary: match self.blame.places[link.speaker].parent {
                // A second fault of the same object does not follow from the first.
                None if position > 0 => format!("and separately, {}", self.summary(link)),
                _ => self.summary(link),
            },
            since: self
                .members(link)
                .map(|it| it.fact.stated.unwrap_or(it.fact.since))
                .min()
                .unwrap_or(self.blame.scene.now),
            inferred: link.members.iter().any(|at| self.blame.inferred.contains(at)),
        };
        self.links.iter().enumerate().map(link).collect()
    }

    pub fn title(&self) -> String {
        let cause = self.links.iter().take(1).map(|link| self.phrase(link, &self.speaker(link).rule.title));
        let mut impacts = self
            .links
            .iter()
            .skip(1)
            .filter_map(|link| Some((link, self.speaker(link).rule.impact.as_ref()?)));
        cause
            .chain(impacts.next().map(|(link, impact)| self.phrase(link, impact)))
            .collect::<Vec<_>>()
            .join(": ")
    }

    /// The cause's advice, and that of any link that people are told of again. Commands come last.
    pub fn advice(&self) -> String {
        let speaks = |(position, link): &(usize, &Link)| *position == 0 || self.speaker(link).rule.escalates;
        let links = self.links.iter().enumerate().filter(speaks);
        let mut steps: Vec<_> = links
            .flat_map(|(_, link)| self.speaker(link).rule.advice.steps(&|name| self.field(link, name)))
            .collect();
        steps.sort_by_key(|step| step.is_command);
        steps.into_iter().map(|step| step.text).collect::<Vec<_>>().join("\n")
    }

    pub fn progress(&self) -> Vec<String> {
        self.links
            .iter()
            .filter(|link| self.speaker(link).rule.progress)
            .map(|link| self.summary(link))
            .collect()
    }

    fn speaker(&self, link: &Link) -> &'b Suspect<'a> {
        &self.blame.suspects[link.speaker]
    }

    fn members<'l>(&'l self, link: &'l Link) -> impl Iterator<Item = &'b Suspect<'a>> + 'l {
        link.members.iter().map(|&at| &self.blame.suspects[at])
    }

    fn summary(&self, link: &Link) -> String {
        let rule = self.speaker(link).rule;
        self.phrase(link, rule.summary.as_ref().unwrap_or(&rule.title))
    }

    fn phrase(&self, link: &Link, template: &Template) -> String {
        template.phrase(&|name| self.field(link, name))
    }

    fn field(&self, link: &Link, name: &str) -> Option<String> {
        let any_left = self.members(link).any(|it| !it.fact.is_gone());
        let members = self.members(link).filter(|it| !any_left || !it.fact.is_gone());
        match name {
            _ if self.speaker(link).fact.seen.fields.contains_key(name) => {
                self.blame.fields(link.speaker).get(name)
            }
            "count" => Some(
                self.blame.scene.graph.head_count(&members.map(|it| &it.key.object).collect()).to_string(),
            ),
            "who" => {
                let names: Vec<String> =
                    members.map(|it| it.subject.path()).collect::<BTreeSet<_>>().into_iter().collect();
                Some(match names.len() {
                    ..=NAMES_SHOWN => names.join(" and "),
                    count => format!("{} and {} more", names[..NAMES_SHOWN].join(", "), count - NAMES_SHOWN),
                })
            }
            _ => self.blame.fields(link.speaker).get(name),
        }
    }
}
