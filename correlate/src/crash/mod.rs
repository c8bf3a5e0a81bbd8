//! Finds why a run crashed in the last lines that it wrote.
//!
//! Each line is stripped of its format (`line`), lines are gathered into faults (`gather`, helped by
//! `trace`), and the fault that ended the run is followed back to the one that began the failure
//! (`rank`). All of it is heuristic and rests on how programs word things (`wording`), never on which
//! program wrote the log. Reading is deterministic and takes time linear in the input.

mod extent;
mod fault;
mod gather;
mod json;
mod line;
mod pattern;
mod rank;
#[cfg(test)]
mod tests;
mod topic;
mod trace;
mod wording;

pub(crate) use wording::{concerns_network, is_consequence};

/// What the end of a log says about why the run failed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    /// The error that started the failure.
    pub decisive: Excerpt,
    /// At most five other messages of the same failure, most telling first.
    pub related: Vec<Excerpt>,
}

/// One message of a log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    /// Index of its first line in the input.
    pub line: usize,
    /// Its lines as written, without colour codes. For an exception inside a JSON record, that part of the line.
    pub text: String,
}

/// Reads the last lines of a failed run, oldest first. `None` when nothing in them looks like a reason.
pub fn read(lines: &[&str]) -> Option<Reading> {
    let lines: Vec<_> = lines.iter().map(|text| line::Line::parse(text)).collect();
    rank::explain(&gather::faults(&lines), &lines)
}
