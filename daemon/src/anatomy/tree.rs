//! The index as a tree of folders, one level at a time.

use std::collections::BTreeMap;

use anyhow::Result;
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

/// Takes every file's path, tokens and importance.
pub fn store<'a>(db: &Connection, files: impl Iterator<Item = (&'a str, i64, f64)>) -> Result<()> {
    let mut sums = BTreeMap::<(&str, &str), (i64, i64, f64)>::new();
    for (path, tokens, importance) in files {
        let mut parent = "";
        for folder in path.match_indices('/').map(|(at, _)| &path[..=at]) {
            let sum = sums
                .entry((std::mem::replace(&mut parent, folder), folder))
                .or_default();
            *sum = (sum.0 + 1, sum.1 + tokens, sum.2.max(importance));
        }
    }
    db.execute("DELETE FROM tree", [])?;
    let mut insert = db.prepare("INSERT INTO tree VALUES (?, ?, ?, ?, ?)")?;
    for ((parent, path), (files, tokens, importance)) in sums {
        insert.execute((parent, path, files, tokens, importance))?;
    }
    Ok(())
}

/// The largest first. `folder` is empty for the top.
pub fn children(index: &Index, folder: &str, limit: usize) -> Result<Vec<Branch>> {
    let mut select = index.db.prepare(
        "SELECT path, files, tokens, importance FROM tree WHERE parent = ?1
         UNION ALL SELECT * FROM (
            SELECT path, 1, tokens, ifnull(importance, 0) FROM files LEFT JOIN graph ON file = id
            WHERE NOT hidden AND rtrim(path, replace(path, '/', '')) = ?1 ORDER BY tokens DESC LIMIT ?2)
         ORDER BY 3 DESC LIMIT ?2",
    )?;
    let rows = select.query_map((folder, limit as i64), |row| {
        let (path, files, tokens, importance) = row.try_into()?;
        Ok(Branch {
            path,
            files,
            tokens,
            importance,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
