//! Keeping journalctl running, from the right entry on.

use std::io::{self, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use keelwatch_model::Timestamp;

use crate::node::checkpoint::Cursor;
use crate::node::parse::{self, JournalEntry};
use crate::node::{JournalSettings, Trouble};

const RETRY: Duration = Duration::from_secs(5);

pub(super) enum Item {
    Entry(JournalEntry),
    Gap,
}

#[derive(Default)]
struct Process {
    child: Option<Child>,
    stopped: bool,
}

/// Ends journalctl and its thread when it is dropped.
#[derive(Default)]
pub(super) struct Follower(Arc<Mutex<Process>>);

impl Follower {
    pub fn start(settings: JournalSettings, cursor: Option<Cursor>, items: SyncSender<Item>) -> Self {
        let follower = Self::default();
        let since = Timestamp::now().checked_sub(settings.backlog.0).unwrap_or_default();
        let task = Task { settings, cursor, since, gap: false, items, process: follower.0.clone() };
        let log = tracing::dispatcher::get_default(Clone::clone);
        thread::spawn(move || tracing::dispatcher::with_default(&log, || task.run()));
        follower
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let mut process = lock(&self.0);
        process.stopped = true;
        if let Some(child) = &mut process.child {
            let _ = child.kill();
        }
    }
}

fn lock(process: &Mutex<Process>) -> MutexGuard<'_, Process> {
    process.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Task {
    settings: JournalSettings,
    cursor: Option<Cursor>,
    /// Where to begin without a cursor.
    since: Timestamp,
    /// To be reported with the next entry: until one comes, the journal may merely be out of reach.
    gap: bool,
    items: SyncSender<Item>,
    process: Arc<Mutex<Process>>,
}

impl Task {
    fn run(mut self) {
        let mut trouble = Trouble::default();
        loop {
            let reason = self.follow().err().map_or_else(|| "it ended".to_owned(), |error| error.to_string());
            if lock(&self.process).stopped {
                return;
            }
            trouble.warn(format!(
                "cannot read the journal with {:?}: {reason}; faults of the kubelet and the runtime will be \
                 missed. Set `ingest.node.journal.command`, or `enabled: false` on a node without systemd",
                self.settings.command
            ));
            thread::sleep(RETRY);
        }
    }

    fn follow(&mut self) -> io::Result<()> {
        // Given a cursor that is gone, journalctl goes to some entry near it and says nothing.
        if let Some(last) = self.cursor.clone()
            && self.first_entry(&format!("--cursor={}", last.cursor))?.is_none_or(|first| first.at != last.at)
        {
            if last.at <= Timestamp::now() {
                self.since = last.at;
            }
            (self.cursor, self.gap) = (None, true);
        }
        // Catching up comes apart from following, which some versions limit to the present boot.
        self.forward(&[])?;
        if self.cursor.is_none() && self.first_entry("--lines=1")?.is_none() {
            return Err(io::Error::other("it shows no entries, so its files may be unmounted or forbidden"));
        }
        self.forward(&["--follow"])
    }

    fn first_entry(&self, option: &str) -> io::Result<Option<JournalEntry>> {
        let mut first = None;
        // Its failing, as it does for a cursor that it cannot parse, is an answer too.
        self.journalctl(&[option], |entry| {
            first = Some(entry);
            false
        })?;
        Ok(first)
    }

    fn forward(&mut self, options: &[&str]) -> io::Result<()> {
        let from = match &self.cursor {
            Some(last) => format!("--after-cursor={}", last.cursor),
            None => format!("--since=@{}", self.since.as_second().max(0)),
        };
        let (mut cursor, mut gap) = (self.cursor.clone(), self.gap);
        let failure = self.journalctl(&[&["--no-tail", &from], options].concat(), |entry| {
            cursor = Some(Cursor { cursor: entry.cursor.clone(), at: entry.at });
            (!std::mem::take(&mut gap) || self.items.send(Item::Gap).is_ok())
                && self.items.send(Item::Entry(entry)).is_ok()
        });
        (self.cursor, self.gap) = (cursor, gap);
        failure?.map_or(Ok(()), |reason| Err(io::Error::other(reason)))
    }

    /// Runs it for as long as `take` wants more. If it starts and then fails, the answer is why.
    fn journalctl(
        &self,
        options: &[&str],
        mut take: impl FnMut(JournalEntry) -> bool,
    ) -> io::Result<Option<String>> {
        let mut command = Command::new(&self.settings.command);
        command.args(["--output=export", "--all", "--no-pager"]).args(options);
        if let Some(directory) = &self.settings.directory {
            command.arg("--directory").arg(directory);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = lock(&self.process);
        if process.stopped {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let child = process.child.insert(command.spawn()?);
        let (output, errors) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        drop(process);

        let complaint = thread::spawn(move || first_words(errors));
        let mut output = BufReader::with_capacity(64 << 10, output);
        let mut entries = std::iter::from_fn(|| parse::read_entry(&mut output).ok().flatten());
        let ended = entries.all(&mut take);
        let mut child = lock(&self.process).child.take().expect("only this thread takes it");
        if !ended {
            let _ = child.kill();
        }
        let status = child.wait()?;
        Ok((ended && !status.success())
            .then(|| format!("{status}, {:?}", complaint.join().unwrap_or_default())))
    }
}

/// Reads all of it, so that journalctl never blocks on its complaints.
fn first_words(mut errors: ChildStderr) -> String {
    let mut words = Vec::new();
    let _ = errors.by_ref().take(500).read_to_end(&mut words);
    let _ = io::copy(&mut errors, &mut io::sink());
    String::from_utf8_lossy(&words).trim().to_owned()
}
