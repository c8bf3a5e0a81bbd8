//! YAML, of which whatever still parses is kept.

use std::ops::Range;

use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;

use super::{DEEPEST, Document, opens_document};
use crate::kubectl::text::{field, indent, is_elision, is_filler};

/// How many faulty lines are dropped one by one before the rest of a document is given up.
const MOST_REPAIRS: usize = 6;

pub fn read(lines: &[&str]) -> Option<Document> {
    let line = lines.first()?;
    // One item of a list, cut out with its dash.
    let undashed = line.trim_ascii_start().strip_prefix("- ");
    let (key, value) = field(undashed.unwrap_or(line)).filter(|(key, _)| opens_document(key))?;
    let next = lines.iter().skip(1).take(3).find(|line| !is_filler(line))?;
    let typed = matches!(key, "apiVersion" | "kind");
    let continued = field(next).is_some() || is_item(next);
    if !continued || typed == value.is_empty() || undashed.is_some() && !typed {
        return None;
    }
    let margin = indent(line) + if undashed.is_some() { 2 } else { 0 };
    let lines = &lines[..extent(lines, margin, key)];
    let mut document = Document { taken: lines.len(), ..Document::default() };
    document.elisions.extend((0..lines.len()).filter(|at| is_elision(lines[*at])));
    let items = items(lines, margin);
    let listed = items.first().zip(items.last()).map_or(0..0, |(first, last)| first.start..last.end);
    let mut parse =
        |positions: Vec<usize>, margin: usize| parse(lines, positions, margin, &mut document.elisions);
    document.root = parse((0..lines.len()).filter(|at| !listed.contains(at)).collect(), margin);
    let item = |range: Range<usize>| {
        (parse(range.clone().collect(), indent(lines[range.start]) + 2), range.start, range.end - 1)
    };
    document.items = items.into_iter().map(item).collect();
    Some(document)
}

fn is_item(line: &str) -> bool {
    line.trim_ascii_start().starts_with("- ")
}

/// How many lines belong to the document.
fn extent(lines: &[&str], margin: usize, first: &str) -> usize {
    let (mut taken, mut seen, mut flattened) = (1, vec![first], false);
    for (at, line) in lines.iter().enumerate().skip(1) {
        if is_filler(line) || line.trim_ascii_start().starts_with("# ") {
            continue;
        }
        let (key, adjacent) = (field(line).map(|(key, _)| key), at == taken);
        let previous = lines[taken - 1].trim_ascii();
        let belongs = match key {
            _ if indent(line) > margin => true,
            _ if indent(line) == margin && is_item(line) => adjacent || is_elision(lines[at - 1]),
            Some(key) if indent(line) == margin && is_top_key(key) => {
                let fresh = !seen.contains(&key);
                seen.extend(fresh.then_some(key));
                fresh || flattened && key != "apiVersion"
            }
            Some(_) if indent(line) == margin && (flattened || previous.ends_with(':')) => {
                flattened = true;
                adjacent
            }
            // What a terminal wrapped, if the document goes on below it.
            _ => adjacent && previous.len() >= 60 && resumes(&lines[at..], margin),
        };
        if !belongs {
            break;
        }
        taken = at + 1;
    }
    taken
}

fn resumes(lines: &[&str], margin: usize) -> bool {
    let mut run = lines.iter().take(20).take_while(|line| !is_filler(line) && !line.starts_with("```"));
    run.any(|line| indent(line) > margin && field(line).is_some())
}

#[rustfmt::skip]
fn is_top_key(key: &str) -> bool {
    opens_document(key) || matches!(key,
        "type" | "immutable" | "binaryData" | "subsets" | "addressType" | "endpoints" | "ports" | "webhooks"
        | "provisioner" | "parameters" | "reclaimPolicy" | "volumeBindingMode" | "allowedTopologies"
        | "mountOptions" | "rules" | "roleRef" | "subjects" | "secrets" | "imagePullSecrets"
        | "involvedObject" | "regarding" | "related" | "reason" | "message" | "note" | "source" | "series"
        | "firstTimestamp" | "lastTimestamp" | "reportingComponent" | "reportingController" | "reportingInstance"
        | "deprecatedCount" | "deprecatedFirstTimestamp" | "deprecatedLastTimestamp" | "deprecatedSource"
        | "ready" | "restartCount" | "started" | "name" | "image" | "imageID" | "containerID" | "phase" | "hostIP"
        | "hostIPs" | "podIP" | "podIPs" | "qosClass" | "startTime"
    )
}

/// The lines of each of a List's items.
fn items(lines: &[&str], margin: usize) -> Vec<Range<usize>> {
    let title = lines.iter().position(|line| indent(line) == margin && line.trim_ascii() == "items:");
    let mut items: Vec<Range<usize>> = Vec::new();
    for (at, line) in lines.iter().enumerate().skip(title.map_or(lines.len(), |at| at + 1)) {
        let dash = items.first().map_or(indent(line), |first| indent(lines[first.start]));
        if is_item(line) && indent(line) == dash {
            items.push(at..at + 1);
        } else if indent(line) == margin && field(line).is_some_and(|(key, _)| opens_document(key)) {
            break;
        } else if let Some(item) = items.last_mut() {
            item.end = at + 1;
        }
    }
    items
}

/// Parses the lines at `positions`, of which the first may have a dash. Those that had to go are added to `lost`.
fn parse(lines: &[&str], mut positions: Vec<usize>, margin: usize, lost: &mut Vec<usize>) -> Value {
    positions.retain(|at| !is_elision(lines[*at]));
    for attempt in 0..2 * MOST_REPAIRS {
        let mut text = String::new();
        for (nth, line) in positions.iter().map(|at| lines[*at]).enumerate() {
            let spaces = line.bytes().take(margin).take_while(|byte| *byte == b' ').count();
            let line =
                if nth == 0 { line.trim_ascii_start().trim_start_matches("- ") } else { &line[spaces..] };
            text.extend([line, "\n"]);
        }
        let error = match serde_saphyr::from_str_with_options(&text, options(text.len())) {
            Ok(value) => return value,
            Err(error) => error,
        };
        let Some(last) = positions.len().checked_sub(1) else { break };
        let reported = error.location().and_then(|it| usize::try_from(it.line()).ok()?.checked_sub(1));
        let faulty = reported.unwrap_or(last / 2).min(last);
        // A quote that was cut off is noticed only some lines later.
        let unclosed = (faulty.saturating_sub(3)..=faulty).find(|nth| has_open_quote(lines[positions[*nth]]));
        let faulty = unclosed.unwrap_or(faulty);
        lost.push(positions.remove(faulty));
        if attempt >= MOST_REPAIRS {
            positions.truncate(faulty);
        }
    }
    Value::Null
}

fn has_open_quote(line: &str) -> bool {
    let value = field(line).map_or("", |(_, value)| value);
    ['\'', '"'].into_iter().any(|quote| value.strip_prefix(quote).is_some_and(|rest| !rest.ends_with(quote)))
}

/// Aliases may make a document only so much larger than its text.
fn options(length: usize) -> serde_saphyr::Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_total_scalar_bytes: length.saturating_mul(4),
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: length },
        duplicate_keys: DuplicateKeyPolicy::FirstWins,
        strict_booleans: true,
        with_snippet: false,
    }
}
