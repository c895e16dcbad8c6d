//! Our plugin in `.opencode/`.

use std::path::Path;

use serde_json::json;
use wolf_protocol::global;

use super::profile::NAME;
use crate::harness::log_reading::{self, Variables};
use crate::harness::managed::{ManagedFile, Part};
use crate::harness::setup::{GlobalHooks, Registration, Setup};
use crate::harness::{claude, disk};
use crate::project::Project;

const PLUGIN: &str = ".opencode/plugins/wolfd.ts";
const CONFIG: &str = ".opencode/opencode.json";
const SOURCE: &str = include_str!("../../../../packaging/opencode/wolfd.ts");
/// How the source names the client, first in its list of those to try.
const CLIENT_ON_PATH: &str = "\"wolf-hook\"";
const ARGUMENTS: &str = "[\"opencode\"]";
pub const FIRST_START: &str = "With any plugin present, OpenCode installs its SDK from npm at its next start. \
                               Offline, set npm_config_offline=true, or it waits 70 s.";
const ADVICE: &str = "Start OpenCode in this project, with the same HOME and WOLF_HOME as this shell.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let plugin = setup.destination(PLUGIN);
    let client = json!(plugin.program("wolf-hook")).to_string();
    let mut files = plugin.holding(Part::Whole(SOURCE.replacen(CLIENT_ON_PATH, &client, 1)));
    // With a second copy under .opencode/, which one loads would vary, and with it the prompt's prefix.
    files.extend(setup.skills(claude::registration::SKILLS));
    if setup.with_mcp {
        let config = setup.destination(CONFIG);
        let server = json!({ "type": "local", "command": [config.program("wolfctl"), "mcp"] });
        files.extend(config.holding(Part::Member(&["mcp", "wolfd"], server)));
    }
    files
}

pub fn global_hooks(client: &Path, variables: Variables) -> GlobalHooks {
    let source = SOURCE
        .replacen(ARGUMENTS, &json!([NAME, global::ARGUMENT]).to_string(), 1)
        .replacen(CLIENT_ON_PATH, &json!(client.to_string_lossy()).to_string(), 1);
    GlobalHooks {
        file: log_reading::chosen_folder(variables("XDG_CONFIG_HOME"), ".config").join("opencode/plugins/wolfd.ts"),
        part: Part::Whole(source),
        next_step: Some(FIRST_START),
        advice: "Start OpenCode here, with the same XDG_CONFIG_HOME, HOME and WOLF_HOME as `wolfctl init --global` had.",
    }
}

pub fn inspect(project: &Project) -> Option<Registration> {
    if !project.root.join(PLUGIN).exists() {
        return None;
    }
    let source = disk::text(&project.root.join(PLUGIN));
    let is_shared = source.is_some_and(|text| text.contains(&format!("[{CLIENT_ON_PATH}")));
    Some(Registration {
        agent: NAME,
        file: PLUGIN.to_owned(),
        is_shared,
        advice: ADVICE,
    })
}
