//! Where one description ends, and which of its lines belong to which key.

use super::conditions;
use super::fields::{Field, Fields};
use super::keys::{has_lines, is_of_container, is_of_object, is_under, opens_container};
use crate::kubectl::events::{self, Events};
use crate::kubectl::table;
use crate::kubectl::text::{Words, field, indent, is_blank, is_elision, is_filler, is_name, is_rule, key};

/// How many lines of no known form may interrupt a description.
const LONGEST_BREAK: usize = 6;
/// The same under a key that has lines of its own, where they have lost their indentation.
const LONGEST_FLAT_LIST: usize = 200;

pub struct Container<'a> {
    pub name: Option<&'a str>,
    /// The key of the list that it stands in.
    pub list: &'a str,
    pub fields: Fields<'a>,
}

#[derive(Default)]
pub struct Outline<'a> {
    /// Those of a pod template among them.
    pub fields: Fields<'a>,
    pub containers: Vec<Container<'a>>,
    /// With the position of their first line.
    pub events: Option<(usize, Events<'a>)>,
    pub elided: bool,
    pub taken: usize,
    in_container: bool,
    list: &'a str,
}

impl<'a> Outline<'a> {
    pub fn read(lines: &'a [&'a str]) -> Self {
        let mut outline = Self::default();
        let mut gap = Gap::default();
        for (at, line) in lines.iter().enumerate() {
            let rest = &lines[at..];
            let opened = outline.opened_by(rest);
            if is_filler(line) {
                gap.blank |= is_blank(line);
                gap.elided |= is_elision(line);
            } else if events::begins(line) {
                outline.read_events(lines, at, at);
                break;
            } else if outline.holds(line, opened.as_ref(), gap) {
                outline.take(lines, at + 1, &mut gap);
            } else if let Some(field) = opened {
                if outline.is_ended_by(&field) {
                    break;
                }
                outline.take(lines, at, &mut gap);
                outline.taken = at + 1;
                match field.key {
                    "Events" => return outline.with_events(lines, at),
                    "Data" => return outline.without_data(lines, at),
                    _ => outline.open(field, rest),
                }
            } else if gap.blank && !outline.is_in("Message") || line.starts_with("```") || table::begins(line)
            {
                break;
            }
            let flat = outline.current().is_some_and(|field| has_lines(field.key));
            if at >= outline.taken + if flat { LONGEST_FLAT_LIST } else { LONGEST_BREAK } {
                break;
            }
        }
        outline.elided |= gap.elided;
        outline
    }

    fn current(&self) -> Option<&Field<'a>> {
        if self.in_container { self.containers.last()?.fields.0.last() } else { self.fields.0.last() }
    }

    fn is_in(&self, key: &str) -> bool {
        self.current().is_some_and(|field| field.key == key)
    }

    /// Gives the lines before `end` to the current key.
    fn take(&mut self, lines: &[&'a str], end: usize, gap: &mut Gap) {
        let fields = match self.containers.last_mut() {
            Some(container) if self.in_container => &mut container.fields,
            _ => &mut self.fields,
        };
        if let Some(field) = fields.0.last_mut() {
            field.below.extend(lines[self.taken..end].iter().filter(|line| !is_filler(line)));
        }
        self.elided |= std::mem::take(gap).elided;
        self.taken = end;
    }

    /// The field that the first of `lines` would open. A container's heading has the value of its name.
    fn opened_by(&self, lines: &[&'a str]) -> Option<Field<'a>> {
        let line = lines.first()?;
        let (key, value) = match (line.trim_ascii(), field(line)) {
            ("No volumes.", _) => ("Volumes", "<none>"),
            ("No events.", _) => ("Events", "<none>"),
            ("Data", _) if lines.get(1).is_some_and(|next| is_rule(next)) => ("Data", ""),
            ("No resource quota." | "No LimitRange resource." | "Resource Quotas" | "Resource Limits", _) => {
                (LIMITS, "")
            }
            (_, Some((key, value))) if key != "Data" && is_of_object(key) || is_of_container(key) => {
                (key, value)
            }
            (_, Some((key, ""))) if key.starts_with("Deployment #") => ("Latest Deployment", ""),
            (_, Some((name, ""))) if is_heading(name, lines) => (HEADING, name),
            (text, _) if Words::new(text).eq(["Resource", "Used", "Hard"]) => ("Resource", ""),
            (text, _) if !self.is_in("Conditions") && conditions::begins(text) => ("Conditions", text),
            _ => return None,
        };
        Some(Field { key, value, below: Vec::new(), indent: indent(line) })
    }

    /// Whether the line belongs under the current key.
    fn holds(&self, line: &str, opened: Option<&Field>, gap: Gap) -> bool {
        let Some(current) = self.current() else { return false };
        let deeper = indent(line) > current.indent;
        let parent = current.value != "<none>" && (has_lines(current.key) || current.value.is_empty());
        match opened {
            None => deeper && (parent || !gap.blank) || !gap.blank && is_item(current.key, line),
            Some(field) if is_state(field.key, field.value) => false,
            Some(field) => {
                let structure = current.key.ends_with("Containers") || current.key.ends_with("Template");
                let table = field.key == "Conditions" && !field.value.is_empty();
                let nested = deeper && !structure && !table && !gap.elided;
                parent && (nested || indent(line) == current.indent && is_under(current.key, field.key))
            }
        }
    }

    fn is_ended_by(&self, field: &Field) -> bool {
        match field.key {
            "Name" => self.taken > 0,
            "Namespace" | "Taints" | "Node" | "Status" => self.fields.has(field.key),
            _ => false,
        }
    }

    fn open(&mut self, field: Field<'a>, lines: &[&str]) {
        let named = field.key == HEADING;
        let repeated = matches!(field.key, "State" | "Container ID" | "Image")
            && self
                .containers
                .last()
                .is_some_and(|it| it.fields.0.iter().rev().take(32).any(|it| it.key == field.key));
        let ended = field.key == "Reason" && lines.get(1).and_then(|next| key(next)) == Some("Exit Code");
        if named || repeated || !self.in_container && (ended || opens_container(field.key)) {
            let name = named.then_some(field.value);
            self.containers.push(Container { name, list: self.list, fields: Fields::default() });
            self.in_container = true;
        }
        self.in_container &= named || is_of_container(field.key);
        if field.key.ends_with("Containers") {
            self.list = field.key;
        }
        match self.containers.last_mut() {
            Some(container) if self.in_container => container.fields.0.push(field),
            _ => self.fields.0.push(field),
        }
    }

    /// Events are the last thing in a description.
    fn with_events(mut self, lines: &'a [&'a str], title: usize) -> Self {
        let fillers =
            lines[title + 1..].iter().take(LONGEST_BREAK).take_while(|line| is_filler(line)).count();
        if field(lines[title]).is_some_and(|(_, value)| value.is_empty()) {
            self.read_events(lines, title + 1, title + 1 + fillers);
        }
        self
    }

    fn read_events(&mut self, lines: &'a [&'a str], from: usize, at: usize) {
        if let Some(events) = Events::read(&lines[at..]) {
            self.elided |= lines[from..at].iter().any(|line| is_elision(line));
            self.taken = at + events.taken;
            self.events = Some((at, events));
        }
    }

    /// Passes over the values of a Secret or ConfigMap, which may look like anything.
    fn without_data(mut self, lines: &'a [&'a str], title: usize) -> Self {
        self.fields.0.push(Field { key: "Data", value: "", below: Vec::new(), indent: 0 });
        // A Secret has one line for each value, and no Events after them.
        let secret = self.fields.has("Type");
        for (at, line) in lines.iter().enumerate().skip(title + 1) {
            let next = lines.get(at + 1).and_then(|next| key(next));
            match key(line) {
                Some("Events") => {
                    self.taken = at + 1;
                    return self.with_events(lines, at);
                }
                Some("Name") if next == Some("Namespace") => break,
                None if line.starts_with("```") || secret && is_blank(line) => break,
                _ => self.taken = at + 1,
            }
        }
        self
    }
}

