//! The agents: their wire formats and their registrations. No other module knows their field names.

pub mod claude;
pub mod managed;

use std::path::Path;

use serde_json::Value;
use wolf_protocol::{Envelope, launch};

use crate::hooks::event::{Abilities, Kind};
use crate::hooks::{Event, Reply};
use crate::json::string;
use crate::project::{Project, git};
use crate::text;
use managed::{ManagedFile, Part};

const LONGEST_NAME: usize = 128;
const SKILLS: [(&str, &str); 2] = [
    ("wolfd", include_str!("../../../packaging/skills/wolfd.md")),
    ("handoff", include_str!("../../../packaging/skills/handoff.md")),
];
/// Agents set these for the commands that they run.
const AGENT_SHELL_VARIABLES: [&str; 11] = [
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "OPENCODE",
    "GROK_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "AI_AGENT",
    "AGENT",
];

/// One agent's side of the hook protocol.
pub trait Adapter: Sync {
    /// `None` for a call that is not ours to handle.
    fn decode(&self, envelope: &Envelope, payload: &Value, project: &Project) -> Option<Event>;

    /// `None` prints nothing.
    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Value>;
}

pub fn adapter(envelope: &Envelope, payload: &Value) -> &'static dyn Adapter {
    match envelope.agent.as_str() {
        "" if envelope.var("GROK_HOOK_EVENT").is_none() && payload.get("hookEventName").is_none() => &claude::Claude,
        _ => &Stranger,
    }
}

/// A caller whose protocol is not known: its events are heartbeats, and it is told nothing.
struct Stranger;

impl Adapter for Stranger {
    fn decode(&self, envelope: &Envelope, payload: &Value, _: &Project) -> Option<Event> {
        static OTHER: Abilities = Abilities::bare("other");
        Some(bare_event(&OTHER, envelope, payload))
    }

    fn encode(&self, _: &Event, _: &Value, _: Reply) -> Option<Value> {
        None
    }
}

/// The fields that all agents spell alike.
fn bare_event(agent: &'static Abilities, envelope: &Envelope, payload: &Value) -> Event {
    let field = |key: &str| text::clip(string(&payload[key]), LONGEST_NAME).replace(char::is_control, " ");
    Event {
        agent,
        name: Some(field("hook_event_name")).filter(|name| !name.is_empty()).unwrap_or_else(|| "unnamed".to_owned()),
        session: field("session_id"),
        subagent: field("agent_id"),
        cwd: envelope.cwd.clone().into(),
        at: envelope.sent_at,
        native_memory: None,
        carries_notes: false,
        kind: Kind::Other,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
}

/// What `init` was asked for.
pub struct Setup<'a> {
    pub root: &'a Path,
    pub client: &'a Path,
    pub is_shared: bool,
    pub with_mcp: bool,
}

impl Setup<'_> {
    /// Whether git will carry this file to other machines, where no path of this one means anything.
    fn travels(&self, name: &str) -> bool {
        self.is_shared || git::is_tracked(self.root, name)
    }

    fn wolfctl(&self, travels: bool) -> String {
        let beside_client = launch::binary(self.client.parent().unwrap_or(self.client), "wolfctl");
        if travels { "wolfctl".to_owned() } else { beside_client.to_string_lossy().into_owned() }
    }

    fn skills(&self, folder: &str) -> Vec<ManagedFile> {
        let files = SKILLS.iter().map(|(skill, text)| (format!("{folder}/{skill}/SKILL.md"), Part::Whole(text)));
        files.flat_map(|(name, part)| self.local_unless(self.travels(&name), &name, part)).collect()
    }

    /// The file, and what keeps it out of git unless it is meant to travel.
    fn local_unless(&self, travels: bool, name: &str, part: Part) -> Vec<ManagedFile> {
        let ignored = managed::kept_out_of_git(self.root, name).filter(|_| !travels);
        std::iter::once(ManagedFile::in_project(self.root, name, part)).chain(ignored).collect()
    }
}

/// One settings file's hook registration, as `status` sees it.
pub struct Registration {
    pub agent: &'static str,
    pub file: String,
    /// What to check if no event arrives.
    pub advice: &'static str,
}

impl Agent {
    pub fn files(self, setup: &Setup) -> Vec<ManagedFile> {
        match self {
            Self::Claude => claude::registration::files(setup),
        }
    }
}

/// Every file that any `init` may have touched.
pub fn all_files(root: &Path, client: &Path) -> Vec<ManagedFile> {
    [false, true]
        .into_iter()
        .flat_map(|is_shared| Agent::Claude.files(&Setup { root, client, is_shared, with_mcp: true }))
        .collect()
}

/// The registrations in a project, with what is wrong with them.
pub fn inspect(project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
    claude::registration::inspect(project, problems)
}

/// The session whose shell or MCP client started this process, where its agent says so.
pub fn calling_session() -> Option<String> {
    ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "GROK_SESSION_ID"].iter().find_map(|name| std::env::var(name).ok())
}

pub fn is_agent_shell() -> bool {
    AGENT_SHELL_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
}
