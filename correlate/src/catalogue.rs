//! All the rules in force, checked against each other and indexed.

use std::collections::{BTreeMap, BTreeSet};

use keelwatch_model::text::digest;
use keelwatch_model::{Body, Finding, LogBatch, LogLine, LogOrigin, Signal};
use keelwatch_settings::{Glob, Located, Pattern, SettingsError, did_you_mean};

use crate::by_reason::ByReason;
use crate::fold::fold;
use crate::hash::HashMap;
use crate::rule::{Condition, Link, Provenance, Role, Rule, RuleDocument, Source, Step};
use crate::scan::Scanner;
use crate::{Settings, built_in, limits};

/// The text of a user's rule file.
#[derive(Clone, Debug)]
pub struct RuleFile {
    pub name: String,
    pub text: String,
}

/// A rule's place in the catalogue. It is not stored, since rules may change between runs.
pub(crate) type RuleId = usize;

/// One condition of one rule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reader {
    pub rule: RuleId,
    pub step: Step,
    pub position: usize,
}

impl Reader {
    pub fn within(self, rules: &[Rule]) -> (Self, &Rule, &Condition) {
        let rule = &rules[self.rule];
        (self, rule, &rule.conditions(self.step)[self.position].value)
    }
}

/// A link as its symptom sees it.
pub(crate) struct Route {
    pub link: Link,
    pub targets: BTreeSet<RuleId>,
}

pub struct Catalogue {
    /// The user's rules first, so that they win within a family.
    rules: Vec<Rule>,
    by_name: HashMap<String, RuleId>,
    readers: BTreeMap<Source, Vec<Reader>>,
    by_reason: BTreeMap<Source, ByReason>,
    causes: Vec<Vec<Route>>,
    excuses: Vec<Vec<Route>>,
    scanner: Scanner,
    built_in_topics: BTreeSet<String>,
    /// Changes with the text of any rule.
    pub(crate) fingerprint: String,
}

impl Catalogue {
    /// The built-in rules, with those in `files` added, or put in place of one of the same name.
    pub fn load(settings: &Settings, settings_file: &str, files: &[RuleFile]) -> Result<Self, SettingsError> {
        let mut rules = read_all(files)?;
        settings.apply_overrides(settings_file, &mut rules)?;
        let mut readers: BTreeMap<Source, Vec<Reader>> = BTreeMap::new();
        let mut causes: Vec<Vec<Route>> = rules.iter().map(|_| Vec::new()).collect();
        let mut excuses = Vec::new();
        let mut names = Names { rules: &rules, named: BTreeMap::new() };
        for (id, rule) in rules.iter().enumerate() {
            for step in Step::ALL {
                for (position, condition) in rule.conditions(step).iter().enumerate() {
                    readers.entry(condition.from).or_default().push(Reader { rule: id, step, position });
                }
            }
            let mut route = |link: &Located<Link>| {
                names.reached(rule, link).map(|targets| Route { link: link.value.clone(), targets })
            };
            for link in &rule.caused_by {
                let mut route = route(link)?;
                route.targets.retain(|&cause| rules[cause].role() != Role::Hint);
                causes[id].push(route);
            }
            for link in &rule.explains {
                for symptom in route(link)?.targets {
                    causes[symptom].push(Route { link: link.value.clone(), targets: [id].into() });
                }
            }
            excuses.push(rule.excused_by.iter().map(route).collect::<Result<_, _>>()?);
        }
        let by_name = rules.iter().enumerate().map(|(id, rule)| (rule.name().to_owned(), id)).collect();
        let by_reason = readers.iter().map(|(&source, all)| (source, ByReason::new(&rules, all))).collect();
        let scanner = Scanner::new(&rules, &readers);
        let built_in = rules.iter().filter(|rule| rule.is_built_in());
        let built_in_topics = built_in.map(|rule| topic(rule.signature()).to_owned()).collect();
        let texts =
            built_in::FILES.iter().map(|(_, text)| *text).chain(files.iter().map(|file| file.text.as_str()));
        let fingerprint = digest(&texts.collect::<Vec<_>>());
        Ok(Self {
            fingerprint,
            rules,
            by_name,
            readers,
            by_reason,
            causes,
            excuses,
            scanner,
            built_in_topics,
        })
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The containers whose logs a rule asks for by name.
    pub fn followed(&self) -> Vec<Glob> {
        let wanted = self.readers(Source::Log).filter(|(_, rule, _)| rule.role() != Role::Context);
        let globs = wanted.flat_map(|(_, _, condition)| condition.container.iter());
        globs.map(|glob| (glob.as_str(), glob.clone())).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// Every line of a container that a rule reads matches one of these.
    pub fn log_patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.scanner.container_patterns()
    }

    /// The lines of `batch` that some rule reads, as signals, without those that would change nothing. It keeps no state.
    pub fn scan(&self, batch: &LogBatch) -> Vec<Signal> {
        let signal = |finding: Finding| Signal {
            cluster: batch.cluster.clone(),
            at: finding.line.at,
            body: Body::Finding(finding),
        };
        let findings = self.scanner.scan(&self.rules, &batch.origin, batch.lines.iter());
        fold(findings, |name| self.find(name).map(|(_, rule)| rule)).into_iter().map(signal).collect()
    }

    pub(crate) fn findings(&self, origin: &LogOrigin, lines: &[LogLine]) -> Vec<Finding> {
        self.scanner.scan(&self.rules, origin, lines.iter().map(Into::into))
    }

    pub(crate) fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id]
    }

    pub(crate) fn find(&self, name: &str) -> Option<(RuleId, &Rule)> {
        self.by_name.get(name).map(|&id| (id, self.rule(id)))
    }

    pub(crate) fn readers(&self, source: Source) -> impl Iterator<Item = (Reader, &Rule, &Condition)> {
        self.readers.get(&source).into_iter().flatten().map(|reader| reader.within(&self.rules))
    }

    /// The same, without most of those that ask for another reason.
    pub(crate) fn readers_for(
        &self,
        source: Source,
        reason: &str,
    ) -> impl Iterator<Item = (Reader, &Rule, &Condition)> {
        let readers = self.by_reason.get(&source).map_or(&[][..], |it| it.readers(reason));
        readers.iter().map(|reader| reader.within(&self.rules))
    }

    /// Faults of one object are one incident only within a concern. All of Kubernetes' own are one concern,
    /// and each signature about a user's application is another.
    pub(crate) fn concern<'a>(&self, signature: &'a str) -> &'a str {
        if self.built_in_topics.contains(topic(signature)) { "" } else { signature }
    }

    pub(crate) fn causes_of(&self, id: RuleId) -> &[Route] {
        &self.causes[id]
    }

    pub(crate) fn excuses_for(&self, id: RuleId) -> &[Route] {
        &self.excuses[id]
    }
}

