//! Every place that Grok takes hooks from: its own, Claude Code's and Cursor's.

use std::path::{Path, PathBuf};

use wolf_protocol::Envelope;

use super::tools;
use crate::harness::claude::rivals::Places;
use crate::harness::host::{Host, OtherHooks};
use crate::harness::other_hooks::{Search, children};
use crate::project::{Project, files, user_home};

const CONFIG_FILES: [&str; 3] = ["config.toml", "managed_config.toml", "requirements.toml"];

#[derive(Debug)]
pub struct GrokHost {
    claude_places: Places,
    home: PathBuf,
    is_read: bool,
}

impl GrokHost {
    pub fn of(envelope: &Envelope, tool: &str, project: &Project) -> Self {
        Self {
            claude_places: Places::of(envelope, project),
            home: envelope
                .var("GROK_HOME")
                .map_or_else(|| user_home().join(".grok"), PathBuf::from),
            is_read: tool == tools::READ,
        }
    }
}

impl Host for GrokHost {
    fn other_hooks(&self) -> OtherHooks {
        let tool: &[&str] = if self.is_read {
            &["Read", "read_file"]
        } else {
            &["Bash", "Shell", "run_terminal_command"]
        };
        let project_dirs = &self.claude_places.project_dirs;
        let mut search = Search::new(tool, project_dirs);
        self.claude_places.search_files(&mut search);
        for dir in project_dirs.iter().chain([&user_home()]) {
            search.in_file(&dir.join(".cursor/hooks.json"), None);
        }
        for folder in project_dirs
            .iter()
            .map(|dir| dir.join(".grok"))
            .chain([self.home.clone(), "/etc/grok".into()])
        {
            search_own_folder(&mut search, &folder);
        }
        let listed = files::read(&self.home.join("hooks-paths"))
            .ok()
            .flatten()
            .unwrap_or_default();
        for path in listed
            .lines()
            .map(|line| Path::new(line.trim()))
            .filter(|path| path.is_absolute())
        {
            children(path)
                .chain([path.to_owned()])
                .for_each(|file| search.in_file(&file, None));
        }
        search.finish()
    }
}

fn search_own_folder(search: &mut Search, folder: &Path) {
    let is_json = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "json");
    children(&folder.join("hooks"))
        .filter(is_json)
        .for_each(|file| search.in_file(&file, None));
    CONFIG_FILES
        .iter()
        .for_each(|name| search.in_foreign_file(&folder.join(name)));
    search.in_front_matter(folder, None);
    for plugin in ["plugins", "installed-plugins"]
        .iter()
        .flat_map(|name| children(&folder.join(name)))
    {
        search.in_plugin(&plugin);
        children(&plugin)
            .filter(|child| child.is_dir())
            .for_each(|child| search.in_plugin(&child));
    }
}
