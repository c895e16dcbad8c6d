//! Other plugins of OpenCode. They run in turn, so one that comes after ours sees nothing of a copy that we saved.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use wolf_protocol::Envelope;

use crate::harness::host::{Host, OtherHooks};
use crate::harness::{disk, lenient};
use crate::project::{Project, user_home};
use crate::text::regex;

const PLUGIN_FOLDERS: [&str; 2] = ["plugin", "plugins"];
const CONFIG_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

#[derive(Debug)]
pub struct OpenCodeHost {
    root: PathBuf,
    config_home: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    /// The packages that it installs as plugins.
    plugin: Vec<IgnoredAny>,
}

impl OpenCodeHost {
    pub fn of(envelope: &Envelope, project: &Project) -> Self {
        Self {
            root: project.root.clone(),
            config_home: envelope.var("XDG_CONFIG_HOME").map(PathBuf::from),
        }
    }

    fn own_folders(&self) -> [PathBuf; 3] {
        let config_home = self.config_home.clone().unwrap_or_else(|| user_home().join(".config"));
        [
            self.root.join(".opencode"),
            user_home().join(".opencode"),
            config_home.join("opencode"),
        ]
    }
}

impl Host for OpenCodeHost {
    fn other_hooks(&self) -> OtherHooks {
        let mut worst = judge_configs(&self.root);
        for folder in self.own_folders() {
            worst = worst.max(judge_configs(&folder));
            for name in PLUGIN_FOLDERS {
                for file in disk::children(&folder.join(name)) {
                    worst = worst.max(judge_plugin(&file));
                }
            }
        }
        worst
    }
}

/// What a package does cannot be seen from its name.
fn judge_configs(folder: &Path) -> OtherHooks {
    let mut worst = OtherHooks::None;
    for name in CONFIG_FILES {
        let file = folder.join(name);
        let config: Config = lenient::read(&disk::json_or_null(&file));
        if !config.plugin.is_empty() {
            worst = OtherHooks::Unclear(file.display().to_string());
        }
    }
    worst
}

fn judge_plugin(file: &Path) -> OtherHooks {
    let source = disk::text(file).unwrap_or_default();
    if file.ends_with("wolfd.ts") || !source.contains("tool.execute.after") {
        OtherHooks::None
    } else if regex!(r"\.output\s*=[^=]").is_match(&source) {
        OtherHooks::Rewriting(file.display().to_string())
    } else {
        OtherHooks::Unclear(file.display().to_string())
    }
}
