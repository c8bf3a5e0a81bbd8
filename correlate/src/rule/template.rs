//! Text with fields in it: `{field}`, `{field|fallback}` and `{field:noun}`, which counts.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use keelwatch_model::ObjectRef;
use keelwatch_model::text::cut_middle;

const VALUE_LIMIT: usize = 300;
const COMMAND_MARK: &str = "$ ";

#[derive(Clone, Debug, Default)]
pub(crate) struct Template {
    source: String,
    lines: Vec<Line>,
}

pub(crate) struct Advice {
    pub text: String,
    pub is_command: bool,
}

#[derive(Clone, Debug)]
struct Line {
    command: bool,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Text(String),
    Field { name: String, fallback: Option<String>, noun: Option<String> },
}

impl Template {
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|line| &line.parts).filter_map(|part| match part {
            Part::Field { name, .. } => Some(name.as_str()),
            Part::Text(_) => None,
        })
    }

    /// The whole text on one line, or `None` if a field is unknown.
    pub fn exact(&self, field: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        let lines: Option<Vec<_>> = self.lines.iter().map(|line| line.render(field)).collect();
        Some(lines?.join(" "))
    }

    /// The whole text on one line, whatever is unknown.
    pub fn phrase(&self, field: &dyn Fn(&str) -> Option<String>) -> String {
        let part = |part: &Part| part.render(field, false).unwrap_or_else(|| "(unknown)".to_owned());
        self.lines.iter().map(|line| line.parts.iter().map(part).collect()).collect::<Vec<String>>().join(" ")
    }

    /// The lines whose fields are all known.
    pub fn steps(&self, field: &dyn Fn(&str) -> Option<String>) -> Vec<Advice> {
        let step = |line: &Line| Some(Advice { text: line.render(field)?, is_command: line.command });
        self.lines.iter().filter_map(step).collect()
    }
}

impl Line {
    fn render(&self, field: &dyn Fn(&str) -> Option<String>) -> Option<String> {
        self.parts.iter().map(|part| part.render(field, self.command)).collect()
    }

    fn parse(line: &str) -> Result<Self, String> {
        let command = line.strip_prefix(COMMAND_MARK);
        let mut rest = command.unwrap_or(line);
        let mut parts = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (text, marked) = rest.split_at(at);
            parts.push(Part::Text(text.to_owned()));
            if marked.starts_with("{{") || marked.starts_with("}}") {
                parts.push(Part::Text(marked[..1].to_owned()));
                rest = &marked[2..];
                continue;
            }
            let inside = marked.strip_prefix('{').and_then(|open| open.split_once('}'));
            let (field, after) = inside.ok_or_else(|| {
                format!(
                    "a brace in `{line}` has no partner; write {{field}}, or double the brace to print it"
                )
            })?;
            parts.push(Part::field(field));
            rest = after;
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Self { command: command.is_some(), parts })
    }
}

impl Part {
    fn field(text: &str) -> Self {
        fn split(text: &str, mark: char) -> (&str, Option<String>) {
            text.split_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail.to_owned())))
        }
        let (rest, fallback) = split(text, '|');
        let (name, noun) = split(rest, ':');
        Self::Field { name: name.trim().to_owned(), fallback, noun }
    }

    fn render(&self, field: &dyn Fn(&str) -> Option<String>, in_command: bool) -> Option<String> {
        let (name, fallback, noun) = match self {
            Self::Text(text) => return Some(text.clone()),
            Self::Field { name, fallback, noun } => (name, fallback, noun),
        };
        // Nothing can be run on what pasted text left unnamed.
        let value = field(name).filter(|value| !(in_command && value.contains(ObjectRef::UNNAMED)));
        let Some(value) = value else { return fallback.clone() };
        // A value from a log must not start a line of its own, least of all one that looks like a command.
        let value = cut_middle(&value, VALUE_LIMIT).replace(char::is_control, " ");
        Some(match noun {
            Some(noun) if value == "1" => format!("1 {noun}"),
            Some(noun) => format!("{value} {noun}s"),
            None if in_command => shell_word(&value).into_owned(),
            None => value,
        })
    }
}

/// Quotes `value` so that a pasted command takes it as one argument and never as an option.
fn shell_word(value: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:@=+,".contains(c);
    if value.chars().all(plain) && !value.starts_with('-') {
        return value.into();
    }
    let lead = if value.starts_with('-') { " " } else { "" };
    format!("'{lead}{}'", value.replace('\'', r"'\''")).into()
}

impl FromStr for Template {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        Ok(Self { source: text.trim().to_owned(), lines: lines.map(Line::parse).collect::<Result<_, _>>()? })
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

keelwatch_settings::text_setting!(
    Template,
    "text, with {field}, {field|fallback} or {field:noun} for values"
);

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(template: &str, value: &str) -> Vec<String> {
        let steps =
            template.parse::<Template>().unwrap().steps(&|name| (name == "x").then(|| value.to_owned()));
        steps.into_iter().map(|step| step.text).collect()
    }

    #[test]
    fn fields_fall_back_count_and_drop_their_line() {
        assert_eq!(
            steps("{x:pod} {{ok}}\n{y|its node} failed\nsee {y}", "1"),
            ["1 pod {ok}", "its node failed"]
        );
        assert_eq!(steps("{x:pod}", "3"), ["3 pods"]);
    }

    #[test]
    fn a_value_cannot_break_out_of_its_line_or_argument() {
        assert_eq!(steps("Check {x}", "a\nkubectl delete"), ["Check a kubectl delete"]);
        assert_eq!(steps("$ kubectl get {x}", "web-1"), ["kubectl get web-1"]);
        assert_eq!(steps("$ kubectl get {x}", "a'; $(id)"), [r"kubectl get 'a'\''; $(id)'"]);
        assert_eq!(steps("$ kubectl get {x}", "--all"), ["kubectl get ' --all'"]);
    }

    #[test]
    fn the_lines_of_a_phrase_are_joined_by_spaces() {
        assert_eq!("{x} is\nbroken".parse::<Template>().unwrap().phrase(&|_| None), "(unknown) is broken");
    }

    #[test]
    fn a_lone_brace_is_refused() {
        assert!("open {x".parse::<Template>().is_err());
        assert!("close x}".parse::<Template>().is_err());
    }
}
