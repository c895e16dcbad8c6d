//! The parses of content that has left the worktree, kept for when a checkout brings it back.
//!
//! A row's position is the number of bytes that have ever been shelved, so the oldest rows go without any counting.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::parse::{COLUMNS, Parse};
use crate::syntax::Outline;

pub const MOST_BYTES: i64 = 32 << 20;
/// For the name, the hash and SQLite's own needs.
const BYTES_PER_ROW: i64 = 150;

/// Shelves the parse that the index holds of a file, if it holds one.
pub fn put(db: &Connection, file: i64, most_bytes: i64) -> Result<()> {
    let mut select = db.prepare_cached(&format!("SELECT {COLUMNS}, path FROM parses WHERE id = ?"))?;
    let mut rows = select.query([file])?;
    let Some(row) = rows.next()? else { return Ok(()) };
    let Some(parse) = Parse::from_row(row) else {
        return Ok(());
    };
    let (hash, path): (String, String) = (row.get("hash")?, row.get("path")?);
    let name = Outline::naming_part(&path);

    let mut select_last = db.prepare_cached("SELECT ifnull(max(position), 0) FROM shelf")?;
    let last: i64 = select_last.query_row([], |row| row.get(0))?;
    let position = last + BYTES_PER_ROW + parse.bytes() as i64;
    db.prepare_cached("DELETE FROM shelf WHERE hash = ? AND name = ?")?
        .execute((&hash, name))?;
    db.prepare_cached("DELETE FROM shelf WHERE position <= ?")?
        .execute([position - most_bytes])?;
    let mut insert = db.prepare_cached(&format!(
        "INSERT INTO shelf (position, name, {COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
    ))?;
    insert.execute(params![
        position,
        name,
        hash,
        parse.checksum(&hash),
        parse.description,
        parse.symbols,
        parse.imports,
        parse.facts,
        parse.mentions
    ])?;
    Ok(())
}

pub fn find(db: &Connection, path: &str, hash: &str) -> Result<Option<Parse>> {
    let mut select = db.prepare_cached(&format!("SELECT {COLUMNS} FROM shelf WHERE hash = ? AND name = ?"))?;
    let found = select.query_row((hash, Outline::naming_part(path)), |row| Ok(Parse::from_row(row)));
    Ok(found.optional()?.flatten())
}
