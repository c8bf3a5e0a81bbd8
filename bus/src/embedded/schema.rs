//! The form of the SQLite file, and telling a sound one from one that must be left alone.

use std::time::Duration;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE as LEAVE_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

/// "keel", which tells our files from other programs' databases.
const APPLICATION: i32 = 0x6b65_656c;
const VERSION: i32 = 1;
const FIRST_TABLES: &str = "
    CREATE TABLE state (stage TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (stage, key));
    CREATE TABLE incidents (sequence INTEGER PRIMARY KEY, record BLOB NOT NULL);";

/// Made whenever they are missing. A command's number is never used twice, so that new rows can be told by it.
const LATER_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS commands (sequence INTEGER PRIMARY KEY AUTOINCREMENT, record BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS checkpoints (key TEXT PRIMARY KEY, value BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS dead_letters (topic TEXT NOT NULL, reason TEXT NOT NULL, record BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS journal (sequence INTEGER PRIMARY KEY, topic TEXT NOT NULL, record BLOB NOT NULL);";

pub const LEFT_ALONE: &str =
    "it was left as it is; restore it, or move it away with its -wal file to start afresh";

/// Why a file cannot be used, and what to do.
pub struct Refusal(pub String);

impl From<rusqlite::Error> for Refusal {
    fn from(error: rusqlite::Error) -> Self {
        let advice = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => "another process keeps it locked",
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => LEFT_ALONE,
            Some(ErrorCode::DiskFull) => "free some space; all that was committed is safe",
            // A disk with no room for the -shm file, or a quota, is reported this way.
            Some(ErrorCode::SystemIoFailure) => "its disk is full or failing; check the free space",
            _ => "check that it is a file, that it and its folder can be written, and that the disk has room",
        };
        Self(format!("{error}; {advice}"))
    }
}

/// Makes the connection ready for use. Only a file that is empty, or ours and sound, is changed.
/// Unless `thorough`, damage is noticed only where it is met.
pub fn prepare(connection: &mut Connection, thorough: bool) -> Result<(), Refusal> {
    // Or closing would fold the write-ahead log into a file that we refuse.
    connection.set_db_config(LEAVE_ON_CLOSE, true)?;
    // Others write for the length of one commit, but a busy disk can stretch that.
    connection.busy_timeout(Duration::from_secs(30))?;
    connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
    match identify(connection)? {
        (APPLICATION, VERSION) => {}
        (APPLICATION, found) => {
            return Err(Refusal(format!(
                "it has format version {found}, and this build reads up to {VERSION}; upgrade keelwatch"
            )));
        }
        _ => {
            return Err(Refusal("it is another program's database; set bus.state_file to a new path".into()));
        }
    }
    if thorough {
        let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            let damage = verdict.lines().last().unwrap_or_default();
            return Err(Refusal(format!("it is corrupt ({damage}); {LEFT_ALONE}")));
        }
    }
    // One sync for each commit, where the rollback journal needs several.
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.execute_batch(LATER_TABLES)?;
    connection.set_db_config(LEAVE_ON_CLOSE, false)?;
    Ok(())
}

/// Returns the file's application and version, after making a blank one ours.
fn identify(connection: &mut Connection) -> rusqlite::Result<(i32, i32)> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let number = |query| transaction.query_row(query, [], |row| row.get::<_, i32>(0));
    let found = (number("PRAGMA application_id")?, number("PRAGMA user_version")?);
    if found != (0, 0) || number("SELECT count(*) FROM sqlite_schema")? > 0 {
        return Ok(found);
    }
    transaction.execute_batch(FIRST_TABLES)?;
    transaction.pragma_update(None, "application_id", APPLICATION)?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.commit()?;
    Ok((APPLICATION, VERSION))
}
