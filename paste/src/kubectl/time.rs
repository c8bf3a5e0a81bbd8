//! Ages and dates as kubectl prints them.

use jiff::SignedDuration;
use jiff::fmt::rfc2822::DateTimeParser;
use keelwatch_model::Timestamp;
use serde_json::Value;

use super::text::Words;

const AGO: &str = "s ago";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum When {
    #[default]
    Unknown,
    /// In seconds.
    Ago(u32),
    At(Timestamp),
}

impl When {
    /// Unknown unless the text begins with an age or a date.
    pub fn of(text: &str) -> Self {
        Self::read(&mut Words::new(text)).unwrap_or_default()
    }

    pub fn read(words: &mut Words) -> Option<Self> {
        words.attempt(|words| age(words.next()?)).or_else(|| {
            // Go's zero time means "never".
            let time = words.attempt(date)?;
            Some(if time > Timestamp::UNIX_EPOCH { Self::At(time) } else { Self::Unknown })
        })
    }

    pub fn is_before(self, other: Self) -> bool {
        match (self, other) {
            (Self::Ago(this), Self::Ago(that)) => this > that,
            (Self::At(this), Self::At(that)) => this < that,
            _ => false,
        }
    }
}

impl From<When> for Value {
    fn from(when: When) -> Self {
        match when {
            When::Unknown => Self::Null,
            When::Ago(seconds) => format!("{seconds}{AGO}").into(),
            When::At(time) => time.to_string().into(),
        }
    }
}

pub(super) fn is_age(word: &str) -> bool {
    age(word).is_some()
}

fn age(word: &str) -> Option<When> {
    match word {
        "<unknown>" => return Some(When::Unknown),
        // The cluster's clock is ahead of the terminal's, so it was a moment ago.
        "<invalid>" => return Some(When::Ago(0)),
        _ => {}
    }
    let (mut total, mut amount) = (0_u32, None::<u32>);
    for byte in word.bytes() {
        let unit = match byte {
            b'0'..=b'9' => {
                amount = Some(amount.unwrap_or(0).saturating_mul(10).saturating_add(u32::from(byte - b'0')));
                continue;
            }
            b's' => 1,
            b'm' => 60,
            b'h' => 3600,
            b'd' => 86_400,
            b'y' => 365 * 86_400,
            _ => return None,
        };
        total = total.saturating_add(amount.take()?.saturating_mul(unit));
    }
    (amount.is_none() && !word.is_empty()).then_some(When::Ago(total))
}

/// In the form of a mail header, of RFC 3339, or of Go's `Time.String`.
fn date(words: &mut Words) -> Option<Timestamp> {
    static MAIL: DateTimeParser = DateTimeParser::new().relaxed_weekday(true);
    match words.peek()?.as_bytes() {
        [b'A'..=b'Z', _, _, b','] => MAIL.parse_timestamp(words.span(6)?).ok(),
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', ..] => words.next()?.parse().ok(),
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _] => {
            let (day, clock) = (words.next()?, words.next()?);
            let offset = words.next_if(|word| word.starts_with(['+', '-']))?;
            words.next()?;
            format!("{day}T{clock}{offset}").parse().ok()
        }
        _ => None,
    }
}

fn holds_time(key: &str) -> bool {
    key.ends_with("Timestamp") || key.ends_with("Time") || key.ends_with("edAt")
}

/// The age that a sighting holds in place of a time.
pub(crate) fn age_in(time: &Value) -> Option<SignedDuration> {
    let seconds: u32 = time.as_str()?.strip_suffix(AGO)?.parse().ok()?;
    Some(SignedDuration::from_secs(seconds.into()))
}

/// Turns the ages in a sighting into times, given when it was printed.
pub fn resolve_ages(json: &mut Value, now: Timestamp) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| resolve_ages(item, now)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match age_in(value).filter(|_| holds_time(key)) {
                    Some(age) => *value = now.checked_sub(age).map_or(When::Unknown, When::At).into(),
                    None => resolve_ages(value, now),
                }
            }
        }
        _ => {}
    }
}

/// The latest time at which an object says that something happened.
pub(super) fn latest(json: &Value) -> Option<Timestamp> {
    match json {
        Value::Array(items) => items.iter().filter_map(latest).max(),
        Value::Object(fields) => {
            let times = fields.iter().filter_map(|(key, value)| match (key.as_str(), value) {
                // A deletion's time is a deadline, and people may write any time in the others.
                ("deletionTimestamp" | "annotations" | "labels" | "spec", _) => None,
                (key, Value::String(text)) => {
                    (holds_time(key) && !text.ends_with(AGO)).then(|| text.parse().ok())?
                }
                _ => latest(value),
            });
            times.filter(|time| *time > Timestamp::UNIX_EPOCH).max()
        }
        _ => None,
    }
}
