//! The rule language. Doc comments on these types become the JSON Schema, so they speak to rule authors.

mod check;
mod comparison;
mod condition;
mod link;
mod many;
mod name;
mod target;
mod template;
mod timing;

use keelwatch_model::{Labels, Severity};
use keelwatch_settings::{Glob, Located, Pattern, Span};
use schemars::JsonSchema;
use serde::Deserialize;

pub(crate) use comparison::Comparison;
pub(crate) use condition::{Condition, Source, Status};
pub(crate) use link::{Hop, Link};
pub(crate) use many::Many;
pub(crate) use name::RuleName;
pub(crate) use target::Target;
pub(crate) use template::Template;
pub(crate) use timing::{ClearedBy, Clears, Count, Sequel, Step};

use crate::analysis::Analysis;
use crate::cases::Case;

/// A file of keelwatch rules.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RuleDocument {
    /// Ignored: a place for YAML anchors that several rules merge in with `<<`.
    #[serde(rename = "shared")]
    #[schemars(with = "serde_json::Value")]
    _shared: serde::de::IgnoredAny,
    pub rules: Vec<Rule>,
}

/// What to look for, what it means and what to do about it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The signature, with `/variant` where several rules share it.
    pub(crate) name: Located<RuleName>,
    /// The incident's headline when this is its cause.
    pub(crate) title: Located<Template>,
    /// Its line in the chain. The default is the title.
    pub(crate) summary: Option<Located<Template>>,
    /// Added to the headline of an incident whose chain holds this rule.
    pub(crate) impact: Option<Located<Template>>,
    /// What to try, one step a line. A line that starts with `$ ` is a command.
    #[serde(default)]
    pub(crate) advice: Located<Template>,
    /// Whether it opens incidents and can be their cause. The default is `cause`.
    #[serde(default)]
    pub(crate) role: Role,
    /// `impact` (the default), `critical`, `warning` or `info`.
    #[serde(default)]
    pub(crate) severity: SeverityPolicy,

    /// The records that the rule reads. Any one of them is enough.
    pub(crate) when: Vec<Located<Condition>>,
    /// The text of a `when` record must also match one of these.
    #[serde(default)]
    pub(crate) text: Many<Pattern>,
    /// The text of a `when` record must match none of these.
    #[serde(default)]
    pub(crate) except: Many<Pattern>,
    /// Comparisons of fields, which must all hold.
    #[serde(default, rename = "where")]
    pub(crate) comparisons: Vec<Located<Comparison>>,
    /// Values for fields that the record lacks and no rule has remembered.
    #[serde(default)]
    pub(crate) defaults: Labels,
    /// Captured fields whose latest value replaces the `defaults` of every rule.
    #[serde(default)]
    pub(crate) remember: Many<String>,
    /// The object that the fact is about, if not the one that the record came from.
    pub(crate) about: Option<Located<Target>>,

    /// What joins the records of one window. The default is their object and container.
    pub(crate) key: Option<Located<Template>>,
    /// The `when` records must occur `times` times `within` a duration.
    pub(crate) count: Option<Count>,
    /// One of these records must follow.
    pub(crate) then: Option<Sequel>,
    /// None of these records may follow. One that comes later clears the fact.
    pub(crate) without: Option<Sequel>,
    /// The fact counts for nothing until it has lasted this long.
    pub(crate) held: Option<Span>,

    /// Rules of one family are rival readings of the same thing: the latest record decides, and for one
    /// record the first rule.
    pub(crate) family: Option<String>,
    /// Never replaces another rule of its family.
    #[serde(default)]
    pub(crate) vague: bool,
    /// The thing to fix. The default is `workload`.
    pub(crate) blame: Option<Located<Target>>,
    /// Causes with this signature and the same text here are one incident, whatever they blame.
    pub(crate) same_cause: Option<Located<Template>>,
    /// Symptoms of this fact.
    #[serde(default)]
    pub(crate) explains: Vec<Located<Link>>,
    /// Causes of this fact.
    #[serde(default)]
    pub(crate) caused_by: Vec<Located<Link>>,
    /// Facts that keep this one from opening an incident.
    #[serde(default)]
    pub(crate) excused_by: Vec<Located<Link>>,

    /// How long the fact must last to open an incident.
    #[serde(default = "default_settle")]
    pub(crate) settle: Span,
    /// What proves recovery: `when`, `for`, `or_quiet` and `on`.
    #[serde(default)]
    pub(crate) clears: Clears,
    /// People are told again when this joins an incident's chain.
    #[serde(default)]
    pub(crate) escalates: bool,
    /// A change in its summary updates the incident.
    #[serde(default)]
    pub(crate) progress: bool,
    /// Left out of the chain when its cause is on the same workload, where it goes without saying.
    #[serde(default)]
    pub(crate) implied: bool,
    /// The evidence is the decisive line of the container's last failed run, if there is one.
    #[serde(default)]
    pub(crate) last_words: bool,

    /// Timelines that `keelwatch rules test` runs.
    #[serde(default)]
    pub(crate) cases: Vec<Located<Case>>,

    #[serde(skip)]
    pub(crate) provenance: Provenance,
}

