//! Some of a worktree's records are filed under its path. They follow it when it moves, and do not pass to
//! another project that takes its place.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use wolf_protocol::Home;

use crate::anatomy::{index, index_files};
use crate::error::OrWarn;
use crate::project::whereabouts::Whereabouts;
use crate::project::{Project, is_root_of};
use crate::store::Store;

/// Their rows name a root and no project.
const TABLES_BY_ROOT: [&str; 3] = ["handovers", "jobs", "replacements"];

/// Records that the worktree is served at its root. Returns where it was before, if it has moved.
///
/// Only a move or a change of project waits for the database, and where nothing is new, nothing is written.
pub fn settle(home: &Home, store: &Store, project: &Project) -> Result<Option<PathBuf>> {
    let (id, root) = (project.id.clone(), text_of(&project.root));
    let occupant = project_at(&store.read(), &root)?;
    let is_listed = occupant.as_ref() == Some(&id);
    let whereabouts = project.whereabouts();
    let former = match &whereabouts {
        Whereabouts::MovedFrom(former) => Some(former.clone()),
        Whereabouts::Unrecorded if !is_listed => likely_former_root(&store.read(), project)?,
        Whereabouts::Unrecorded | Whereabouts::Unchanged | Whereabouts::Copied => None,
    };

    let former_text = former.as_deref().map(text_of);
    let file_here = move |db: &Connection| file_under(db, &id, &root, former_text.as_deref());
    if former.is_some() || (occupant.is_some() && !is_listed) {
        store.writer.store(file_here)?;
    } else if !is_listed {
        store.writer.queue(file_here);
    }
    if let Some(former) = &former {
        index_files::rename(&index::path_of(home, &project.id, former), &index::path(home, project));
    }
    // This comes last, so that a move which was cut short is followed again.
    if whereabouts != Whereabouts::Unchanged {
        let recorded = project.record_place(former.as_deref());
        recorded.or_warn("a move of this worktree may go unnoticed");
    }
    Ok(former)
}

fn text_of(root: &Path) -> String {
    root.to_string_lossy().into_owned()
}

fn project_at(db: &Connection, root: &str) -> rusqlite::Result<Option<String>> {
    let mut select = db.prepare_cached("SELECT project FROM worktrees WHERE root = ?")?;
    select.query_row([root], |row| row.get(0)).optional()
}

/// Earlier releases kept no record of places. Of the project's worktrees that are gone, a main checkout that turns
/// up somewhere new is taken to be the one with the most sessions.
fn likely_former_root(db: &Connection, project: &Project) -> rusqlite::Result<Option<PathBuf>> {
    if !project.worktree_name().is_empty() {
        return Ok(None);
    }
    let mut select = db.prepare(
        "SELECT root FROM worktrees WHERE project = ?
         ORDER BY (SELECT count(*) FROM sessions WHERE sessions.root = worktrees.root) DESC, length(root)",
    )?;
    for root in select.query_map([&project.id], |row| row.get::<_, String>(0))? {
        let root = PathBuf::from(root?);
        if !is_root_of(&project.id, &root) {
            return Ok(Some(root));
        }
    }
    Ok(None)
}

fn file_under(db: &Connection, id: &str, root: &str, former: Option<&str>) -> rusqlite::Result<()> {
    if let Some(other) = project_at(db, root)?.filter(|occupant| occupant != id) {
        set_aside(db, &other, root)?;
    }
    if let Some(former) = former {
        if project_at(db, former)?.as_deref() == Some(id) {
            set_aside(db, id, former)?;
        }
        refile(db, &key_when_set_aside(id, former), root)?;
        db.execute(
            "UPDATE sessions SET root = ? WHERE project = ? AND root = ?",
            [root, id, former],
        )?;
    }
    db.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", [root, id])?;
    Ok(())
}

/// The rows wait until their project turns up elsewhere. Only those of a root's last project do.
fn set_aside(db: &Connection, id: &str, root: &str) -> rusqlite::Result<()> {
    for table in TABLES_BY_ROOT {
        let sql = format!("DELETE FROM {table} WHERE root != ?1 AND substr(root, instr(root, ':') + 1) = ?1");
        db.execute(&sql, [root])?;
    }
    refile(db, root, &key_when_set_aside(id, root))?;
    db.execute("DELETE FROM worktrees WHERE root = ?", [root])?;
    Ok(())
}

fn key_when_set_aside(id: &str, root: &str) -> String {
    format!("{id}:{root}")
}

fn refile(db: &Connection, from: &str, to: &str) -> rusqlite::Result<()> {
    for table in TABLES_BY_ROOT {
        db.execute(
            &format!("UPDATE OR REPLACE {table} SET root = ? WHERE root = ?"),
            [to, from],
        )?;
    }
    Ok(())
}
