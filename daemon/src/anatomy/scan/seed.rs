//! Starting a new worktree's index as a copy of another worktree's.
//!
//! Every file in the copy is marked as borrowed, so the scan that follows checks each by its hash.

use std::fs;
use std::io::{self, ErrorKind};
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::lenders;
use super::parse::{COLUMNS, Parse};
use super::sweep::BORROWED;
use super::writer;
use crate::anatomy::index::State;
use crate::error::OrWarn;
use crate::store;

/// All else is copied, with the tables that hold the search index.
const OWN_TABLES: [&str; 7] = [
    "meta",
    "shelf",
    "folders",
    "unlinked",
    "graph",
    "tree",
    "sqlite_sequence",
];

/// Does nothing if there is an index at `path`, or if no sibling is sound. The caller holds the index's lock.
pub fn seed(path: &Path, siblings: &[PathBuf]) {
    // Damage that no check finds must not be copied a second time.
    let was_damaged = path.with_extension("corrupt.db").exists();
    if path.exists() || was_damaged {
        return;
    }
    let mut candidates: Vec<(&PathBuf, State)> = siblings
        .iter()
        .filter_map(|sibling| Some((sibling, state_of(sibling)?)))
        .collect();
    candidates.sort_by_key(|(_, state)| state.partial.is_some());
    let draft = path.with_extension("draft");
    for (sibling, _) in candidates {
        let seeded = copy_if_sound(sibling, &draft).and_then(|()| put_in_place(&draft, path));
        if seeded.or_warn("cannot start from another worktree's index").is_some() {
            return;
        }
    }
    remove_if_present(&draft).or_warn("cannot remove the draft of an index");
}

fn state_of(sibling: &Path) -> Option<State> {
    let db = lenders::open(sibling)?;
    State::stored_in(&db).or_warn("cannot read another worktree's index")
}

/// The check takes as long as the copy, so they run side by side.
fn copy_if_sound(sibling: &Path, draft: &Path) -> Result<()> {
    thread::scope(|scope| {
        let checking = thread::Builder::new().spawn_scoped(scope, || check_structure(sibling))?;
        copy(sibling, draft)?;
        checking.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn check_structure(sibling: &Path) -> Result<()> {
    let db = store::open_read_only(sibling)?;
    for table in tables_to_copy(&db)?.into_iter().chain(["search".to_owned()]) {
        let verdict: String = db.query_row(&format!("PRAGMA quick_check({table})"), [], |row| row.get(0))?;
        if verdict != "ok" {
            bail!("it is damaged: {verdict}");
        }
    }
    Ok(())
}

fn copy(sibling: &Path, draft: &Path) -> Result<()> {
    remove_if_present(draft)?;
    // Each step has its own connection, because one that has used the search index remembers its layout.
    write_draft(draft, writer::create_tables)?;
    write_draft(draft, |db| copy_tables(db, sibling))?;
    write_draft(draft, make_own)
}

/// A draft that fails is thrown away, so it needs no journal.
fn write_draft(draft: &Path, step: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
    let db = Connection::open(draft)?;
    db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;")?;
    step(&db)?;
    Ok(db.execute_batch("COMMIT")?)
}

/// One transaction sees one state of the sibling, whatever its own scan does meanwhile.
fn copy_tables(db: &Connection, sibling: &Path) -> Result<()> {
    store::attach_read_only(db, sibling, "sibling")?;
    for table in tables_to_copy(db)? {
        db.execute_batch(&format!(
            "DELETE FROM main.{table}; INSERT INTO main.{table} SELECT * FROM sibling.{table};"
        ))?;
    }
    Ok(())
}

fn tables_to_copy(db: &Connection) -> Result<Vec<String>> {
    let mut select = db.prepare("SELECT name FROM main.sqlite_schema WHERE type = 'table' AND rootpage > 0")?;
    let mut tables: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    tables.retain(|table| !OWN_TABLES.contains(&table.as_str()));
    Ok(tables)
}

fn make_own(db: &Connection) -> Result<()> {
    check_parses(db)?;
    db.execute("UPDATE files SET changed = ?", [BORROWED])?;
    // A parse that failed there may succeed here.
    db.execute("UPDATE files SET hash = '' WHERE unparsed NOTNULL", [])?;
    let files: u32 = db.query_row("SELECT count(*) FROM files WHERE NOT hidden", [], |row| row.get(0))?;
    let state = State {
        files: files as usize,
        partial: Some(writer::UNFINISHED.to_owned()),
        ..State::default()
    };
    writer::store_state(db, &state)
}

fn check_parses(db: &Connection) -> Result<()> {
    let mut select = db.prepare(&format!("SELECT {COLUMNS} FROM parses"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        if Parse::from_row(row).is_none() {
            bail!("one of its parses is damaged");
        }
    }
    Ok(())
}

fn put_in_place(draft: &Path, path: &Path) -> Result<()> {
    // The log of an index that someone has deleted would be applied to this one.
    for ending in ["db-wal", "db-shm"] {
        remove_if_present(&path.with_extension(ending))?;
    }
    Ok(fs::rename(draft, path)?)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
