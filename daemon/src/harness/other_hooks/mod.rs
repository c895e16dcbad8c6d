//! Looking for other people's hooks on a tool's result, in the format that Claude Code and Grok share.

mod programs;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;
use yaml_rust2::Yaml;

use super::managed::hooks::{handlers, is_ours};
use crate::harness::host::OtherHooks;
use crate::memory::front_matter;
use crate::project::files;
use crate::text::json::{self, items, string};
use programs::Folders;

const EVENT: &str = "PostToolUse";
/// Front matter is at the top, and the rest of a skill may be long.
const FRONT_MATTER_BYTES: u64 = 16 << 10;

pub struct Search<'a> {
    /// The names by which a matcher may mean the tool.
    tool: &'a [&'a str],
    /// The project's root, and the folder that the agent started in.
    project_dirs: &'a [PathBuf],
    found: OtherHooks,
}

/// The entries of a folder. None if it cannot be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// Null if it is missing or broken. The agent then takes nothing from it either.
pub fn read_json(path: &Path) -> Value {
    files::read(path)
        .ok()
        .flatten()
        .and_then(|text| json::parse(&text).ok())
        .unwrap_or_default()
}

impl<'a> Search<'a> {
    pub fn new(tool: &'a [&'a str], project_dirs: &'a [PathBuf]) -> Self {
        Self {
            tool,
            project_dirs,
            found: OtherHooks::None,
        }
    }

    pub fn finish(self) -> OtherHooks {
        self.found
    }

    pub fn note(&mut self, found: OtherHooks) {
        self.found = found.max(self.found.clone());
    }

    /// A JSON file with a `hooks` table. `plugin` is the folder of the plugin that it belongs to.
    pub fn in_file(&mut self, path: &Path, plugin: Option<&Path>) {
        match files::read(path) {
            Ok(Some(text)) if mentions_event(&text) => {
                self.in_table(
                    &json::parse(&text).unwrap_or_default(),
                    &path.display().to_string(),
                    plugin,
                );
            }
            Err(_) if path.is_file() => self.note(OtherHooks::Unclear(path.display().to_string())),
            _ => {}
        }
    }

    /// A file in another format, of which we know only whether it names the event.
    pub fn in_foreign_file(&mut self, path: &Path) {
        if files::read(path).is_ok_and(|text| text.is_some_and(|text| mentions_event(&text))) {
            self.note(OtherHooks::Rewriting(path.display().to_string()));
        }
    }

    /// Events by name, or an object that has them under `hooks`.
    pub fn in_table(&mut self, table: &Value, place: &str, plugin: Option<&Path>) {
        let events = table.get("hooks").unwrap_or(table).as_object().into_iter().flatten();
        let groups = events
            .filter(|(event, _)| event.replace('_', "").eq_ignore_ascii_case(EVENT))
            .flat_map(|(_, groups)| items(groups));
        for group in groups {
            if !self.is_matched_by(string(&group["matcher"])) {
                continue;
            }
            // Cursor's format, which Grok reads, has handlers without groups.
            for handler in handlers(group).chain(group.get("command").map(|_| group)) {
                self.judge(handler, place, plugin);
            }
        }
    }

    pub fn in_plugin(&mut self, root: &Path) {
        self.in_file(&root.join("hooks/hooks.json"), Some(root));
        for name in [".claude-plugin/plugin.json", ".grok-plugin/plugin.json", "plugin.json"] {
            self.in_declaration(&read_json(&root.join(name))["hooks"], root);
        }
        self.in_front_matter(root, Some(root));
    }

    /// A manifest gives hooks as a table, as the path of one, or as a list of either.
    pub fn in_declaration(&mut self, hooks: &Value, root: &Path) {
        match hooks {
            Value::String(path) => self.in_file(&root.join(path), Some(root)),
            Value::Array(declarations) => declarations.iter().for_each(|hooks| self.in_declaration(hooks, root)),
            table => self.in_table(table, &root.display().to_string(), Some(root)),
        }
    }

    /// The skills, agents and commands under `folder`. Nothing tells which are in use, so all count.
    pub fn in_front_matter(&mut self, folder: &Path, plugin: Option<&Path>) {
        let skills = children(&folder.join("skills")).map(|skill| skill.join("SKILL.md"));
        let others = ["agents", "commands"]
            .into_iter()
            .flat_map(|name| children(&folder.join(name)));
        let others = others.flat_map(|path| {
            if path.is_dir() {
                children(&path).collect()
            } else {
                vec![path]
            }
        });
        for path in skills.chain(others).filter(|path| path.is_file()) {
            let mut top = Vec::with_capacity(FRONT_MATTER_BYTES as usize);
            if File::open(&path)
                .and_then(|file| file.take(FRONT_MATTER_BYTES).read_to_end(&mut top))
                .is_err()
            {
                continue;
            }
            let top = String::from_utf8_lossy(&top);
            if top.contains(EVENT) {
                let hooks = to_json(&front_matter::split(&top).0["hooks"]);
                self.in_table(&hooks, &path.display().to_string(), plugin.or(path.parent()));
            }
        }
    }

    fn is_matched_by(&self, matcher: &str) -> bool {
        if matcher.chars().all(|c| c.is_alphanumeric() || "_|, -".contains(c)) {
            return matcher.is_empty() || matcher.split(['|', ',']).any(|name| self.tool.contains(&name.trim()));
        }
        // `*`, and a pattern that only JavaScript understands, may match anything.
        regex::Regex::new(matcher).map_or(true, |pattern| self.tool.iter().any(|name| pattern.is_match(name)))
    }

    fn judge(&mut self, handler: &Value, place: &str, plugin: Option<&Path>) {
        let can_rewrite = handler["async"] != true && !matches!(string(&handler["type"]), "prompt" | "agent");
        if is_ours(handler) || !can_rewrite || matches!(self.found, OtherHooks::Rewriting(_)) {
            return;
        }
        let arguments: Vec<&str> = items(&handler["args"]).map(string).collect();
        let folders = Folders {
            project: self.project_dirs,
            plugin,
        };
        let may_rewrite = match handler["command"].as_str() {
            Some(program) if handler.get("args").is_some() => {
                let command = shlex::try_join([program].into_iter().chain(arguments)).unwrap_or_default();
                programs::may_rewrite(&command, &folders)
            }
            Some(command) => programs::may_rewrite(command, &folders),
            // A server's answers cannot be foreseen.
            None => true,
        };
        let place = place.to_owned();
        self.note(if may_rewrite {
            OtherHooks::Rewriting(place)
        } else {
            OtherHooks::Unclear(place)
        });
    }
}

fn mentions_event(text: &str) -> bool {
    [EVENT, "postToolUse", "post_tool_use"]
        .iter()
        .any(|name| text.contains(name))
}

fn to_json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) => text.as_str().into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(to_json).collect(),
        Yaml::Hash(fields) => fields
            .iter()
            .filter_map(|(key, value)| Some((key.as_str()?, to_json(value))))
            .collect(),
        _ => Value::Null,
    }
}
