//! The SQLite file: each stage's state, and the incidents and commands that the notifier has yet to take.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row, TransactionBehavior};

use super::schema::{self, Refusal};
use super::{Journal, file};
use crate::Error;
use crate::backend::{Commit, Stage, Topic};
use crate::dead_letter::DeadLetter;

/// The input that a commit moves past.
#[derive(Default)]
pub struct Taken {
    /// How many of the oldest to remove.
    pub incidents: usize,
    pub commands: usize,
    /// The signals, if a journal is kept.
    pub journal: Option<Vec<Arc<[u8]>>>,
}

pub struct Store {
    connection: Connection,
    name: String,
    /// The sequence number of the last command that `new_commands` has returned.
    last_command: i64,
    _lock: Option<fs::File>,
}

impl Store {
    /// Opens `path`, or a database in memory, and keeps other processes' stages out until it is dropped.
    pub fn open(path: Option<&Path>) -> Result<Self, Error> {
        let Some(path) = path else { return Self::check(Connection::open_in_memory(), "in memory", None) };
        let failed = |reason| Error::StateFile { path: path.display().to_string(), reason };
        file::check_length(path).map_err(failed)?;
        file::create(path).map_err(|error| failed(format!("{error}; check bus.state_file")))?;
        Self::connect(path, Some(file::lock(path).map_err(failed)?))
    }

    /// Opens a file that exists, beside any process that runs stages on it.
    pub fn visit(path: &Path) -> Result<Self, Error> {
        let failed = |reason| Error::StateFile { path: path.display().to_string(), reason };
        fs::metadata(path)
            .map_err(|error| failed(format!("{error}; `keelwatch run` makes it, so check bus.state_file")))?;
        file::check_length(path).map_err(failed)?;
        Self::connect(path, None)
    }

    fn connect(path: &Path, lock: Option<fs::File>) -> Result<Self, Error> {
        // From "./", so that SQLite reads no name as a URI or as ":memory:".
        let opened =
            Connection::open_with_flags(Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_WRITE);
        Self::check(opened, &path.display().to_string(), lock)
    }

    fn check(
        opened: rusqlite::Result<Connection>,
        name: &str,
        lock: Option<fs::File>,
    ) -> Result<Self, Error> {
        let failed = |Refusal(reason)| Error::StateFile { path: name.into(), reason };
        let mut connection = opened.map_err(|error| failed(error.into()))?;
        schema::prepare(&mut connection, lock.is_some()).map_err(failed)?;
        Ok(Self { connection, name: name.into(), last_command: 0, _lock: lock })
    }

    pub fn state<All: FromIterator<(String, Vec<u8>)>>(&self, stage: Stage) -> Result<All, Error> {
        self.rows("SELECT key, value FROM state WHERE stage = ?", [stage.name()], |row| row.try_into())
    }

    /// Oldest first.
    pub fn incidents(&self) -> Result<Vec<Vec<u8>>, Error> {
        self.rows("SELECT record FROM incidents ORDER BY sequence", [], |row| row.get(0))
    }

    pub fn journal(&self) -> Result<Journal, Error> {
        let rows: Vec<(String, Vec<u8>)> =
            self.rows("SELECT topic, record FROM journal ORDER BY sequence", [], |row| row.try_into())?;
        let mut journal = Journal::default();
        for (topic, record) in rows {
            let is_signal = topic == Topic::Signals.name();
            if is_signal { &mut journal.signals } else { &mut journal.incidents }.push(record);
        }
        Ok(journal)
    }

    pub fn checkpoint(&self, key: &str) -> Result<Option<Vec<u8>>, Error> {
        let found =
            self.connection.query_row("SELECT value FROM checkpoints WHERE key = ?", [key], |row| row.get(0));
        found.optional().map_err(|error| self.failed(error))
    }

    pub fn set_checkpoint(&self, key: &str, value: &[u8]) -> Result<(), Error> {
        let set = self.connection.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", (key, value));
        set.map(drop).map_err(|error| self.failed(error))
    }

    pub fn set_aside(&self, letter: &DeadLetter) -> Result<(), Error> {
        set_aside(&self.connection, letter).map_err(|error| self.failed(error))
    }

    pub fn add_command(&self, record: &[u8]) -> Result<(), Error> {
        let added = self.connection.execute("INSERT INTO commands (record) VALUES (?)", [record]);
        added.map(drop).map_err(|error| self.failed(error))
    }

