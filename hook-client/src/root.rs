//! Which project an event is for.

use std::path::{Path, PathBuf};

use wolf_protocol::envelope::var;
use wolf_protocol::project::{guest_root, nearest_wolf, proven_root};
use wolf_protocol::{Envelope, Home, global, platform};

pub struct Root {
    /// Canonical.
    pub path: PathBuf,
    /// False where the daemon has to decide whether this call vouches for the `.wolf/` there.
    pub is_settled: bool,
}

impl Root {
    /// `None` where no project is served.
    pub fn of(home: &Home, cwd: &Path, envelope: &Envelope) -> Option<Self> {
        if !global::record(home).exists() {
            // Such a hook has outlived its record, and must not make a stranger's `.wolf/` count.
            if envelope.var(var::GLOBAL).is_some() {
                return None;
            }
            return Self::at(nearest_wolf(cwd)?, true);
        }
        let proven = proven_root(home, cwd);
        if global::is_from_a_project(envelope)
            && let Some(unproven) = nearest_wolf(cwd).filter(|nearest| Some(*nearest) != proven)
        {
            return Self::at(unproven, false);
        }
        Self::at(proven.or_else(|| guest_root(cwd))?, true)
    }

    fn at(folder: &Path, is_settled: bool) -> Option<Self> {
        let path = platform::real_path(folder).ok()?;
        Some(Self { path, is_settled })
    }
}
