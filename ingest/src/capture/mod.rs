//! Captures: a cluster's history as JSON Lines, plain or gzip.

mod dating;
mod file;
mod format;
mod reader;
mod replay;
mod scrub;
mod writer;

use keelwatch_model::Timestamp;

pub use reader::Reader;
pub use writer::RecordError;
pub(crate) use writer::Writer;

/// Something in a capture that could not be read. The reader goes on with whatever is left.
#[derive(Debug, thiserror::Error)]
#[error("{}line {line}: {problem}", .input.as_ref().map(|name| format!("{name}: ")).unwrap_or_default())]
pub struct CaptureError {
    /// The name given to [`Reader::merge`].
    pub input: Option<String>,
    /// Counted from 1.
    pub line: u64,
    pub problem: Problem,
}

/// Never quotes the line, which has not been redacted.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("not a capture record ({0}); skipped")]
    Malformed(String),
    #[error("longer than {} MiB; skipped", file::LONGEST_LINE >> 20)]
    TooLong,
    /// The record itself comes next.
    #[error("its time, {found}, is far from that of the records around it; taken as {taken_as}")]
    Misdated { found: Timestamp, taken_as: Timestamp },
    #[error("the gzip data ends early; everything before this line was read")]
    Truncated,
    #[error("cannot be read ({0}); everything before this line was read")]
    Unreadable(std::io::Error),
    #[error("this capture has format version {0}, and this build reads up to {known}; upgrade keelwatch", known = format::VERSION)]
    Newer(u32),
}
