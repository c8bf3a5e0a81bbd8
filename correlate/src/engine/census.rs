//! What an engine holds, for whoever monitors it.

use keelwatch_model::Incident;

use super::Engine;

impl Engine {
    /// The name of each table, and how many entries it has.
    pub fn sizes(&mut self) -> Vec<(&'static str, usize)> {
        self.tables().map(|table| table.size()).collect()
    }

    /// Each as it was last announced.
    pub fn open_incidents(&self) -> impl Iterator<Item = &Incident> {
        self.incidents.announced_open()
    }
}
