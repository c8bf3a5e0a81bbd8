//! The time that a log line carries.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use keelwatch_model::Timestamp;

use crate::text::head;

/// A leap year, so that every date exists in it.
const ANY_YEAR: i16 = 2020;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const JSON_KEYS: [&str; 5] =
    ["\"timestamp\":", "\"time\":", "\"ts\":", "\"@timestamp\":", "\"epochSecond\":"];

/// A time, and how much of it the text gave. An unknown zone is read as UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Exact(Timestamp),
    Zoneless(Timestamp),
    Yearless(Timestamp),
}

impl Written {
    pub fn dated(self) -> Option<Timestamp> {
        match self {
            Self::Exact(at) | Self::Zoneless(at) => Some(at),
            Self::Yearless(_) => None,
        }
    }

    /// The time, in the latest year that puts it no more than a day after `moment` if it names none.
    pub fn near(self, moment: Option<Timestamp>) -> Timestamp {
        let (Self::Exact(at) | Self::Zoneless(at) | Self::Yearless(at)) = self;
        let (Self::Yearless(_), Some(moment)) = (self, moment) else { return at };
        let year = Offset::UTC.to_datetime(moment).year();
        let within =
            |year| Offset::UTC.to_timestamp(Offset::UTC.to_datetime(at).with().year(year).build().ok()?).ok();
        let mut years = [year + 1, year, year - 1].into_iter().filter_map(within);
        years.find(|at| at.as_second() <= moment.as_second() + 86_400).unwrap_or(at)
    }
}

/// The time in a line's header, or in the usual field of a JSON record.
pub(crate) fn written(line: &str) -> Option<Written> {
    if line.starts_with('{') {
        return JSON_KEYS.iter().find_map(|key| {
            let value = line.split_once(key)?.1.trim_start_matches([' ', '"']);
            iso(value).map(|(at, _)| at).or_else(|| epoch(value))
        });
    }
    let start = head(line, 24).find(|c: char| c.is_ascii_digit())?;
    klog(line).or_else(|| iso(&line[start..])).map(|(at, _)| at)
}

/// The time that the kubelet (nine decimals) or a build system (seven) puts before a line, and the line.
pub(crate) fn stamp(line: &str) -> Option<(Written, &str)> {
    let decimals = line.get(19..)?.strip_prefix('.')?.bytes().take_while(u8::is_ascii_digit).count();
    let (at @ Written::Exact(_), rest) = iso(line)? else { return None };
    let runtime =
        [" stdout F", " stderr F", " stdout P", " stderr P"].iter().find_map(|it| rest.strip_prefix(it));
    let rest = runtime.or(matches!(decimals, 7 | 9).then_some(rest))?;
    Some((at, rest.strip_prefix(' ').or(rest.is_empty().then_some(rest))?))
}

/// `2026-03-01T14:02:11.5+01:00`, with a blank for the `T`, slashes for the dashes, or no zone.
pub(crate) fn iso(text: &str) -> Option<(Written, &str)> {
    let (year, rest) = number(text, 4)?;
    let (month, rest) = number(rest.strip_prefix(['-', '/'])?, 2)?;
    let (day, rest) = number(rest.strip_prefix(['-', '/'])?, 2)?;
    let (at, rest) = clock(rest.strip_prefix(['T', ' '])?, (year, month, day))?;
    // Go prints the year 1 for "never".
    if !(1990..2200).contains(&year) {
        return None;
    }
    if let Some(rest) = rest.strip_prefix('Z').or_else(|| rest.strip_prefix(" UTC")) {
        return Some((Written::Exact(at), rest));
    }
    let zoned = offset(rest.strip_prefix(' ').unwrap_or(rest)).and_then(|(seconds, rest)| {
        Some((at.checked_sub(jiff::SignedDuration::from_secs(seconds)).ok()?, rest))
    });
    Some(zoned.map_or((Written::Zoneless(at), rest), |(at, rest)| (Written::Exact(at), rest)))
}

/// `E0301 14:02:11.120000`
pub(crate) fn klog(text: &str) -> Option<(Written, &str)> {
    let (month, rest) = number(text.strip_prefix(['I', 'W', 'E', 'F'])?, 2)?;
    let (day, rest) = number(rest, 2)?;
    clock(rest.strip_prefix(' ')?, (ANY_YEAR, month, day)).map(|(at, rest)| (Written::Yearless(at), rest))
}

/// `Mar  1 14:02:11`. A month in another language is read as January, which keeps the lines in order.
pub(crate) fn syslog(text: &str) -> Option<(Written, &str)> {
    let (name, rest) = head(text, 16).split_once(' ').map(|(name, _)| text.split_at(name.len()))?;
    let rest = rest.trim_start();
    let (day, rest) = number(rest, 2).or_else(|| number(rest, 1))?;
    let month =
        MONTHS.iter().zip(1..).find(|(month, _)| month.eq_ignore_ascii_case(name)).map_or(1, |it| it.1);
    let (at, rest) = clock(rest.strip_prefix(' ')?, (ANY_YEAR, month, day))?;
    name.contains(char::is_alphabetic).then_some((Written::Yearless(at), rest))
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their length.
pub(crate) fn epoch(text: &str) -> Option<Written> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let whole: i128 = text[..digits].parse().ok().filter(|_| matches!(digits, 10 | 13 | 16 | 19))?;
    let nanoseconds = whole * 10_i128.pow(19 - u32::try_from(digits).ok()?);
    let decimals = if digits == 10 { fraction(&text[digits..]).0 } else { 0 };
    Timestamp::from_nanosecond(nanoseconds + i128::from(decimals)).ok().map(Written::Exact)
}

fn clock(text: &str, (year, month, day): (i16, i16, i16)) -> Option<(Timestamp, &str)> {
    let (hour, rest) = number(text, 2)?;
    let (minute, rest) = number(rest.strip_prefix(':')?, 2)?;
    let (second, rest) = number(rest.strip_prefix(':')?, 2)?;
    let (nanosecond, rest) = fraction(rest);
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|two_digits| two_digits as i8);
    let civil = DateTime::new(year, month, day, hour, minute, second, nanosecond).ok()?;
    Some((Offset::UTC.to_timestamp(civil).ok()?, rest))
}

fn fraction(text: &str) -> (i32, &str) {
    let Some(rest) = text.strip_prefix(['.', ',']) else { return (0, text) };
    let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let nine = digits.bytes().chain(std::iter::repeat(b'0')).take(9);
    (nine.fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0')), rest)
}

fn offset(text: &str) -> Option<(i64, &str)> {
    let (hours, rest) = number(text.strip_prefix(['+', '-'])?, 2)?;
    let (minutes, rest) = number(rest.strip_prefix(':').unwrap_or(rest), 2)?;
    let seconds = i64::from(hours) * 3600 + i64::from(minutes) * 60;
    Some((if text.starts_with('-') { -seconds } else { seconds }, rest))
}

fn number(text: &str, digits: usize) -> Option<(i16, &str)> {
    let (number, rest) = text.split_at_checked(digits)?;
    Some((number.parse().ok().filter(|_| number.bytes().all(|byte| byte.is_ascii_digit()))?, rest))
}
