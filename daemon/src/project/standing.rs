//! Whether a project's own `.wolf/` counts. Under global hooks, it does not until something proves it the user's.

use std::path::{Path, PathBuf};

use serde::Serialize;
use wolf_protocol::global;
use wolf_protocol::project::{GitDirs, nearest_wolf, proof, proven_root};

pub const ASK_THE_USER: &str =
    "Its .wolf/ may be a stranger's, so an agent should ask the user to run `wolfctl init` in their own terminal";

/// In a worktree's git directory. It holds the `.wolf/cache/` of a guest.
const GUEST_FOLDER: &str = "wolfd";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Enrolled,
    /// Only the global hooks serve it. It has no memory, and nothing is written in its work tree.
    Guest,
}

impl Standing {
    pub fn of(root: &Path, git: Option<&GitDirs>) -> Self {
        match global::in_force() {
            Some(home) if git.is_some() && proven_root(home, root) != Some(root) => Self::Guest,
            _ => Self::Enrolled,
        }
    }

    /// The folder whose `.wolf/` is read and written.
    pub(super) fn state_root(self, root: &Path, git: Option<&GitDirs>) -> PathBuf {
        match (self, git) {
            (Self::Guest, Some(git)) => guest_folder(git),
            _ => root.to_owned(),
        }
    }
}

/// Whether it is a guest with a `.wolf/`, which `init` would make count.
pub fn has_unread_memory(root: &Path, git: Option<&GitDirs>) -> bool {
    Standing::of(root, git) == Standing::Guest && nearest_wolf(root) == Some(root)
}

/// Whether the daemon may know this folder only because global hooks ran there, now or earlier.
pub fn is_unproven(root: &Path) -> bool {
    global::followed().is_some_and(|home| global::lasting_marker(home).exists() && proof(home, root).is_none())
}

/// Within the repository, where an agent may read a saved copy without asking, and where `git status` never looks.
pub fn guest_folder(git: &GitDirs) -> PathBuf {
    git.own.join(GUEST_FOLDER)
}
