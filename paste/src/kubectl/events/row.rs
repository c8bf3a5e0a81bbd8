//! One line of an event table. Every layout is told by its shape, since headers get cut off and empty cells
//! leave no trace.

use keelwatch_model::kind::EVENT;
use serde_json::Value;

use crate::kubectl::kinds::{any_kind, kind_named};
use crate::kubectl::text::{Words, is_capitalised, is_name, is_number, number, shown};
use crate::kubectl::time::{When, is_age};
use crate::kubectl::values::object;

/// The object that Events are about, as far as it is known.
#[derive(Clone, Copy, Default)]
pub struct Subject<'a> {
    pub kind: Option<&'a str>,
    pub namespace: Option<&'a str>,
    pub name: Option<&'a str>,
}

#[derive(Default)]
pub struct Row<'a> {
    pub subject: Subject<'a>,
    pub field_path: Option<&'a str>,
    pub name: Option<&'a str>,
    pub level: Option<&'a str>,
    pub reason: &'a str,
    pub component: Option<&'a str>,
    pub host: Option<&'a str>,
    pub first: When,
    pub last: When,
    pub count: Option<u32>,
    pub message: &'a str,
}

impl<'a> Row<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let (mut row, mut words) = (Self::default(), Words::new(line));
        if words.peek().is_some_and(is_level) {
            if words.attempt(|words| row.described(words)).is_none() {
                row = Self::default();
                row.listed(false, &mut words)?;
            }
        } else {
            let mut dated = row.seen(&mut words).is_some();
            if !dated {
                row.subject.namespace = Some(words.next_if(is_name)?);
                dated = row.seen(&mut words).is_some();
            }
            match When::read(&mut words) {
                Some(other) => row.counted(other, &mut words)?,
                None => row.listed(dated, &mut words)?,
            }
        }
        row.message = words.rest();
        row.wide_columns();
        Some(row)
    }

    /// `Type Reason Age From`.
    fn described(&mut self, words: &mut Words<'a>) -> Option<()> {
        self.level = words.next();
        let spaced = words.at_gap();
        self.reason = words.next()?;
        // A web page takes `<unknown>` for a tag, and shows nothing in its place.
        let ageless = words.peek().is_some_and(|word| is_component(word.trim_end_matches(',')));
        if !ageless && self.seen(words).is_none() {
            // Some controllers write a reason of several words.
            words.attempt(|words| (spaced && !words.at_gap()).then(|| words.cell())?)?;
            self.seen(words)?;
        }
        self.source(words, true);
        (spaced || is_capitalised(self.reason) && self.component.is_some()).then_some(())
    }

    /// What follows the age in `LAST SEEN TYPE REASON OBJECT`, where the object may be only a kind.
    fn listed(&mut self, dated: bool, words: &mut Words<'a>) -> Option<()> {
        self.level = Some(words.next_if(is_level)?);
        self.reason = words.next()?;
        let object = words.next()?;
        match object.split_once('/') {
            Some((kind, _))
                if dated && kind.starts_with(char::is_alphabetic) || kind_named(kind).is_some() =>
            {
                self.about(object)
            }
            None if dated && is_capitalised(object) && (words.at_gap() || kind_named(object).is_some()) => {
                self.about(object)
            }
            _ => return None,
        }
        self.field_path = field_path(words);
        self.source(words, false);
        Some(())
    }

    /// What follows the two times in the layouts that had a column for the count.
    fn counted(&mut self, other: When, words: &mut Words<'a>) -> Option<()> {
        (self.first, self.last) =
            if other.is_before(self.last) { (other, self.last) } else { (self.last, other) };
        self.count = Some(number(words.next()?)?);
        let named = words.attempt(|words| {
            Some((words.next_if(is_name)?, words.next_if(|kind| is_capitalised(kind) && !is_level(kind))?))
        });
        match named {
            Some((name, kind)) => {
                self.subject.kind = Some(kind);
                self.named(name);
            }
            None => self.source(words, true),
        }
        self.field_path = field_path(words);
        self.level = words.next_if(is_level);
        self.reason = words.next()?;
        if named.is_some() {
            self.source(words, true);
        }
        (self.level.is_some() || self.component.is_some()).then_some(())
    }

    /// `5m` or `5m (x12 over 1h)`.
    pub fn seen(&mut self, words: &mut Words<'a>) -> Option<()> {
        self.last = When::read(words)?;
        self.first = self.last;
        let series = words.attempt(|words| {
            let count = number(words.next()?.strip_prefix("(x")?)?;
            words.next_if(|word| word == "over")?;
            Some((count, When::of(words.next()?.trim_end_matches(')'))))
        });
        if let Some((count, first)) = series {
            (self.count, self.first) = (Some(count), first);
        }
        Some(())
    }

    /// `kubelet`, `kubelet, node` or `{kubelet node}`. The cell may be empty, so unless the column is
    /// `expected`, only a gap tells it from the message's first word.
    pub fn source(&mut self, words: &mut Words<'a>, expected: bool) {
        let found = words.attempt(|words| {
            let first = words.next()?;
            if let Some(component) = first.strip_prefix('{').filter(|it| it.starts_with(char::is_alphabetic))
            {
                return match component.strip_suffix('}') {
                    Some(component) => Some((component, None)),
                    None => Some((component, shown(words.next()?.strip_suffix('}')?))),
                };
            }
            let (component, host) = match first.strip_suffix(',') {
                Some(component) if !words.at_gap() => (component, words.next()),
                Some(component) => (component, None),
                None => (first, None),
            };
            let likely = component.starts_with(|c: char| c.is_ascii_lowercase())
                && (component.contains(['-', '.', '/', '_']) || is_component(component));
            (!component.ends_with(':') && (words.at_gap() || expected && likely)).then_some((component, host))
        });
        if let Some((component, host)) = found {
            (self.component, self.host) = (Some(component), host);
        }
    }

    /// `pod/web` or `Pod`.
    pub fn about(&mut self, object: &'a str) {
        let (kind, name) = object.split_once('/').unwrap_or((object, ""));
        (self.subject.kind, self.subject.name) = (shown(kind), shown(name));
    }

    /// An Event's name is its subject's with a suffix.
    pub fn named(&mut self, name: &'a str) {
        let subject = subject_of(name);
        self.name = subject.map(|_| name);
        self.subject.name = self.subject.name.or(subject).or(Some(name));
    }

    /// `-o wide` prints `FIRST SEEN COUNT NAME` after the message.
    fn wide_columns(&mut self) -> Option<()> {
        let last_word = |text: &'a str| text.trim_ascii_end().rsplit_once([' ', '\t']);
        self.subject.kind?;
        let (rest, name) = last_word(self.message).filter(|(_, name)| subject_of(name).is_some())?;
        let (rest, count) = last_word(rest).filter(|(_, count)| is_number(count))?;
        let (mut rest, first) = last_word(rest).filter(|(_, first)| is_age(first))?;
        if let Some((before, path)) = last_word(rest).filter(|(_, path)| is_field_path(path)) {
            (rest, self.field_path) = (before, Some(path));
        }
        self.named(name);
        (self.count, self.first, self.message) = (number(count), When::of(first), rest.trim_ascii_end());
        Some(())
    }

    /// `context` supplies what the row does not say of its subject.
    pub fn json(&self, message: String, context: Subject) -> Value {
        let namespace = self.subject.namespace.or(context.namespace);
        let Subject { kind, name, .. } = if self.subject.kind.is_some() { self.subject } else { context };
        let subject = object! {
            "kind": kind.map(any_kind),
            "namespace": namespace,
            "name": name,
            "fieldPath": self.field_path,
        };
        // Before Events had a type, their reasons began in lower case.
        let reason = if self.level.is_some() { self.reason.to_owned() } else { capitalised(self.reason) };
        let failed = ["Fail", "BackOff", "Unhealthy"].iter().any(|sign| reason.contains(sign));
        object! {
            "kind": EVENT,
            "metadata": object! {"name": self.name, "namespace": namespace},
            "involvedObject": subject,
            "type": self.level.unwrap_or(if failed { "Warning" } else { "Normal" }),
            "reason": reason,
            "message": message,
            "source": object! {"component": self.component, "host": self.host},
            "count": self.count,
            "firstTimestamp": self.first,
            "lastTimestamp": self.last,
        }
    }
}

pub fn is_level(word: &str) -> bool {
    matches!(word, "Normal" | "Warning")
}

fn is_component(word: &str) -> bool {
    matches!(word, "kubelet" | "multus" | "karpenter" | "scheduler")
        || word.ends_with("-controller")
        || word.ends_with("-scheduler")
}

fn is_field_path(word: &str) -> bool {
    word.starts_with("spec.") && word.ends_with('}')
}

fn field_path<'a>(words: &mut Words<'a>) -> Option<&'a str> {
    if words.rest().starts_with("implicitly required container ") {
        return words.span(4);
    }
    words.next_if(is_field_path)
}

fn subject_of(event: &str) -> Option<&str> {
    let (subject, suffix) = event.rsplit_once('.')?;
    (suffix.len() >= 14 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(subject)
}

fn capitalised(word: &str) -> String {
    let mut word = word.to_owned();
    if let Some(first) = word.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    word
}
