//! Writing a project's registrations again, each in the form that it has.

use std::path::Path;

use anyhow::Result;
use wolf_protocol::Home;

use super::enrol::{Choices, Daemon, enrol};
use super::outcome::Outcome;
use crate::harness::{self, Registration, Scope, disk};
use crate::project::{Project, standing};

/// The folder's own, and not those of its main checkout.
pub fn registrations(root: &Path) -> Vec<Registration> {
    let Some(project) = disk::if_present(Project::open(root), root) else {
        return Vec::new();
    };
    let mut found = harness::own_registrations(&project, &mut Vec::new());
    found.retain(|registration| Path::new(&registration.file).is_relative());
    found
}

/// Whether [`renew`] has anything to write there. What a present or former guest holds came with the clone.
pub fn is_set_up(root: &Path) -> bool {
    if standing::is_unproven(root) {
        return false;
    }
    !registrations(root).is_empty() || !harness::set_up_without_hooks(root).is_empty()
}

/// One outcome for the local registrations and one for the shared ones, where there are any.
pub fn renew(home: &Home, root: &Path, dry_run: bool, daemon: &dyn Daemon) -> Result<Vec<Outcome>> {
    let found = registrations(root);
    let mut outcomes = Vec::new();
    for scope in [Scope::Local, Scope::Shared] {
        let is_shared = scope == Scope::Shared;
        let in_scope = found.iter().filter(|registration| registration.is_shared == is_shared);
        let mut choices = Choices {
            agents: in_scope
                .filter_map(|registration| harness::agent_named(registration.agent))
                .collect(),
            scope,
            with_mcp: false,
            is_private: false,
            dry_run,
        };
        // Only `init --shared` starts a file that git would pick up.
        if !is_shared {
            choices.agents.extend(harness::set_up_without_hooks(root));
        }
        if !choices.agents.is_empty() {
            outcomes.push(enrol(home, root, &choices, daemon)?.outcome);
        }
    }
    Ok(outcomes)
}
