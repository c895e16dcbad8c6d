//! The one list of agents, and the questions that are asked of all of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use wolf_protocol::project::proof;
use wolf_protocol::{Envelope, global, launch};

use super::global::Record;
use super::interface::Agent;
use super::managed::ManagedFile;
use super::profile::{Detection, Hooks};
use super::setup::{Registration, Scope, Setup};
use crate::project::{Project, repository_around, user_home};

/// In the order in which they are shown and set up. An agent comes after any whose hooks it runs.
pub static AGENTS: &[Agent] = &[
    &super::claude::Claude,
    &super::codex::Codex,
    &super::opencode::OpenCode,
    &super::grok::Grok,
    &super::cursor::Cursor,
    &super::gemini::Gemini,
    &super::copilot::Copilot,
    &super::antigravity::Antigravity,
];

/// Many agents set these for the commands that they run, listed here or not.
const COMMON_SHELL_VARIABLES: [&str; 2] = ["AI_AGENT", "AGENT"];

pub fn agent_named(name: &str) -> Option<Agent> {
    AGENTS.iter().copied().find(|agent| agent.name() == name)
}

/// The names of the agents whose events reach wolfd.
pub fn hooked_agents() -> Vec<&'static str> {
    let hooked = AGENTS.iter().filter(|agent| agent.profile().hooks != Hooks::None);
    hooked.map(|agent| agent.name()).collect()
}

/// Those that `init` sets up where none is chosen.
pub fn detected_agents() -> Vec<Agent> {
    let is_detected = |agent: &Agent| match agent.profile().detection {
        Detection::Always => true,
        Detection::Installed { program, settings } => {
            launch::is_on_path(program) || user_home().join(settings).exists()
        }
    };
    AGENTS.iter().copied().filter(is_detected).collect()
}

/// Those that an earlier release set up here, when it had no hooks for them.
pub fn set_up_without_hooks(root: &Path) -> Vec<Agent> {
    let agents = AGENTS.iter().copied();
    agents.filter(|agent| agent.was_set_up_without_hooks(root)).collect()
}

/// The session whose shell or MCP client started this process, where its agent says so.
pub fn calling_session() -> Option<String> {
    let mut variables = AGENTS.iter().filter_map(|agent| agent.profile().session_variable);
    variables.find_map(|name| std::env::var(name).ok())
}

pub fn is_agent_shell() -> bool {
    let own_variables = AGENTS.iter().flat_map(|agent| agent.profile().shell_variables);
    let mut variables = own_variables.chain(&COMMON_SHELL_VARIABLES);
    variables.any(|name| std::env::var_os(name).is_some())
}

/// The folder in which an agent keeps its own memory of this project.
pub fn native_memory(project: &Project) -> Option<PathBuf> {
    AGENTS.iter().find_map(|agent| agent.native_memory(project))
}

/// Every file that any `init` may have touched.
pub fn all_files(root: &Path, client: &Path) -> Vec<ManagedFile> {
    files_in_scopes(root, client, &[Scope::Local, Scope::Shared])
}

/// A sentence for each link that stands in the way of such a file.
pub fn refused_links(root: &Path) -> BTreeSet<String> {
    // This scope asks git nothing, and with the earlier files it has every name.
    let files = files_in_scopes(root, Path::new("wolf-hook"), &[Scope::Shared]);
    files.iter().filter_map(ManagedFile::refused_link).collect()
}

fn files_in_scopes(root: &Path, client: &Path, scopes: &[Scope]) -> Vec<ManagedFile> {
    let mut files = Vec::new();
    for &scope in scopes {
        let setup = Setup {
            root,
            client,
            scope,
            with_mcp: true,
        };
        files.extend(AGENTS.iter().flat_map(|agent| agent.files(&setup)));
    }
    files.extend(AGENTS.iter().flat_map(|agent| agent.earlier_files(root)));
    files
}

/// The registrations that serve a project, with what is wrong with them. For an agent, its own hide the global ones.
pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    let mut found = Vec::new();
    if !project.is_guest() {
        found = own_registrations(project, problems);
    }
    let mut global = global_registrations(problems);
    global.retain(|registration| found.iter().all(|own| own.agent != registration.agent));
    found.extend(global);
    found
}

fn global_registrations(problems: &mut Vec<String>) -> Vec<Registration> {
    let files = match global::in_force().map(Record::read) {
        Some(Ok(record)) => record.files,
        Some(Err(error)) => {
            problems.push(format!("{error:#}. Run `wolfctl init --global` again."));
            return Vec::new();
        }
        None => return Vec::new(),
    };
    let inspected = files
        .iter()
        .filter_map(|file| file.inspect(agent_named(&file.agent)?, problems));
    inspected.collect()
}

/// The registrations in a project's own files, with what is wrong with them.
pub fn own_registrations(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    let mut found = Vec::new();
    for agent in AGENTS {
        found.extend(agent.inspect(project, problems));
    }
    found
}

/// Whether a global handler that has been removed made this call, in a folder that may be a stranger's.
pub fn is_left_over(envelope: &Envelope, root: &Path) -> bool {
    let Some(home) = global::followed().filter(|home| global::may_be_left_over(home, envelope)) else {
        return false;
    };
    let mut unopened = Project::stand_in(root, String::new());
    unopened.git = repository_around(root);
    unopened.lacks_proof = proof(home, root).is_none();
    super::claude::registration::is_stray(envelope, &unopened, super::claude::registration::global_file)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_comes_after_the_one_whose_hooks_it_runs() {
        for (position, agent) in AGENTS.iter().enumerate() {
            if let Hooks::RegisteredFor(other) = agent.profile().hooks {
                assert!(AGENTS[..position].iter().any(|earlier| earlier.name() == other));
            }
        }
    }

    #[test]
    fn a_session_variable_also_marks_an_agents_shell() {
        for profile in AGENTS.iter().map(|agent| agent.profile()) {
            assert!(
                profile
                    .session_variable
                    .is_none_or(|name| profile.shell_variables.contains(&name))
            );
        }
    }
}
