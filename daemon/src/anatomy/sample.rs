//! The text of the indexed files, or of an even sample of them where they are too many to read.

use std::path::Path;

use anyhow::Result;

use super::index::Index;
use crate::project::files;

/// A larger file is data, or was generated.
const LARGEST_FILE: i64 = 400_000;
const SAMPLE_BYTES: i64 = 8 << 20;

#[derive(Default)]
pub struct Sample {
    pub paths: Vec<String>,
    /// Some files were left out for lack of room.
    pub is_partial: bool,
}

/// In their order.
pub fn paths(index: &Index) -> Result<Sample> {
    let total_sql = "SELECT ifnull(sum(size), 0) FROM files WHERE NOT hidden AND size <= ?";
    let total: i64 = index.db.query_row(total_sql, [LARGEST_FILE], |row| row.get(0))?;
    let one_in = total / SAMPLE_BYTES + 1;
    let sql = "SELECT path FROM files WHERE NOT hidden AND size <= ? AND id % ? = 0 ORDER BY path";
    let mut select = index.db.prepare(sql)?;
    let paths = select.query_map([LARGEST_FILE, one_in], |row| row.get(0))?;
    Ok(Sample {
        paths: paths.collect::<Result<_, _>>()?,
        is_partial: one_in > 1,
    })
}

pub fn all_paths(index: &Index) -> Result<Vec<String>> {
    let mut select = index
        .db
        .prepare("SELECT path FROM files WHERE NOT hidden ORDER BY path")?;
    Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Each path with its text. A file that has gone since the scan, or is no text, tells nothing and is passed over.
pub fn texts(root: &Path, paths: Vec<String>) -> impl Iterator<Item = (String, String)> {
    paths.into_iter().filter_map(move |path| {
        let text = files::read(&root.join(&path)).ok()??;
        Some((path, text))
    })
}