pub(crate) fn topic(signature: &str) -> &str {
    signature.split_once('.').map_or(signature, |(topic, _)| topic)
}

fn read_all(files: &[RuleFile]) -> Result<Vec<Rule>, SettingsError> {
    let mut own = Vec::new();
    for file in files {
        own.extend(read(&file.name, &file.text, false)?);
    }
    let built_in = built_in::rules()?;
    check_names(&own)?;
    check_names(&built_in)?;
    // A replacement takes the place of the original, and new rules keep their place beside it, so that a
    // copy of a built-in file can be edited without upsetting the order within a family.
    let places: BTreeMap<String, usize> =
        built_in.iter().map(|rule| rule.name().to_owned()).zip(1..).collect();
    let mut placed: Vec<(usize, Rule)> = Vec::new();
    for file in own.chunk_by(|one, other| one.file() == other.file()) {
        let mut place = file.iter().find_map(|rule| places.get(rule.name())).map_or(0, |first| first - 1);
        for rule in file {
            place = places.get(rule.name()).copied().unwrap_or(place);
            placed.push((place, rule.clone()));
        }
    }
    let replaced: BTreeSet<&str> = own.iter().map(Rule::name).collect();
    let mut all: Vec<(usize, Rule)> =
        (1..).zip(built_in).filter(|(_, rule)| !replaced.contains(rule.name())).collect();
    all.extend(placed);
    all.sort_by_key(|(place, _)| *place);
    Ok(all.into_iter().map(|(_, rule)| rule).collect())
}

pub(crate) fn read(file: &str, text: &str, built_in: bool) -> Result<Vec<Rule>, SettingsError> {
    let rules = parse(file, text, built_in)?;
    rules.iter().try_for_each(Rule::check)?;
    Ok(rules)
}

pub(crate) fn parse(file: &str, text: &str, built_in: bool) -> Result<Vec<Rule>, SettingsError> {
    let document: Option<RuleDocument> = keelwatch_settings::parse(file, text)?;
    let mut rules = document.unwrap_or_default().rules;
    for rule in &mut rules {
        rule.provenance = Provenance { file: file.to_owned(), built_in, ..Provenance::default() };
    }
    Ok(rules)
}

fn check_names(rules: &[Rule]) -> Result<(), SettingsError> {
    if let Some(rule) = rules.get(limits::RULES) {
        return Err(rule.error(rule.name.line, &format!("there may be at most {} rules", limits::RULES)));
    }
    let mut seen = BTreeMap::new();
    for rule in rules {
        if let Some(first) = seen.insert(rule.name(), rule) {
            let (file, line) = (first.file(), first.name.line);
            let message =
                format!("already defined at {file}:{line}; to share a signature, add /variant to one");
            return Err(rule.error(rule.name.line, &message));
        }
    }
    Ok(())
}

/// Which rules each glob names. Many links use the same few globs.
struct Names<'a> {
    rules: &'a [Rule],
    named: BTreeMap<String, Vec<RuleId>>,
}

impl Names<'_> {
    /// The enabled rules at the other end of `link`.
    fn reached(&mut self, owner: &Rule, link: &Located<Link>) -> Result<BTreeSet<RuleId>, SettingsError> {
        let rules = self.rules;
        for glob in link.signature.iter().chain(link.except.iter()) {
            let named = || (0..rules.len()).filter(|&id| rules[id].is_named_by(glob)).collect();
            self.named.entry(glob.as_str().to_owned()).or_insert_with(named);
        }
        let named = |glob: &Glob| &self.named[glob.as_str()];
        if let Some(glob) = link.signature.iter().find(|glob| glob.is_literal() && named(glob).is_empty()) {
            let hint = did_you_mean(glob.as_str(), rules.iter().map(Rule::signature));
            let message = format!("no rule has the signature `{}`; {hint}", glob.as_str());
            return Err(owner.error(link.line, &message));
        }
        let wanted = |id: &RuleId| {
            !rules[*id].provenance.disabled
                && link.except.iter().all(|it| named(it).binary_search(id).is_err())
        };
        Ok(link.signature.iter().flat_map(named).copied().filter(wanted).collect())
    }
}
