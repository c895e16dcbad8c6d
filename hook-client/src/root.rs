//! Which project an event is for.

use std::path::{Path, PathBuf};

use wolf_protocol::envelope::var;
use wolf_protocol::project::{guest_root, nearest_wolf, proof, proven_root};
use wolf_protocol::{Envelope, Home, global, platform};

pub struct Root {
    /// Canonical.
    pub path: PathBuf,
    /// False where the daemon has to decide whether the project's own hooks have sent this call.
    pub is_settled: bool,
}

impl Root {
    /// `None` where no project is served.
    pub fn of(home: &Home, cwd: &Path, envelope: &Envelope) -> Option<Self> {
        if global::record(home).exists() {
            return Self::at(proven_root(home, cwd).or_else(|| guest_root(cwd))?, true);
        }
        // Such a hook has outlived its record, and must not make a stranger's `.wolf/` count.
        if envelope.var(var::GLOBAL).is_some() {
            return None;
        }
        let root = nearest_wolf(cwd)?;
        let is_doubtful = global::may_be_left_over(home, envelope) && proof(home, root).is_none();
        Self::at(root, !is_doubtful)
    }

    fn at(folder: &Path, is_settled: bool) -> Option<Self> {
        let path = platform::real_path(folder).ok()?;
        Some(Self { path, is_settled })
    }
}
