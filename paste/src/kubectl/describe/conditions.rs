//! The table of conditions, whose columns differ by kind.

use serde_json::Value;

use super::fields::Fields;
use crate::kubectl::text::{Words, is_capitalised, is_rule, shown};
use crate::kubectl::time::When;
use crate::kubectl::values::{list, object};

struct Condition<'a> {
    name: &'a str,
    status: &'a str,
    /// When it was last checked, and when it last changed.
    times: [When; 2],
    reason: Option<&'a str>,
    message: String,
}

fn is_header(line: &str) -> bool {
    let mut words = Words::new(line);
    words.by_ref().take(2).eq(["Type", "Status"])
        && words.next().is_none_or(|it| it == "Reason" || it.starts_with("Last"))
}

/// Whether it can only be part of such a table.
pub fn begins(line: &str) -> bool {
    let of_pod = |it: &Condition| matches!(it.name, "Initialized" | "ContainersReady" | "PodScheduled");
    is_header(line)
        || row(line).is_some_and(|it| it.times[1] != When::Unknown || of_pod(&it) && it.reason.is_none())
}

pub fn is_line(line: &str) -> bool {
    is_header(line) || row(line).is_some()
}

fn row(line: &str) -> Option<Condition<'_>> {
    let mut words = Words::new(line);
    let name = words.next().filter(|name| !name.ends_with(':'))?;
    let status = words.next_if(|word| matches!(word, "True" | "False" | "Unknown"))?;
    let times = match [When::read(&mut words), When::read(&mut words)] {
        [Some(checked), Some(changed)] => [checked, changed],
        [changed, _] => [When::Unknown, changed.unwrap_or_default()],
    };
    let mut ahead = words;
    let reason = ahead.next().filter(|word| {
        let camel = word.chars().skip(1).any(char::is_uppercase);
        is_capitalised(word) && (camel || ahead.at_gap() || ahead.rest().is_empty())
    });
    let message = if reason.is_some() { ahead } else { words }.rest().to_owned();
    Some(Condition { name, status, times, reason, message })
}

pub fn conditions(fields: &Fields) -> Value {
    let tables = fields.0.iter().filter(|field| field.key == "Conditions");
    let mut all: Vec<Condition> = Vec::new();
    for line in tables.flat_map(|field| field.lines()).filter(|line| !is_header(line) && !is_rule(line)) {
        match (row(line), all.last_mut()) {
            (Some(condition), _) => all.push(condition),
            (None, Some(last)) if !last.message.is_empty() => last.message.extend([" ", line]),
            _ => {}
        }
    }
    list(all.into_iter().map(|it| {
        object! {
            "type": it.name,
            "status": it.status,
            "lastHeartbeatTime": it.times[0],
            "lastTransitionTime": it.times[1],
            "reason": it.reason,
            "message": shown(&it.message),
        }
    }))
}
