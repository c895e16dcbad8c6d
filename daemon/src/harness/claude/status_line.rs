//! Claude Code's status line. It has one slot, which we take only if it is free.

use std::path::Path;

use serde_json::json;

use super::folders;
use super::registration::{LOCAL, SHARED, read_settings};
use crate::harness::managed::{ManagedFile, Part, hooks};

/// With which the status line runs the client.
pub const ARGUMENT: &str = "statusline";
pub const HOW_TO_COMPOSE: &str = "Your status line was left as it is. To show wolfd's receipts in it, pipe its input to `wolf-hook statusline` and print the result.";
/// In seconds. Without a timer, a segment would outstay its five minutes in an idle session.
const REFRESH: u32 = 30;

pub fn part(command: String) -> Part {
    Part::Member(
        &["statusLine"],
        json!({ "type": "command", "command": command, "refreshInterval": REFRESH }),
    )
}

pub fn in_any_file(root: &Path) -> [ManagedFile; 2] {
    [LOCAL, SHARED].map(|name| ManagedFile::in_project(root, name, part(String::new())))
}

/// In the project, a folder above it, or the user's own settings. A file that cannot be read may hold one.
pub fn is_taken(root: &Path) -> bool {
    let own = folders::config_dir(std::env::var("CLAUDE_CONFIG_DIR").ok().as_deref()).join("settings.json");
    let mut files = root
        .ancestors()
        .flat_map(|folder| [LOCAL, SHARED].map(|name| folder.join(name)))
        .chain([own]);
    files.any(|file| match read_settings(&file) {
        Ok(settings) => settings
            .is_some_and(|settings| !settings["statusLine"].is_null() && !hooks::is_ours(&settings["statusLine"])),
        Err(_) => file.is_file(),
    })
}
