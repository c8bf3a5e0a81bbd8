//! The words of an alert's rows.

use keelwatch_model::text::{age, cut_middle};
use keelwatch_model::{Affected, Evidence, Incident, Resolution, Rollout, Timestamp};
use serde::{Deserialize, Serialize};

use super::alert::{Line, Row};
use super::text::{lines, one_line};
use crate::message::{Mark, Standing};

const LONGEST_NAME: usize = 80;
const MOST_AFFECTED: usize = 10;
/// Advice that starts with one of these is to be pasted into a shell.
const PROGRAMS: [&str; 16] = [
    "kubectl",
    "helm",
    "kubeadm",
    "crictl",
    "ctr",
    "docker",
    "journalctl",
    "systemctl",
    "sudo",
    "ssh",
    "curl",
    "openssl",
    "dig",
    "nslookup",
    "df",
    "keelwatch",
];

pub(super) fn prose(label: &'static str, text: &str) -> Row {
    Row { label, lines: lines(text).into_iter().map(Line::Prose).collect() }
}

pub(super) fn diagnosis(incident: &Incident) -> [Row; 4] {
    let decisive =
        incident.decisive().map(|evidence| lines(&cut_middle(&evidence.text, Evidence::TEXT_LIMIT)));
    let cause = match decisive.filter(|lines| !lines.is_empty()) {
        Some(lines) => Row { label: "Cause", lines: lines.into_iter().map(Line::Quote).collect() },
        None => prose("Cause", &format!("{} on {}", incident.cause.signature, incident.cause.object)),
    };
    let mut links = incident.chain.iter().map(|link| one_line(&link.summary)).filter(|text| !text.is_empty());
    let chain = links.next().map(Line::Prose).into_iter().chain(links.map(Line::Consequence)).collect();
    let changed = incident.rollout.as_ref().map(|change| rollout(change, incident)).unwrap_or_default();
    [
        cause,
        Row { label: "Chain", lines: chain },
        Row { label: "Affected", lines: Vec::from_iter(affected(incident)) },
        prose("Changed", &changed),
    ]
}

fn affected(incident: &Incident) -> Option<Line> {
    let name = |Affected { object, pods, .. }: &Affected| match pods {
        Some(pods) => format!(
            "{} ({} of {} {})",
            object.path(),
            pods.failing,
            pods.desired,
            if pods.desired == 1 { "pod" } else { "pods" }
        ),
        None => object.to_string(),
    };
    let named: Vec<String> =
        incident.affected.iter().take(MOST_AFFECTED).map(|one| one_line(&name(one))).collect();
    match incident.affected_total.max(incident.affected.len()) - named.len() {
        0 if named.is_empty() => None,
        all if named.is_empty() => Some(Line::Prose(format!("{all} in all"))),
        more => Some(Line::List(named, more)),
    }
}

fn rollout(
    Rollout { at, workload, container, old_image, new_image }: &Rollout,
    incident: &Incident,
) -> String {
    let what = if old_image == new_image {
        "a new pod template with the same image".to_owned()
    } else {
        format!("container {container} went from {old_image} to {new_image}")
    };
    format!("{workload} rolled out at {}: {what}", time(*at, incident.at))
}

pub(super) fn outcome(incident: &Incident) -> String {
    let (at, lasted) = (time(incident.at, incident.at), duration(incident));
    match incident.resolution {
        Some(Resolution::Recovered) => format!("Recovered at {at}, after {lasted}"),
        Some(Resolution::Removed) => {
            format!("What was affected was deleted or scaled away at {at}, after {lasted}")
        }
        Some(Resolution::Muted) => {
            format!("Everything affected was muted at {at}, after {lasted}; the fault may remain")
        }
        None => format!("Ended at {at}, after {lasted}"),
    }
}

pub(super) fn merge(incident: &Incident, survivor: Option<&str>) -> String {
    let id = incident.merged_into.as_ref().map_or("another incident".into(), |id| format!("incident {id}"));
    let title = survivor.map(|title| format!(": {}", one_line(title))).unwrap_or_default();
    format!("{id}{title}\nThis is not a recovery. The two have one cause, and are followed there.")
}

pub(super) fn step(line: String) -> Line {
    let command = line.trim_start().trim_start_matches("$ ");
    match command.split_once(' ') {
        Some((program, _)) if PROGRAMS.contains(&program) || command != line.trim_start() => {
            Line::Command(command.into())
        }
        _ => Line::Prose(line),
    }
}

/// One line of an incident's advice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub text: String,
    /// It is to be run, and not read.
    pub command: bool,
}

/// The advice, told apart as alerts do.
pub fn steps(incident: &Incident) -> Vec<Step> {
    let plain = |line| Step { command: matches!(line, Line::Command(_)), text: Line::join(&[line]) };
    super::text::lines(&incident.advice).into_iter().map(step).map(plain).collect()
}

/// How long an open incident has lasted by `now`.
pub(super) fn since(incident: &Incident, now: Timestamp) -> Row {
    let lasted = age(now.duration_since(incident.since).as_secs());
    prose("Since", &format!("{}, {lasted}", time(incident.since, now)))
}

/// What people have done about an open incident.
pub(super) fn standing(Standing { acknowledged, silenced, lapsed }: &Standing, now: Timestamp) -> Row {
    let who = |by: &str| match one_line(by) {
        name if name.is_empty() => name,
        name => format!(" by {}", cut_middle(&name, LONGEST_NAME)),
    };
    let facts = [
        acknowledged.as_ref().map(|Mark { by, at }| format!("Acknowledged{} at {}", who(by), time(*at, now))),
        silenced.as_ref().map(|Mark { by, at }| format!("Silenced{} until {}", who(by), time(*at, now))),
        lapsed.then(|| "The acknowledgement has lapsed".to_owned()),
    ];
    prose("Status", &facts.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

fn duration(incident: &Incident) -> String {
    age(incident.at.duration_since(incident.since).as_secs())
}

/// With its date only if that is not the date of `now`.
fn time(at: Timestamp, now: Timestamp) -> String {
    let day = |at: Timestamp| at.as_second().div_euclid(86_400);
    at.strftime(if day(at) == day(now) { "%H:%M:%S UTC" } else { "%Y-%m-%d %H:%M:%S UTC" }).to_string()
}
