//! Private keys that are printed over several log lines.

use std::ops::Range;

/// Whether a log's last line was part of a private key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyBlock {
    #[default]
    Outside,
    /// Holds how many more lines may be something else: headers, or the other stream's output.
    Inside(u8),
}

const PATIENCE: u8 = 5;

impl KeyBlock {
    /// Just after a line of a key.
    pub(crate) const ENTERED: Self = Self::Inside(PATIENCE);

    /// The key material in the log's next line.
    pub(crate) fn advance(&mut self, line: &str) -> Vec<Range<usize>> {
        if line.contains("PRIVATE KEY") && line.contains("-----") {
            let open = line.rfind("-----BEGIN ") > line.rfind("-----END ");
            *self = if open { Self::Inside(PATIENCE) } else { Self::Outside };
            return Vec::new();
        }
        let bare = line.trim();
        // A tail or a resumed stream can begin in the middle of a key, so a full PEM line needs no header.
        if matches!(bare.len(), 64 | 70) && bare.bytes().all(is_base64) && is_jumbled(bare) {
            *self = Self::Inside(PATIENCE);
        }
        let Self::Inside(patience) = *self else { return Vec::new() };
        let mut spans = Vec::new();
        let mut start = 0;
        for run in line.as_bytes().split(|byte| !is_base64(*byte)) {
            let span = start..start + run.len();
            start = span.end + 1;
            let Some(run) = line.get(span.clone()) else { continue };
            let ends_line = span.end == line.trim_end().len();
            let last_of_key = ends_line && run.len() % 4 == 0 && (run == bare || run.ends_with('='));
            if (run.len() >= 16 && is_jumbled(run)) || (last_of_key && !run.is_empty()) {
                spans.push(span);
            }
        }
        *self = match patience.checked_sub(1) {
            _ if line.contains("-----END ") => Self::Outside,
            _ if !spans.is_empty() => Self::Inside(PATIENCE),
            Some(left) => Self::Inside(left),
            None => Self::Outside,
        };
        spans
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// Base64 is two fifths capitals; paths, hex digests and class names are far less.
fn is_jumbled(run: &str) -> bool {
    run.bytes().filter(u8::is_ascii_uppercase).count() * 5 >= run.len()
        && run.bytes().any(|byte| byte.is_ascii_lowercase())
}