fn default_settle() -> Span {
    Span::from_secs(60)
}

/// What the catalogue knows about a rule beyond its text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub file: String,
    pub built_in: bool,
    pub disabled: bool,
    /// It is built in, and a case that fires has real wording.
    pub sourced: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    /// Opens an incident once it has settled.
    #[default]
    Cause,
    /// Like a cause, but says little: any other cause on the same object is blamed first.
    Symptom,
    /// Opens nothing, but is blamed for the facts that it explains.
    Explanation,
    /// May mean nothing. It is blamed, last, for what its own `explains` names, and that opens an incident once it
    /// has lasted the hint's `settle`. `explain` shows it alone when nothing else is wrong.
    Hint,
    /// Explains nothing and opens nothing, but shows who suffers from a fact that explains it.
    Effect,
    /// Is never in an incident. It excuses other facts, and keeps its events from counting as unknown.
    Context,
}

impl Role {
    /// Whether a fact can open an incident by itself.
    pub fn opens(self) -> bool {
        matches!(self, Self::Cause | Self::Symptom)
    }

    /// How much it says as a root cause: the heavier is blamed first.
    pub fn weight(self) -> u8 {
        match self {
            Self::Cause | Self::Explanation => 3,
            Self::Hint => 2,
            Self::Symptom => 1,
            Self::Effect | Self::Context => 0,
        }
    }

    pub fn names_a_cause(self) -> bool {
        matches!(self, Self::Cause | Self::Explanation)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum SeverityPolicy {
    /// Critical when a workload has no ready replica or something shared has failed, otherwise warning.
    #[default]
    Impact,
    Critical,
    Warning,
    Info,
}

impl SeverityPolicy {
    pub fn apply(self, impact: Severity) -> Severity {
        match self {
            Self::Impact => impact,
            Self::Critical => Severity::Critical,
            Self::Warning => Severity::Warning,
            Self::Info => Severity::Info,
        }
    }
}

impl Rule {
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    pub fn signature(&self) -> &str {
        self.name.signature()
    }

    /// By its signature or its whole name.
    pub fn is_named_by(&self, glob: &Glob) -> bool {
        glob.matches(self.signature()) || glob.matches(self.name())
    }

    /// The file that defines it.
    pub fn file(&self) -> &str {
        &self.provenance.file
    }

    pub fn is_built_in(&self) -> bool {
        self.provenance.built_in
    }

    pub fn cases(&self) -> &[Located<Case>] {
        if self.is_built_in() { crate::built_in::cases(self) } else { &self.cases }
    }

    /// A built-in rule that no case backs with real wording. It is never critical.
    pub fn is_experimental(&self) -> bool {
        self.is_built_in() && !self.provenance.sourced
    }

    pub(crate) fn family(&self) -> &str {
        self.family.as_deref().unwrap_or(self.name())
    }

    /// A disabled rule still claims its records, so that they do not come back under a vaguer signature.
    pub(crate) fn role(&self) -> Role {
        if self.provenance.disabled { Role::Context } else { self.role }
    }

    pub(crate) fn conditions(&self, step: Step) -> &[Located<Condition>] {
        match step {
            Step::When => &self.when,
            Step::Then => self.then.as_ref().map_or(&[], |sequel| &sequel.when),
            Step::Without => self.without.as_ref().map_or(&[], |sequel| &sequel.when),
            Step::Clear => &self.clears.on,
        }
    }

    pub(crate) fn all_conditions(&self) -> impl Iterator<Item = &Located<Condition>> {
        Step::ALL.into_iter().flat_map(|step| self.conditions(step))
    }

    /// It reads only the analyses that go through healthy objects.
    pub(crate) fn is_survey(&self) -> bool {
        self.when.iter().all(|condition| condition.analysis.is_some_and(|it| Analysis::SURVEYS.contains(&it)))
    }

    pub(crate) fn has_window(&self) -> bool {
        self.count.is_some() || self.then.is_some() || self.without.is_some() || !self.clears.on.is_empty()
    }

    /// The fields that `text` yields under one of the rule's conditions, if it matches.
    pub(crate) fn read(&self, step: Step, condition: &Condition, text: &str) -> Option<Labels> {
        let mut fields = Labels::new();
        let passes = condition::capture(&condition.text, &condition.except, text, &mut fields)
            && (step != Step::When || condition::capture(&self.text, &self.except, text, &mut fields));
        passes.then_some(fields)
    }
}
