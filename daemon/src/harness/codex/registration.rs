//! Our entries in `.codex/`. Codex withdraws its trust from a hook whose entry changes, so these never may.

use serde_json::json;

use crate::harness::claude::registration::read_settings;
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::{Registration, Setup};
use crate::project::Project;
use crate::text::json::string;
use crate::text::marked::Markers;

const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
/// Each event, its label beside the spinner, and its timeout in seconds. Codex allows three at the end.
const EVENTS: [(&str, &str, u32); 8] = [
    ("SessionStart", "wolfd: loading project memory", 5),
    ("SubagentStart", "wolfd: loading project rules", 5),
    ("UserPromptSubmit", "wolfd: noting the request", 5),
    ("PreToolUse", "wolfd: checking project rules", 5),
    ("PostToolUse", "wolfd: noting the result", 5),
    ("PreCompact", "wolfd: saving a checkpoint", 5),
    ("Stop", "wolfd: saving a checkpoint", 5),
    ("SessionEnd", "wolfd: closing the session", 3),
];
pub const ADVICE: &str = "Codex skips hooks until you trust them. Start `codex` in this folder, trust the folder, then choose \
    \"Trust all and continue\" (or use /hooks). `codex exec` skips untrusted hooks without a word.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let travels = setup.travels(HOOKS);
    let command = if travels {
        hooks::guarded_command("codex")
    } else {
        hooks::local_command(&setup.client.to_string_lossy(), "codex")
    };
    let group = |(event, label, timeout): (&'static str, &str, u32)| {
        let handler = json!({ "type": "command", "command": command, "timeout": timeout, "statusMessage": label });
        (
            event,
            hooks::group(event.ends_with("ToolUse").then_some("Bash|apply_patch"), handler),
        )
    };
    let mut files = setup.local_unless(travels, HOOKS, Part::Hooks(EVENTS.map(group).into()));
    // No other agent reads this folder, so none gets the skills twice.
    files.extend(setup.skills(".codex/skills"));
    files.push(setup.instruction_block("AGENTS.md"));
    if setup.with_mcp {
        let travels = setup.travels(CONFIG);
        let server = format!(
            "[mcp_servers.wolfd]\ncommand = {}\nargs = [\"mcp\"]\nenv_vars = [\"WOLF_HOME\"]",
            json!(setup.wolfctl(travels))
        );
        files.extend(setup.local_unless(travels, CONFIG, Part::Block(Markers::in_toml(), server)));
    }
    files
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Option<Registration> {
    let read = read_settings(&project.root.join(HOOKS));
    let settings = read
        .inspect_err(|error| {
            problems.push(format!(
                "{HOOKS} cannot be read, so Codex runs none of its hooks: {error}"
            ))
        })
        .ok()??;
    let client = shlex::split(string(&hooks::ours(&settings).next()?["command"]))?
        .get(2)
        .cloned()
        .filter(|word| word.contains("wolf-hook"));
    let gone = client.filter(|client| !std::path::Path::new(client).exists());
    problems.extend(
        gone.map(|client| format!("{HOOKS} runs {client}, which is gone. Run `wolfctl init --agent codex` again.")),
    );
    let missing = hooks::missing(&settings, EVENTS.iter().map(|event| event.0));
    problems.extend((!missing.is_empty()).then(|| {
        format!(
            "{HOOKS} lacks wolfd's hook for {}. Run `wolfctl init --agent codex` again.",
            missing.join(", ")
        )
    }));
    Some(Registration {
        agent: super::profile::NAME,
        file: HOOKS.to_owned(),
        is_shared: hooks::ours(&settings).any(|handler| handler["command"] == hooks::guarded_command("codex")),
        advice: ADVICE,
    })
}
