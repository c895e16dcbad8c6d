//! The words that one thread has met, with their stems. A word is stemmed once, and then costs one look-up.

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

const MOST_WORDS: usize = 50_000;
const LONGEST_PACKED: usize = 16;

/// Valid until the vocabulary forgets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StemId(u32);

/// A short word's letters and digits as numbers, which hash and compare faster than text.
type Packed = (u64, u64);

#[derive(Default)]
pub struct Vocabulary {
    short_words: HashMap<Packed, StemId>,
    long_words: HashMap<Box<str>, StemId>,
    ids: HashMap<Rc<str>, StemId>,
    /// These two are by id.
    stems: Vec<Rc<str>>,
    counts: Vec<u32>,
    /// The stems whose count is not zero.
    counted: Vec<StemId>,
}

impl Vocabulary {
    pub fn forget_if_full(&mut self) {
        if self.short_words.len() + self.long_words.len() >= MOST_WORDS {
            *self = Self::default();
        }
    }

    pub fn stem(&self, id: StemId) -> &Rc<str> {
        &self.stems[id.0 as usize]
    }

    #[inline]
    pub fn stem_id(&mut self, text: &str, word: Range<usize>) -> StemId {
        let packed = pack(text, &word);
        let known = match &packed {
            Some(packed) => self.short_words.get(packed),
            None => self.long_words.get(&text[word.clone()]),
        };
        match known {
            Some(&id) => id,
            None => self.learn(&text[word], packed),
        }
    }

    #[inline]
    pub fn count(&mut self, text: &str, word: Range<usize>) {
        let id = self.stem_id(text, word);
        let count = &mut self.counts[id.0 as usize];
        if *count == 0 {
            self.counted.push(id);
        }
        *count += 1;
    }

    /// How often each stem was counted since the last call.
    pub fn take_counts(&mut self) -> Vec<(StemId, u32)> {
        let with_count = |id: StemId| (id, std::mem::take(&mut self.counts[id.0 as usize]));
        self.counted.drain(..).map(with_count).collect()
    }

    #[cold]
    fn learn(&mut self, word: &str, packed: Option<Packed>) -> StemId {
        let stem: Rc<str> = Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into();
        let id = *self.ids.entry(stem.clone()).or_insert_with(|| {
            self.stems.push(stem);
            self.counts.push(0);
            StemId(self.stems.len() as u32 - 1)
        });
        match packed {
            Some(packed) => self.short_words.insert(packed, id),
            None => self.long_words.insert(word.into(), id),
        };
        id
    }
}

#[inline]
fn pack(text: &str, word: &Range<usize>) -> Option<Packed> {
    if !(1..=LONGEST_PACKED).contains(&word.len()) {
        return None;
    }
    let rest = &text.as_bytes()[word.start..];
    // Loading a fixed number of bytes and masking the surplus is quicker than copying an exact number.
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; LONGEST_PACKED];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    });
    let number = u128::from_le_bytes(bytes);
    // A byte whose top bit is clear gets the bit that makes an ASCII letter small. Digits have it anyway.
    let in_lower_case = number | ((!number & u128::from_le_bytes([0x80; LONGEST_PACKED])) >> 2);
    let number = in_lower_case & (u128::MAX >> (8 * (LONGEST_PACKED - word.len())));
    Some((number as u64, (number >> 64) as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_of_any_length_and_in_any_place_are_counted_by_stem() {
        let text = "Refunds internationalizations REFUND internationalization refuse refunds";
        let mut vocabulary = Vocabulary::default();
        let mut start = 0;
        for word in text.split(' ') {
            vocabulary.count(text, start..start + word.len());
            start += word.len() + 1;
        }
        let counts = vocabulary.take_counts();
        let counts: Vec<(&str, u32)> = counts.iter().map(|&(id, n)| (&**vocabulary.stem(id), n)).collect();
        assert_eq!(counts, [("refund", 3), ("internation", 2), ("refus", 1)]);
        assert!(vocabulary.take_counts().is_empty());
    }
}
