//! One file of a log. It is known by its first bytes, which outlast renaming, copying and compression, and which
//! a new file on a reused inode does not share.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;

use flate2::Crc;
use flate2::read::MultiGzDecoder;
use keelwatch_model::Timestamp;
use serde::{Deserialize, Serialize};

const HEAD_BYTES: usize = 1024;

/// A place in a file, whatever the file is called by now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mark {
    /// How many of the file's first bytes `head_crc` covers.
    head_bytes: usize,
    head_crc: u32,
    /// Counted after decompression.
    pub offset: u64,
    /// Tells older files from newer ones once this one is gone.
    pub modified: Timestamp,
}

impl Mark {
    pub fn moved_to(self, offset: u64) -> Self {
        Self { offset, ..self }
    }
}

/// What `stat` says of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub inode: (u64, u64),
    pub length: u64,
    pub modified: Timestamp,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok()).unwrap_or_default();
        Self { inode: (metadata.dev(), metadata.ino()), length: metadata.len(), modified }
    }
}

enum Content {
    Plain(File),
    Packed(File),
    Unpacking(Box<MultiGzDecoder<File>>),
    Unpacked,
    /// A rotated file that may not be read. It keeps its place, so that the loss is noticed when its turn comes.
    Forbidden,
}

pub(super) struct Segment {
    content: Content,
    head: Vec<u8>,
    pub stamp: Stamp,
    pub offset: u64,
    /// It had the log's own name when it was opened.
    pub live: bool,
}

impl Segment {
    /// `None` for an empty file, which has nothing to be known by.
    pub fn open(path: &Path, stamp: Stamp, live: bool) -> io::Result<Option<Self>> {
        let mut segment = Self { content: Content::Forbidden, head: Vec::new(), stamp, offset: 0, live };
        let file = match File::open(path) {
            Err(error) if !live && error.kind() == io::ErrorKind::PermissionDenied => {
                return Ok(Some(segment));
            }
            file => file?,
        };
        segment.stamp = Stamp::of(&file.metadata()?);
        if !live && path.extension().is_some_and(|extension| extension == "gz") {
            // Damage is reported if the file comes to be read.
            let _ = MultiGzDecoder::new(&file).take(HEAD_BYTES as u64).read_to_end(&mut segment.head);
            segment.content = Content::Packed(file);
        } else if (&file).take(HEAD_BYTES as u64).read_to_end(&mut segment.head)? == 0 {
            return Ok(None);
        } else {
            segment.content = Content::Plain(file);
        }
        Ok(Some(segment))
    }

    pub fn mark(&self) -> Mark {
        let (head_bytes, head_crc) = (self.head.len(), crc(&self.head));
        Mark { head_bytes, head_crc, offset: self.offset, modified: self.stamp.modified }
    }

    pub fn holds(&self, mark: &Mark) -> bool {
        let head = self.head.get(..mark.head_bytes);
        // A copy may lack the last lines that were read from the original, but the original cannot.
        head.is_some_and(|head| !head.is_empty() && crc(head) == mark.head_crc)
            && (!self.live || self.stamp.length >= mark.offset)
    }

    /// Reads on. `None` says that the file was truncated, and is no longer the one that was opened.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        let length = match &mut self.content {
            Content::Plain(file) => {
                let length = file.read_at(buffer, self.offset)?;
                // Checked after the read, since it may have been truncated and have grown again just before.
                let stamp = Stamp::of(&file.metadata()?);
                let mut head = [0; HEAD_BYTES];
                let known = file.read_at(&mut head, 0)?;
                if stamp.length < self.offset || !head[..known].starts_with(&self.head) {
                    return Ok(None);
                }
                self.head.extend_from_slice(&head[self.head.len()..known]);
                self.stamp = stamp;
                length
            }
            Content::Packed(file) => {
                file.rewind()?;
                let mut decoder = Box::new(MultiGzDecoder::new(file.try_clone()?));
                io::copy(&mut decoder.by_ref().take(self.offset), &mut io::sink())?;
                self.content = Content::Unpacking(decoder);
                return self.read(buffer);
            }
            Content::Unpacking(decoder) => {
                let length = decoder.read(buffer)?;
                if length == 0 {
                    self.content = Content::Unpacked;
                }
                length
            }
            Content::Unpacked => 0,
            Content::Forbidden => return Err(io::ErrorKind::PermissionDenied.into()),
        };
        self.offset += length as u64;
        Ok(Some(length))
    }

    pub fn has_more(&self) -> bool {
        match self.content {
            Content::Plain(_) => self.offset < self.stamp.length,
            Content::Packed(_) | Content::Unpacking(_) => true,
            Content::Unpacked | Content::Forbidden => false,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.content, Content::Plain(_))
    }
}

fn crc(bytes: &[u8]) -> u32 {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum()
}
