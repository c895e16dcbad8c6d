//! What OpenWolf registered for Codex.

use super::registration::HOOKS;
use crate::harness::openwolf::OpenWolfFiles;

pub fn files() -> OpenWolfFiles {
    OpenWolfFiles {
        settings: vec![HOOKS.to_owned()],
        handoff_command: Some(".codex/prompts/handoff.md"),
        ..OpenWolfFiles::default()
    }
}
