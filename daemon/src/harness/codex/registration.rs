//! Our entries in `.codex/`. Codex withdraws its trust from a hook whose entry changes, so these never may.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use wolf_protocol::global;

use super::profile::NAME;
use crate::harness::hook_commands;
use crate::harness::hook_table::Settings;
use crate::harness::lenient;
use crate::harness::log_reading::{self, Variables};
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::setup::{AGENTS_FILE, GlobalHooks, Registration, Scope, Setup, guarded_command};
use crate::platform::SHELL_IS_POWERSHELL;
use crate::project::{Project, files};
use crate::text::marked::Markers;

pub const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
/// No other agent reads this folder, so none gets the skills twice.
const SKILLS: &str = ".codex/skills";
const TOOLS: &str = "Bash|apply_patch";
const EVENTS: [HookedEvent; 8] = [
    HookedEvent::new("SessionStart", "wolfd: loading project memory"),
    HookedEvent::new("SubagentStart", "wolfd: loading project rules"),
    HookedEvent::new("UserPromptSubmit", "wolfd: noting the request"),
    HookedEvent::new("PreToolUse", "wolfd: checking project rules"),
    HookedEvent::new("PostToolUse", "wolfd: noting the result"),
    HookedEvent::new("PreCompact", "wolfd: saving a checkpoint"),
    HookedEvent::new("Stop", "wolfd: saving a checkpoint"),
    HookedEvent {
        // Codex allows no more at the end.
        timeout_seconds: 3,
        ..HookedEvent::new("SessionEnd", "wolfd: closing the session")
    },
];
pub const ADVICE: &str = "Codex skips hooks until you trust them. Start `codex` in this folder, trust the folder, then choose \
    \"Trust all and continue\" (or use /hooks). `codex exec` skips untrusted hooks without a word.";
const GLOBAL_ADVICE: &str = "Codex skips hooks until you trust them. Start `codex` once, and choose \
    \"Trust all and continue\" (or use /hooks). `codex exec` skips untrusted hooks without a word.";
const MEND: &str = "Run `wolfctl init --agent codex` again.";

struct HookedEvent {
    name: &'static str,
    /// Shown beside the spinner.
    label: &'static str,
    timeout_seconds: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CommandHandler<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    command: &'a str,
    timeout: u32,
    status_message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    command_windows: Option<&'a str>,
}

impl HookedEvent {
    const fn new(name: &'static str, label: &'static str) -> Self {
        Self {
            name,
            label,
            timeout_seconds: 5,
        }
    }

    fn group(&self, commands: &Commands) -> Value {
        let handler = json!(CommandHandler {
            kind: "command",
            command: &commands.for_bash,
            timeout: self.timeout_seconds,
            status_message: self.label,
            command_windows: commands.for_powershell.as_deref(),
        });
        hooks::group(self.name.ends_with("ToolUse").then_some(TOOLS), handler)
    }
}

/// Codex always uses a shell, which on Windows is PowerShell. Its trust covers only the command that it would run.
struct Commands {
    for_bash: String,
    for_powershell: Option<String>,
}

impl Commands {
    fn local(client: &Path, arguments: &str) -> Self {
        Self {
            for_bash: hook_commands::local_for_bash(client, arguments),
            for_powershell: SHELL_IS_POWERSHELL.then(|| hook_commands::local_for_powershell(client, arguments)),
        }
    }

    fn shared() -> Self {
        Self {
            for_bash: guarded_command(Some(NAME)),
            for_powershell: Some(hook_commands::shared_for_powershell(NAME)),
        }
    }
}

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let hooks_file = setup.destination(HOOKS);
    let commands = match hooks_file.scope {
        Scope::Local => Commands::local(setup.client, NAME),
        Scope::Shared => Commands::shared(),
    };
    let mut files = hooks_file.holding(all_hooks(&commands));
    files.extend(setup.skills(SKILLS));
    files.push(setup.instruction_block(AGENTS_FILE));
    if setup.with_mcp {
        let config = setup.destination(CONFIG);
        let program = json!(config.program("wolfctl"));
        let server = format!("[mcp_servers.wolfd]\ncommand = {program}\nargs = [\"mcp\"]\nenv_vars = [\"WOLF_HOME\"]");
        files.extend(config.holding(Part::Block(Markers::in_toml(), server)));
    }
    files
}

pub fn global_hooks(client: &Path, variables: Variables) -> GlobalHooks {
    GlobalHooks {
        file: log_reading::chosen_folder(variables("CODEX_HOME"), ".codex").join("hooks.json"),
        part: all_hooks(&Commands::local(client, &format!("{NAME} {}", global::ARGUMENT))),
        next_step: Some(GLOBAL_ADVICE),
        advice: GLOBAL_ADVICE,
    }
}

fn all_hooks(commands: &Commands) -> Part {
    Part::Hooks(EVENTS.map(|event| (event.name, event.group(commands))).into())
}

/// Codex takes nothing from a file that is not UTF-8.
fn read_hooks(project: &Project) -> Result<Option<Value>> {
    let text = files::read(&project.root.join(HOOKS))?;
    text.as_deref().map(crate::text::json::parse).transpose()
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Option<Registration> {
    let document = match read_hooks(project) {
        Ok(document) => document?,
        Err(error) => {
            problems.push(format!(
                "{HOOKS} cannot be read, so Codex runs none of its hooks: {error}"
            ));
            return None;
        }
    };
    let settings: Settings = lenient::read(&document);
    let words = shlex::split(settings.our_handlers().next()?.command_text())?;
    // A local command starts `[ -x CLIENT ]`.
    if let Some(client) = words.get(2)
        && client.contains("wolf-hook")
        && !Path::new(client).exists()
    {
        problems.push(format!("{HOOKS} runs {client}, which is gone. {MEND}"));
    }
    let missing = settings.missing(EVENTS.iter().map(|event| event.name)).join(", ");
    if !missing.is_empty() {
        problems.push(format!("{HOOKS} lacks wolfd's hook for {missing}. {MEND}"));
    }
    let guarded = guarded_command(Some(NAME));
    let is_shared = settings.handlers().any(|handler| handler.command_text() == guarded);
    Some(Registration {
        agent: NAME,
        file: HOOKS.to_owned(),
        is_shared,
        advice: ADVICE,
    })
}
