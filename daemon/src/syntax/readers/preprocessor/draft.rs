//! A copy of a C, C++ or C# file in which what a grammar would trip over is blanked out, with every offset unchanged.

use super::tokens::{Sort, Token};
use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;
use crate::syntax::tree::Span;

pub struct Draft<'t> {
    copy: Vec<u8>,
    /// The tokens that the grammar will not see.
    pub hidden: Vec<Token<'t>>,
}

impl<'t> Draft<'t> {
    pub fn of(text: &str) -> Self {
        Self {
            copy: text.as_bytes().to_vec(),
            hidden: Vec::new(),
        }
    }

    pub fn hide(&mut self, tokens: &[Token<'t>]) {
        self.erase(tokens);
        self.hidden.extend(tokens);
    }

    /// As [`Self::hide`], for tokens that are no uses.
    pub fn erase(&mut self, tokens: &[Token]) {
        for token in tokens {
            blank(&mut self.copy[token.start..token.end()]);
        }
    }

    /// Writes only over spaces and tabs. Whether there were enough of them.
    pub fn write(&mut self, offset: usize, text: &str) -> bool {
        let place = self.copy.get_mut(offset..offset + text.len());
        let gap = place.filter(|place| place.iter().all(|byte| matches!(byte, b' ' | b'\t')));
        gap.map(|gap| gap.copy_from_slice(text.as_bytes())).is_some()
    }

    /// The text with nothing left between the braces of each block.
    pub fn without_insides(&self, blocks: &[Span]) -> String {
        let mut copy = self.copy.clone();
        for block in blocks {
            blank(&mut copy[block.bytes.start + 1..block.bytes.end - 1]);
        }
        String::from_utf8(copy).unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        // Only whole tokens are blanked, so no character is ever cut.
        str::from_utf8(&self.copy).unwrap_or("")
    }
}

fn blank(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().filter(|byte| **byte != b'\n') {
        *byte = b' ';
    }
}

/// Records the words among the tokens as uses. Nothing is known of the scope that they stand in.
pub fn use_words(out: &mut Collector, tokens: &[Token], is_no_use: impl Fn(&str) -> bool) {
    let mut previous = "";
    for token in tokens {
        if token.sort == Sort::Word && !is_no_use(token.text) {
            let term = match previous {
                "." | "->" | "::" => out.member(TermId::UNKNOWN, token.text),
                _ => out.name_seen_from(None, token.text),
            };
            out.record(term, token.line);
        }
        previous = token.text;
    }
}
