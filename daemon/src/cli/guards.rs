//! Where `init` and `uninstall` would weaken trust, and so are refused in an agent's shell. A script may run them.

use std::path::Path;

use anyhow::{Result, bail};
use wolf_protocol::project::{find_root, proof};

use super::invocation::Invocation;
use crate::app::reports::{projects, rules};
use crate::error::Error;
use crate::harness;
use crate::install::{global, locations, merge_driver};
use crate::project::{Project, repository_around, standing};

pub fn before_init(invocation: &Invocation) -> Result<()> {
    if !harness::is_agent_shell() {
        return Ok(());
    }
    let root = locations::root_for(&invocation.cwd)?;
    if standing::has_unread_memory(&root, repository_around(&root).as_ref()) {
        bail!(Error::usage("this repository cannot be enrolled from an agent's shell").hint(standing::ASK_THE_USER));
    }
    Ok(())
}

/// Under global hooks the project becomes a guest at once, even for the sessions that are open.
pub fn before_uninstall(invocation: &Invocation) -> Result<()> {
    if !harness::is_agent_shell() || !global::is_registered(&invocation.home) {
        return Ok(());
    }
    let root = locations::root_for(&invocation.cwd)?;
    if proof(&invocation.home, &root).is_some() && !merge_driver::is_needed_elsewhere(&root)? {
        keep_blocks(invocation, &root)?;
    }
    Ok(())
}

pub fn before_removing_wolfd(invocation: &Invocation) -> Result<()> {
    if harness::is_agent_shell() {
        for known in projects::enrolled(&invocation.home)? {
            keep_blocks(invocation, &known.root)?;
        }
    }
    Ok(())
}

fn keep_blocks(invocation: &Invocation, root: &Path) -> Result<()> {
    if find_root(root) != Some(root) {
        return Ok(());
    }
    let project = Project::open(root)?;
    if !project.is_guest() && rules::has_approved_blocks(&invocation.home, &project) {
        let refusal = Error::usage(format!(
            "nothing was removed, because the blocks that were approved in {} cannot be lifted from an agent's shell",
            root.display()
        ));
        bail!(refusal.hint("Ask the user to run this in their own terminal"));
    }
    Ok(())
}
