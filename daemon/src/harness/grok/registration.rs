//! Grok reads Claude Code's settings and skills, so it has no files of its own in a project.

use std::path::{Path, PathBuf};

use crate::harness::claude;
use crate::harness::log_reading::{self, Variables};
use crate::harness::managed::ManagedFile;
use crate::harness::setup::{GlobalHooks, Setup};

pub const NEXT_STEP: &str =
    "Grok runs the hooks that are registered for Claude Code, once you trust the folder (`grok --trust`).";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    claude::registration::files_without_status_line(setup)
}

pub fn global_file(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("GROK_HOME"), ".grok").join("hooks/wolfd.json")
}

/// In a file of its own, since the user may keep Claude Code's settings where Grok does not look.
pub fn global_hooks(client: &Path, variables: Variables) -> GlobalHooks {
    GlobalHooks {
        file: global_file(variables),
        part: claude::registration::global_part(client),
        next_step: None,
        advice: "Start Grok here, with the same GROK_HOME, HOME and WOLF_HOME as `wolfctl init --global` had.",
    }
}
