//! How far each log has been read and accepted, and the file that keeps it. It holds no text of any log.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use keelwatch_model::Timestamp;
use keelwatch_model::wire::{self, Wire};
use serde::{Deserialize, Serialize};

use super::segment::Mark;
use super::{Error, Trouble, parse};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// A log that is not listed had no lines before this.
    pub(super) at: Timestamp,
    /// By their path below the kubelet's log folder.
    pub(super) containers: BTreeMap<String, Position>,
    pub(super) files: BTreeMap<String, Position>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) journal: Option<Cursor>,
}

impl Wire for Checkpoint {
    const NAME: &'static str = "node agent checkpoint";
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    /// The last place at which no line was half read.
    pub mark: Mark,
    /// Lines that end within so many bytes after the mark have been sent.
    pub sent: u64,
    /// The time of the last line.
    pub last: Option<Timestamp>,
    /// While the history that was there at the first start is being passed over: where it ends.
    pub since: Option<Timestamp>,
    /// The last line was part of a private key.
    pub in_key: bool,
    /// More was there to be read.
    pub behind: bool,
}

/// The journal's last entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub cursor: String,
    pub at: Timestamp,
}

pub(super) struct Store {
    path: PathBuf,
    saved: Option<Checkpoint>,
    trouble: Trouble,
    _lock: Option<File>,
}

impl Store {
    /// A disk that cannot be written is no reason to refuse: that is when the node's logs are wanted most.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        let lock = fs::create_dir_all(folder(&path))
            .and_then(|()| File::create(path.with_added_extension("lock")))
            .ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::InUse { path });
        }
        let saved = match fs::read(&path).map(|bytes| parse::checkpoint(&bytes)) {
            Ok(Ok(checkpoint)) => Some(checkpoint),
            Ok(Err(reason)) => return Err(Error::Unusable { path, reason }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(reason) => return Err(Error::Unreadable { path, reason }),
        };
        Ok(Self { path, saved, trouble: Trouble::default(), _lock: lock })
    }

    pub fn saved(&self) -> Option<&Checkpoint> {
        self.saved.as_ref()
    }

    pub fn save(&mut self, checkpoint: Checkpoint) {
        let unchanged = |old: &Checkpoint| {
            (&old.containers, &old.files, &old.journal)
                == (&checkpoint.containers, &checkpoint.files, &checkpoint.journal)
        };
        if self.saved.as_ref().is_some_and(unchanged) {
            return;
        }
        let path = self.path.display();
        match replace(&self.path, &wire::encode(&checkpoint)) {
            Ok(()) => {
                self.saved = Some(checkpoint);
                if self.trouble.clear() {
                    tracing::info!("{path} can be written again");
                }
            }
            Err(error) => self.trouble.warn(format!(
                "cannot write the checkpoint file {path}: {error}; reading goes on, and a restart will send \
                 again what was read since it was last written"
            )),
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_added_extension("new");
    fs::create_dir_all(folder(path))?;
    let mut file = File::create(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(&draft, path)?;
    File::open(folder(path))?.sync_all()
}

pub(super) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
