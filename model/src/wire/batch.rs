//! A log batch's form: one line of JSON, and then the lines as they are. Logs are nearly all the volume, and
//! escaping them costs more than scanning them.

use std::borrow::Cow;

use serde::de::Error as _;
use serde::{Deserialize, Serialize};

use super::{DecodeError, Wire, check_version, decode_json};
use crate::{Lines, LogBatch, LogOrigin, Timestamp};

/// The lists have an item for each line.
#[derive(Serialize, Deserialize)]
struct Head<'a> {
    version: u32,
    cluster: Cow<'a, str>,
    origin: Cow<'a, LogOrigin>,
    seconds: Vec<i64>,
    nanoseconds: Vec<i32>,
    lengths: Vec<usize>,
}

impl Wire for LogBatch {
    const NAME: &'static str = "log batch";
    /// Version 1 is the batch as plain JSON.
    const VERSION: u32 = 2;

    fn write(&self) -> Vec<u8> {
        let (text, marks) = self.lines.parts();
        let head = Head {
            version: Self::VERSION,
            cluster: Cow::Borrowed(&self.cluster),
            origin: Cow::Borrowed(&self.origin),
            seconds: marks.iter().map(|(at, _)| at.as_second()).collect(),
            nanoseconds: marks.iter().map(|(at, _)| at.subsec_nanosecond()).collect(),
            lengths: marks.iter().map(|(_, length)| *length).collect(),
        };
        let mut bytes = Vec::with_capacity(512 + 28 * marks.len() + text.len());
        serde_json::to_writer(&mut bytes, &head).expect("names and numbers serialise as JSON");
        bytes.push(b'\n');
        bytes.extend_from_slice(text.as_bytes());
        bytes
    }

    fn read(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut heads = serde_json::Deserializer::from_slice(bytes).into_iter::<Head<'_>>();
        let is_object = bytes.trim_ascii_start().starts_with(b"{");
        let outcome = match heads.next() {
            Some(Ok(head)) if is_object && head.version == Self::VERSION => {
                head.with_text(&bytes[heads.byte_offset()..])
            }
            Some(Err(error)) if check_version::<Self>(bytes)? == Self::VERSION => Err(error),
            _ => return decode_json(bytes),
        };
        outcome.map_err(DecodeError::malformed::<Self>)
    }
}

impl Head<'_> {
    fn with_text(self, rest: &[u8]) -> serde_json::Result<LogBatch> {
        let refusal = |what| serde_json::Error::custom(format_args!("its lines {what}"));
        let Self { cluster, origin, seconds, nanoseconds, lengths, .. } = self;
        if seconds.len() != lengths.len() || nanoseconds.len() != lengths.len() {
            return Err(refusal("do not each have one time and one length"));
        }
        let mut marks = Vec::with_capacity(lengths.len());
        for ((second, nanosecond), length) in seconds.into_iter().zip(nanoseconds).zip(lengths) {
            let at = Timestamp::new(second, nanosecond).map_err(|_| refusal("have a time out of range"))?;
            marks.push((at, length));
        }
        let text = str::from_utf8(rest).map_err(|_| refusal("are not UTF-8"))?;
        let lines = text.strip_prefix('\n').and_then(|text| Lines::from_parts(text, marks));
        let lines = lines.ok_or_else(|| refusal("do not have the lengths that it states"))?;
        Ok(LogBatch { cluster: cluster.into_owned(), origin: origin.into_owned(), lines })
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::LogLine;
    use crate::wire::{decode, encode};

    fn batch(lines: Lines) -> LogBatch {
        let origin = LogOrigin::Journal { node: "n\n1".into(), unit: "kubelet.service".into() };
        LogBatch { cluster: "eu".into(), origin, lines }
    }

    fn any_line(rng: &mut Rng) -> LogLine {
        let [least, most] = [Timestamp::MIN, Timestamp::MAX].map(Timestamp::as_nanosecond);
        let at = [least, most, -1, rng.i128(least..most)][rng.usize(..4)];
        let text =
            (0..rng.u8(..6)).map(|_| ["a", "é", "\n", "\"", "\0", "}", "\r"][rng.usize(..7)]).collect();
        LogLine { at: Timestamp::from_nanosecond(at).unwrap(), text }
    }

    #[test]
    fn any_lines_come_back_as_from_plain_json_and_no_part_of_a_record_passes_for_one() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..500 {
            let lines: Vec<_> = (0..rng.u8(..5)).map(|_| any_line(&mut rng)).collect();
            let mut whole = batch(lines.clone().into());
            let bytes = encode(&whole);
            let plain =
                serde_json::json!({"version": 1, "cluster": "eu", "origin": whole.origin, "lines": lines});
            for form in [&bytes, format!("{plain:#}\n").as_bytes()] {
                assert_eq!(decode::<LogBatch>(form).unwrap(), whole);
            }
            let cut = decode::<LogBatch>(&bytes[..rng.usize(..bytes.len())]);
            assert!(matches!(cut, Err(DecodeError::Malformed { .. })), "{cut:?}");
            let middle = rng.usize(..=lines.len());
            assert_eq!(whole.lines.split_off(middle).to_vec(), lines[middle..]);
            assert_eq!(whole.lines.to_vec(), lines[..middle]);
        }
    }

    #[test]
    fn a_damaged_record_is_refused_with_the_reason() {
        let good = encode(&batch(vec![LogLine { at: Timestamp::UNIX_EPOCH, text: "é!".into() }].into()));
        let good = String::from_utf8(good).unwrap();
        let refusal = |bytes: &[u8]| decode::<LogBatch>(bytes).unwrap_err().to_string();
        for (from, to, reason) in [
            ("[3]", "[1]", "the lengths that it states"),
            ("[3]", "[18446744073709551615]", "the lengths that it states"),
            ("!\n", "!\nmore\n", "the lengths that it states"),
            ("[3]", "[3,0]", "one time and one length"),
            (r#""seconds":[0]"#, r#""seconds":[999999999999]"#, "out of range"),
            ("lengths", "sizes", "missing field `lengths`"),
            (":2,", ":3,", "has format version 3"),
            (r#":2,"cluster":"eu""#, ":3", "has format version 3"),
        ] {
            let message = refusal(good.replacen(from, to, 1).as_bytes());
            assert!(message.contains(reason), "{to}: {message}");
        }
        assert!(refusal(&[good.as_bytes(), b"\xff"].concat()).contains("not UTF-8"));
        assert!(refusal(b"[2]").contains("expected a JSON object"));
    }
}
