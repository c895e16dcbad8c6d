//! A copy of a C, C++ or C# file in which what a grammar would trip over is blanked out, with every offset unchanged.

mod conditionals;
mod tokens;

pub use conditionals::{Directive, without_directives};
pub use tokens::{Sort, Token, tokens};

use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;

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
            for byte in self.copy[token.start..token.end()].iter_mut() {
                if *byte != b'\n' {
                    *byte = b' ';
                }
            }
        }
    }

    /// Writes only over spaces and tabs. Whether there were enough of them.
    pub fn write(&mut self, offset: usize, text: &str) -> bool {
        let place = self.copy.get_mut(offset..offset + text.len());
        let blank = place.filter(|place| place.iter().all(|byte| matches!(byte, b' ' | b'\t')));
        blank.map(|blank| blank.copy_from_slice(text.as_bytes())).is_some()
    }

    pub fn text(&self) -> &str {
        // Only whole tokens are blanked, so no character is ever cut.
        str::from_utf8(&self.copy).unwrap_or("")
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
