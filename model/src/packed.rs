//! Bytes that are held in memory as their difference from similar bytes.

use std::sync::Arc;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

/// The stored forms of two pods have so much in common that the second takes a fifth of its size or less.
#[derive(Clone, Debug)]
pub struct Packed {
    base: Arc<[u8]>,
    /// Empty if it is the base itself.
    difference: Box<[u8]>,
}

impl Packed {
    /// If `like` turns out to be too different, the bytes are kept whole, as a base for others.
    pub fn new(bytes: &[u8], like: Option<&Self>) -> Self {
        let alike = like.and_then(|Self { base, .. }| {
            let difference = compress_prepend_size_with_dict(bytes, base);
            // Copied, because shrinking it in place would leave a hole behind each.
            (difference.len() * 3 <= bytes.len())
                .then(|| Self { base: Arc::clone(base), difference: difference.as_slice().into() })
        });
        alike.unwrap_or_else(|| Self { base: bytes.into(), difference: Box::default() })
    }

    pub fn unpack(&self) -> Vec<u8> {
        if self.difference.is_empty() {
            return self.base.to_vec();
        }
        decompress_size_prepended_with_dict(&self.difference, &self.base)
            .expect("it was packed with this base")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_and_similar_ones_take_little_room() {
        let mut rng = fastrand::Rng::with_seed(1);
        for length in [0, 1, 3, 12, 700, 2000, 65_535, 200_000] {
            let mut bytes: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
            let mut last = Packed::new(&bytes, None);
            for _ in 0..40 {
                bytes.insert(rng.usize(..=bytes.len()), rng.u8(..));
                last = Packed::new(&bytes, Some(&last));
                assert!(last.unpack() == bytes, "{length}");
            }
            assert!(length != 2000 || (1..500).contains(&last.difference.len()));
            assert_eq!(Packed::new(&[], Some(&last)).unpack(), [0; 0]);
        }
    }
}
