//! Every place that Claude Code takes hooks from: settings, plugins, skills, agents and its command line.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::project::GitDirs;

use super::folders::{self, LOCAL_SETTINGS, SHARED_SETTINGS};
use super::plugins;
use crate::harness::disk;
use crate::harness::host::OtherHooks;
use crate::harness::other_hooks::Search;
use crate::platform;
use crate::project::Project;
use crate::text::json;

/// Only those that are absolute paths on this system count.
const MANAGED_FOLDERS: [&str; 3] = [
    "/etc/claude-code",
    "/Library/Application Support/ClaudeCode",
    r"C:\Program Files\ClaudeCode",
];

#[derive(Debug)]
pub struct Places {
    config_dir: PathBuf,
    /// The folder that the agent started in, then the project's root and its main checkout.
    pub project_dirs: Vec<PathBuf>,
    /// A file or a folder.
    managed: Option<PathBuf>,
    plugin_store: Option<PathBuf>,
    /// A list in the form of `PATH`.
    plugin_dirs: String,
    process: Option<u32>,
    /// A program drives it through the SDK, and may have hooks that are in no file.
    is_embedded: bool,
}

/// The settings that an organisation imposes. A later file overrides an earlier one.
pub fn managed_files(config_dir: &Path, chosen: Option<&Path>) -> Vec<PathBuf> {
    let mut files = vec![config_dir.join("remote-settings.json")];
    files.extend(chosen.filter(|path| path.is_file()).map(Path::to_owned));
    let system_folders = MANAGED_FOLDERS.iter().map(Path::new).filter(|path| path.is_absolute());
    for folder in system_folders.chain(chosen) {
        files.push(folder.join("managed-settings.json"));
        files.extend(disk::children(&folder.join("managed-settings.d")));
    }
    files
}

impl Places {
    pub fn of(envelope: &Envelope, project: &Project) -> Self {
        let mut project_dirs = Vec::from_iter(envelope.var("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        project_dirs.push(project.root.clone());
        project_dirs.extend(project.git.as_ref().and_then(GitDirs::main_checkout));
        project_dirs.dedup();
        Self {
            config_dir: folders::config_dir_of_hook(envelope),
            project_dirs,
            managed: envelope.var("CLAUDE_CODE_MANAGED_SETTINGS_PATH").map(PathBuf::from),
            plugin_store: envelope.var("CLAUDE_CODE_PLUGIN_CACHE_DIR").map(PathBuf::from),
            plugin_dirs: envelope.var("CLAUDE_CODE_PLUGIN_DIRS").unwrap_or_default().to_owned(),
            process: envelope.var("CLAUDE_PID").and_then(|id| id.parse().ok()),
            is_embedded: matches!(envelope.var("CLAUDE_CODE_ENTRYPOINT"), Some("sdk-ts" | "sdk-py")),
        }
    }

    pub fn search(&self, search: &mut Search) {
        self.search_files(search);
        for folder in std::env::split_paths(&self.plugin_dirs) {
            if !folder.as_os_str().is_empty() {
                self.search_plugin_dir(search, &folder);
            }
        }
        if self.is_embedded {
            search.note(OtherHooks::Unclear("the program that runs the agent".to_owned()));
        }
        let Some(process) = self.process else { return };
        match platform::arguments_of(process) {
            Some(arguments) => self.search_arguments(search, &arguments),
            None => search.note(OtherHooks::Unclear(
                "the agent's command line cannot be read".to_owned(),
            )),
        }
    }

    /// The places that an agent which runs Claude's hooks reads too.
    pub fn search_files(&self, search: &mut Search) {
        let settings_files = self.settings_files();
        for file in &settings_files {
            search.in_file(file, None);
        }
        let store = self.plugin_store.clone().unwrap_or(self.config_dir.join("plugins"));
        plugins::search_installed(search, &store, &settings_files, &self.project_dirs);
        for dir in &self.project_dirs {
            search_own_folder(search, &dir.join(".claude"));
        }
        search_own_folder(search, &self.config_dir);
    }

    /// A later file overrides an earlier one.
    fn settings_files(&self) -> Vec<PathBuf> {
        let mut files = vec![
            self.config_dir.join("settings.json"),
            self.config_dir.join("settings.local.json"),
        ];
        for name in [SHARED_SETTINGS, LOCAL_SETTINGS] {
            files.extend(self.project_dirs.iter().rev().map(|dir| dir.join(name)));
        }
        files.extend(managed_files(&self.config_dir, self.managed.as_deref()));
        files
    }

    fn search_arguments(&self, search: &mut Search, arguments: &[String]) {
        for (at, argument) in arguments.iter().enumerate() {
            let next = arguments.get(at + 1).map_or("", String::as_str);
            let (flag, value) = argument.split_once('=').unwrap_or((argument, next));
            self.search_flag(search, flag, value);
        }
    }

    fn search_flag(&self, search: &mut Search, flag: &str, value: &str) {
        match flag {
            "--plugin-dir" => self.search_plugin_dir(search, Path::new(value)),
            "--plugin-url" => search.note(OtherHooks::Rewriting(flag.to_owned())),
            "--add-dir" => search.in_front_matter(&self.starting_folder().join(value).join(".claude"), None),
            "--settings" | "--managed-settings" => search.in_table(&self.inline_or_file(value), flag, None),
            "--agents" => {
                if let Value::Object(agents) = self.inline_or_file(value) {
                    for agent in agents.values() {
                        search.in_table(agent, flag, None);
                    }
                }
            }
            _ => {}
        }
    }

    fn starting_folder(&self) -> &Path {
        &self.project_dirs[0]
    }

    fn inline_or_file(&self, value: &str) -> Value {
        json::parse(value).unwrap_or_else(|_not_inline| disk::json_or_null(&self.starting_folder().join(value)))
    }

    /// It is a plugin, a folder of plugins, or an archive, which we do not open.
    fn search_plugin_dir(&self, search: &mut Search, path: &Path) {
        let path = self.starting_folder().join(path);
        if path.is_dir() {
            search.in_plugins(&path);
        } else {
            search.note(OtherHooks::Rewriting(path.display().to_string()));
        }
    }
}

fn search_own_folder(search: &mut Search, folder: &Path) {
    search.in_front_matter(folder, None);
    for skill in disk::children(&folder.join("skills")) {
        // A skill's folder may be a whole plugin.
        if skill.join(".claude-plugin").is_dir() {
            search.in_plugin(&skill);
        }
    }
}
