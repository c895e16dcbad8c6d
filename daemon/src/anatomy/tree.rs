//! The index as a tree of folders, one level at a time.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;
use serde::Serialize;

use super::index::Index;

/// A file, or a folder if its path ends with a slash.
#[derive(Serialize, ts_rs::TS)]
pub struct Branch {
    pub path: String,
    pub files: i64,
    /// An estimate.
    pub tokens: i64,
    pub importance: f64,
}

/// The sums over all that each folder holds, by its parent's path and its own.
#[derive(Default)]
pub(super) struct Sums<'a>(HashMap<(&'a str, &'a str), Sum>);

#[derive(Default)]
struct Sum {
    files: i64,
    tokens: i64,
    /// Its top file's.
    importance: f64,
}

impl<'a> Sums<'a> {
    pub fn add_file(&mut self, path: &'a str, tokens: i64, importance: f64) {
        let mut parent = "";
        for slash in memchr::memchr_iter(b'/', path.as_bytes()) {
            let folder = &path[..=slash];
            let sum = self.0.entry((parent, folder)).or_default();
            sum.files += 1;
            sum.tokens += tokens;
            sum.importance = sum.importance.max(importance);
            parent = folder;
        }
    }

    /// In place of those that were stored before.
    pub fn store(self, db: &Connection) -> Result<()> {
        db.execute("DELETE FROM tree", [])?;
        let mut insert = db.prepare("INSERT INTO tree VALUES (?, ?, ?, ?, ?)")?;
        let mut sums = Vec::from_iter(self.0);
        sums.sort_unstable_by_key(|(paths, _)| *paths);
        for ((parent, path), sum) in sums {
            insert.execute((parent, path, sum.files, sum.tokens, sum.importance))?;
        }
        Ok(())
    }
}

/// The largest first. `folder` is empty for the top.
pub fn children(index: &Index, folder: &str, limit: usize) -> Result<Vec<Branch>> {
    // The `rtrim` is a path up to its last slash, spelt as in the schema so that its index is used.
    let mut select = index.db.prepare(
        "SELECT path, files, tokens, importance FROM tree WHERE parent = ?1
         UNION ALL
         SELECT * FROM (
             SELECT path, 1, tokens, ifnull(importance, 0) FROM files LEFT JOIN graph ON file = id
             WHERE NOT hidden AND rtrim(path, replace(path, '/', '')) = ?1
             ORDER BY tokens DESC LIMIT ?2
         )
         ORDER BY tokens DESC LIMIT ?2",
    )?;
    let branches = select.query_map((folder, limit as i64), |row| {
        Ok(Branch {
            path: row.get("path")?,
            files: row.get("files")?,
            tokens: row.get("tokens")?,
            importance: row.get("importance")?,
        })
    })?;
    Ok(branches.collect::<Result<_, _>>()?)
}
