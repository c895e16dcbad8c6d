//! Which project a thread belongs to. A folder may be enrolled long after its sessions ran.
//! Once known, a thread's project never changes.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use rusqlite::{Connection, Result};
use wolf_protocol::Home;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::find_root;

use crate::error::OrWarn;
use crate::store::database::LEDGER;
use crate::{project, store};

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
        let root = real_path(find_root(Path::new(&cwd))?);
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

/// Logs name a worktree by the path that it had then. Its threads follow it, even those that were first read later.
/// Says whether any did.
pub fn follow_moves(home: &Home) -> anyhow::Result<bool> {
    let mut followed = 0;
    let main = store::snapshot(home)?;
    let mut select = main.prepare("SELECT root, project FROM worktrees")?;
    for worktree in select.query_map([], |row| row.try_into())? {
        let (root, project): (String, String) = worktree?;
        for former in project::former_roots(Path::new(&root)) {
            let sql = "UPDATE threads SET project = ?1, root = ?2
                       WHERE project = ?1 AND root = ?3 OR project = '' AND ?4 AND instr(cwd || ?5, ?3 || ?5) = 1";
            let is_gone = !former.exists();
            let values = (&project, &root, former.to_string_lossy(), is_gone, MAIN_SEPARATOR_STR);
            followed += LEDGER.open(home)?.execute(sql, values)?;
        }
    }
    Ok(followed > 0)
}
