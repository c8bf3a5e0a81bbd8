//! From bytes to text, whichever way it was saved.

use std::borrow::Cow;

/// How many bytes are looked at to tell the encoding.
const SAMPLE: usize = 8192;

/// `None` for what is no text in any encoding.
pub(crate) fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let sample = &bytes[..bytes.len().min(SAMPLE)];
    let zeros = |start| sample.iter().skip(start).step_by(2).filter(|byte| **byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // Without a mark, UTF-16 shows in the zero half of each ASCII character.
        _ if odd > sample.len() / 8 && even < odd / 8 => utf16(bytes, u16::from_le_bytes),
        _ if even > sample.len() / 8 && odd < even / 8 => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    (!is_binary(&text)).then_some(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Cow<'static, str> {
    let units = bytes.as_chunks().0.iter().map(|pair| unit(*pair));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Bytes that are not UTF-8 are most often Windows-1252.
fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let western = |byte: &u8| match byte {
        0x91 | 0x92 => '\'',
        0x93 | 0x94 => '"',
        0xa0..=0xfd => char::from(*byte),
        _ => char::REPLACEMENT_CHARACTER,
    };
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(western));
    }
    Cow::Owned(text)
}

/// A terminal's controls and the zeros that a crash leaves in a log are text; the other controls are not.
fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE)];
    let foreign = sample.iter().filter(|byte| matches!(byte, 1..=6 | 16..=26 | 28..=31)).count();
    foreign > 3 && foreign * 50 > sample.len()
}
