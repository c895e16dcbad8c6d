//! Which project a thread belongs to. A folder may be enrolled long after its sessions ran.
//! Once known, a thread's project never changes.

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Result};
use wolf_protocol::project::find_root;

use crate::error::OrWarn;
use crate::project;

/// A folder in which threads without a project were started, and the project that it is in now.
pub struct Enrolled {
    cwd: String,
    project: String,
    root: PathBuf,
}

impl Enrolled {
    fn of(cwd: String) -> Option<Self> {
        if !Path::new(&cwd).is_absolute() {
            return None;
        }
        let root = find_root(Path::new(&cwd))?.canonicalize();
        let root = root.or_warn("a folder's usage is given to no project")?;
        let project = project::known_id(&root)?;
        Some(Self { cwd, project, root })
    }

    pub fn claim_threads(&self, db: &Connection) -> Result<()> {
        let sql = "UPDATE threads SET project = ?, root = ? WHERE project = '' AND cwd = ?";
        db.execute(sql, (&self.project, self.root.to_string_lossy(), &self.cwd))?;
        Ok(())
    }
}

pub fn newly_enrolled(db: &Connection) -> Result<Vec<Enrolled>> {
    let mut select = db.prepare("SELECT DISTINCT cwd FROM threads WHERE project = ''")?;
    let folders: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_>>()?;
    Ok(folders.into_iter().filter_map(Enrolled::of).collect())
}

/// A subagent may start wherever its parent has wandered.
pub fn give_subagents_to_their_parents(db: &Connection) -> Result<()> {
    db.execute_batch(
        "UPDATE threads SET project = parent.project, root = parent.root
         FROM threads AS parent
         WHERE threads.project = '' AND threads.subagent != '' AND parent.project != ''
            AND (parent.session, parent.agent, parent.subagent) = (threads.session, threads.agent, '')",
    )
}
