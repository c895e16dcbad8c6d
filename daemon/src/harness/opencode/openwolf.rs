//! What OpenWolf registered for OpenCode.

use crate::harness::openwolf::{OpenWolfFiles, OpenWolfPlugin};

const PLUGIN: &str = ".opencode/plugin/openwolf";
const MODULES: &[&str] = &[
    "anatomy-lock",
    "anatomy",
    "bug-id",
    "bug-journal",
    "event-journal",
    "fs",
    "handoff-state",
    "index",
    "knowledge-root",
    "ledger-math",
    "ledger",
    "post-read",
    "post-write",
    "pre-read",
    "pre-write",
    "runtime-updates",
    "session-state",
    "session",
    "shared",
    "stop",
    "trusted-memory",
    "types",
    "usage",
    "visibility",
];

pub fn files() -> OpenWolfFiles {
    OpenWolfFiles {
        plugin: Some(OpenWolfPlugin {
            entry: format!("{PLUGIN}.ts"),
            modules: MODULES.iter().map(|module| format!("{PLUGIN}/{module}.ts")).collect(),
        }),
        handoff_command: Some(".opencode/command/handoff.md"),
        ..OpenWolfFiles::default()
    }
}
