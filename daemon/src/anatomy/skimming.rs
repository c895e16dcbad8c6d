//! Picking a few of a file's symbols without decoding the rest, for a search through thousands of files.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::index::{Entry, Index, Symbol};

/// One line as [`Symbol::encode`] writes it.
#[derive(Clone, Copy)]
pub struct Stored<'a>(pub &'a str);

impl<'a> Stored<'a> {
    pub fn kind(self) -> &'a str {
        self.0.split('\t').next().unwrap_or_default()
    }

    pub fn name(self) -> &'a str {
        self.0.split('\t').nth(1).unwrap_or_default()
    }

    pub fn parameter_names(self) -> impl Iterator<Item = &'a str> {
        self.0.rsplit('\t').next().unwrap_or_default().split_terminator(' ')
    }

    /// Without its id.
    pub fn decode(self, path: &str) -> Option<Symbol> {
        Symbol::decode_without_ids(path, self.0).pop()
    }
}

impl Index {
    pub(super) fn stored_symbols(&self, file: i64) -> Result<String> {
        let mut select = self.db.prepare_cached("SELECT symbols FROM outlines WHERE file = ?")?;
        Ok(select
            .query_row([file], |row| row.get(0))
            .optional()?
            .unwrap_or_default())
    }

    /// Each with its position in the file, and without its id.
    pub(super) fn symbols_where(
        &self,
        entry: &Entry,
        is_wanted: impl Fn(Stored) -> bool,
    ) -> Result<Vec<(usize, Symbol)>> {
        let mut symbols = Vec::new();
        for (position, stored) in self.stored_symbols(entry.id)?.lines().map(Stored).enumerate() {
            if is_wanted(stored) {
                symbols.extend(stored.decode(&entry.path).map(|symbol| (position, symbol)));
            }
        }
        Ok(symbols)
    }
}
