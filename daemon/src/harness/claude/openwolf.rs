//! What OpenWolf registered for Claude Code.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use super::folders::{LOCAL_SETTINGS, SHARED_SETTINGS};
use crate::harness::lenient::{self, Maybe};
use crate::harness::openwolf::{GeneratedFile, OpenWolfFiles};

const RULES: [GeneratedFile; 2] = [
    GeneratedFile {
        name: ".claude/rules/openwolf.md",
        hash: "ffe22339b8b89fba",
        is_registration: false,
    },
    GeneratedFile {
        name: ".claude/skills/openwolf/SKILL.md",
        hash: "dbd292fb1e299898",
        is_registration: false,
    },
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    claude: ChosenFiles,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ChosenFiles {
    settings_file: Maybe<String>,
    instructions_file: Maybe<String>,
}

pub fn files(config: &Value) -> OpenWolfFiles {
    let chosen = lenient::read::<Config>(config).claude;
    let mut settings = BTreeSet::from([SHARED_SETTINGS.to_owned(), LOCAL_SETTINGS.to_owned()]);
    settings.extend(chosen.settings_file.get());
    let mut context_files = vec!["CLAUDE.md".to_owned(), ".claude/CLAUDE.md".to_owned()];
    context_files.extend(chosen.instructions_file.get());
    OpenWolfFiles {
        settings: settings.into_iter().collect(),
        plugin: None,
        context_files,
        rules: &RULES,
        handoff_command: Some(".claude/commands/handoff.md"),
        config_keys: &["claude.settings_file", "claude.instructions_file"],
        is_measured: true,
    }
}
