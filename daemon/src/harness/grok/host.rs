//! Every place that Grok takes hooks from: its own, Claude Code's and Cursor's.

use std::path::{Path, PathBuf};

use super::tools;
use crate::harness::claude::hook_places::Places;
use crate::harness::disk;
use crate::harness::hook_call::{HookCall, ShellParser};
use crate::harness::host::{Host, OtherHooks};
use crate::harness::other_hooks::Search;
use crate::project::{Project, user_home};

const CONFIG_FILES: [&str; 3] = ["config.toml", "managed_config.toml", "requirements.toml"];
const PLUGIN_FOLDERS: [&str; 2] = ["plugins", "installed-plugins"];
const CURSOR_HOOKS: &str = ".cursor/hooks.json";

#[derive(Debug)]
pub struct GrokHost {
    claude_places: Places,
    parse_shell: ShellParser,
    home: PathBuf,
    /// Those by which a matcher may mean the event's tool.
    tool_names: &'static [&'static str],
}

impl GrokHost {
    pub fn of(call: HookCall, tool: &str, project: &Project) -> Self {
        let home = match call.envelope.var("GROK_HOME") {
            Some(chosen) => PathBuf::from(chosen),
            None => user_home().join(".grok"),
        };
        let tool_names: &[&str] = match tool {
            tools::READ => &["Read", tools::READ],
            _ => &["Bash", "Shell", tools::SHELL],
        };
        Self {
            claude_places: Places::of(call.envelope, project),
            parse_shell: call.parse_shell,
            home,
            tool_names,
        }
    }

    /// `hooks-paths` lists more files and folders, one to a line.
    fn search_listed_paths(&self, search: &mut Search) {
        let Some(list) = disk::text(&self.home.join("hooks-paths")) else {
            return;
        };
        for line in list.lines() {
            let path = Path::new(line.trim());
            if !path.is_absolute() {
                continue;
            }
            for file in disk::children(path) {
                search.in_file(&file, None);
            }
            search.in_file(path, None);
        }
    }
}

impl Host for GrokHost {
    fn other_hooks(&self) -> OtherHooks {
        let project_dirs = &self.claude_places.project_dirs;
        let mut search = Search::new(self.tool_names, project_dirs, self.parse_shell);
        self.claude_places.search_files(&mut search);
        for dir in project_dirs.iter().chain([&user_home()]) {
            search.in_file(&dir.join(CURSOR_HOOKS), None);
        }
        for dir in project_dirs {
            search_own_folder(&mut search, &dir.join(".grok"));
        }
        search_own_folder(&mut search, &self.home);
        search_own_folder(&mut search, Path::new("/etc/grok"));
        self.search_listed_paths(&mut search);
        search.finish()
    }
}

fn search_own_folder(search: &mut Search, folder: &Path) {
    for file in disk::children(&folder.join("hooks")) {
        if file.extension().is_some_and(|extension| extension == "json") {
            search.in_file(&file, None);
        }
    }
    for name in CONFIG_FILES {
        search.in_foreign_file(&folder.join(name));
    }
    search.in_front_matter(folder, None);
    for name in PLUGIN_FOLDERS {
        for plugins in disk::children(&folder.join(name)) {
            search.in_plugins(&plugins);
        }
    }
}
