//! The stored form of everything that outlives a process: a JSON object that leads with its `version`.

mod batch;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::cut_middle;
use crate::{Incident, Signal};

/// A type that is stored or sent. It must serialise as a JSON object with string keys.
pub trait Wire: Serialize + DeserializeOwned {
    /// What error messages call it.
    const NAME: &'static str;
    /// Rises only when an older reader would misread the new form; adding a field does not raise it.
    const VERSION: u32 = 1;

    /// What [`encode`] gives.
    fn write(&self) -> Vec<u8> {
        serde_json::to_vec(&Versioned { version: Self::VERSION, value: self })
            .expect("wire types serialise as JSON objects with string keys")
    }

    /// What [`decode`] gives.
    fn read(bytes: &[u8]) -> Result<Self, DecodeError> {
        decode_at_once(bytes).map_or_else(|| decode_json(bytes), Ok)
    }
}

impl Wire for Signal {
    const NAME: &'static str = "signal";
}

impl Wire for Incident {
    const NAME: &'static str = "incident";
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("this {name} has format version {found}, and this build reads up to {known}; upgrade keelwatch")]
    Newer { name: &'static str, found: u32, known: u32 },
    #[error("not a valid {name}: {reason}")]
    Malformed { name: &'static str, reason: serde_json::Error },
}

impl DecodeError {
    fn malformed<T: Wire>(reason: serde_json::Error) -> Self {
        Self::Malformed { name: T::NAME, reason }
    }
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

/// One line of JSON, without a newline. Only a log batch has more: its lines follow.
pub fn encode<T: Wire>(value: &T) -> Vec<u8> {
    value.write()
}

/// The most characters in a text and items in a list or map, tried in turn. The last are above the length of
/// any Kubernetes name and the number of fields of any type, so what a record is about is never cut.
const CUTS: [(usize, usize); 4] = [(65_536, 4096), (8192, 1024), (2048, 256), (512, 64)];

/// Encodes `value` in at most `limit` bytes by removing the middle of its longest texts and lists.
pub fn encode_shortened<T: Wire>(value: &T, limit: usize) -> Option<Vec<u8>> {
    let whole = serde_json::to_value(value).ok()?;
    CUTS.into_iter().find_map(|(characters, items)| {
        let mut json = whole.clone();
        shorten(&mut json, characters, items);
        Some(encode(&serde_json::from_value::<T>(json).ok()?)).filter(|bytes| bytes.len() <= limit)
    })
}

fn shorten(json: &mut Value, characters: usize, items: usize) {
    match json {
        Value::String(text) => *text = cut_middle(text, characters).into_owned(),
        Value::Array(list) => {
            if list.len() > items {
                list.drain(items / 2..list.len() - items / 2);
            }
            list.iter_mut().for_each(|item| shorten(item, characters, items));
        }
        Value::Object(map) => {
            *map = std::mem::take(map).into_iter().take(items).collect();
            map.values_mut().for_each(|item| shorten(item, characters, items));
        }
        _ => {}
    }
}

pub fn decode<T: Wire>(bytes: &[u8]) -> Result<T, DecodeError> {
    T::read(bytes)
}

/// Saves the pass that looks for the version, if that leads and the rest cannot state another.
fn decode_at_once<T: Wire>(bytes: &[u8]) -> Option<T> {
    let text = str::from_utf8(bytes).ok()?;
    let (version, rest) = text.strip_prefix(r#"{"version":"#)?.split_once(',')?;
    let is_known = version.parse::<u32>().ok()? <= T::VERSION;
    if is_known && !rest.contains(r#""version""#) && !rest.contains(r"\u") {
        serde_json::from_str(text).ok()
    } else {
        None
    }
}

fn decode_json<T: Wire>(bytes: &[u8]) -> Result<T, DecodeError> {
    check_version::<T>(bytes)?;
    serde_json::from_slice(bytes).map_err(DecodeError::malformed::<T>)
}

/// The version of the object that `bytes` begin with, unless it is newer than this build.
fn check_version<T: Wire>(bytes: &[u8]) -> Result<u32, DecodeError> {
    // Or serde would read `[2]` as a record of version 2, which stops its reader.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(DecodeError::malformed::<T>(serde_json::Error::custom("expected a JSON object")));
    }
    let header = Header::deserialize(&mut serde_json::Deserializer::from_slice(bytes));
    match header.map_err(DecodeError::malformed::<T>)?.version {
        found if found > T::VERSION => Err(DecodeError::Newer { name: T::NAME, found, known: T::VERSION }),
        version => Ok(version),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, LogBatch, LogLine, LogOrigin, Timestamp};

    const HEARTBEAT: &str = r#"{"version":1,"cluster":"eu","at":"2026-03-01T14:02:11Z","body":"heartbeat"}"#;

    #[test]
    fn the_version_comes_first_and_the_value_comes_back() {
        let signal: Signal = decode(HEARTBEAT.as_bytes()).unwrap();
        assert_eq!(signal.body, Body::Heartbeat);
        assert_eq!(encode(&signal), HEARTBEAT.as_bytes());
    }

    #[test]
    fn reading_at_once_agrees_with_looking_for_the_version_first() {
        const PIECES: [&str; 10] =
            [r#""version":2,"#, r#""\u0076ersion":2,"#, r#""x":[1],"#, "0", "2", "+", "-", " ", ".0", "}"];
        let (mut rng, mut at_once) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut record = HEARTBEAT.to_owned();
            for _ in 0..rng.u8(1..3) {
                record.insert_str(rng.usize(..=record.len()), PIECES[rng.usize(..PIECES.len())]);
            }
            if let Some(signal) = decode_at_once::<Signal>(record.as_bytes()) {
                assert_eq!(decode_json(record.as_bytes()).ok(), Some(signal), "{record}");
                at_once += 1;
            }
        }
        assert!(at_once > 500, "{at_once}");
    }

    #[test]
    fn an_added_field_is_ignored() {
        assert!(decode::<Signal>(HEARTBEAT.replace(r#""at""#, r#""later":[1],"at""#).as_bytes()).is_ok());
    }

    #[test]
    fn a_newer_version_is_refused_by_name() {
        let error = decode::<Signal>(br#"{"version":2,"shape":"unknown"}"#).unwrap_err();
        assert!(error.to_string().starts_with("this signal has format version 2"), "{error}");
    }

    #[test]
    fn a_record_without_a_version_is_malformed() {
        let deep = format!(r#"{{"version":1,"body":{}"#, "[".repeat(100_000));
        for record in ["{}", "", "[2]", "2", r#"{"version":"2"}"#, &deep] {
            assert!(matches!(decode::<Signal>(record.as_bytes()), Err(DecodeError::Malformed { .. })));
        }
    }

    #[test]
    fn shortening_keeps_names_and_both_ends_of_texts_and_lists() {
        let origin = LogOrigin::Journal { node: "n".repeat(253), unit: "kubelet.service".into() };
        let line = |n| LogLine { at: Timestamp::UNIX_EPOCH, text: format!("{n}{}{n}", "é".repeat(3000)) };
        let batch = LogBatch { cluster: "eu".into(), origin, lines: (0..300).map(line).collect() };
        let bytes = encode_shortened(&batch, 100_000).unwrap();
        assert!(bytes.len() <= 100_000 && bytes.starts_with(br#"{"version":2,"#));
        let LogBatch { origin, lines, .. } = decode(&bytes).unwrap();
        assert_eq!(origin, batch.origin);
        let lines = lines.to_vec();
        let (first, last) = (&lines[0].text, &lines[lines.len() - 1].text);
        assert!(first.starts_with("0é") && last.ends_with("é299") && last.contains(" … "), "{last}");
        assert_eq!(encode_shortened(&batch, 100), None);
    }
}
