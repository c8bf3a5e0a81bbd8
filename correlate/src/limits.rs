//! How large each table may grow. The sizes are above what a cluster of 5,000 nodes needs.

pub(crate) const OBJECTS: usize = 1_000_000;
pub(crate) const FACTS: usize = 200_000;
pub(crate) const WINDOWS: usize = 100_000;
/// Occurrences that one window remembers.
pub(crate) const MARKS: usize = 4096;
pub(crate) const LAST_WORDS: usize = 50_000;
/// Observations about a UID that no object has yet.
pub(crate) const PARKED: usize = 1000;
/// Signals that wait for the time to be known.
pub(crate) const UNDATED: usize = 200_000;
pub(crate) const AGENTS: usize = 50_000;
pub(crate) const INCIDENTS: usize = 10_000;
/// Affected objects that one incident follows.
pub(crate) const SUBJECTS: usize = 2000;
/// Affected objects that one announcement lists.
pub(crate) const LISTED: usize = 100;
pub(crate) const RULES: usize = 10_000;
/// With more failing pods than this, only `STAND_INS` of the replicas that fail alike are followed.
pub(crate) const STORM: usize = 1000;
pub(crate) const STAND_INS: usize = 3;
