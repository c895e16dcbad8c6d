//! Whether OpenWolf runs in a project, or once did.

use std::path::Path;

use super::config::{AgentFiles, files_by_agent};
use super::hooks;
use super::project_files::read;
use crate::error::OrWarn;
use crate::project::Project;

/// The first file through which OpenWolf still runs.
pub fn registration(root: &Path) -> Option<String> {
    for AgentFiles { files, .. } in files_by_agent(root) {
        for name in files.settings {
            let text = read(root, &name).or_warn("a file of OpenWolf's was passed over");
            if text.flatten().is_some_and(|text| hooks::are_in(&text)) {
                return Some(name);
            }
        }
        if let Some(plugin) = files.plugin
            && root.join(&plugin.entry).exists()
        {
            return Some(plugin.entry);
        }
    }
    None
}

pub fn has_run(root: &Path) -> bool {
    root.join(".wolf/hooks").is_dir() || root.join(".wolf/token-ledger.json").exists()
}

/// For `status`.
pub fn problem(project: &Project) -> Option<String> {
    let name = registration(&project.root)?;
    Some(format!(
        "{name} still runs OpenWolf's hooks. Run `wolfctl init` to take over from it."
    ))
}
