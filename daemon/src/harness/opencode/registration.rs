//! Our plugin in `.opencode/`.

use serde_json::json;

use crate::harness::claude::registration::SKILLS;
use crate::harness::managed::{ManagedFile, Part};
use crate::harness::{Registration, Setup};
use crate::project::Project;

const PLUGIN: &str = ".opencode/plugins/wolfd.ts";
const CONFIG: &str = ".opencode/opencode.json";
const SOURCE: &str = include_str!("../../../../packaging/opencode/wolfd.ts");
pub const FIRST_START: &str = "With any plugin present, OpenCode installs its SDK from npm at its next start. Offline, set npm_config_offline=true, or it waits 70 s.";
const ADVICE: &str = "Start OpenCode in this project, with the same HOME and WOLF_HOME as this shell.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let travels = setup.travels(PLUGIN);
    let client = json!(if travels {
        "wolf-hook".into()
    } else {
        setup.client.to_string_lossy()
    });
    let mut files = setup.local_unless(
        travels,
        PLUGIN,
        Part::Whole(SOURCE.replacen("\"wolf-hook\"", &client.to_string(), 1)),
    );
    // With a second copy under .opencode/, which one loads would vary, and with it the prompt's prefix.
    files.extend(setup.skills(SKILLS));
    if setup.with_mcp {
        let travels = setup.travels(CONFIG);
        let server = json!({ "type": "local", "command": [setup.wolfctl(travels), "mcp"] });
        files.extend(setup.local_unless(travels, CONFIG, Part::Member(&["mcp", "wolfd"], server)));
    }
    files
}

pub fn inspect(project: &Project) -> Option<Registration> {
    project.root.join(PLUGIN).exists().then(|| Registration {
        agent: super::profile::NAME,
        file: PLUGIN.to_owned(),
        is_shared: project
            .read(PLUGIN)
            .is_ok_and(|text| text.is_some_and(|text| text.contains("[\"wolf-hook\""))),
        advice: ADVICE,
    })
}
