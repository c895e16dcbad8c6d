//! Which of OpenWolf's settings wolfd does not use.

use std::path::Path;

use serde_json::Value;

use crate::project::config::TEMPLATE;

pub const FILE: &str = ".wolf/config.json";
/// Used, although `init` does not write them.
const OPTIONAL: [&str; 6] = [
    "context.budgets",
    "context.state_budgets",
    "context.reinjection_max_bytes",
    "cron.enabled",
    "claude.settings_file",
    "claude.instructions_file",
];

pub fn unused_keys(root: &Path) -> Vec<String> {
    let (used, mut unused): (Value, _) = (serde_json::from_str(TEMPLATE).unwrap_or_default(), Vec::new());
    collect(
        &super::read_json(root, FILE)["openwolf"],
        &used["openwolf"],
        "",
        &mut unused,
    );
    unused
}

fn collect(given: &Value, used: &Value, prefix: &str, unused: &mut Vec<String>) {
    for (key, value) in given.as_object().into_iter().flatten() {
        match format!("{prefix}{key}") {
            path if OPTIONAL.contains(&&*path) => {}
            path if value.is_object() => collect(value, &used[key], &format!("{path}."), unused),
            path if used[key].is_null() => unused.push(path),
            _ => {}
        }
    }
}
