//! Every place that Claude Code takes hooks from: settings, plugins, skills, agents and its command line.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::project::GitDirs;

use super::folders;
use super::registration::{LOCAL, SHARED};
use crate::harness::host::OtherHooks;
use crate::harness::other_hooks::{Search, children, read_json};
use crate::platform;
use crate::project::Project;
use crate::text::json::{self, items, string};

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
    managed: Option<PathBuf>,
    plugin_store: Option<PathBuf>,
    plugin_dirs: String,
    process: Option<u32>,
    /// A program drives it through the SDK, and may have hooks that are in no file.
    is_embedded: bool,
}

impl Places {
    pub fn of(envelope: &Envelope, project: &Project) -> Self {
        let started_in = envelope.var("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        let main_checkout = project.git.as_ref().and_then(GitDirs::main_checkout);
        let mut project_dirs: Vec<PathBuf> = [started_in, Some(project.root.clone()), main_checkout]
            .into_iter()
            .flatten()
            .collect();
        project_dirs.dedup();
        Self {
            config_dir: folders::config_dir(envelope.var("CLAUDE_CONFIG_DIR")),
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
        for folder in std::env::split_paths(&self.plugin_dirs).filter(|folder| !folder.as_os_str().is_empty()) {
            self.search_plugin_dir(search, &folder);
        }
        if self.is_embedded {
            search.note(OtherHooks::Unclear("the program that runs the agent".to_owned()));
        }
        match self.process.map(platform::arguments_of) {
            Some(Some(arguments)) => self.search_arguments(search, &arguments),
            Some(None) => search.note(OtherHooks::Unclear(
                "the agent's command line cannot be read".to_owned(),
            )),
            None => {}
        }
    }

    /// The places that Grok reads too.
    pub fn search_files(&self, search: &mut Search) {
        let settings = self.settings_files();
        settings.iter().for_each(|file| search.in_file(file, None));
        self.search_installed_plugins(search, &settings);
        let own_folders = self
            .project_dirs
            .iter()
            .map(|dir| dir.join(".claude"))
            .chain([self.config_dir.clone()]);
        for folder in own_folders {
            search.in_front_matter(&folder, None);
            // A skill's folder may be a whole plugin.
            let plugins = children(&folder.join("skills")).filter(|skill| skill.join(".claude-plugin").is_dir());
            plugins.for_each(|plugin| search.in_plugin(&plugin));
        }
    }

    /// A later file overrides an earlier one.
    fn settings_files(&self) -> Vec<PathBuf> {
        let mut files = vec![
            self.config_dir.join("settings.json"),
            self.config_dir.join("settings.local.json"),
        ];
        for name in [SHARED, LOCAL] {
            files.extend(self.project_dirs.iter().rev().map(|dir| dir.join(name)));
        }
        files.push(self.config_dir.join("remote-settings.json"));
        files.extend(self.managed.clone().filter(|path| path.is_file()));
        for folder in MANAGED_FOLDERS
            .iter()
            .map(PathBuf::from)
            .filter(|folder| folder.is_absolute())
            .chain(self.managed.clone())
        {
            files.push(folder.join("managed-settings.json"));
            files.extend(children(&folder.join("managed-settings.d")));
        }
        files
    }

    fn search_installed_plugins(&self, search: &mut Search, settings: &[PathBuf]) {
        let store = self
            .plugin_store
            .clone()
            .unwrap_or_else(|| self.config_dir.join("plugins"));
        let installed = read_json(&store.join("installed_plugins.json"));
        let Some(plugins) = installed["plugins"].as_object().filter(|plugins| !plugins.is_empty()) else {
            return;
        };
        let settings: Vec<Value> = settings.iter().map(|file| read_json(file)).collect();
        let marketplaces = read_json(&store.join("known_marketplaces.json"));
        for (id, installs) in plugins {
            let is_enabled = settings
                .iter()
                .rev()
                .find_map(|settings| settings["enabledPlugins"][id].as_bool());
            // Older versions list one install, and not a list of them.
            for install in items(installs).chain(installs.is_object().then_some(installs)) {
                let project = install["projectPath"].as_str();
                let applies = project.is_none_or(|path| self.project_dirs.iter().any(|dir| dir.starts_with(path)));
                if is_enabled.unwrap_or(applies) {
                    search_install(search, id, install, &marketplaces);
                }
            }
        }
    }

    fn search_arguments(&self, search: &mut Search, arguments: &[String]) {
        for (at, argument) in arguments.iter().enumerate() {
            let next = arguments.get(at + 1).map_or("", String::as_str);
            let (flag, value) = argument.split_once('=').unwrap_or((argument, next));
            match flag {
                "--plugin-dir" => self.search_plugin_dir(search, Path::new(value)),
                "--plugin-url" => search.note(OtherHooks::Rewriting(flag.to_owned())),
                "--add-dir" => search.in_front_matter(&self.project_dirs[0].join(value).join(".claude"), None),
                "--settings" | "--managed-settings" => search.in_table(&self.inline_or_file(value), flag, None),
                "--agents" => {
                    for agent in self
                        .inline_or_file(value)
                        .as_object()
                        .into_iter()
                        .flat_map(|agents| agents.values())
                    {
                        search.in_table(agent, flag, None);
                    }
                }
                _ => {}
            }
        }
    }

    fn inline_or_file(&self, value: &str) -> Value {
        json::parse(value)
            .ok()
            .filter(Value::is_object)
            .unwrap_or_else(|| read_json(&self.project_dirs[0].join(value)))
    }

    /// It is a plugin, a folder of plugins, or an archive, which we do not open.
    fn search_plugin_dir(&self, search: &mut Search, path: &Path) {
        let path = self.project_dirs[0].join(path);
        if !path.is_dir() {
            return search.note(OtherHooks::Rewriting(path.display().to_string()));
        }
        search.in_plugin(&path);
        children(&path)
            .filter(|child| child.is_dir())
            .for_each(|child| search.in_plugin(&child));
    }
}

/// `id` is `plugin@marketplace`. The marketplace may declare hooks for the plugin, and may hold its live copy.
fn search_install(search: &mut Search, id: &str, install: &Value, marketplaces: &Value) {
    let root = Path::new(string(&install["installPath"]));
    search.in_plugin(root);
    let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
    let marketplace = &marketplaces[marketplace];
    let location = Path::new(string(&marketplace["installLocation"]));
    if let Some(declared) = install.get("entryDeclarations") {
        search.in_declaration(&declared["hooks"], root);
        if let Some(source) = declared["relativeSource"]
            .as_str()
            .filter(|_| marketplace["source"]["source"] == "directory")
        {
            search.in_plugin(&location.join(source));
        }
    } else {
        let listing = read_json(&location.join(".claude-plugin/marketplace.json"));
        for entry in items(&listing["plugins"]).filter(|entry| entry["name"] == name) {
            search.in_declaration(&entry["hooks"], root);
        }
    }
}
