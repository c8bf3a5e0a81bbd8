//! Text helpers that every stage must agree on.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};

const GAP: &str = " … ";

/// Shortens `text` to `limit` characters by removing its middle: errors put the subject first and the
/// reason last.
pub fn cut_middle(text: &str, limit: usize) -> Cow<'_, str> {
    let length = text.chars().count();
    if length <= limit {
        return Cow::Borrowed(text);
    }
    let Some(kept) = limit.checked_sub(GAP.chars().count()) else {
        return Cow::Owned(text.chars().take(limit).collect());
    };
    let tail = kept / 2;
    let head = text.chars().take(kept - tail);
    Cow::Owned(head.chain(GAP.chars()).chain(text.chars().skip(length - tail)).collect())
}

/// Sixteen hex digits that are the same for the same parts in every build and on every platform.
pub fn digest(parts: &[&str]) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    hash.finalize().iter().take(8).fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// A length of time as a person would say it: `45 s`, `6 min`, `3 h`, `216 days`.
pub fn age(seconds: i64) -> String {
    match seconds.max(0) {
        seconds @ ..=119 => format!("{seconds} s"),
        seconds @ ..=7199 => format!("{} min", seconds / 60),
        seconds @ ..=172_799 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// Labels as kubectl takes them: `a=b,c=d`.
pub fn selector<'a>(labels: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    labels.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")
}

/// An error with its causes, each said once. That is where "connection refused" and the like are found.
pub fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source()).map(ToString::to_string);
    causes.fold(
        error.to_string(),
        |text, cause| if text.contains(&cause) { text } else { format!("{text}: {cause}") },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_keeps_both_ends_and_counts_characters() {
        assert_eq!(cut_middle("short", 5), "short");
        assert_eq!(cut_middle("äbcdefghijklmnö", 9), "äbc … mnö");
        assert_eq!(cut_middle("abcdef", 2), "ab");
    }

    #[test]
    fn a_digest_tells_where_one_part_ends() {
        assert_ne!(digest(&["ab", "c"]), digest(&["a", "bc"]));
        // The first eight bytes of SHA-256 over no input.
        assert_eq!(digest(&[]), "e3b0c44298fc1c14");
    }

    #[test]
    fn ages_use_the_largest_unit_that_keeps_some_precision() {
        let said = [-5, 119, 360, 7200, 216 * 86_400].map(age);
        assert_eq!(said, ["0 s", "119 s", "6 min", "2 h", "216 days"]);
    }
}
