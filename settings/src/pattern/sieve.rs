//! Which of many patterns could match a text, from one pass over it.
//!
//! A bit set that fits the processor's first cache says whether anything is filed under the four bytes at every
//! second place in the text. So each literal is filed twice: under its rarest four bytes that begin at an even
//! place in it, and at an odd one. Unlike an automaton's, no step waits for the one before, and the cost hardly
//! grows with the number of literals.

use std::collections::BTreeMap;

use super::literals::{Literals, has_lookalike};

const GRAM: usize = 4;
/// The places that one turn of the loop looks at, and the bytes that it needs for them.
const PLACES: usize = 8;
const BLOCK: usize = 2 * PLACES + 2;
const HASH_BITS: u32 = 17;
/// Hashes that share a word of the bit set also share a bucket.
const BUCKETS: usize = (1 << HASH_BITS) / 64;
/// Makes small letters capitals. It also confuses some other bytes, which the full comparison tells apart.
const FOLD: u8 = 0x5f;

pub struct Sieve {
    filed: Box<[u64; BUCKETS]>,
    buckets: Vec<Vec<Entry>>,
    /// Each with the patterns that hold it.
    literals: Vec<(Box<[u8]>, Vec<usize>)>,
    /// Patterns with a literal too short to file.
    always: Vec<usize>,
    patterns: usize,
}

struct Entry {
    gram: u32,
    /// Of the gram in the literal. That of a short literal may begin before it.
    offset: isize,
    literal: usize,
    length: usize,
    /// The literal's first and last grams, which rule out most places without a look at the rest.
    ends: Option<[u32; 2]>,
}

impl Sieve {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a Literals>) -> Self {
        let (filed, buckets) = (Box::new([0; BUCKETS]), (0..BUCKETS).map(|_| Vec::new()).collect());
        let mut sieve = Self { filed, buckets, literals: Vec::new(), always: Vec::new(), patterns: 0 };
        let mut holders: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for literals in patterns {
            if literals.iter().any(|literal| literal.len() < GRAM - 1) {
                sieve.always.push(sieve.patterns);
            } else {
                literals.iter().for_each(|literal| holders.entry(literal).or_default().push(sieve.patterns));
            }
            sieve.patterns += 1;
        }
        for (literal, patterns) in holders {
            sieve.add(literal.as_bytes());
            sieve.literals.push((literal.as_bytes().into(), patterns));
        }
        sieve
    }

    /// Puts in `found`, in order, the place of every pattern that matches `text`, and of few others.
    pub fn sift(&self, text: &str, found: &mut Vec<usize>) {
        found.clear();
        if has_lookalike(text) {
            return found.extend(0..self.patterns);
        }
        let (text, mut start) = (text.as_bytes(), 0);
        while let Some(block) = text[start..].first_chunk::<BLOCK>() {
            for place in 0..PLACES {
                self.look(text, start + 2 * place, &block[2 * place..], found);
            }
            start += 2 * PLACES;
        }
        for at in (start..text.len().saturating_sub(GRAM - 1)).step_by(2) {
            self.look(text, at, &text[at..], found);
        }
        if let [.., a, b, c] = *text {
            self.look(text, text.len() - 3, &[a, b, c, 0], found);
        }
        found.extend(&self.always);
        found.sort_unstable();
    }

    #[inline(always)]
    fn look(&self, text: &[u8], at: usize, bytes: &[u8], found: &mut Vec<usize>) {
        let gram = gram([bytes[0], bytes[1], bytes[2], bytes[3]]);
        let hash = hash(gram);
        if self.filed[hash / 64] & (1 << (hash % 64)) != 0 {
            self.compare(text, at, gram, found);
        }
    }

    #[cold]
    fn compare(&self, text: &[u8], at: usize, gram: u32, found: &mut Vec<usize>) {
        for entry in self.buckets[hash(gram) / 64].iter().filter(|entry| entry.gram == gram) {
            let start = at.checked_add_signed(-entry.offset);
            let there = start.and_then(|start| text.get(start..)?.get(..entry.length));
            if let Some(there) = there.filter(|there| ends(there) == entry.ends)
                && let (literal, patterns) = &self.literals[entry.literal]
                && there.eq_ignore_ascii_case(literal)
            {
                for pattern in patterns {
                    if !found.contains(pattern) {
                        found.push(*pattern);
                    }
                }
            }
        }
    }

    fn add(&mut self, literal: &[u8]) {
        let any = || (0..=FOLD).filter(|byte| byte & FOLD == *byte);
        for parity in 0..2 {
            let grams = (0..).zip(literal.array_windows::<GRAM>()).skip(parity).step_by(2);
            match (grams.min_by_key(|(_, bytes)| self.cost(**bytes)), literal) {
                (Some((offset, bytes)), _) => self.file(literal, offset, *bytes),
                (None, &[a, b, c]) if parity == 0 => {
                    any().for_each(|next| self.file(literal, 0, [a, b, c, next]))
                }
                (None, &[a, b, c]) => any().for_each(|before| self.file(literal, -1, [before, a, b, c])),
                (None, &[.., a, b, c]) => any().for_each(|next| self.file(literal, 1, [a, b, c, next])),
                (None, _) => unreachable!("shorter literals are not filed"),
            }
        }
    }

    fn cost(&self, bytes: [u8; GRAM]) -> usize {
        let gram = gram(bytes);
        let sharing = self.buckets[hash(gram) / 64].iter().filter(|entry| entry.gram == gram).count();
        4 * bytes.into_iter().map(commonness).sum::<usize>() + sharing
    }

    /// For the literal that is being added.
    fn file(&mut self, literal: &[u8], offset: isize, bytes: [u8; GRAM]) {
        let gram = gram(bytes);
        let hash = hash(gram);
        self.filed[hash / 64] |= 1 << (hash % 64);
        self.buckets[hash / 64].push(Entry {
            gram,
            offset,
            literal: self.literals.len(),
            length: literal.len(),
            ends: ends(literal),
        });
    }
}

fn ends(text: &[u8]) -> Option<[u32; 2]> {
    Some([gram(*text.first_chunk()?), gram(*text.last_chunk()?)])
}

fn gram(bytes: [u8; GRAM]) -> u32 {
    u32::from_le_bytes(bytes) & u32::from_le_bytes([FOLD; GRAM])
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