    /// The commands that no earlier call has returned, whichever process left them. Oldest first.
    pub fn new_commands(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let query = "SELECT sequence, record FROM commands WHERE sequence > ? ORDER BY sequence";
        let rows: Vec<(i64, Vec<u8>)> = self.rows(query, [self.last_command], |row| row.try_into())?;
        self.last_command = rows.last().map_or(self.last_command, |row| row.0);
        Ok(rows.into_iter().map(|row| row.1).collect())
    }

    /// Applies `commit` and removes what was `taken`, or does neither.
    pub fn commit(&mut self, stage: Stage, commit: &Commit, taken: &Taken) -> Result<(), Error> {
        write(&mut self.connection, stage, commit, taken).map_err(|error| self.failed(error))
    }

    fn rows<T, All: FromIterator<T>>(
        &self,
        query: &str,
        parameters: impl Params,
        read: fn(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<All, Error> {
        let query = self.connection.prepare(query);
        query
            .and_then(|mut query| query.query_map(parameters, read)?.collect())
            .map_err(|error| self.failed(error))
    }

    fn failed(&self, error: rusqlite::Error) -> Error {
        Error::StateFile { path: self.name.clone(), reason: Refusal::from(error).0 }
    }
}

fn write(connection: &mut Connection, stage: Stage, commit: &Commit, taken: &Taken) -> rusqlite::Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    {
        let mut put = transaction.prepare("INSERT OR REPLACE INTO state VALUES (?, ?, ?)")?;
        let mut remove = transaction.prepare("DELETE FROM state WHERE stage = ? AND key = ?")?;
        for change in &commit.changes {
            match &change.value {
                Some(value) => put.execute((stage.name(), &change.key, value))?,
                None => remove.execute((stage.name(), &change.key))?,
            };
        }
    }
    for incident in &commit.incidents {
        transaction.execute("INSERT INTO incidents (record) VALUES (?)", [&incident.payload])?;
    }
    for letter in &commit.dead_letters {
        set_aside(&transaction, letter)?;
    }
    if let Some(signals) = &taken.journal {
        let mut note = transaction.prepare("INSERT INTO journal (topic, record) VALUES (?, ?)")?;
        let incidents = commit.incidents.iter().map(|incident| (Topic::Incidents, &*incident.payload));
        for (topic, record) in signals.iter().map(|signal| (Topic::Signals, &**signal)).chain(incidents) {
            note.execute((topic.name(), record))?;
        }
    }
    for (table, count) in [("incidents", taken.incidents), ("commands", taken.commands)] {
        let oldest = format!("SELECT sequence FROM {table} ORDER BY sequence LIMIT ?");
        transaction.execute(&format!("DELETE FROM {table} WHERE sequence IN ({oldest})"), [count as i64])?;
    }
    transaction.commit()
}

fn set_aside(connection: &Connection, letter: &DeadLetter) -> rusqlite::Result<()> {
    let row = (&letter.topic, &letter.reason, &*letter.payload);
    connection.execute("INSERT INTO dead_letters VALUES (?, ?, ?)", row).map(drop)
}

#[cfg(test)]
mod tests {
    use keelwatch_model::StateChange;

    use super::*;

    fn put(store: &mut Store, key: &str, size: usize) -> Result<(), Error> {
        let changes = vec![StateChange { key: key.into(), value: Some(vec![b'x'; size]) }];
        store.commit(Stage::Correlator, &Commit { changes, ..Commit::default() }, &Taken::default())
    }

    #[test]
    fn every_commit_is_synced_to_a_write_ahead_log() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(Some(&folder.path().join("state.db"))).unwrap();
        let query = "SELECT journal_mode, synchronous FROM pragma_journal_mode, pragma_synchronous";
        let found: (String, i32) = store.connection.query_row(query, [], |row| row.try_into()).unwrap();
        // Below 2 (FULL), a power cut can undo commits whose messages have been sent.
        assert_eq!(found, ("wal".into(), 3));
    }

    #[test]
    fn a_full_disk_is_named_and_keeps_every_earlier_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.db");
        let mut store = Store::open(Some(&path)).unwrap();
        store.connection.pragma_update(None, "max_page_count", 32).unwrap();
        put(&mut store, "kept", 1000).unwrap();
        let message = put(&mut store, "kept", 1 << 20).unwrap_err().to_string();
        assert!(message.contains("state.db: database or disk is full; free some space"), "{message}");
        drop(store);

        let mut store = Store::open(Some(&path)).unwrap();
        assert_eq!(store.state::<crate::backend::Entries>(Stage::Correlator).unwrap()["kept"].len(), 1000);
        put(&mut store, "kept", 1 << 20).unwrap();
    }
}
