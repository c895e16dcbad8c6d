//! Grok reads Claude Code's settings and skills, so it has no files of its own.

use crate::harness::claude;
use crate::harness::managed::ManagedFile;
use crate::harness::setup::Setup;

pub const NEXT_STEP: &str =
    "Grok runs the hooks that are registered for Claude Code, once you trust the folder (`grok --trust`).";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    claude::registration::files_without_status_line(setup)
}
