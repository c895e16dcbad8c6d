//! Other plugins of OpenCode. They run in turn, so one that comes after ours sees nothing of a copy that we saved.

use std::path::{Path, PathBuf};

use wolf_protocol::Envelope;

use crate::harness::host::{Host, OtherHooks};
use crate::harness::other_hooks::{children, read_json};
use crate::project::{Project, files, user_home};
use crate::text::json::items;
use crate::text::regex;

#[derive(Debug)]
pub struct OpenCodeHost {
    root: PathBuf,
    config_home: Option<PathBuf>,
}

impl OpenCodeHost {
    pub fn of(envelope: &Envelope, project: &Project) -> Self {
        Self {
            root: project.root.clone(),
            config_home: envelope.var("XDG_CONFIG_HOME").map(PathBuf::from),
        }
    }
}

impl Host for OpenCodeHost {
    fn other_hooks(&self) -> OtherHooks {
        let own = self
            .config_home
            .clone()
            .unwrap_or_else(|| user_home().join(".config"))
            .join("opencode");
        let folders = [self.root.join(".opencode"), user_home().join(".opencode"), own];
        let plugins = folders
            .iter()
            .flat_map(|folder| ["plugin", "plugins"].map(|name| folder.join(name)));
        let local = plugins
            .flat_map(|folder| children(&folder))
            .map(|file| judge_plugin(&file));
        let configs = folders
            .iter()
            .chain([&self.root])
            .flat_map(|folder| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)));
        let lists_packages = |file: &PathBuf| items(&read_json(file)["plugin"]).next().is_some();
        let packaged = configs
            .filter(lists_packages)
            .map(|file| OtherHooks::Unclear(file.display().to_string()));
        local.chain(packaged).max().unwrap_or(OtherHooks::None)
    }
}

fn judge_plugin(file: &Path) -> OtherHooks {
    let source = files::read(file).ok().flatten().unwrap_or_default();
    if file.ends_with("wolfd.ts") || !source.contains("tool.execute.after") {
        OtherHooks::None
    } else if regex!(r"\.output\s*=[^=]").is_match(&source) {
        OtherHooks::Rewriting(file.display().to_string())
    } else {
        OtherHooks::Unclear(file.display().to_string())
    }
}
