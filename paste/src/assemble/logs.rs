//! One log for each writer, with a time for every line.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::SignedDuration;
use keelwatch_model::{LogLine, LogOrigin, SavedLog, Timestamp};

use super::Objects;
use super::moment::Moment;
use super::names::Names;
use super::writers::Writers;
use crate::logs::{Excerpt, Pods, Said, Writer};
use crate::places::LogPlace;
use crate::shape::tells_of_trouble;

/// How far apart lines with no time of their own are put.
const UNDATED_STEP: SignedDuration = SignedDuration::from_millis(1);
/// The least that sets two lines apart, since a time is part of a line's identity.
const TICK: SignedDuration = SignedDuration::from_nanos(1);
/// Room for a stack trace.
const LAST_LINES: usize = 40;

pub(super) struct Log {
    pub saved: SavedLog,
    /// One for each line.
    pub places: Vec<LogPlace>,
    pub gathered: bool,
}

#[derive(Default)]
struct Draft {
    /// With each line's file and time.
    lines: Vec<(usize, Said, Option<Timestamp>)>,
    /// What earlier excerpts held, so that a line that was pasted twice counts once.
    held: HashSet<(String, Option<Timestamp>)>,
    indexed: usize,
    gathered: bool,
}

pub(super) fn assemble(
    excerpts: Vec<(usize, Excerpt)>,
    moment: &Moment,
    objects: &mut Objects,
    names: &mut Names,
) -> Vec<Log> {
    let hosts: BTreeSet<String> = (excerpts.iter())
        .filter_map(|(_, it)| if let Writer::Unit { node, .. } = &it.writer { node.clone() } else { None })
        .collect();
    let mut writers = Writers::new(objects, names, &hosts);
    // A row does not say which of its containers fails, so the one whose log ends badly is named first.
    for (_, excerpt) in &excerpts {
        let is_named =
            matches!(excerpt.writer, Writer::Container { pods: Pods::Named(_), container: Some(_), .. });
        if is_named && excerpt.lines.iter().rev().take(LAST_LINES).any(|line| tells_of_trouble(&line.text)) {
            writers.resolve(&excerpt.writer);
        }
    }
    let mut drafts: BTreeMap<(LogOrigin, bool), Draft> = BTreeMap::new();
    for (file, excerpt) in excerpts {
        drafts.entry(writers.resolve(&excerpt.writer)).or_default().add(file, excerpt, moment.at);
    }
    // The units of one node keep their order among each other.
    let mut ends = BTreeMap::new();
    for ((origin, _), draft) in &drafts {
        let end = ends.entry(origin.object()).or_insert(None);
        *end = draft.lines.iter().map(|(.., at)| *at).fold(*end, Option::max);
    }
    let log = |((origin, ended), draft): ((LogOrigin, bool), Draft)| {
        let end = ends.get(&origin.object()).copied().flatten().unwrap_or(moment.at);
        // Times in an unknown zone, or with nothing to compare them to, say only how far apart lines were.
        let comparable = moment.anchored
            && end <= moment.at
            && (draft.gathered
                || (matches!(origin, LogOrigin::Container(_)) && !origin.object().is_unnamed()));
        let shift = if comparable { SignedDuration::ZERO } else { moment.at.duration_since(end) };
        draft.finish(origin, ended, shift, moment.at)
    };
    drafts.into_iter().map(log).filter(|log| !log.saved.lines.is_empty()).collect()
}

impl Draft {
    fn add(&mut self, file: usize, Excerpt { mut lines, gathered, .. }: Excerpt, moment: Timestamp) {
        self.gathered |= gathered;
        self.held.extend(self.lines[self.indexed..].iter().map(|(_, said, at)| (said.text.clone(), *at)));
        self.indexed = self.lines.len();
        lines.truncate(lines.iter().rposition(|line| !line.text.is_empty()).map_or(0, |last| last + 1));
        let time = |line: &Said| line.written.map(|written| written.near(Some(moment)));
        let mut at = lines.iter().find_map(time);
        for line in lines {
            at = time(&line).or(at);
            if self.held.is_empty() || !self.held.contains(&(line.text.clone(), at)) {
                self.lines.push((file, line, at));
            }
        }
    }

    fn finish(mut self, origin: LogOrigin, ended: bool, shift: SignedDuration, moment: Timestamp) -> Log {
        if matches!(origin, LogOrigin::Journal { .. }) {
            self.drop_shortened();
            self.lines.sort_by_key(|(_, said, at)| (said.current, at.is_none(), *at));
        }
        let mut latest = None;
        for (_, said, at) in &mut self.lines {
            latest = latest.max(*at);
            *at = latest.filter(|_| !said.current).and_then(|at| at.checked_add(shift).ok());
        }
        let (mut lines, mut places) = (Vec::new(), Vec::new());
        let mut limit = moment;
        for (file, said, at) in self.lines.into_iter().rev() {
            let step = if at.is_some() { TICK } else { UNDATED_STEP };
            let at = at.map_or(limit, |at| at.min(limit));
            limit = at.checked_sub(step).unwrap_or(at);
            places.push(LogPlace::new(at, file, said.number, &said.text));
            lines.push(LogLine { at, text: said.text });
        }
        lines.reverse();
        places.reverse();
        Log { saved: SavedLog { origin, ended, lines }, places, gathered: self.gathered }
    }

    /// Drops the lines that `systemctl` or a pager shortened, where the whole line is there too.
    fn drop_shortened(&mut self) {
        let kept = |text: &'_ str| -> Option<usize> {
            text.rfind("...").or_else(|| text.rfind('…')).or_else(|| text.strip_suffix('>').map(str::len))
        };
        let whole: BTreeSet<&str> = self.lines.iter().map(|(_, said, _)| said.text.as_str()).collect();
        let shortened = |text: &str| {
            kept(text).filter(|length| *length > 20).is_some_and(|length| {
                let start = &text[..length];
                let alike = whole.range(start..).take_while(|other| other.starts_with(start));
                alike.take(4).any(|other| other.len() > text.len() && kept(other) != Some(length))
            })
        };
        let mut verdicts =
            self.lines.iter().map(|(_, said, _)| shortened(&said.text)).collect::<Vec<_>>().into_iter();
        self.lines.retain(|_| verdicts.next() != Some(true));
    }
}
