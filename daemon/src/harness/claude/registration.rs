//! Our entries in Claude Code's settings.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use wolf_protocol::envelope::var;
use wolf_protocol::project::GitDirs;
use wolf_protocol::{Envelope, global};

use super::folders::{self, LOCAL_SETTINGS, SHARED_SETTINGS};
use super::profile::NAME;
use super::status_line;
use crate::harness::hook_table::{Handler, Settings};
use crate::harness::log_reading::Variables;
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::setup::{GlobalHooks, Registration, Scope, Setup, guarded_command, quoted};
use crate::harness::{disk, hook_commands, lenient};
use crate::platform::SHELL_IS_POWERSHELL;
use crate::project::Project;

/// Grok and OpenCode read this folder too.
pub const SKILLS: &str = ".claude/skills";
const MCP: &str = ".mcp.json";
const TOOLS: &str = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell";
/// Of the searches and of Grok's `todo_write`, only the results are of use.
const TOOLS_AFTER: &str = "Read|Write|Edit|MultiEdit|NotebookEdit|Bash|PowerShell|Grep|Glob|todo_write";
const EVENTS: [&str; 10] = [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PreCompact",
    "Stop",
    "SessionEnd",
];
/// A key in a group of the global hooks, which the agent passes over.
const GLOBAL_MARK: &str = "wolfdGlobal";
const TIMEOUT_SECONDS: u32 = 5;
const ADVICE: &str = "Start Claude Code in this project and trust the folder. If you have, check that /hooks lists \
                      wolf-hook, that no settings file sets disableAllHooks or allowManagedHooksOnly, and that the agent \
                      has the same HOME and WOLF_HOME as this shell.";

const GLOBAL_ADVICE: &str = "Start Claude Code here. If you have, check that /hooks lists wolf-hook, that no settings \
                             file sets disableAllHooks or allowManagedHooksOnly, and that the agent has the same \
                             CLAUDE_CONFIG_DIR, HOME and WOLF_HOME as `wolfctl init --global` had.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let mut files = files_without_status_line(setup);
    let name = settings_name(setup);
    let part = status_line::part(setup, setup.destination(name).scope);
    files.extend(part.map(|part| ManagedFile::in_project(setup.root, name, part)));
    files
}

/// All that an agent needs which runs Claude's hooks.
pub fn files_without_status_line(setup: &Setup) -> Vec<ManagedFile> {
    let settings = setup.destination(settings_name(setup));
    let mut files = settings.holding(Part::Hooks(groups(setup.client, settings.scope)));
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
        file: global_file(variables),
        part: global_part(client),
        next_step: None,
        advice: GLOBAL_ADVICE,
    }
}

pub fn global_file(variables: Variables) -> PathBuf {
    folders::config_dir(variables(folders::CONFIG_VARIABLE).as_deref()).join("settings.json")
}

/// The same as in a project. The agent runs identical handlers once, so an enrolled project pays for no second process.
pub fn global_part(client: &Path) -> Part {
    let mut groups = groups(client, Scope::Local);
    let (_, first) = &mut groups[0];
    first[GLOBAL_MARK] = true.into();
    Part::Hooks(groups)
}

fn groups(client: &Path, scope: Scope) -> Vec<(&'static str, Value)> {
    let handler = handler(client, scope);
    let groups = EVENTS.map(|event| (event, hooks::group(matcher(event), handler.clone())));
    groups.into()
}

fn settings_name(setup: &Setup) -> &'static str {
    match setup.scope {
        Scope::Local => LOCAL_SETTINGS,
        Scope::Shared => SHARED_SETTINGS,
    }
}

fn matcher(event: &str) -> Option<&'static str> {
    match event {
        "PreToolUse" | "PostToolUseFailure" => Some(TOOLS),
        "PostToolUse" => Some(TOOLS_AFTER),
        _ => None,
    }
}

fn handler(program: &Path, scope: Scope) -> Value {
    let client = program.to_string_lossy();
    if scope == Scope::Shared {
        // Copilot CLI reads this file too. On Windows it would give `command` to PowerShell, and refuse each tool
        // when that fails.
        let (command, powershell) = (guarded_command(None), hook_commands::shared_for_powershell(""));
        json!({ "type": "command", "command": command, "powershell": powershell, "timeout": TIMEOUT_SECONDS })
    } else if client.contains([' ', '$']) {
        // Grok reads this file too, ignores `args`, and hands such a command to a shell.
        let (command, powershell) = (quoted(program), hook_commands::local_for_powershell(program, ""));
        if SHELL_IS_POWERSHELL {
            json!({ "type": "command", "command": command, "powershell": powershell, "timeout": TIMEOUT_SECONDS })
        } else {
            json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS })
        }
    } else {
        json!({ "type": "command", "command": client, "args": [], "timeout": TIMEOUT_SECONDS })
    }
}

/// A linked worktree also gets its main checkout's local settings.
fn local_files(project: &Project) -> Vec<PathBuf> {
    let mut roots = vec![project.root.clone()];
    roots.extend(project.git.as_ref().and_then(GitDirs::main_checkout));
    roots.iter().map(|root| root.join(LOCAL_SETTINGS)).collect()
}

/// The program that a local handler runs; `None` for a guarded one.
fn client_of(handler: &Handler) -> Option<PathBuf> {
    let program = if handler.args.is_some() {
        PathBuf::from(handler.command_text())
    } else {
        PathBuf::from(shlex::split(handler.command_text())?.first()?)
    };
    program.is_absolute().then_some(program)
}

/// Whether this call comes from the shared registration, while a local one sends the same event.
pub fn is_duplicate(envelope: &Envelope, project: &Project) -> bool {
    envelope.var(var::SHARED).is_some() && local_files(project).iter().any(|file| runs_the_client(file))
}

