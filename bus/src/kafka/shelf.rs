//! Checkpoints in a compacted topic: one record each, so that a save is whole without a transaction.
//!
//! The form is a changelog's, except that a value too large for a record is gzipped instead of split.

use std::io::{Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use futures::future::BoxFuture;

use super::changelog::{VERSION, VERSION_HEADER};
use super::client::{CHECKPOINTS, Clients};
use super::outlet::KafkaOutlet;
use super::reader::read_state;
use crate::Error;
use crate::backend::{Outgoing, Outlet, Shelf};

const GZIP: &[u8] = b"\x1f\x8b";
/// The most that a checkpoint may unpack to.
const LARGEST: usize = 64 << 20;

pub struct KafkaShelf {
    clients: Arc<Clients>,
    outlet: KafkaOutlet,
}

impl KafkaShelf {
    pub fn new(clients: &Arc<Clients>) -> Result<Self, Error> {
        Ok(Self { clients: clients.clone(), outlet: KafkaOutlet::new(clients, clients.name(CHECKPOINTS))? })
    }
}

impl Shelf for KafkaShelf {
    fn load(&self, key: String) -> BoxFuture<'_, Result<Option<Vec<u8>>, Error>> {
        Box::pin(async move {
            let topic = self.clients.name(CHECKPOINTS);
            let (replay, strays) = read_state(&self.clients, "ingest", topic.clone()).await?;
            for letter in &strays {
                self.outlet.set_aside(letter).await?;
            }
            self.outlet.flush().await?;
            let Some(stored) = replay.finish().1.remove(&key) else { return Ok(None) };
            let value = unpack(stored);
            if value.is_none() {
                tracing::warn!("the checkpoint for {key:?} in {topic} is damaged; going on without it");
            }
            Ok(value)
        })
    }

    fn save(&self, key: String, value: Vec<u8>) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async move {
            let payload = pack(value, self.outlet.limit().saturating_sub(key.len()));
            let headers = vec![(VERSION_HEADER, VERSION.to_owned())];
            self.outlet.deliver(&Outgoing { headers, ..Outgoing::bytes(key, payload) }).await
        })
    }
}

/// A value that begins as gzip does is packed too, so that the first bytes always tell.
fn pack(value: Vec<u8>, room: usize) -> Vec<u8> {
    if (value.len() <= room && !value.starts_with(GZIP)) || value.len() > LARGEST {
        return value;
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&value).and_then(|()| encoder.finish()).unwrap_or(value)
}

fn unpack(stored: Vec<u8>) -> Option<Vec<u8>> {
    if !stored.starts_with(GZIP) {
        return Some(stored);
    }
    let mut value = Vec::new();
    let length = GzDecoder::new(&*stored).take(LARGEST as u64 + 1).read_to_end(&mut value).ok()?;
    (length <= LARGEST).then_some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_is_frozen() {
        assert_eq!(pack(b"plain".to_vec(), 5), b"plain");
        let packed = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x2b\x48\x4c\xce\x4e\x4d\x01\x00\x10\xb4\xf6\x21\x06\x00\x00\x00";
        assert_eq!(unpack(packed.to_vec()).unwrap(), b"packed");
        assert_eq!(unpack(packed[..15].to_vec()), None);
        assert_eq!(unpack(pack(packed.to_vec(), 1000)).unwrap(), packed);
    }
}
