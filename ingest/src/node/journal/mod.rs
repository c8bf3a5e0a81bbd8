//! The systemd journal, as batches of redacted lines by unit.

mod follow;

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use keelwatch_model::LogLine;
use keelwatch_settings::Glob;

use super::JournalSettings;
use super::checkpoint::Cursor;
use super::parse::JournalEntry;
use super::reader::LINE_BYTES;
use crate::Redactor;
use crate::lines::cut_short;
use crate::redact::KeyBlock;
use follow::{Follower, Item};

/// How many entries may wait. When they are not taken, journalctl blocks and the journal is the buffer.
const QUEUE: usize = 64;
const PATIENCE: Duration = Duration::from_millis(30);
/// The journal's share of a round.
const ROUND_BYTES: usize = 256 << 10;
/// Transient units come and go without end.
const MOST_OPEN_KEYS: usize = 256;

pub(super) struct Journal {
    items: Receiver<Item>,
    excluded: Vec<Glob>,
    redactor: Redactor,
    /// The units that are in the middle of printing a private key.
    blocks: BTreeMap<String, KeyBlock>,
    cursor: Option<Cursor>,
    _follower: Follower,
}

#[derive(Default)]
pub(super) struct Read {
    pub batches: BTreeMap<String, Vec<LogLine>>,
    /// Entries were removed before they were read.
    pub gap: bool,
    pub more: bool,
}

impl Journal {
    pub fn start(settings: &JournalSettings, redactor: Redactor, cursor: Option<Cursor>) -> Self {
        let (sender, items) = mpsc::sync_channel(QUEUE);
        let _follower = Follower::start(settings.clone(), cursor.clone(), sender);
        Self {
            items,
            excluded: settings.exclude_units.clone(),
            redactor,
            blocks: BTreeMap::new(),
            cursor,
            _follower,
        }
    }

    pub fn cursor(&self) -> Option<Cursor> {
        self.cursor.clone()
    }

    pub fn read(&mut self) -> Read {
        let (mut read, mut spent, mut taken) = (Read::default(), 0, 0);
        let began = Instant::now();
        while spent < ROUND_BYTES {
            // A queue that was full has more behind it, which is worth a moment's wait.
            let wait = if taken < QUEUE { Duration::ZERO } else { PATIENCE.saturating_sub(began.elapsed()) };
            match self.items.recv_timeout(wait) {
                Ok(Item::Entry(entry)) => spent += self.take(entry, &mut read),
                Ok(Item::Gap) => read.gap = true,
                Err(_) => return Read { more: taken >= 4 * QUEUE, ..read },
            }
            taken += 1;
        }
        Read { more: true, ..read }
    }

    /// Says what it cost.
    fn take(&mut self, entry: JournalEntry, read: &mut Read) -> usize {
        let JournalEntry { cursor, at, unit, message, cut, foreign } = entry;
        self.cursor = Some(Cursor { cursor, at });
        if foreign || message.trim().is_empty() || self.excluded.iter().any(|glob| glob.matches(&unit)) {
            return LINE_BYTES;
        }
        let mut block = self.blocks.remove(&unit).unwrap_or_default();
        let lines = read.batches.entry(unit.clone()).or_default();
        let before = lines.len();
        for line in message.lines().filter(|line| !line.trim().is_empty()) {
            lines.push(LogLine { at, text: self.redactor.clean_line(line, &mut block) });
        }
        if let Some(last) = lines.last_mut().filter(|_| cut) {
            cut_short(&mut last.text);
        }
        if block != KeyBlock::Outside {
            if self.blocks.len() >= MOST_OPEN_KEYS {
                self.blocks.pop_first();
            }
            self.blocks.insert(unit, block);
        }
        message.len() + (lines.len() - before) * LINE_BYTES
    }
}
