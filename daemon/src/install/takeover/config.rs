//! OpenWolf's settings: where they say that its files are, and which of them wolfd does not use.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::project_files::read_json;
use crate::harness::openwolf::OpenWolfFiles;
use crate::harness::{AGENTS, Agent, disk, lenient};
use crate::project::config::TEMPLATE;
use crate::project::files;

pub const FILE: &str = ".wolf/config.json";
/// Used, although `init` does not write them.
const OPTIONAL: [&str; 4] = [
    "context.budgets",
    "context.state_budgets",
    "context.reinjection_max_bytes",
    "cron.enabled",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct ConfigFile {
    openwolf: Value,
}

/// What OpenWolf may have written for one agent in this project.
pub struct AgentFiles {
    pub agent: Agent,
    pub files: OpenWolfFiles,
}

fn settings_in(file: &Value) -> Value {
    lenient::read::<ConfigFile>(file).openwolf
}

pub fn files_by_agent(root: &Path) -> Vec<AgentFiles> {
    let settings = settings_in(&read_json(root, FILE));
    let of = |&agent: &Agent| {
        let usual = agent.openwolf_files(&Value::Null);
        let mut files = agent.openwolf_files(&settings);
        files.settings.retain(|name| may_be_named(root, name, &usual.settings));
        files
            .context_files
            .retain(|name| may_be_named(root, name, &usual.context_files));
        AgentFiles { agent, files }
    };
    AGENTS.iter().map(of).collect()
}

/// The settings may have come with a clone, and must not aim at just any folder that the user has linked.
fn may_be_named(root: &Path, name: &str, usual: &[String]) -> bool {
    let folder = Path::new(name).parent();
    let is_usual = usual.iter().any(|usual| Path::new(usual).parent() == folder);
    is_usual || folder.is_some_and(|folder| files::confine(root, folder).is_ok())
}

pub fn unused_keys(root: &Path) -> Vec<String> {
    let given = settings_in(&read_json(root, FILE));
    let in_template = settings_in(&disk::parse_or_null(TEMPLATE, Path::new(FILE)));
    let mut optional = OPTIONAL.to_vec();
    for AgentFiles { files, .. } in files_by_agent(root) {
        optional.extend(files.config_keys);
    }
    keys_beyond(&given, &in_template, "", &optional)
}

/// Each as a path with dots.
fn keys_beyond(given: &Value, used: &Value, prefix: &str, optional: &[&str]) -> Vec<String> {
    let mut unused = Vec::new();
    for (key, value) in given.as_object().into_iter().flatten() {
        let path = format!("{prefix}{key}");
        if optional.contains(&path.as_str()) {
            continue;
        }
        let used = used.get(key).unwrap_or(&Value::Null);
        if value.is_object() {
            unused.extend(keys_beyond(value, used, &format!("{path}."), optional));
        } else if used.is_null() {
            unused.push(path);
        }
    }
    unused
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_key_is_unused_unless_wolfd_or_an_agents_takeover_reads_it() {
        let scratch = Scratch::new();
        let settings = json!({ "cron": { "enabled": true, "old": 1 }, "claude": { "settings_file": "mine.json" } });
        scratch.write(FILE, json!({ "openwolf": settings }));
        assert_eq!(unused_keys(&scratch.project.root), ["cron.old"]);
    }
}
