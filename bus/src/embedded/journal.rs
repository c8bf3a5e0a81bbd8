//! Reading back what a state file kept with `bus.journal`.

use std::path::Path;

use super::store::Store;
use crate::Error;

/// What the correlator took and gave, in the order of its commits and in the form of Kafka's topics.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Journal {
    /// Ticks included.
    pub signals: Vec<Vec<u8>>,
    pub incidents: Vec<Vec<u8>>,
}

impl Journal {
    /// Reads the journal as of one commit, whether or not a process is running on the file. It blocks.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Store::visit(path)?.journal()
    }
}
