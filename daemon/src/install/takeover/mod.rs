//! Taking over a project from OpenWolf 2.5.2, and giving it back. Only this module knows OpenWolf's own files.

pub mod backup;
pub mod config;
mod hooks;
pub mod records;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::anatomy::export;
use crate::harness::Agent;
use crate::harness::managed::Change;
use crate::memory::journal;
use crate::project::{Project, files, user_home};
use crate::text;
use crate::text::json::{self, items, string};
use crate::text::logfile;

pub const PROTOCOL: &str = include_str!("../../../../packaging/templates/OPENWOLF.md");

/// Instructions for OpenWolf's commands. Each goes only while it has the hash that 2.5.2 gave it.
const GENERATED: [(&str, &str); 7] = [
    (".wolf/OPENWOLF.md", "274732f66d9ad08b"),
    (".claude/rules/openwolf.md", "ffe22339b8b89fba"),
    (".claude/skills/openwolf/SKILL.md", "dbd292fb1e299898"),
    (".cursor/rules/openwolf.mdc", "23cf32795ab065d9"),
    (".claude/commands/handoff.md", "11dcc188e5346c84"),
    (".codex/prompts/handoff.md", "11dcc188e5346c84"),
    (".opencode/command/handoff.md", "11dcc188e5346c84"),
];
/// The length and hash of the unmarked lines that it puts on top of `CLAUDE.md`.
const STUB: (usize, &str) = (395, "074d6b42b583729a");
const PLUGIN: &str = ".opencode/plugin/openwolf";
const PLUGIN_PARTS: &str = "anatomy-lock anatomy bug-id bug-journal event-journal fs handoff-state index knowledge-root ledger-math \
    ledger post-read post-write pre-read pre-write runtime-updates session-state session shared stop trusted-memory types usage visibility";

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    /// Those that OpenWolf served, and wolfd therefore must.
    pub agents: Vec<Agent>,
    /// What stays as it is, and what a person may want to do about it.
    pub notes: Vec<String>,
    pub descriptions: usize,
}

fn read(root: &Path, name: &str) -> Result<Option<String>> {
    // OpenWolf is not followed out of the project.
    let Ok(path) = files::confine(root, name) else {
        return Ok(None);
    };
    files::read(&path).with_context(|| format!("{name} cannot be read"))
}

fn read_json(root: &Path, name: &str) -> Value {
    read(root, name)
        .ok()
        .flatten()
        .and_then(|text| json::parse(&text).ok())
        .unwrap_or_default()
}

fn names_in(root: &Path, folder: &str) -> BTreeSet<String> {
    let paths = files::confine(root, folder)
        .ok()
        .filter(|path| path.is_dir())
        .into_iter()
        .flat_map(|path| logfile::files_under(&path));
    paths
        .filter_map(|path| Some(path.strip_prefix(root).ok()?.to_str()?.to_owned()))
        .collect()
}

/// Each place that may hold OpenWolf's hooks, with its agent.
fn settings_files(root: &Path) -> Vec<(String, Agent)> {
    let own = read_json(root, config::FILE)["openwolf"]["claude"]["settings_file"]
        .as_str()
        .map(str::to_owned);
    let claude: BTreeSet<String> = [".claude/settings.json", ".claude/settings.local.json"]
        .map(str::to_owned)
        .into_iter()
        .chain(own)
        .collect();
    claude
        .into_iter()
        .map(|name| (name, Agent::Claude))
        .chain([(".codex/hooks.json".to_owned(), Agent::Codex)])
        .collect()
}

/// The first file through which OpenWolf still runs.
fn registration(root: &Path) -> Option<String> {
    let has_hooks = |name: &String| read(root, name).ok().flatten().is_some_and(|text| hooks::are_in(&text));
    let plugin = || Some(format!("{PLUGIN}.ts")).filter(|name| root.join(name).exists());
    settings_files(root)
        .into_iter()
        .map(|file| file.0)
        .find(has_hooks)
        .or_else(plugin)
}

pub fn problem(project: &Project) -> Option<String> {
    registration(&project.root)
        .map(|name| format!("{name} still runs OpenWolf's hooks. Run `wolfctl init` to take over from it."))
}

impl Plan {
    /// `None` unless OpenWolf is registered here, or has left records that were never taken in. Nothing is written.
    pub fn of(root: &Path, is_first: bool) -> Result<Option<Self>> {
        let has_run = root.join(".wolf/hooks").is_dir() || root.join(".wolf/token-ledger.json").exists();
        if registration(root).is_none() && !(is_first && has_run) {
            return Ok(None);
        }
        let mut plan = Self::default();
        for (name, agent) in settings_files(root) {
            let mut is_mentioned = false;
            plan.change(root, &name, Some(agent), |text| {
                hooks::take_out(text)
                    .inspect(|rest| is_mentioned = rest.contains(".wolf/hooks/"))
                    .map(Some)
            })?;
            plan.notes.extend(is_mentioned.then(|| {
                format!(
                    "{name} keeps a command of yours that names .wolf/hooks/. Check that it no longer runs OpenWolf."
                )
            }));
        }
        for name in PLUGIN_PARTS
            .split_whitespace()
            .map(|part| format!("{PLUGIN}/{part}.ts"))
            .chain([format!("{PLUGIN}.ts")])
        {
            plan.change(root, &name, Some(Agent::Opencode), |_| Ok(None))?;
        }
        plan.instructions(root)?;
        plan.knowledge(root)?;
        if root.join(".wolf/daemon.pid").exists() {
            plan.notes
                .push("OpenWolf's own daemon may be running. Stop it with `openwolf daemon stop`.".to_owned());
        }
        Ok(Some(plan))
    }

