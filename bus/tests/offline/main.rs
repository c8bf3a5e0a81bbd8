//! The tests that need no service.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

#[path = "../common/mod.rs"]
mod common;
mod embedded;
mod formats;
mod settings;
mod state_file;

use std::path::PathBuf;

use keelwatch_bus::{Bus, Error, Settings};
use rusqlite::Connection;
use tempfile::TempDir;

/// An embedded bus with a state file of its own.
struct World(TempDir);

impl World {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("new folder/state.db")
    }

    /// Runs `sql` on the state file, as another program would.
    fn database(&self, sql: &str) -> Connection {
        std::fs::create_dir_all(self.file().parent().unwrap()).unwrap();
        let connection = Connection::open(self.file()).unwrap();
        connection.execute_batch(sql).unwrap();
        connection
    }

    fn plain_settings(&self) -> Settings {
        common::settings(&format!("state_file: {:?}", self.file()))
    }

    async fn try_open(&self) -> Result<Bus, Error> {
        Bus::open(&self.plain_settings()).await
    }

    async fn open(&self) -> Bus {
        self.try_open().await.unwrap()
    }
}
