//! Our entries in `.gemini/`, and our block in Gemini CLI's context file.

use std::path::Path;

use serde_json::{Value, json};
use wolf_protocol::global;

use super::profile::NAME;
use super::settings::{self, FILE, Options};
use crate::harness::hook_table::Settings;
use crate::harness::log_reading::Variables;
use crate::harness::managed::{ManagedFile, Part, hooks};
use crate::harness::setup::{GlobalHooks, Registration, Scope, Setup};
use crate::harness::{disk, hook_commands, lenient};
use crate::project::Project;
use crate::text::marked::{self, Markers};

pub const CONTEXT_FILE: &str = "GEMINI.md";
const SKILLS: &str = ".gemini/skills";
/// Its terminal shows this, and `/hooks disable` takes it.
const HOOK_NAME: &str = "wolfd";
/// `PreCompress` is of no use: it comes before every request, whether or not anything is compressed.
const EVENTS: [&str; 6] = [
    "SessionStart",
    "BeforeAgent",
    "BeforeTool",
    "AfterTool",
    "AfterAgent",
    "SessionEnd",
];
const TOOLS_BEFORE: &str = "^(run_shell_command|read_file|write_file|replace)$";
const TOOLS_AFTER: &str = "^(run_shell_command|read_file|write_file|replace|grep_search|glob|write_todos)$";
const TIMEOUT_MILLIS: u32 = 5000;
pub const ADVICE: &str = "Gemini CLI runs hooks only in a folder that you trust, and reads a project's only from the \
    folder that it starts in. Start `gemini` in this folder and trust it; `/hooks` then lists wolfd.";
const GLOBAL_ADVICE: &str = "Gemini CLI runs hooks, your own too, only in a folder that you trust.";
const MEND: &str = "Run `wolfctl init --agent gemini` again.";

pub fn files(setup: &Setup) -> Vec<ManagedFile> {
    let settings = setup.destination(FILE);
    let command = match settings.scope {
        Scope::Local => hook_commands::local_for_this_system(setup.client, NAME),
        Scope::Shared => hook_commands::shared_for_either_shell(NAME),
    };
    let mut files = settings.holding(all_hooks(&command));
    if setup.with_mcp {
        let server = json!({ "command": settings.program("wolfctl"), "args": ["mcp"] });
        let part = Part::Member(&["mcpServers", "wolfd"], server).among_comments();
        files.push(ManagedFile::in_project(setup.root, FILE, part));
    }
    files.extend(setup.skills(SKILLS));
    files.push(setup.instruction_block(CONTEXT_FILE));
    files
}

pub fn global_hooks(client: &Path, variables: Variables) -> GlobalHooks {
    let arguments = format!("{NAME} {}", global::ARGUMENT);
    GlobalHooks {
        file: settings::home(variables).join(FILE),
        part: all_hooks(&hook_commands::local_for_this_system(client, &arguments)),
        next_step: Some(GLOBAL_ADVICE),
        advice: GLOBAL_ADVICE,
    }
}

fn all_hooks(command: &str) -> Part {
    let handler = json!({ "name": HOOK_NAME, "type": "command", "command": command, "timeout": TIMEOUT_MILLIS });
    let groups = EVENTS.map(|event| (event, hooks::group(matcher(event), handler.clone())));
    Part::Hooks(groups.into()).among_comments()
}

fn matcher(event: &str) -> Option<&'static str> {
    match event {
        "BeforeTool" => Some(TOOLS_BEFORE),
        "AfterTool" => Some(TOOLS_AFTER),
        _ => None,
    }
}

/// As releases that had no hooks for it left a project.
pub fn has_only_the_block(root: &Path) -> bool {
    let context = disk::text(&root.join(CONTEXT_FILE)).unwrap_or_default();
    if marked::take_out(&context, &Markers::in_markdown()) == context {
        return false;
    }
    let document = disk::commented_json_or_null(&root.join(FILE));
    lenient::read::<Settings>(&document).our_handlers().next().is_none()
}

pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Option<Registration> {
    let document = match disk::commented_settings(&project.root.join(FILE)) {
        Ok(document) => document?,
        Err(error) => {
            problems.push(format!(
                "{FILE} cannot be read, so Gemini CLI runs none of its hooks: {error}"
            ));
            return None;
        }
    };
    let table: Settings = lenient::read(&document);
    let client = hook_commands::client_in(table.our_handlers().next()?.command_text());
    if let Some(client) = &client
        && !Path::new(client).exists()
    {
        problems.push(format!("{FILE} runs {client}, which is gone. {MEND}"));
    }
    let missing = table.missing(EVENTS.into_iter()).join(", ");
    if !missing.is_empty() {
        problems.push(format!("{FILE} lacks wolfd's hook for {missing}. {MEND}"));
    }
    check_switches(&document, problems);
    Some(Registration {
        agent: NAME,
        file: FILE.to_owned(),
        is_shared: client.is_none(),
        advice: ADVICE,
    })
}

fn check_switches(in_project: &Value, problems: &mut Vec<String>) {
    let users_file = settings::home(&|name| std::env::var(name).ok()).join(FILE);
    let users_document = disk::commented_json_or_null(&users_file);
    let mut is_overridden = false;
    for (file, document) in [(Path::new(FILE), in_project), (&users_file, &users_document)] {
        let (file, switches) = (file.display(), lenient::read::<Options>(document).hooks_config);
        if switches.enabled.get() == Some(false) && !is_overridden {
            problems.push(format!(
                "{file} sets hooksConfig.enabled to false, so Gemini CLI runs no hook. Remove that setting."
            ));
        }
        is_overridden = switches.enabled.is_some();
        if switches.disabled.contains(&HOOK_NAME) {
            problems.push(format!(
                "{file} lists {HOOK_NAME} in hooksConfig.disabled. Run `/hooks enable {HOOK_NAME}` in Gemini CLI."
            ));
        }
    }
}
