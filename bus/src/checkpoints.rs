//! Where a source has got to, kept for whichever process carries on.

use std::sync::Arc;

use crate::Error;
use crate::backend::Shelf;

/// Stores bytes by key, apart from any transaction. Clones share it.
///
/// Nobody is fenced and the last write wins, so a checkpoint must be safe to go back to: save it only after
/// a flush has covered what it describes.
#[derive(Clone)]
pub struct Checkpoints(pub(crate) Arc<dyn Shelf>);

impl Checkpoints {
    /// What any process last saved under `key`. Each call reads the store afresh.
    pub async fn load(&self, key: &str) -> Result<Option<Vec<u8>>, Error> {
        self.0.load(key.to_owned()).await
    }

    /// Returns once a crash can no longer lose `value`. After [`Error::TooLarge`] the old value stands, and
    /// later calls may succeed.
    pub async fn save(&self, key: &str, value: Vec<u8>) -> Result<(), Error> {
        self.0.save(key.to_owned(), value).await
    }
}
