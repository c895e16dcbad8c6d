//! Our block in Gemini CLI's context file.

use crate::harness::managed::ManagedFile;
use crate::harness::setup::Setup;

pub const CONTEXT_FILE: &str = "GEMINI.md";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    vec![setup.instruction_block(CONTEXT_FILE)]
}
