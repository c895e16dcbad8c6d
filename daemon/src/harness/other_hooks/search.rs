//! Going through the places that may hold hooks, and keeping the most dangerous one that is found.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use yaml_rust2::Yaml;

use super::folders::Folders;
use super::programs;
use crate::error::OrWarn;
use crate::harness::disk;
use crate::harness::hook_call::ShellParser;
use crate::harness::hook_table::{Group, Handler};
use crate::harness::host::OtherHooks;
use crate::harness::lenient::{self, Present};
use crate::memory::front_matter;
use crate::project::files;

const EVENT: &str = "PostToolUse";
const EVENT_SPELLINGS: [&str; 3] = [EVENT, "postToolUse", "post_tool_use"];
const PLUGIN_MANIFESTS: [&str; 3] = [".claude-plugin/plugin.json", ".grok-plugin/plugin.json", "plugin.json"];
/// Front matter is at the top, and the rest of a skill may be long.
const FRONT_MATTER_BYTES: u64 = 16 << 10;

pub struct Search<'a> {
    /// The names by which a matcher may mean the tool.
    tool: &'a [&'a str],
    /// The project's root, and the folder that the agent started in.
    project_dirs: &'a [PathBuf],
    parse_shell: ShellParser,
    found: OtherHooks,
}

type Events<'a> = IndexMap<&'a str, Vec<Entry<'a>>>;

/// An object that may have its events under `hooks`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Table<'a> {
    #[serde(borrow)]
    hooks: Present<Events<'a>>,
}

/// One object, read in each way that it may be meant: one format has handlers without groups.
#[derive(Deserialize)]
struct Entry<'a>(#[serde(borrow)] Group<'a>, Handler<'a>, HandlerKeys);

#[derive(Default, Deserialize)]
#[serde(default)]
struct HandlerKeys {
    command: Present,
    bash: Present,
    powershell: Present,
    exec: Present,
    url: Present,
}

impl HandlerKeys {
    fn has_any(&self) -> bool {
        let keys = [&self.command, &self.bash, &self.powershell, &self.exec, &self.url];
        keys.into_iter().any(Present::is_some)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    hooks: Value,
}

impl<'a> Search<'a> {
    pub fn new(tool: &'a [&'a str], project_dirs: &'a [PathBuf], parse_shell: ShellParser) -> Self {
        Self {
            tool,
            project_dirs,
            parse_shell,
            found: OtherHooks::None,
        }
    }

    pub fn finish(self) -> OtherHooks {
        self.found
    }

    pub fn note(&mut self, found: OtherHooks) {
        if found > self.found {
            self.found = found;
        }
    }

    /// A JSON file with a `hooks` table. `plugin` is the folder of the plugin that it belongs to.
    pub fn in_file(&mut self, path: &Path, plugin: Option<&Path>) {
        match files::read(path) {
            Ok(Some(text)) if mentions_event(&text) => {
                self.in_table(&disk::parse_or_null(&text, path), &path.display().to_string(), plugin);
            }
            // The agent may be able to read what we cannot.
            Err(_) if path.is_file() => self.note(OtherHooks::Unclear(path.display().to_string())),
            _ => {}
        }
    }

    /// A file in another format, of which we know only whether it names the event.
    pub fn in_foreign_file(&mut self, path: &Path) {
        if disk::text(path).is_some_and(|text| mentions_event(&text)) {
            self.note(OtherHooks::Rewriting(path.display().to_string()));
        }
    }

    /// Events by name, or an object that has them under `hooks`.
    pub fn in_table(&mut self, table: &Value, place: &str, plugin: Option<&Path>) {
        match lenient::read::<Table>(table).hooks.as_ref() {
            Some(events) => self.in_events(events, place, plugin),
            None => self.in_events(&lenient::read(table), place, plugin),
        }
    }

    fn in_events(&mut self, events: &Events, place: &str, plugin: Option<&Path>) {
        for (event, entries) in events {
            if !event.replace('_', "").eq_ignore_ascii_case(EVENT) {
                continue;
            }
            for Entry(group, as_handler, keys) in entries {
                if !self.is_matched_by(group.matcher) {
                    continue;
                }
                for handler in &group.handlers {
                    self.judge(handler, place, plugin);
                }
                if keys.has_any() {
                    self.judge(as_handler, place, plugin);
                }
            }
        }
    }

    pub fn in_plugin(&mut self, root: &Path) {
        self.in_file(&root.join("hooks/hooks.json"), Some(root));
        for name in PLUGIN_MANIFESTS {
            let manifest: Manifest = lenient::read(&disk::json_or_null(&root.join(name)));
            self.in_declaration(&manifest.hooks, root);
        }
        self.in_front_matter(root, Some(root));
    }

    /// A folder that is a plugin, or holds several.
    pub fn in_plugins(&mut self, folder: &Path) {
        self.in_plugin(folder);
        for plugin in disk::subfolders(folder) {
            self.in_plugin(&plugin);
        }
    }

