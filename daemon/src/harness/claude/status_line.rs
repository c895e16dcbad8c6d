//! Claude Code's status line. It has one slot, which we take only if it is free.

use std::path::Path;

use serde_json::json;

use super::folders::{self, LOCAL_SETTINGS, SHARED_SETTINGS};
use crate::harness::hook_table::Settings;
use crate::harness::managed::{ManagedFile, Part};
use crate::harness::setup::{Scope, Setup, guarded_command};
use crate::harness::{disk, lenient};

/// With which the status line runs the client.
pub const ARGUMENT: &str = "statusline";
const KEYS: &[&str] = &["statusLine"];
/// Without a timer, the cache's countdown would stand still in an idle session.
const REFRESH_SECONDS: u32 = 30;

/// One that a person has set since gets the slot back, but a team's file is not changed for one person's sake.
pub fn part(setup: &Setup, scope: Scope) -> Option<Part> {
    match (scope, is_taken(setup.root)) {
        (Scope::Local, false) => Some(part_running(&format!("{} {ARGUMENT}", setup.quoted_client()))),
        (Scope::Shared, false) => Some(part_running(&guarded_command(Some(ARGUMENT)))),
        (Scope::Local, true) => Some(Part::NoMember(KEYS)),
        (Scope::Shared, true) => None,
    }
}

pub fn how_to_compose(setup: &Setup) -> String {
    format!(
        "Your status line was left as it is. To show the context's size, its cost and the cache's time in it, add \
         this line\nto its script, where $input is the JSON that the script has read, as by input=$(cat):\n  \
         printf %s \"$input\" | {} {ARGUMENT}",
        shlex::try_quote(&setup.client.to_string_lossy()).unwrap_or("wolf-hook".into())
    )
}

fn part_running(command: &str) -> Part {
    let line = json!({ "type": "command", "command": command, "refreshInterval": REFRESH_SECONDS });
    Part::Member(KEYS, line)
}

/// For taking ours out, even where a person has set their own since.
pub fn in_any_file(root: &Path) -> Vec<ManagedFile> {
    let files = [LOCAL_SETTINGS, SHARED_SETTINGS].map(|name| ManagedFile::in_project(root, name, part_running("")));
    files.into()
}

/// In the project, a folder above it, or the user's own settings.
pub fn is_taken(root: &Path) -> bool {
    let mut files = vec![folders::config_dir_of_this_process().join("settings.json")];
    for folder in root.ancestors() {
        files.extend([folder.join(LOCAL_SETTINGS), folder.join(SHARED_SETTINGS)]);
    }
    files.iter().any(|file| may_hold_someone_elses(file))
}

fn may_hold_someone_elses(file: &Path) -> bool {
    match disk::settings(file) {
        Ok(Some(document)) => lenient::read::<Settings>(&document)
            .status_line
            .is_some_and(|line| !line.is_ours()),
        Ok(None) => false,
        Err(_unreadable) => file.is_file(),
    }
}
