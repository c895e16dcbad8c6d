//! Hooks that are registered once for the user, and so run in strangers' repositories too.
//!
//! While they are, a `.wolf/` counts only with a proof that no clone can bring along.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::envelope::var;
use crate::{Envelope, Home};

/// Follows the agent's name on the client's command line, in a registration in the user's own settings.
pub const ARGUMENT: &str = "global";

static HOME: OnceLock<Home> = OnceLock::new();

/// Says whose registration decides what a project is in this process. Each program calls it once, as it starts.
pub fn follow(home: &Home) {
    HOME.get_or_init(|| home.clone());
}

pub fn followed() -> Option<&'static Home> {
    HOME.get()
}

/// The home that this process follows, while its user has global hooks.
pub fn in_force() -> Option<&'static Home> {
    followed().filter(|home| record(home).exists())
}

/// It lists the global hooks, and exists for as long as they do.
pub fn record(home: &Home) -> PathBuf {
    home.dir().join("global.json")
}

/// It exists from the first global registration on. From then on, that a repository was served shows nothing.
pub fn lasting_marker(home: &Home) -> PathBuf {
    home.dir().join("has-been-global")
}

/// Whether the call may be of a global handler that an open session has kept. Some look the same as a project's own.
pub fn may_be_left_over(home: &Home, envelope: &Envelope) -> bool {
    envelope.agent.is_empty() && envelope.var(var::SHARED).is_none() && lasting_marker(home).exists()
}

/// Why a `.wolf/` is the user's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Proof {
    /// `init` has run there.
    Init,
    /// The hooks that came with the clone served it as a project, before the user ever had global ones.
    TeamHooks,
}

impl Proof {
    /// The content of its file.
    pub fn word(self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::TeamHooks => "team hooks",
        }
    }

    fn in_file(file: &Path) -> Option<Self> {
        let text = fs::read_to_string(file).ok()?;
        [Self::Init, Self::TeamHooks]
            .into_iter()
            .find(|proof| proof.word() == text.trim())
    }

    /// `common` is the git directory that the worktrees share. Git puts nothing of a clone's choosing there.
    pub fn of_repository(common: &Path) -> Option<Self> {
        // Earlier releases wrote no proof, but their `init` named its merge driver here.
        let has_merge_driver = || {
            let attributes = fs::read(common.join("info/attributes")).unwrap_or_default();
            String::from_utf8_lossy(&attributes).contains(" merge=wolfd")
        };
        match Self::in_file(&repository_proof(common)) {
            Some(Self::Init) => Some(Self::Init),
            _ if has_merge_driver() => Some(Self::Init),
            other => other,
        }
    }

    /// For a project that was enrolled outside any repository.
    pub fn of_folder(home: &Home, root: &Path) -> Option<Self> {
        Self::in_file(&folder_proof(home, root)?)
    }
}

pub fn repository_proof(common: &Path) -> PathBuf {
    common.join("wolfd-enrolled")
}

/// All of a plain folder may be a stranger's, so its proof is in the home, under an id that they cannot know.
/// `None` while it has no id.
pub fn folder_proof(home: &Home, root: &Path) -> Option<PathBuf> {
    const LARGEST_ID_FILE: u64 = 64;
    let file = root.join(".wolf/cache/id");
    let metadata = file.symlink_metadata().ok()?;
    if !metadata.is_file() || metadata.len() > LARGEST_ID_FILE {
        return None;
    }
    let text = fs::read_to_string(file).ok()?;
    let id = text.trim();
    let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| home.dir().join("enrolled").join(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(file: &Path, text: &str) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    #[test]
    fn the_merge_driver_of_an_earlier_release_proves_that_init_ran() {
        let git = tempfile::tempdir().unwrap();
        assert_eq!(Proof::of_repository(git.path()), None);
        write(&repository_proof(git.path()), "team hooks\n");
        assert_eq!(Proof::of_repository(git.path()), Some(Proof::TeamHooks));
        write(
            &git.path().join("info/attributes"),
            "**/.wolf/cerebrum.md merge=wolfd\n",
        );
        assert_eq!(Proof::of_repository(git.path()), Some(Proof::Init));
    }

    #[test]
    fn a_folder_cannot_point_its_proof_at_a_file_of_its_own() {
        let dir = tempfile::tempdir().unwrap();
        let (home, root) = (Home::at(dir.path().join("home")), dir.path().join("app"));
        write(&home.dir().join("enrolled/abc123"), "init");
        write(&root.join("forged"), "init");
        for (id, proof) in [
            ("../../app/forged", None),
            ("def456", None),
            ("abc123\n", Some(Proof::Init)),
        ] {
            write(&root.join(".wolf/cache/id"), id);
            assert_eq!(Proof::of_folder(&home, &root), proof, "{id}");
        }
    }
}
