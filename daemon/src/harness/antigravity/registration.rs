//! Our block in Antigravity's context file.

use crate::harness::managed::ManagedFile;
use crate::harness::setup::{AGENTS_FILE, Setup};

pub const CONTEXT_FILE: &str = AGENTS_FILE;

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    vec![setup.instruction_block(CONTEXT_FILE)]
}
