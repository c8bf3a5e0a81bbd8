//! Comparisons of fields, such as `failures >= threshold` and `elapsed > 2m`.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use keelwatch_settings::Span;

/// Fields that grow while a fact waits, so that a comparison with one is tried again and again.
const CLOCK_FIELDS: [&str; 2] = ["age", "elapsed"];

const OPERATORS: [(&str, &[Ordering]); 6] = [
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    (">", &[Ordering::Greater]),
    ("<", &[Ordering::Less]),
];

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    source: String,
    left: Operand,
    accepted: &'static [Ordering],
    right: Operand,
}

#[derive(Clone, Debug)]
enum Operand {
    Field(String),
    Literal(String),
}

impl Comparison {
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        [&self.left, &self.right].into_iter().filter_map(|operand| match operand {
            Operand::Field(name) => Some(name.as_str()),
            Operand::Literal(_) => None,
        })
    }

    pub fn reads_the_clock(&self) -> bool {
        self.fields().any(|name| CLOCK_FIELDS.contains(&name))
    }

    /// An unknown field is the empty text: unequal to anything else, and neither more nor less.
    pub fn holds(&self, field: &dyn Fn(&str) -> Option<String>) -> bool {
        let [left, right] = [&self.left, &self.right].map(|operand| match operand {
            Operand::Field(name) => field(name).unwrap_or_default(),
            Operand::Literal(text) => text.clone(),
        });
        match (magnitude(&left), magnitude(&right)) {
            (Some(left), Some(right)) => self.accepted.contains(&left.total_cmp(&right)),
            _ => match self.accepted {
                [Ordering::Equal] => left == right,
                [Ordering::Less, Ordering::Greater] => left != right,
                _ => false,
            },
        }
    }
}

/// A number, or a duration in seconds.
fn magnitude(text: &str) -> Option<f64> {
    // Failing to read a duration is costly, and most texts are words.
    if !text.trim_start().starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) {
        return None;
    }
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
    number.or_else(|| text.parse::<Span>().ok().map(|span| span.0.as_secs_f64()))
}

impl Operand {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Some(quoted) = ['"', '\''].iter().find_map(|&q| text.strip_prefix(q)?.strip_suffix(q)) {
            Some(Self::Literal(quoted.to_owned()))
        } else if magnitude(text).is_some() {
            Some(Self::Literal(text.to_owned()))
        } else {
            let is_name = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            is_name.then(|| Self::Field(text.to_owned()))
        }
    }
}

impl FromStr for Comparison {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = OPERATORS.iter().find_map(|&(symbol, accepted)| {
            let (left, right) = text.split_once(symbol)?;
            let (left, right) = (Operand::parse(left)?, Operand::parse(right)?);
            Some(Self { source: text.to_owned(), left, accepted, right })
        });
        parsed.ok_or_else(|| {
            format!(
                "`{text}` is not a comparison; write a field, one of == != < <= > >=, and a field, number, \
                 duration or \"quoted text\""
            )
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

keelwatch_settings::text_setting!(Comparison, "a comparison such as failures >= threshold");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_durations_and_text_compare_as_what_they_are() {
        let field = |name: &str| {
            let known = [("n", "9"), ("most", "15"), ("took", "1m30s"), ("kind", "Job")];
            known.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        };
        for (text, holds) in [
            ("n < most", true),
            ("n >= most", false),
            ("took > 89", true),
            ("took <= 500ms", false),
            ("kind == 'Job'", true),
            ("kind != \"Job\"", false),
            ("kind > 1", false),
            ("absent != 'Job'", true),
            ("absent == ''", true),
            ("absent < 1", false),
        ] {
            assert_eq!(text.parse::<Comparison>().unwrap().holds(&field), holds, "{text}");
        }
        assert!("n = 3".parse::<Comparison>().is_err());
    }
}
