//! Finding the words in a text. A scan puts every byte of a project through this, so it works on blocks of bytes,
//! in loops without branches that the compiler turns into vector instructions.

use std::ops::Range;

/// One for each bit of a `u64`.
const BLOCK: usize = 64;

const SEPARATOR: u8 = 0;
const CAPITAL: u8 = 1;
/// A letter outside ASCII counts as small too.
const SMALL: u8 = 2;
const DIGIT: u8 = 4;

/// Of the byte before a block, of the block's own, and of the byte after it.
type Kinds = [u8; BLOCK + 2];

/// Calls `each` with the range of every word: `parseHTTPHeader` and `parse_http_header` both have three.
pub fn split(text: &str, mut each: impl FnMut(Range<usize>)) {
    let mut start = 0;
    for block in (0..=text.len()).step_by(BLOCK) {
        let kinds = kinds_around(text, block);
        let mut edges = edges_in(&kinds);
        while edges != 0 {
            let offset = edges.trailing_zeros() as usize;
            let ends_a_word = kinds[offset] != SEPARATOR;
            if ends_a_word {
                each(start..block + offset);
            }
            start = block + offset;
            edges &= edges - 1;
        }
    }
}

fn kinds_around(text: &str, block: usize) -> Kinds {
    let first = block.saturating_sub(1);
    let bytes = &text.as_bytes()[first..text.len().min(block + BLOCK + 1)];
    let mut kinds = [SEPARATOR; BLOCK + 2];
    let of_bytes = &mut kinds[usize::from(block == 0)..][..bytes.len()];
    for (kind, byte) in of_bytes.iter_mut().zip(bytes) {
        *kind = (u8::from(byte.is_ascii_uppercase()) * CAPITAL)
            | (u8::from(byte.is_ascii_lowercase()) * SMALL)
            | (u8::from(byte.is_ascii_digit()) * DIGIT);
    }
    if !bytes.is_ascii() {
        for (kind, at) in of_bytes.iter_mut().zip(first..) {
            if is_in_a_foreign_letter(text, at) {
                *kind = SMALL;
            }
        }
    }
    kinds
}

fn is_in_a_foreign_letter(text: &str, at: usize) -> bool {
    let first_byte = text.as_bytes()[text.floor_char_boundary(at)];
    // Punctuation, symbols and emoji outside ASCII start with one of these bytes.
    !first_byte.is_ascii() && !matches!(first_byte, 0xc2 | 0xe2 | 0xef | 0xf0)
}

/// A bit for each byte of the block that starts a word or follows one.
fn edges_in(kinds: &Kinds) -> u64 {
    let mut flags = [0; BLOCK];
    for (at, flag) in flags.iter_mut().enumerate() {
        *flag = u8::from(is_edge(kinds[at], kinds[at + 1], kinds[at + 2]));
    }
    let mut edges = 0;
    for (at, eight) in flags.as_chunks().0.iter().enumerate() {
        // The product gathers the lowest bit of each byte in the top byte.
        let bits = u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        edges |= bits << (8 * at);
    }
    edges
}

fn is_edge(before: u8, this: u8, after: u8) -> bool {
    let meets_a_separator = (before == SEPARATOR) != (this == SEPARATOR);
    // The last capital of an acronym starts the next word.
    let is_leading_capital = (this == CAPITAL) & ((before != CAPITAL) | (after == SMALL));
    let follows_a_number = (before == DIGIT) & (this == SMALL);
    meets_a_separator | is_leading_capital | follows_a_number
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The same rule, in its plain form.
    fn split_byte_by_byte(text: &str, mut each: impl FnMut(Range<usize>)) {
        let bytes = text.as_bytes();
        // Punctuation, symbols and emoji outside ASCII start with one of these bytes.
        let is_foreign_letter =
            |at: usize| bytes[at] >= 0x80 && !matches!(bytes[text.floor_char_boundary(at)], 0xc2 | 0xe2 | 0xef | 0xf0);
        let continues = |at: usize| at < bytes.len() && (bytes[at].is_ascii_lowercase() || is_foreign_letter(at));
        let mut at = 0;
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && bytes[at].is_ascii_uppercase() {
                at += 1;
            }
            let is_acronym_before_a_word = at > start + 1 && continues(at);
            if is_acronym_before_a_word {
                // The last capital starts the next word.
                at -= 1;
            } else {
                while continues(at) {
                    at += 1;
                }
                while at < bytes.len() && bytes[at].is_ascii_digit() {
                    at += 1;
                }
            }
            if at == start {
                at += 1;
            } else {
                each(start..at);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default() })]

        #[test]
        fn blocks_change_no_word(text in "[ABab12_ ßไ—🐺]{0,200}") {
            let (mut found, mut expected) = (Vec::new(), Vec::new());
            split(&text, |word| found.push(word));
            split_byte_by_byte(&text, |word| expected.push(word));
            prop_assert_eq!(found, expected);
        }
    }
}
