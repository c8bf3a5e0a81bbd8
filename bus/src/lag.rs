//! How far the stages of this process are behind their input.

/// Of one partition that this process reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lag {
    /// `logs`, `signals`, `incidents` or `commands`, with no prefix.
    pub topic: &'static str,
    pub partition: i32,
    pub records: u64,
}