/// What stood between the last line taken and this one.
#[derive(Clone, Copy, Default)]
struct Gap {
    blank: bool,
    elided: bool,
}

const HEADING: &str = "Container";
/// Stands for the last parts of a namespace's description.
pub const LIMITS: &str = "Resource Limits";

pub fn is_state(key: &str, value: &str) -> bool {
    matches!(key, "State" | "Last State") && matches!(value, "Waiting" | "Running" | "Terminated")
}

pub fn is_heading(name: &str, lines: &[&str]) -> bool {
    let mut below = lines.iter().skip(1).take(3).filter(|line| !is_filler(line));
    is_name(name)
        && matches!(below.next().and_then(|line| key(line)), Some("Container ID" | "Image" | "State"))
}

/// Whether it has the form of the lines under `parent`.
fn is_item(parent: &str, line: &str) -> bool {
    let words = Words::new(line).take(4).count();
    match parent {
        "Conditions" => is_rule(line) || conditions::is_line(line),
        "Resource" => words == 3,
        "Limits" | "Requests" | "Capacity" | "Allocatable" => words == 2 && key(line).is_some(),
        "Labels" | "Node-Selectors" => words == 1 && line.contains('='),
        "Taints" | "Tolerations" => line.contains(":No") || line.contains("op=Exists"),
        "Mounts" => line.trim_ascii_start().starts_with('/') && line.contains(" from "),
        "Volumes" => {
            field(line).is_some_and(|(key, value)| key == "ClaimName" || value.is_empty() && is_name(key))
        }
        _ => false,
    }
}
