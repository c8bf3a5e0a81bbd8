//! Reading JSON that `serde_json` refuses over a detail, so that one odd value does not cost a whole record, or
//! a whole page of a listing.

use serde::de::DeserializeOwned;

/// Below `serde_json`'s limit of 128, and several times that of any real object.
const DEEPEST: usize = 100;

/// What is nested too deeply becomes `null`, half a surrogate pair becomes U+FFFD, and a control character in a
/// string is taken as it is. An error is about the text as it was given.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|error| serde_json::from_slice(&mended(text)).map_err(|_| error))
}

fn mended(text: &str) -> Vec<u8> {
    let (mut rest, mut mended) = (text.as_bytes(), Vec::with_capacity(text.len()));
    let (mut depth, mut in_string) = (0_usize, false);
    while let Some(&byte) = rest.first() {
        let was_kept = depth <= DEEPEST;
        let (length, replacement) = match byte {
            b'\\' if in_string => match (code_unit(rest), rest.get(6..).and_then(code_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
                (Some(0xd800..0xe000), _) => (6, Some("\\ufffd".to_owned())),
                _ => (rest.len().min(2), None),
            },
            ..0x20 if in_string => (1, Some(format!("\\u{byte:04x}"))),
            b'"' => {
                in_string = !in_string;
                (1, None)
            }
            b'[' | b'{' if !in_string => {
                depth += 1;
                (1, (depth == DEEPEST + 1).then(|| "null".to_owned()))
            }
            b']' | b'}' if !in_string => {
                depth = depth.saturating_sub(1);
                (1, None)
            }
            _ => (1, None),
        };
        if was_kept {
            mended.extend_from_slice(replacement.as_ref().map_or(&rest[..length], String::as_bytes));
        }
        rest = &rest[length..];
    }
    mended
}

/// The value of the `\uXXXX` that `bytes` begins with.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    u16::from_str_radix(str::from_utf8(bytes.strip_prefix(b"\\u")?.get(..4)?).ok()?, 16).ok()
}
