//! Finding the project of an event whose client has not named it.

use std::path::{Path, PathBuf};

use wolf_protocol::project::{canonical_root, holds_the_home, nearest_wolf, proof};
use wolf_protocol::{Envelope, global, platform};

use crate::error::OrWarn;
use crate::harness;
use crate::install::proofs;
use crate::project::Project;

/// It reads files, so the transport must not call it.
pub fn root_of(envelope: &Envelope) -> Option<PathBuf> {
    let cwd = Path::new(&envelope.cwd);
    if global::is_from_a_project(envelope) {
        admit_a_team_clone(envelope, cwd);
    }
    canonical_root(cwd)
}

/// An agent runs a clone's hooks only where its user lets that folder run commands. Its `.wolf/` then counts, as it
/// does without global hooks. That the clone merely holds a registration proves nothing.
fn admit_a_team_clone(envelope: &Envelope, cwd: &Path) -> Option<()> {
    let home = global::in_force()?;
    let root = platform::real_path(nearest_wolf(cwd)?).ok()?;
    if holds_the_home(&root) || proof(home, &root).is_some() {
        return None;
    }
    // Opening it would write in a plain folder.
    let project = Project::stand_in(&root, String::new());
    let registrations = harness::own_registrations(&project, &mut Vec::new());
    let named = harness::agent_named(&envelope.agent).map(|agent| agent.name());
    let mut agents = registrations.iter().map(|registration| registration.agent);
    if !agents.any(|agent| named.is_none_or(|name| name == agent)) {
        return None;
    }
    proofs::give(home, &root, global::Proof::TeamHooks).or_warn("a team's project stays without its memory")
}
