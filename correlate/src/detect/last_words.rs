//! What a container's latest failed run said, and what the rules make of it.

use keelwatch_model::text::cut_middle;
use keelwatch_model::wire::Wire;
use keelwatch_model::{Evidence, EvidenceSource, FailedRun, LogLine, LogOrigin, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Observation, Probe, Repeats};
use crate::catalogue::Catalogue;
use crate::clock::believed;
use crate::crash::{self, Excerpt};
use crate::derived::Derived;
use crate::graph::Address;
use crate::rule::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastWords {
    uid: Option<String>,
    restart: u32,
    /// How many lines it was read from.
    length: usize,
    /// The time of the run's last line.
    pub at: Timestamp,
    /// The decisive line, then the others that tell of the same failure.
    pub lines: Vec<Evidence>,
    #[serde(skip)]
    addresses: Derived<Vec<Address>>,
}

impl Wire for LastWords {
    const NAME: &'static str = "stored failed run";
}

impl LastWords {
    /// `None` when the run gave no reason.
    pub fn read(failed: &FailedRun, now: Timestamp) -> Option<Self> {
        let texts: Vec<&str> = failed.lines.iter().map(|line| line.text.as_str()).collect();
        let reading = crash::read(&texts)?;
        let evidence = |excerpt: Excerpt| Evidence {
            at: failed.lines.get(excerpt.line).map_or(now, |line| believed(line.at, now)),
            source: EvidenceSource::Log,
            object: failed.run.pod_ref(),
            text: cut_middle(&excerpt.text, Evidence::TEXT_LIMIT).into_owned(),
            location: None,
        };
        Some(Self {
            uid: failed.run.uid.clone(),
            restart: failed.run.restart,
            length: failed.lines.len(),
            at: believed(failed.lines.last()?.at, now),
            lines: [reading.decisive].into_iter().chain(reading.related).map(evidence).collect(),
            addresses: Derived::default(),
        })
    }

    pub fn addresses(&self) -> &[Address] {
        self.addresses.get(|| self.lines.iter().flat_map(|line| Address::find_all(&line.text)).collect())
    }

    /// Whether it is of an earlier run, or holds less of the same one.
    pub fn is_behind(&self, other: &Self) -> bool {
        if self.uid == other.uid {
            (self.restart, self.length) < (other.restart, other.length)
        } else {
            self.at < other.at
        }
    }

    /// The rules that read the most telling line that any rule reads.
    pub fn observe(&self, catalogue: &Catalogue, container: &str) -> Vec<Observation> {
        let mut claimed =
            self.lines.iter().map(|line| self.probe(line, container).observe(catalogue, |it| !it.unclaimed));
        claimed
            .find(|found| !found.is_empty())
            .unwrap_or_else(|| self.observe_unclaimed(catalogue, container))
    }

    /// The rules that take the decisive line, whatever it says.
    pub fn observe_unclaimed(&self, catalogue: &Catalogue, container: &str) -> Vec<Observation> {
        let decisive = self.lines.first().map(|line| self.probe(line, container));
        decisive.map(|probe| probe.observe(catalogue, |it| it.unclaimed)).unwrap_or_default()
    }

    fn probe<'a>(&'a self, line: &'a Evidence, container: &'a str) -> Probe<'a> {
        Probe {
            uid: self.uid.as_ref(),
            container,
            repeats: Repeats::LastWords,
            ..Probe::new(Source::Crash, &line.object, &line.text, self.at)
        }
    }
}

/// What the rules that take any decisive line make of the error that a log ends on, though no run has failed.
pub(crate) fn last_error(catalogue: &Catalogue, origin: &LogOrigin, lines: &[LogLine]) -> Vec<Observation> {
    let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
    let Some(Excerpt { line, text }) = crash::read(&texts).map(|it| it.decisive) else { return Vec::new() };
    let (Some(line), object) = (lines.get(line), origin.object()) else { return Vec::new() };
    let mut probe = Probe::new(Source::Crash, &object, &text, line.at);
    // Times, addresses and ids differ from one occurrence to the next.
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
        words.filter(|word| word.chars().all(char::is_alphabetic)).collect::<String>()
    };
    let (gist, mut source) = (words(&line.text), EvidenceSource::Log);
    let repeats = texts.iter().filter(|text| words(text) == gist).count();
    probe.fields.insert("repeats".to_owned(), repeats.to_string());
    match origin {
        LogOrigin::Container(run) => probe.container = &run.container,
        LogOrigin::Journal { unit, .. } => {
            source = EvidenceSource::Journal;
            probe.fields.extend((!unit.is_empty()).then(|| ("unit".to_owned(), unit.clone())));
        }
    }
    let mut found = probe.observe(catalogue, |it| it.unclaimed);
    found.iter_mut().for_each(|seen| seen.evidence.source = source);
    found
}