    /// A manifest gives hooks as a table, as the path of one, or as a list of either.
    pub fn in_declaration(&mut self, hooks: &Value, root: &Path) {
        match hooks {
            Value::String(path) => self.in_file(&root.join(path), Some(root)),
            Value::Array(declarations) => {
                for declaration in declarations {
                    self.in_declaration(declaration, root);
                }
            }
            table => self.in_table(table, &root.display().to_string(), Some(root)),
        }
    }

    /// The skills, agents and commands under `folder`. Nothing tells which are in use, so all count.
    pub fn in_front_matter(&mut self, folder: &Path, plugin: Option<&Path>) {
        for path in files_with_front_matter(folder) {
            let Some(top) = disk::if_present(top_of(&path), &path) else {
                continue;
            };
            if top.contains(EVENT) {
                let (fields, _body) = front_matter::split(&top);
                let manifest: Manifest = lenient::read(&to_json(&fields));
                self.in_table(&manifest.hooks, &path.display().to_string(), plugin.or(path.parent()));
            }
        }
    }

    fn is_matched_by(&self, matcher: &str) -> bool {
        if matcher.is_empty() {
            return true;
        }
        let is_list_of_names = matcher.chars().all(|c| c.is_alphanumeric() || "_|, -".contains(c));
        if is_list_of_names {
            return matcher.split(['|', ',']).any(|name| self.tool.contains(&name.trim()));
        }
        match regex::Regex::new(matcher) {
            Ok(pattern) => self.tool.iter().any(|name| pattern.is_match(name)),
            // `*`, and a pattern that only JavaScript understands, may match anything.
            Err(_) => true,
        }
    }

    fn judge(&mut self, handler: &Handler, place: &str, plugin: Option<&Path>) {
        let can_rewrite = !handler.is_async && !matches!(handler.kind, "prompt" | "agent");
        if !can_rewrite || handler.is_ours() || matches!(self.found, OtherHooks::Rewriting(_)) {
            return;
        }
        let folders = Folders {
            project: self.project_dirs,
            plugin,
        };
        if may_rewrite(handler, &folders, self.parse_shell) {
            self.note(OtherHooks::Rewriting(place.to_owned()));
        } else {
            self.note(OtherHooks::Unclear(place.to_owned()));
        }
    }
}

fn may_rewrite(handler: &Handler, folders: &Folders, parse_shell: ShellParser) -> bool {
    let Some(command) = handler.local_command() else {
        // A server's answers cannot be foreseen.
        return true;
    };
    if !handler.args.is_some() {
        return programs::may_rewrite(command, folders, parse_shell);
    }
    let command = shlex::try_join(handler.words()).or_warn("a hook's arguments cannot be quoted");
    command.is_some_and(|command| programs::may_rewrite(&command, folders, parse_shell))
}

fn mentions_event(text: &str) -> bool {
    EVENT_SPELLINGS.iter().any(|name| text.contains(name))
}

fn files_with_front_matter(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for skill in disk::children(&folder.join("skills")) {
        files.push(skill.join("SKILL.md"));
    }
    for kind in ["agents", "commands"] {
        for path in disk::children(&folder.join(kind)) {
            if path.is_dir() {
                files.extend(disk::children(&path));
            } else {
                files.push(path);
            }
        }
    }
    files.retain(|path| path.is_file());
    files
}

fn top_of(path: &Path) -> io::Result<String> {
    let mut top = Vec::with_capacity(FRONT_MATTER_BYTES as usize);
    File::open(path)?.take(FRONT_MATTER_BYTES).read_to_end(&mut top)?;
    Ok(String::from_utf8_lossy(&top).into_owned())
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn verdict(entry: Value) -> &'static str {
        let mut search = Search::new(&["Bash"], &[], crate::syntax::shell::commands);
        search.in_table(&json!({ "hooks": { "post_tool_use": [entry] } }), "settings", None);
        match search.finish() {
            OtherHooks::None => "none",
            OtherHooks::Unclear(_) => "unclear",
            OtherHooks::Rewriting(_) => "rewriting",
        }
    }

    #[test]
    fn a_hook_counts_only_if_its_matcher_may_mean_the_tool() {
        let matching = |matcher| verdict(json!({ "matcher": matcher, "hooks": [{ "command": "true" }] }));
        assert_eq!(["", "Edit|Bash", "^Ba", "*"].map(matching), ["unclear"; 4]);
        assert_eq!(["Edit", "Bas", "^Read$"].map(matching), ["none"; 3]);
    }

    #[test]
    fn a_server_may_rewrite_and_a_background_hook_or_our_own_cannot() {
        let with = |handler| verdict(json!({ "hooks": [handler] }));
        assert_eq!(with(json!({ "type": "http" })), "rewriting");
        assert_eq!(with(json!({ "type": "http", "async": true })), "none");
        assert_eq!(with(json!({ "command": "/bin/wolf-hook", "args": [] })), "none");
    }

    #[test]
    fn a_handler_without_a_group_counts_too() {
        assert_eq!(verdict(json!({ "command": "echo updatedToolOutput" })), "rewriting");
    }
}
