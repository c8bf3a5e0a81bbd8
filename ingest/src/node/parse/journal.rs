//! The journal's export format. Unlike its JSON, this gives binary and repeated fields as they are, and a huge
//! field can be passed over without losing the rest of the entry.

use std::io::{self, BufRead, Read};

use keelwatch_model::Timestamp;

use crate::lines::LONGEST_LOG_LINE;

/// The most that is kept of any field but the message.
const LONGEST_VALUE: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JournalEntry {
    pub cursor: String,
    pub at: Timestamp,
    /// The unit that it is about.
    pub unit: String,
    /// Several messages in one entry are joined by newlines.
    pub message: String,
    /// The message was too long to keep.
    pub cut: bool,
    /// keelwatch wrote it, or it is a container's line, which the pod filters could not be applied to.
    pub foreign: bool,
}

/// The first whole entry of `journalctl --output=export`, and the bytes after it.
pub fn journal_entry(mut bytes: &[u8]) -> Option<(JournalEntry, &[u8])> {
    Some((read_entry(&mut bytes).ok()??, bytes))
}

#[derive(Default)]
struct Fields {
    cursor: Option<String>,
    time: Option<String>,
    pid: Option<String>,
    uid: Option<String>,
    transport: Option<String>,
    program: Option<String>,
    identifier: Option<String>,
    writer: Option<String>,
    subject: Option<String>,
    container: Option<String>,
    message: Vec<u8>,
    cut: bool,
}

/// The next entry, or `None` at the end. One that breaks off is not given.
pub(in crate::node) fn read_entry(input: &mut impl BufRead) -> io::Result<Option<JournalEntry>> {
    let (mut fields, mut line) = (Fields::default(), Vec::new());
    loop {
        line.clear();
        input.take(LONGEST_LOG_LINE as u64).read_until(b'\n', &mut line)?;
        let cut = line.pop_if(|last| *last == b'\n').is_none();
        if cut && input.skip_until(b'\n')? == 0 {
            return Ok(None);
        }
        if line.is_empty() {
            if let Some(entry) = std::mem::take(&mut fields).entry() {
                return Ok(Some(entry));
            }
        } else if let Some(equals) = memchr::memchr(b'=', &line) {
            fields.set(&line[..equals], &line[equals + 1..], cut);
        } else if line.iter().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_')) {
            let (value, cut) = read_binary(input)?;
            fields.set(&line, &value, cut);
        }
    }
}

fn read_binary(input: &mut impl BufRead) -> io::Result<(Vec<u8>, bool)> {
    let (mut length, mut value) = ([0; 8], Vec::new());
    input.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let kept = length.min(LONGEST_LOG_LINE as u64);
    input.take(kept).read_to_end(&mut value)?;
    // The rest, and the newline after it.
    io::copy(&mut input.take(length - kept + 1), &mut io::sink())?;
    Ok((value, kept < length))
}

impl Fields {
    fn set(&mut self, name: &[u8], value: &[u8], cut: bool) {
        let field = match name {
            b"MESSAGE" => return self.add_message(value, cut),
            b"__CURSOR" => &mut self.cursor,
            b"__REALTIME_TIMESTAMP" => &mut self.time,
            b"_PID" => &mut self.pid,
            b"_UID" => &mut self.uid,
            b"_TRANSPORT" => &mut self.transport,
            b"_COMM" => &mut self.program,
            b"SYSLOG_IDENTIFIER" => &mut self.identifier,
            b"_SYSTEMD_UNIT" => &mut self.writer,
            b"UNIT" | b"COREDUMP_UNIT" | b"OBJECT_SYSTEMD_UNIT" => &mut self.subject,
            b"CONTAINER_ID_FULL" => &mut self.container,
            _ => return,
        };
        if field.is_none() && !value.is_empty() {
            *field = Some(String::from_utf8_lossy(&value[..value.len().min(LONGEST_VALUE)]).into_owned());
        }
    }

    fn add_message(&mut self, value: &[u8], cut: bool) {
        if self.cut {
            return;
        }
        if !self.message.is_empty() {
            self.message.push(b'\n');
        }
        self.message.extend_from_slice(value);
        self.cut = cut || self.message.len() > LONGEST_LOG_LINE;
    }

    fn entry(self) -> Option<JournalEntry> {
        let is = |field: &Option<String>, value: &str| field.as_deref() == Some(value);
        let foreign =
            self.container.is_some() || is(&self.program, "keelwatch") || is(&self.identifier, "keelwatch");
        // Any process can set UNIT, so only systemd and root are believed.
        let subject = self.subject.filter(|_| is(&self.pid, "1") || is(&self.uid, "0"));
        let unit = match self.transport {
            Some(transport) if transport == "kernel" || transport == "audit" => Some(transport),
            _ => subject.or(self.writer).or(self.identifier).or(self.program),
        };
        Some(JournalEntry {
            cursor: self.cursor?,
            at: Timestamp::from_microsecond(self.time?.parse().ok()?).ok()?,
            unit: unit.unwrap_or_else(|| "unknown".to_owned()),
            message: String::from_utf8_lossy(&self.message).into_owned(),
            cut: self.cut,
            foreign,
        })
    }
}
