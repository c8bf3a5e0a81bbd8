//! Making the state file, and keeping it to one process's stages.

use std::fs::{self, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use super::schema::LEFT_ALONE;

/// The size of SQLite's pages, which we never change.
const PAGE: u64 = 4096;

/// Refuses a file that has been cut short in a way that SQLite would not notice, or would write over.
pub fn check_length(path: &Path) -> Result<(), String> {
    let length = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len());
    let mut log = fs::canonicalize(path).unwrap_or_else(|_| path.into()).into_os_string();
    log.push("-wal");
    let has_log = length(log.as_ref()).is_some_and(|length| length > 0);
    match length(path) {
        None | Some(0) if has_log => {
            Err(format!("it is empty or missing, but its -wal file holds commits; {LEFT_ALONE}"))
        }
        // A crash can leave half a page at the end, but then the log holds the whole.
        Some(length) if length % PAGE != 0 && (!has_log || length < PAGE) => {
            Err(format!("at {length} bytes it is cut short, or not a state file; {LEFT_ALONE}"))
        }
        _ => Ok(()),
    }
}

/// Makes the file if it is missing, for its owner only: it quotes the cluster's logs.
pub fn create(path: &Path) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
        Ok(_) => {
            tracing::info!("created the state file {}", path.display());
            // A new folder outlives a power cut only once its parent is synced. Not all can be opened.
            for folder in fs::canonicalize(path)?.ancestors().skip(1) {
                let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
            }
            Ok(())
        }
    }
}

/// Locks a file beside the database. SQLite's own lock would also keep out those who only leave a command.
pub fn lock(path: &Path) -> Result<fs::File, String> {
    let failed =
        |error| format!("cannot lock it: {error}; check that its folder can be written and has room");
    let mut name = fs::canonicalize(path).map_err(failed)?.into_os_string();
    name.push("-lock");
    let file = fs::File::options().append(true).create(true).open(name).map_err(failed)?;
    // Long enough for a predecessor that is just exiting.
    for _ in 0..20 {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(50)),
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
    }
    Err("another process has it open; give each its own bus.state_file".into())
}