/// Whether this is a call of global hooks whose record is gone or in another home. They may still be in `global_file`,
/// or only in a session that was open when they were removed. Nothing else then keeps a stranger's `.wolf/` from
/// counting.
pub fn is_stray(envelope: &Envelope, project: &Project, global_file: impl FnOnce(Variables) -> PathBuf) -> bool {
    if !project.lacks_proof || envelope.var(var::SHARED).is_some() || global::in_force().is_some() {
        return false;
    }
    let is_left_over = global::followed().is_some_and(|home| global::may_be_left_over(home, envelope));
    let is_still_registered = || {
        let settings = disk::text(&global_file(&|name| envelope.var(name).map(str::to_owned)));
        settings.is_some_and(|text| text.contains(GLOBAL_MARK))
    };
    (is_left_over || is_still_registered()) && !sends_unmarked_calls(project)
}

/// Whether a handler in the project's own settings calls the client as the global ones do.
fn sends_unmarked_calls(project: &Project) -> bool {
    let sends = |handler: &Handler| match client_of(handler) {
        Some(client) => client.exists(),
        None => !handler.command_text().contains(var::SHARED),
    };
    let mut files = local_files(project);
    files.push(project.root.join(SHARED_SETTINGS));
    files.iter().any(|file| {
        let document = disk::json_or_null(file);
        let settings: Settings = lenient::read(&document);
        // One that a person wrote counts too.
        let names_the_client = |handler: &&Handler| handler.command_text().contains("wolf-hook");
        settings.handlers().filter(names_the_client).any(sends)
    })
}

fn runs_the_client(file: &Path) -> bool {
    let document = disk::json_or_null(file);
    let settings: Settings = lenient::read(&document);
    let client = settings.our_handlers().next().and_then(client_of);
    client.is_some_and(|client| client.exists())
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    let mut paths = local_files(project);
    paths.push(project.root.join(SHARED_SETTINGS));
    let mut found = Vec::new();
    for path in paths {
        let file = path.strip_prefix(&project.root).unwrap_or(&path).display().to_string();
        match disk::settings(&path) {
            Ok(Some(document)) => found.extend(inspect_file(project, file, &lenient::read(&document), problems)),
            Ok(None) => {}
            Err(error) => problems.push(format!(
                "{file} cannot be read, so Claude Code runs none of its hooks: {error}"
            )),
        }
    }
    found
}

fn inspect_file(
    project: &Project,
    file: String,
    settings: &Settings,
    problems: &mut Vec<String>,
) -> Option<Registration> {
    if settings.disable_all_hooks {
        problems.push(format!(
            "{file} sets disableAllHooks, so no hook runs. Remove that setting."
        ));
    }
    let handler = settings.our_handlers().next()?;
    if let Some(client) = client_of(handler).filter(|client| !client.exists()) {
        let client = client.display();
        problems.push(format!(
            "{file} runs {client}, which is gone. Run `wolfctl init` again."
        ));
    }
    let missing = settings.missing(EVENTS.into_iter()).join(", ");
    if !missing.is_empty() {
        problems.push(format!(
            "{file} lacks wolfd's hook for {missing}. Run `wolfctl init` again."
        ));
    }
    let has_our_status_line = settings.status_line.as_ref().is_some_and(Handler::is_ours);
    if has_our_status_line && status_line::is_taken(&project.root) {
        problems.push(format!(
            "wolfd's status line in {file} may hide your own. Run `wolfctl init` again."
        ));
    }
    Some(Registration {
        agent: NAME,
        is_shared: file == SHARED_SETTINGS,
        file,
        advice: ADVICE,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::Scratch;

    fn register(scratch: &Scratch, client: &Path) {
        let group = hooks::group(None, json!({ "command": client, "args": [] }));
        scratch.write(LOCAL_SETTINGS, json!({ "hooks": { "Stop": [group] } }));
    }

    #[test]
    fn a_shared_call_is_a_duplicate_only_while_the_local_client_is_there() {
        let scratch = Scratch::new();
        register(&scratch, &scratch.project.root.join("wolf-hook"));
        let local = scratch.envelope("", "{}");
        let mut shared = local.clone();
        shared.vars.push((var::SHARED.to_owned(), "1".to_owned()));
        assert!(!is_duplicate(&shared, &scratch.project));
        scratch.write("wolf-hook", "");
        assert!(is_duplicate(&shared, &scratch.project));
        assert!(!is_duplicate(&local, &scratch.project));
    }

    #[test]
    fn only_a_handler_that_runs_and_is_not_marked_as_shared_looks_like_a_global_one() {
        let scratch = Scratch::new();
        let sends = |command: String| {
            let group = hooks::group(None, json!({ "command": command }));
            scratch.write(SHARED_SETTINGS, json!({ "hooks": { "Stop": [group] } }));
            sends_unmarked_calls(&scratch.project)
        };
        assert!(sends("wolf-hook".to_owned()));
        assert!(!sends(guarded_command(None)));
        assert!(!sends(quoted(&scratch.project.root.join("gone/wolf-hook"))));
    }

    #[test]
    fn a_client_that_is_gone_and_a_missing_event_are_each_a_problem() {
        let scratch = Scratch::new();
        register(&scratch, &scratch.project.root.join("wolf-hook"));
        let mut problems = Vec::new();
        assert_eq!(inspect(&scratch.project, &mut problems).len(), 1);
        assert!(problems[0].contains("which is gone"), "{problems:?}");
        assert!(problems[1].contains("PreCompact, SessionEnd."), "{problems:?}");
    }
}
