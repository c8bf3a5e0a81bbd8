//! Which of many patterns could match a text, from one pass over it.
//!
//! Each literal is filed under its rarest four bytes, and a bit set that fits the processor's first cache says
//! whether anything is filed under the four bytes at each place in the text. Unlike an automaton's, no step
//! waits for the one before, and the cost hardly grows with the number of literals.

use super::literals::{Literals, has_lookalike};

const GRAM: usize = 4;
const HASH_BITS: u32 = 17;
/// Hashes that share a word of the bit set also share a bucket.
const BUCKETS: usize = (1 << HASH_BITS) / 64;
/// Makes capitals small. It also confuses some other bytes, which the full comparison tells apart.
const FOLD: u32 = 0x2020_2020;

pub struct Sieve {
    filed: Box<[u64; BUCKETS]>,
    buckets: Vec<Vec<Entry>>,
    /// Patterns with a literal too short to file.
    always: Vec<usize>,
    patterns: usize,
}

struct Entry {
    gram: u32,
    /// Of the gram in the literal.
    offset: usize,
    literal: Box<[u8]>,
    pattern: usize,
}

impl Sieve {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a Literals>) -> Self {
        let buckets = (0..BUCKETS).map(|_| Vec::new()).collect();
        let mut sieve = Self { filed: Box::new([0; BUCKETS]), buckets, always: Vec::new(), patterns: 0 };
        for literals in patterns {
            if literals.iter().any(|literal| literal.len() < GRAM - 1) {
                sieve.always.push(sieve.patterns);
            } else {
                literals.iter().for_each(|literal| sieve.add(literal.as_bytes()));
            }
            sieve.patterns += 1;
        }
        sieve
    }

    /// Puts in `found`, in order, the place of every pattern that matches `text`, and of few others.
    pub fn sift(&self, text: &str, found: &mut Vec<usize>) {
        found.clear();
        if has_lookalike(text) {
            return found.extend(0..self.patterns);
        }
        let text = text.as_bytes();
        for (at, bytes) in text.array_windows().enumerate() {
            let gram = gram(*bytes);
            let hash = hash(gram);
            if self.filed[hash / 64] & (1 << (hash % 64)) != 0 {
                self.compare(text, at, gram, found);
            }
        }
        if let [.., a, b, c] = *text {
            self.compare(text, text.len() - 3, gram([a, b, c, 0]), found);
        }
        found.extend(&self.always);
        found.sort_unstable();
    }

    #[cold]
    fn compare(&self, text: &[u8], at: usize, gram: u32, found: &mut Vec<usize>) {
        for entry in self.buckets[hash(gram) / 64].iter().filter(|entry| entry.gram == gram) {
            let there = at.checked_sub(entry.offset).and_then(|at| text.get(at..at + entry.literal.len()));
            if there.is_some_and(|there| there.eq_ignore_ascii_case(&entry.literal))
                && !found.contains(&entry.pattern)
            {
                found.push(entry.pattern);
            }
        }
    }

    fn add(&mut self, literal: &[u8]) {
        let cost = |(_, bytes): &(usize, &[u8; GRAM])| {
            let gram = gram(**bytes);
            let sharing = self.buckets[hash(gram) / 64].iter().filter(|entry| entry.gram == gram).count();
            bytes.iter().map(|&byte| commonness(byte)).sum::<usize>() + 2 * sharing
        };
        if let Some((offset, bytes)) = literal.array_windows().enumerate().min_by_key(cost) {
            self.file(literal, offset, gram(*bytes));
        } else if let [a, b, c] = *literal {
            let followers = (0..=u8::MAX).filter(|next| next & 0x20 != 0);
            followers.for_each(|next| self.file(literal, 0, gram([a, b, c, next])));
        }
    }

    fn file(&mut self, literal: &[u8], offset: usize, gram: u32) {
        let hash = hash(gram);
        self.filed[hash / 64] |= 1 << (hash % 64);
        self.buckets[hash / 64].push(Entry { gram, offset, literal: literal.into(), pattern: self.patterns });
    }
}

fn gram(bytes: [u8; GRAM]) -> u32 {
    u32::from_le_bytes(bytes) | FOLD
}

fn hash(gram: u32) -> usize {
    (gram.wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}

/// In log lines, roughly. A space counts as rare: four bytes across two words are rarer than four within one.
fn commonness(byte: u8) -> usize {
    match byte {
        b'e' | b't' | b'"' | b':' | b'0'..=b'9' => 5,
        b'a' | b'o' | b'i' | b'n' | b's' | b'r' | b'=' | b'.' | b'/' | b'-' => 4,
        b'c' | b'd' | b'l' | b'p' | b'm' | b'u' => 3,
        b'h' | b'g' | b'f' | b'b' | b'v' => 2,
        _ => 1,
    }
}
