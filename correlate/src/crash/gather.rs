//! Gathers lines into faults, and measures the ordinary work done between them.

use super::extent;
use super::fault::{Fault, Message, Weight};
use super::line::{Clock, Level, Line};
use super::pattern::Pattern;
use super::trace::{self, Part, Tracer};
use super::wording::{self, Insight};

/// The progress that shows a program got past an error: one success, or several lesser lines.
pub const GOT_PAST: u32 = 12;
/// Lines this close in time belong to one moment, in which their order means little.
pub const MOMENT_SECONDS: u32 = 1;

/// A program that logs ordinary lines this long after a fault did not die of it.
const SURVIVED_SECONDS: u32 = 120;

static USAGE: Pattern = Pattern::new(r"^\s*(?i:usage)(?::| of )");
static FIELD: Pattern = Pattern::new(r"^\w+: (?:'.*'|-?\d+|undefined|null|true|false),?$");

pub fn faults(lines: &[Line]) -> Vec<Fault> {
    let mut gatherer = Gatherer::default();
    let mut index = 0;
    while let Some(line) = lines.get(index) {
        index += if line.is_blank() { 1 } else { gatherer.take(lines, index, line) };
    }
    gatherer.faults
}

/// What came before the line at hand, frames and blank lines aside.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum After {
    #[default]
    Other,
    /// A logged error, whose exception may follow.
    Record,
    Exception,
    Usage,
}

#[derive(Default)]
struct Gatherer {
    faults: Vec<Fault>,
    tracer: Tracer,
    after: After,
    going_down: bool,
}

impl Gatherer {
    /// Takes in the message that starts at `line`, and returns how many lines that used.
    fn take(&mut self, lines: &[Line], index: usize, line: &Line) -> usize {
        if USAGE.matches(&line.output) {
            self.after = After::Usage;
            return 1;
        }
        // Help text, and the fields of a thrown object, are full of alarming words.
        let is_listing = match self.after {
            After::Usage => line.is_indented() || line.output.starts_with('-'),
            After::Exception => {
                !line.has_header() && FIELD.matches(&line.output)
                    || line.is_indented() && line.clock.is_none()
                    || is_rest_of_message(lines, index)
            }
            After::Record | After::Other => false,
        };
        let part = self.tracer.part(line);
        let is_link = matches!(part, Some(Part::Cause | Part::Effect));
        if part == Some(Part::Frame) || is_listing && !is_link || wording::is_epilogue(&line.output) {
            return 1;
        }
        let weight = weight(line, part);
        if weight.is_none() && line.level.is_none_or(|level| level == Level::Info) {
            self.note_progress(line);
        }
        let Some((weight, (message, used))) =
            weight.and_then(|weight| Some((weight, extent::message(lines, index)?)))
        else {
            if line.has_header() {
                self.after = After::Other;
            }
            return 1;
        };
        self.add(line, part, weight, message);
        used
    }

    fn add(&mut self, line: &Line, part: Option<Part>, weight: Weight, mut message: Message) {
        if self.going_down && wording::is_cleanup(&message.words) {
            message.insight = Insight::Noise;
        }
        match (part, self.faults.last_mut()) {
            (Some(Part::Cause), Some(fault))
                if self.after != After::Other || fault.progress_after < GOT_PAST =>
            {
                fault.chain.push_front(message);
            }
            (Some(Part::Effect), Some(fault)) => {
                if let Some(caught) = fault.chain.back_mut() {
                    caught.superseded =
                        message.insight > Insight::Consequence && trace::is_control_flow(&caught.words);
                }
                fault.chain.push_back(message);
            }
            (Some(Part::Exception { uncaught: false }), Some(fault))
                if self.after == After::Record && line.level.is_none() =>
            {
                fault.chain.push_front(message);
                fault.thrown = true;
            }
            _ => {
                let mut chain =
                    line.trace.as_deref().map(|trace| embedded(trace, &message)).unwrap_or_default();
                let thrown = part.is_some() && line.level != Some(Level::Error) || !chain.is_empty();
                chain.push(message);
                self.faults.push(Fault {
                    chain: chain.into(),
                    weight,
                    clock: line.at,
                    thrown,
                    progress_after: 0,
                    recovered: false,
                });
            }
        }
        self.after = match part {
            Some(_) => After::Exception,
            None if line.has_header() => After::Record,
            None => After::Other,
        };
    }

    fn note_progress(&mut self, line: &Line) {
        self.going_down |= wording::announces_shutdown(&line.message);
        let Some(fault) = self.faults.last_mut() else { return };
        fault.recovered |=
            wording::reports_connection(&line.message) && wording::concerns_network(fault.words());
        let served = wording::is_access_log(&line.output);
        if !served && (wording::winds_down(&line.message) || wording::is_attempt(&line.message)) {
            return;
        }
        let gap = Clock::apart(fault.clock, line.at);
        let same_moment = gap.is_some_and(|gap| gap <= MOMENT_SECONDS);
        let progress = match (served || wording::reports_success(&line.message), same_moment) {
            _ if gap.is_some_and(|gap| gap > SURVIVED_SECONDS) => 2 * GOT_PAST,
            (true, false) => GOT_PAST,
            (true, true) => GOT_PAST / 3,
            (false, false) if line.has_header() => GOT_PAST / 3,
            // Bare text in a log of timed records is advice or a dump.
            (false, _) if fault.clock.is_some() && !line.has_header() => 0,
            (false, _) => 1,
        };
        fault.progress_after = fault.progress_after.saturating_add(progress);
    }
}

/// An exception's message may have a second paragraph, which stands between it and its frames.
fn is_rest_of_message(lines: &[Line], index: usize) -> bool {
    let Some([.., header, gap, own, next]) = lines.get(..index + 2) else { return false };
    let is_plain = !own.has_header() && Tracer::default().part(own).is_none();
    gap.is_blank() && !header.is_blank() && !trace::is_frame(header) && is_plain && trace::is_frame(next)
}

/// How strongly the line is marked as a fault, if it is one.
fn weight(line: &Line, part: Option<Part>) -> Option<Weight> {
    match (part, line.level) {
        (Some(Part::Exception { uncaught: true }), _) | (_, Some(Level::Fatal)) => Some(Weight::Fatal),
        (Some(_), _) => Some(Weight::Error),
        _ if extent::is_banner(line) => Some(Weight::Fatal),
        _ if wording::is_access_log(&line.output) && !wording::complains(&line.message) => None,
        (_, Some(Level::Error)) => Some(Weight::Error),
        _ if wording::is_access_log(&line.output) || !wording::complains(&line.message) => None,
        (_, Some(_)) => Some(Weight::Minor),
        (_, None) => Some(Weight::Unmarked),
    }
}

/// The exceptions of a trace inside `record`, innermost first.
fn embedded(trace: &str, record: &Message) -> Vec<Message> {
    /// Each link is looked for in the record, so their number must be bounded for linear time.
    const MAX_LINKS: usize = 8;
    let lines: Vec<_> = trace.lines().map(|text| Line { trace: None, ..Line::parse(text) }).collect();
    let Some(fault) = faults(&lines).into_iter().find(|fault| fault.thrown || fault.weight >= Weight::Error)
    else {
        return Vec::new();
    };
    let quote = |link: Message| {
        // Where JSON escapes changed the exception's text, only the whole record is verbatim.
        let text = link.excerpt.text.trim();
        let text = if record.excerpt.text.contains(text) { text } else { &record.excerpt.text };
        Message::new(record.excerpt.line, text.to_owned(), link.words)
    };
    fault.chain.into_iter().take(MAX_LINKS).map(quote).collect()
}
