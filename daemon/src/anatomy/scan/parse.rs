//! What parsing a file yields, in its stored form. It depends only on the file's content and on
//! [`Outline::naming_part`] of its path, so any index of the project can lend it to another.

use rusqlite::Row;

use crate::anatomy::index::Symbol;
use crate::anatomy::role::may_hold_secrets;
use crate::anatomy::{describe, stored_facts};
use crate::syntax::{Language, Outline};

/// Of the view `parses` and of the table `shelf`, in the order of [`Parse::from_row`].
pub const COLUMNS: &str = "hash, checksum, description, symbols, imports, facts, mentions";

#[derive(Debug, Default, PartialEq)]
pub struct Parse {
    /// The generated one, also where a person has written another.
    pub description: String,
    pub symbols: String,
    pub imports: String,
    pub facts: Vec<u8>,
    pub mentions: Vec<u8>,
}

impl Parse {
    pub fn new(path: &str, text: &str, outline: &Outline) -> Self {
        // A description is committed, and shown unasked.
        let told_of: &[_] = if may_hold_secrets(path) { &[] } else { &outline.symbols };
        Self {
            description: describe::describe(path, text, told_of),
            symbols: Symbol::encode(&outline.symbols),
            imports: outline.imports.join("\n"),
            facts: stored_facts::encode(&outline.facts),
            mentions: stored_facts::digest(&outline.facts, Language::of(path).is_some_and(Language::ignores_case)),
        }
    }

    /// The row starts with [`COLUMNS`]. `None` if it is damaged.
    pub fn from_row(row: &Row) -> Option<Self> {
        let hash: String = row.get(0).ok()?;
        let checksum: u32 = row.get(1).ok()?;
        let parse = Self {
            description: row.get(2).ok()?,
            symbols: row.get(3).ok()?,
            imports: row.get(4).ok()?,
            facts: row.get(5).ok()?,
            mentions: row.get(6).ok()?,
        };
        (parse.checksum(&hash) == checksum).then_some(parse)
    }

    /// SQLite does not notice damage within a value, and it must not spread to other indexes.
    pub fn checksum(&self, hash: &str) -> u32 {
        let mut crc = flate2::Crc::new();
        crc.update(hash.as_bytes());
        for part in self.parts() {
            crc.update(part);
        }
        crc.sum()
    }

    pub fn bytes(&self) -> usize {
        self.parts().iter().map(|part| part.len()).sum()
    }

    fn parts(&self) -> [&[u8]; 5] {
        let Self {
            description,
            symbols,
            imports,
            facts,
            mentions,
        } = self;
        [
            description.as_bytes(),
            symbols.as_bytes(),
            imports.as_bytes(),
            facts,
            mentions,
        ]
    }
}