    fn change(
        &mut self,
        root: &Path,
        name: &str,
        agent: Option<Agent>,
        edit: impl FnOnce(&str) -> Result<Option<String>>,
    ) -> Result<()> {
        let Some(before) = read(root, name)? else { return Ok(()) };
        let (path, after) = (
            files::confine(root, name)?,
            edit(&before).with_context(|| format!("{name} was left as it is"))?,
        );
        // Two names may be links to one file.
        if after.as_ref() != Some(&before) && self.changes.iter().all(|change| change.path != path) {
            self.changes.push(Change::exact(path, Some(before), after));
            self.agents.extend(agent);
        }
        Ok(())
    }

    fn instructions(&mut self, root: &Path) -> Result<()> {
        let own = read_json(root, config::FILE)["openwolf"]["claude"]["instructions_file"]
            .as_str()
            .map(str::to_owned);
        let usual = [
            ("AGENTS.md", Agent::Antigravity),
            ("GEMINI.md", Agent::Gemini),
            ("CLAUDE.md", Agent::Claude),
            (".claude/CLAUDE.md", Agent::Claude),
        ];
        let mut edited = Vec::new();
        for (name, agent) in usual
            .into_iter()
            .chain(own.as_deref().map(|name| (name, Agent::Claude)))
        {
            self.change(root, name, Some(agent), |text| {
                let rest = without_instructions(text);
                edited.extend(text::without_bom(&rest).starts_with("# OpenWolf").then_some(name));
                Ok(Some(rest))
            })?;
        }
        for (name, hash) in GENERATED {
            self.change(
                root,
                name,
                name.starts_with(".cursor").then_some(Agent::Cursor),
                |text| {
                    if text::short_hash(text::without_bom(text).replace("\r\n", "\n")) == hash {
                        return Ok(name.starts_with(".wolf").then(|| PROTOCOL.to_owned()));
                    }
                    edited.extend((text.to_lowercase().contains("openwolf") && text != PROTOCOL).then_some(name));
                    Ok(Some(text.to_owned()))
                },
            )?;
        }
        if !edited.is_empty() {
            self.notes.push(format!(
                "Kept, because someone may have edited them; they may still name OpenWolf's commands: {}.",
                edited.join(", ")
            ));
        }
        Ok(())
    }

    fn knowledge(&mut self, root: &Path) -> Result<()> {
        let pending = names_in(root, ".wolf/memory.md.pending")
            .into_iter()
            .map(|name| read_json(root, &name));
        let rows: Vec<String> = pending.map(|row| string(&row["line"]).trim().to_owned()).collect();
        self.change(root, journal::FILE, None, |text| {
            let missing = rows.iter().filter(|row| !text.contains(*row));
            Ok(Some(missing.fold(text.to_owned(), |text, row| {
                text::insert_lines(&text, text.len(), row)
            })))
        })?;
        let mut claimed = 0;
        self.change(root, export::JSON_FILE, None, |text| {
            Ok(Some(
                export::claim_descriptions(root, text, &mut claimed).unwrap_or_else(|_| text.to_owned()),
            ))
        })?;
        self.descriptions = claimed;
        Ok(())
    }
}

fn without_instructions(text: &str) -> String {
    let (body, stub_length) = (
        text::without_bom(text),
        STUB.0 + if text.contains("\r\n") { 6 } else { 0 },
    );
    let is_stub = |start: &&str| text::short_hash(start.replace("\r\n", "\n")) == STUB.1;
    let rest = body
        .get(..stub_length)
        .filter(is_stub)
        .map_or(text, |_| body[stub_length..].trim_start_matches(['\r', '\n']));
    block()
        .replace_all(rest, |found: &regex::Captures| split_block(&found[0]).1)
        .into_owned()
}

fn block() -> &'static regex::Regex {
    text::regex!(r"(?s)<!-- openwolf:begin -->.*?<!-- openwolf:end -->(\r?\n)?")
}

/// OpenWolf's own lines, which are its markers, its heading and one paragraph, and then any that a person added.
fn split_block(block: &str) -> (String, String) {
    let paragraph = block
        .split_inclusive('\n')
        .find(|line| line.contains(".wolf/OPENWOLF.md"));
    let is_fixed =
        |line: &str| ["", "# OpenWolf", "<!-- openwolf:begin -->", "<!-- openwolf:end -->"].contains(&line.trim());
    block
        .split_inclusive('\n')
        .partition(|line| is_fixed(line) || Some(*line) == paragraph)
}

/// The folders in OpenWolf's own list of projects.
pub fn registry() -> Result<Vec<PathBuf>> {
    let file = user_home().join(".openwolf/registry.json");
    let text = files::read(&file)?
        .with_context(|| format!("{} does not exist. Run `wolfctl init` in each project", file.display()))?;
    let registry = json::parse(&text).with_context(|| format!("{} cannot be used", file.display()))?;
    Ok(items(&registry["projects"])
        .map(|project| PathBuf::from(string(&project["root"])))
        .filter(|root| root.is_absolute())
        .collect())
}
