//! Lengths of time.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// Ten years: long enough for any retention, short enough that adding it to a time cannot overflow.
const LONGEST: Duration = Duration::from_secs(10 * 366 * 86_400);

/// A duration with its unit, such as `90s`, `5m` or `1h 30m`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span(pub Duration);

impl Span {
    pub const fn from_secs(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }
}

impl FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        // humantime reads `5M` as five months, which nobody means in a timeout.
        if text.split(|c: char| !c.is_alphabetic()).any(|unit| unit == "M") {
            return Err(format!("`{text}` is ambiguous; write `{}` for minutes", text.replace('M', "m")));
        }
        match humantime::parse_duration(text) {
            Ok(duration) if duration > LONGEST => Err(format!("`{text}` is too long; the most is 10 years")),
            Ok(duration) => Ok(Self(duration)),
            Err(_) if text.parse::<f64>().is_ok_and(|number| number > 0.0) => {
                Err(format!("the duration `{text}` has no unit; write `{text}s` or `{text}m`"))
            }
            Err(_) => Err(format!("`{text}` is not a duration; write one like `30s`, `5m`, `2h` or `7d`")),
        }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

crate::text_setting!(Span, "a duration such as 30s, 5m or 2h");
