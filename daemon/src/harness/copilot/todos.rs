//! Copilot CLI's to-do list. It has no tool for it: the model edits a table in the session's database with SQL.

use std::path::Path;

use anyhow::Result;

use crate::error::OrWarn;
use crate::harness::todo_lists;
use crate::memory::todos::Todo;
use crate::store::open_read_only;

const MOST_ITEMS: u32 = 200;

/// `None` for a session that has kept none.
pub fn beside(log: &Path) -> Option<Vec<Todo>> {
    let database = log.with_file_name("session.db");
    if !database.is_file() {
        return None;
    }
    let list = read(&database).or_warn("a session's to-do list cannot be read")?;
    (!list.is_empty()).then_some(list)
}

fn read(database: &Path) -> Result<Vec<Todo>> {
    let db = open_read_only(database)?;
    if !db.table_exists(None, "todos")? {
        return Ok(Vec::new());
    }
    let mut select = db.prepare(
        "SELECT title, iif(status = 'done', 'completed', ifnull(status, '')) FROM todos ORDER BY rowid LIMIT ?",
    )?;
    let rows = select.query_map([MOST_ITEMS], |row| {
        let (title, status): (String, String) = row.try_into()?;
        Ok(todo_lists::todo(&title, &status))
    })?;
    Ok(rows.collect::<rusqlite::Result<_>>()?)
}
