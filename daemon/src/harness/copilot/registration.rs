//! Our files in `.github/`.

use std::path::Path;

use serde_json::json;
use wolf_protocol::global;

use super::events;
use super::profile::NAME;
use crate::harness::hook_table::Settings;
use crate::harness::log_reading::Variables;
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::setup::{GlobalHooks, Registration, Scope, Setup, guarded_command};
use crate::harness::{disk, hook_commands, lenient};
use crate::project::Project;

pub const HOOKS: &str = ".github/hooks/wolfd.json";
/// In the user's own folder.
const GLOBAL_HOOKS: &str = "hooks/wolfd.json";
/// Each may hold hooks, or switch them all off.
pub const SETTINGS: [&str; 2] = [".github/copilot/settings.json", ".github/copilot/settings.local.json"];
/// It also reads Claude Code's folder, and takes one skill of each name.
const SKILLS: &str = ".github/skills";
const MCP: &str = ".github/mcp.json";
/// Under these spellings it sends payloads with Claude Code's keys and tool names. `SubagentStart` is the exception,
/// and names no event, so a subagent's first prompt stands for its start.
const EVENTS: [&str; 8] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "Stop",
    "SessionEnd",
];
const TOOLS: &str = "Bash|Read|Write|Edit";
const TOOLS_AND_SEARCHES: &str = "Bash|Read|Write|Edit|Grep|Glob";
const TIMEOUT_SECONDS: u32 = 5;
pub const ADVICE: &str = "Copilot CLI runs a project's hooks only in a folder that you trust. Start `copilot` in this \
    folder and trust it for future sessions, or give `copilot -p` the flag `--trust-folder`.";
const MEND: &str = "Run `wolfctl init --agent copilot` again.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let hooks_file = setup.destination(HOOKS);
    let mut files = hooks_file.holding(match hooks_file.scope {
        Scope::Local => local_hooks(setup.client, NAME),
        Scope::Shared => all_hooks(
            &guarded_command(Some(NAME)),
            &hook_commands::shared_for_powershell(NAME),
        ),
    });
    files.extend(setup.skills(SKILLS));
    if setup.with_mcp {
        let config = setup.destination(MCP);
        let server = json!({ "command": config.program("wolfctl"), "args": ["mcp"] });
        files.extend(config.holding(Part::Member(&["mcpServers", "wolfd"], server)));
    }
    files
}

pub fn global_hooks(client: &Path, variables: Variables) -> GlobalHooks {
    GlobalHooks {
        file: events::home(variables).join(GLOBAL_HOOKS),
        part: local_hooks(client, &format!("{NAME} {}", global::ARGUMENT)),
        next_step: None,
        advice: "Start Copilot CLI here, with the same COPILOT_HOME, HOME and WOLF_HOME as `wolfctl init --global` had.",
    }
}

/// It refuses a tool whose hook fails, so the client is never run without a look at whether it is there.
fn local_hooks(client: &Path, arguments: &str) -> Part {
    all_hooks(
        &hook_commands::local_for_bash(client, arguments),
        &hook_commands::local_for_powershell(client, arguments),
    )
}

/// On Windows it runs `powershell` in place of `command`.
fn all_hooks(bash: &str, powershell: &str) -> Part {
    let handler = json!({ "type": "command", "command": bash, "powershell": powershell, "timeout": TIMEOUT_SECONDS });
    let groups = EVENTS.map(|event| (event, hooks::group(matcher(event), handler.clone())));
    Part::Hooks(groups.into())
}

fn matcher(event: &str) -> Option<&'static str> {
    match event {
        "PreToolUse" => Some(TOOLS),
        "PostToolUse" => Some(TOOLS_AND_SEARCHES),
        _ => None,
    }
}

/// Whether a file of ours for this agent sends the events that Claude Code's settings send too.
pub fn has_its_own(project: &Project, variables: Variables) -> bool {
    let files = [project.root.join(HOOKS), events::home(variables).join(GLOBAL_HOOKS)];
    files.iter().any(|file| {
        let document = disk::json_or_null(file);
        let table: Settings = lenient::read(&document);
        let is_alive = |command| hook_commands::client_in(command).is_none_or(|client| Path::new(&client).exists());
        !table.disable_all_hooks && table.our_handlers().any(|handler| is_alive(handler.command_text()))
    })
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Option<Registration> {
    let document = match disk::settings(&project.root.join(HOOKS)) {
        Ok(document) => document?,
        Err(error) => {
            problems.push(format!(
                "{HOOKS} cannot be read, so Copilot CLI runs none of its hooks: {error}"
            ));
            return None;
        }
    };
    let table: Settings = lenient::read(&document);
    let client = hook_commands::client_in(table.our_handlers().next()?.command_text());
    if let Some(client) = &client
        && !Path::new(client).exists()
    {
        problems.push(format!("{HOOKS} runs {client}, which is gone. {MEND}"));
    }
    let missing = table.missing(EVENTS.into_iter()).join(", ");
    if !missing.is_empty() {
        problems.push(format!("{HOOKS} lacks wolfd's hook for {missing}. {MEND}"));
    }
    for file in [HOOKS].into_iter().chain(SETTINGS) {
        if lenient::read::<Settings>(&disk::json_or_null(&project.root.join(file))).disable_all_hooks {
            problems.push(format!(
                "{file} sets disableAllHooks, so Copilot CLI runs none of wolfd's hooks. Remove that setting."
            ));
        }
    }
    Some(Registration {
        agent: NAME,
        file: HOOKS.to_owned(),
        is_shared: client.is_none(),
        advice: ADVICE,
    })
}
