//! Picking a few of a file's symbols without decoding the rest, for a search through thousands of files.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::index::{Index, Symbol};
use super::terms;
use crate::syntax::Kind;

/// One line as [`Symbol::encode`] writes it.
#[derive(Clone, Copy)]
pub struct Stored<'a>(pub &'a str);

/// A file's row, of which nothing has been copied.
pub struct Skimmed<'a> {
    pub id: i64,
    pub path: &'a str,
    pub importance: f64,
    /// One [`Stored`] a line.
    pub symbols: &'a str,
}

impl<'a> Stored<'a> {
    pub fn kind(self) -> Option<Kind> {
        Kind::from_name(self.field(0))
    }

    pub fn name(self) -> &'a str {
        self.field(1)
    }

    pub fn owner(self) -> &'a str {
        self.field(2)
    }

    pub fn is_local(self) -> bool {
        self.field(6) == "1"
    }

    pub fn parameter_names(self) -> impl Iterator<Item = &'a str> {
        self.0.rsplit('\t').next().unwrap_or_default().split_terminator(' ')
    }

    /// Without its id.
    pub fn decode(self) -> Option<Symbol> {
        Symbol::decode(self.0)
    }

    /// Any but the last.
    fn field(self, position: usize) -> &'a str {
        // The first fields are so short that a plain loop finds their ends sooner than `split` does.
        let mut start = 0;
        let mut passed = 0;
        for (at, &byte) in self.0.as_bytes().iter().enumerate() {
            if byte == b'\t' {
                if passed == position {
                    return &self.0[start..at];
                }
                (start, passed) = (at + 1, passed + 1);
            }
        }
        ""
    }
}

impl Index {
    pub(super) fn files_defining(&self, name: &str) -> Result<Vec<i64>> {
        // `postings` would prepare a statement of its own for each name. A joined name holds no quote.
        let mut select = self
            .db
            .prepare_cached("SELECT rowid FROM search WHERE search MATCH ?")?;
        let files = select.query_map([format!("\"={}\"", terms::joined(name))], |row| row.get(0))?;
        Ok(files.collect::<Result<_, _>>()?)
    }

    pub(super) fn paths_of(&self, files: Vec<i64>) -> Result<Vec<(i64, String)>> {
        let mut select = self.db.prepare_cached(
            "SELECT files.id, files.path FROM json_each(?) CROSS JOIN files ON files.id = value WHERE NOT hidden",
        )?;
        let paths = select.query_map([in_stored_order(files)?], |row| Ok((row.get(0)?, row.get(1)?)))?;
        Ok(paths.collect::<Result<_, _>>()?)
    }

    /// Hands each of the files to `each`, once.
    pub(super) fn skim(&self, files: Vec<i64>, mut each: impl FnMut(Skimmed)) -> Result<()> {
        let mut select = self.db.prepare_cached(
            "SELECT files.id, files.path, ifnull(importance, 0), ifnull(symbols, '')
             FROM json_each(?) CROSS JOIN files ON files.id = value
             LEFT JOIN outlines ON outlines.file = files.id LEFT JOIN graph ON graph.file = files.id
             WHERE NOT hidden",
        )?;
        let mut rows = select.query([in_stored_order(files)?])?;
        while let Some(row) = rows.next()? {
            each(Skimmed {
                id: row.get(0)?,
                path: row.get_ref(1)?.as_str()?,
                importance: row.get(2)?,
                symbols: row.get_ref(3)?.as_str()?,
            });
        }
        Ok(())
    }

    pub(super) fn stored_symbols(&self, file: i64) -> Result<String> {
        let mut select = self.db.prepare_cached("SELECT symbols FROM outlines WHERE file = ?")?;
        Ok(select
            .query_row([file], |row| row.get(0))
            .optional()?
            .unwrap_or_default())
    }
}

/// As a JSON list. In this order, no page of the database is read twice.
fn in_stored_order(mut files: Vec<i64>) -> Result<String> {
    files.sort_unstable();
    files.dedup();
    Ok(serde_json::to_string(&files)?)
}
