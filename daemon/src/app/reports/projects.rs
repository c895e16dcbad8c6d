//! Every worktree that the daemon has served.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::Home;
use wolf_protocol::project::find_root;

use crate::{store, text};

pub struct Enrolled {
    pub root: PathBuf,
    pub project: String,
}

/// Names a worktree in a link, without giving its path away.
pub fn key(root: &Path) -> String {
    text::short_hash(root.as_os_str().as_encoded_bytes())
}

impl Enrolled {
    pub fn exists(&self) -> bool {
        find_root(&self.root) == Some(&self.root)
    }
}

/// Those that still exist.
pub fn enrolled(home: &Home) -> Result<Vec<Enrolled>> {
    Ok(recorded(home)?.into_iter().filter(Enrolled::exists).collect())
}

/// The most recently active first.
pub fn recorded(home: &Home) -> Result<Vec<Enrolled>> {
    let db = store::snapshot(home)?;
    let mut select = db.prepare(
        "SELECT root, project FROM worktrees
         ORDER BY (SELECT max(last_at) FROM hook_health WHERE project = worktrees.project) DESC, length(root)",
    )?;
    let rows = select.query_map([], |row| {
        Ok(Enrolled {
            root: row.get::<_, String>(0)?.into(),
            project: row.get(1)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn name(root: &Path) -> String {
    root.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
