//! Our entries in Claude Code's settings.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;
use wolf_protocol::project::GitDirs;

use super::status_line;
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::{Registration, Setup, string};
use crate::project::{Project, files};
use crate::text::json;

pub const LOCAL: &str = ".claude/settings.local.json";
pub const SHARED: &str = ".claude/settings.json";
/// Grok and OpenCode read this folder too.
pub const SKILLS: &str = ".claude/skills";
const MCP: &str = ".mcp.json";
const TOOLS: &str = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash";
/// Only their results are of use.
const TOOLS_AND_SEARCHES: &str = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash|Grep|Glob";
const EVENTS: [(&str, Option<&str>); 10] = [
    ("SessionStart", None),
    ("SubagentStart", None),
    ("UserPromptSubmit", None),
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS_AND_SEARCHES)),
    ("PostToolUseFailure", Some(TOOLS)),
    ("PostToolBatch", None),
    ("PreCompact", None),
    ("Stop", None),
    ("SessionEnd", None),
];
const TIMEOUT_SECONDS: u32 = 5;
const ADVICE: &str = "Start Claude Code in this project and trust the folder. If you have, check that /hooks lists \
                      wolf-hook, that no settings file sets disableAllHooks or allowManagedHooksOnly, and that the agent \
                      has the same HOME and WOLF_HOME as this shell.";

pub fn files(setup: &Setup, with_status_line: bool) -> Vec<ManagedFile> {
    let name = if setup.is_shared { SHARED } else { LOCAL };
    let travels = setup.travels(name);
    let client = setup.client.to_string_lossy();
    let handler = if travels {
        json!({ "type": "command", "command": hooks::guarded_command(""), "timeout": TIMEOUT_SECONDS })
    } else if client.contains([' ', '$']) {
        // Grok reads this file too, ignores `args`, and hands such a command to a shell.
        json!({ "type": "command", "command": hooks::quoted(&client), "timeout": TIMEOUT_SECONDS })
    } else {
        json!({ "type": "command", "command": client, "args": [], "timeout": TIMEOUT_SECONDS })
    };
    let groups = EVENTS
        .iter()
        .map(|&(event, matcher)| (event, hooks::group(matcher, handler.clone())));
    let settings = Part::Hooks(groups.collect());
    let mut files = setup.local_unless(travels, name, settings);
    files.extend(setup.skills(SKILLS));
    if with_status_line && !status_line::is_taken(setup.root) {
        let command = if travels {
            hooks::guarded_command("statusline")
        } else {
            format!("{} statusline", hooks::quoted(&client))
        };
        files.push(ManagedFile::in_project(setup.root, name, status_line::part(command)));
    }
    if setup.with_mcp {
        let travels = setup.travels(MCP);
        let server = json!({ "command": setup.wolfctl(travels), "args": ["mcp"] });
        files.extend(setup.local_unless(travels, MCP, Part::Member(&["mcpServers", "wolfd"], server)));
    }
    files
}

pub fn read_settings(path: &Path) -> Result<Option<Value>> {
    files::read(path)?.map(|text| json::parse(&text)).transpose()
}

/// A linked worktree also gets its main checkout's local settings.
fn local_files(project: &Project) -> impl Iterator<Item = PathBuf> {
    let main_checkout = project.git.as_ref().and_then(GitDirs::main_checkout);
    [Some(project.root.clone()), main_checkout]
        .into_iter()
        .flatten()
        .map(|root| root.join(LOCAL))
}

/// The program that a local handler runs; `None` for a guarded one.
fn client_of(handler: &Value) -> Option<PathBuf> {
    let command = string(&handler["command"]);
    let path = if handler.get("args").is_some() {
        command.to_owned()
    } else {
        shlex::split(command)?.into_iter().next()?
    };
    Some(PathBuf::from(path)).filter(|path| path.is_absolute())
}

/// Whether this call comes from the shared registration, while a local one sends the same event.
pub fn is_duplicate(envelope: &Envelope, project: &Project) -> bool {
    envelope.var(var::SHARED).is_some() && is_registered_locally(project)
}

fn is_registered_locally(project: &Project) -> bool {
    let mut settings = local_files(project).filter_map(|path| read_settings(&path).ok()?);
    settings.any(|settings| {
        hooks::ours(&settings)
            .next()
            .and_then(client_of)
            .is_some_and(|client| client.exists())
    })
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    let mut found = Vec::new();
    for path in local_files(project).chain([project.root.join(SHARED)]) {
        let file = path.strip_prefix(&project.root).unwrap_or(&path).display().to_string();
        match read_settings(&path) {
            Err(error) => problems.push(format!(
                "{file} cannot be read, so Claude Code runs none of its hooks: {error}"
            )),
            Ok(None) => {}
            Ok(Some(settings)) => {
                if settings["disableAllHooks"] == true {
                    problems.push(format!(
                        "{file} sets disableAllHooks, so no hook runs. Remove that setting."
                    ));
                }
                let Some(handler) = hooks::ours(&settings).next() else {
                    continue;
                };
                if let Some(client) = client_of(handler).filter(|client| !client.exists()) {
                    problems.push(format!(
                        "{file} runs {}, which is gone. Run `wolfctl init` again.",
                        client.display()
                    ));
                }
                let missing = hooks::missing(&settings, EVENTS.iter().map(|event| event.0));
                if !missing.is_empty() {
                    problems.push(format!(
                        "{file} lacks wolfd's hook for {}. Run `wolfctl init` again.",
                        missing.join(", ")
                    ));
                }
                if hooks::is_ours(&settings["statusLine"]) && status_line::is_taken(&project.root) {
                    problems.push(format!(
                        "wolfd's status line in {file} may hide your own. Remove its \"statusLine\"."
                    ));
                }
                found.push(Registration {
                    agent: super::profile::NAME,
                    is_shared: file == SHARED,
                    file,
                    advice: ADVICE,
                });
            }
        }
    }
    found
}
