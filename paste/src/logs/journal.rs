//! The lines of `journalctl`, syslog and `systemctl status`.

use std::borrow::Cow;

use serde_json::Value;

use super::node::{is_node_program, unit_named, unit_spoken_of};
use crate::text::head;
use crate::time::{self, Written};

/// The lines of `systemctl status` that tell how a unit is.
const STATE: [&str; 3] = ["Active: ", "Process: ", "Main PID: "];
const STATUS_FIELDS: [&str; 11] = [
    "Loaded:",
    "Drop-In:",
    "Docs:",
    "Tasks:",
    "Memory:",
    "CPU:",
    "CGroup:",
    "TriggeredBy:",
    "Invocation:",
    "Mem peak:",
    "Duration:",
];

pub(crate) struct Entry<'a> {
    pub written: Option<Written>,
    pub host: Option<Cow<'a, str>>,
    program: Cow<'a, str>,
    pub message: Cow<'a, str>,
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        if line.starts_with('{') {
            return Self::json(line);
        }
        // With `-o short-full`, the day's name comes first.
        let dated = time::iso(line).or_else(|| time::iso(line.get(3..)?.strip_prefix(' ')?));
        let (written, rest, sure) = match (time::syslog(line), dated) {
            (Some((at, rest)), _) => (Some(at), rest, true),
            (_, Some((at, rest))) => (Some(at), rest, false),
            _ => (None, after_uptime(line).unwrap_or(line), false),
        };
        let (fields, _) =
            head(rest, 200).split_once(": ").or_else(|| Some((rest.strip_suffix("]:")?, "")))?;
        let message = rest.get(fields.len() + 2..).unwrap_or_default();
        let mut fields = fields.split_whitespace().rev();
        let tag = fields.next()?;
        let (program, numbered) = tag.split_once('[').map_or((tag, false), |(program, pid)| {
            (program, pid.trim_end_matches(']').bytes().all(|byte| byte.is_ascii_digit()))
        });
        let (host, more) = (fields.next(), fields.count());
        let known = is_node_program(program) && (numbered || (written.is_some() && host.is_some()));
        // A line whose beginning is cut off may have lost part of its host's name too.
        let host = host.filter(|_| written.is_some()).map(Cow::Borrowed);
        ((known && more <= 2) || (host.is_some() && more == 0 && (sure || numbered))).then(|| Self {
            written,
            host,
            program: program.into(),
            message: message.into(),
        })
    }

    fn json(line: &str) -> Option<Self> {
        let json: Value =
            line.contains("\"__REALTIME_TIMESTAMP\"").then(|| serde_json::from_str(line).ok())??;
        let field = |name: &str| json[name].as_str().map(|text| Cow::Owned(text.to_owned()));
        Some(Self {
            written: json["__REALTIME_TIMESTAMP"].as_str().and_then(time::epoch),
            host: field("_HOSTNAME"),
            program: ["UNIT", "_SYSTEMD_UNIT", "SYSLOG_IDENTIFIER"].into_iter().find_map(field)?,
            message: field("MESSAGE")?,
        })
    }

    /// Whether it is a node's line even in the middle of a container's log.
    pub fn is_of_node(&self) -> bool {
        is_node_program(&self.program)
    }

    /// Its unit, given the one that was asked for.
    pub fn unit(&self, asked: Option<&str>) -> String {
        let program = &*self.program;
        let named = match program {
            "systemd" => unit_spoken_of(&self.message).or(asked),
            "cloud-init" | "k3s" | "rke2" => asked.filter(|unit| unit.starts_with(head(program, 5))),
            _ if is_node_program(program) || program.ends_with(".service") => None,
            _ => asked,
        };
        named.map_or_else(|| unit_named(program), str::to_owned)
    }
}

/// What follows the seconds since boot that `dmesg` prints.
pub(super) fn after_uptime(line: &str) -> Option<&str> {
    let (seconds, _) = head(line, 20).strip_prefix('[')?.split_once("] ")?;
    let (whole, decimals) = seconds.trim_start().split_once('.')?;
    let digits =
        decimals.len() == 6 && whole.bytes().chain(decimals.bytes()).all(|byte| byte.is_ascii_digit());
    digits.then(|| &line[seconds.len() + 3..])
}

/// The unit in the first line of `systemctl status`.
pub(crate) fn status_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line.strip_prefix(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(line).trim_start();
    let unit = head(rest, 200).split_once(" - ")?.0;
    (unit.ends_with(".service") && !unit.contains(' ')).then_some(unit)
}

pub(crate) fn is_state(line: &str) -> bool {
    STATE.iter().any(|field| line.trim_start().starts_with(field))
}

/// Whether `journalctl`, `systemctl` or their pager wrote the line, and no unit.
pub(crate) fn is_remark(line: &str) -> bool {
    let line = line.trim_start();
    let remarks = ["-- ", "░░", "Hint: ", "Warning: Journal has", "lines 1-", "└─", "├─"];
    line == "--" || line == "~" || remarks.iter().chain(&STATUS_FIELDS).any(|start| line.starts_with(start))
}
