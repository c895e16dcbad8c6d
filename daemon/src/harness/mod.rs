//! The agents: their wire formats, registrations and logs. No other module knows their field names.

pub mod claude;
mod codex;
mod content;
pub mod disk;
pub mod event;
mod grok;
pub mod host;
pub mod lenient;
mod log_reading;
pub mod logs;
pub mod managed;
mod opencode;
mod other_hooks;
mod patch;
mod setup;
#[cfg(test)]
mod testing;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use wolf_protocol::Envelope;

use crate::harness::event::{Abilities, Kind, ReadRange};
use crate::harness::event::{Event, Reply};
use crate::harness::host::UnknownHost;
use crate::project::Project;
use crate::text;
use crate::text::json::string;
pub use setup::{Agent, Registration, Setup, all_files, inspect};

pub const HOOKED_AGENTS: [&str; 4] = ["claude", "codex", "opencode", "grok"];
const LONGEST_NAME: usize = 128;
const MOST_CHILDREN: usize = 1024;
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

/// What an envelope's payload turned out to be.
pub enum Decoded {
    Hook(Box<Hook>),
    /// A call that another registration of ours handles.
    NotOurs,
    NotJson,
}

/// One call of the hook client, and the way to answer it in its agent's own terms.
pub struct Hook {
    pub event: Event,
    adapter: &'static dyn Adapter,
    payload: Value,
}

impl Hook {
    /// What the client prints. `None` prints nothing.
    pub fn encode(&self, reply: Reply) -> Option<Vec<u8>> {
        match self.adapter.encode(&self.event, &self.payload, reply)? {
            Value::String(plain_text) => Some(plain_text.into_bytes()),
            json => Some(json.to_string().into_bytes()),
        }
    }
}

pub fn decode(envelope: &Envelope, project: &Project) -> Decoded {
    let Some(payload) = parse(&String::from_utf8_lossy(&envelope.payload)) else {
        return Decoded::NotJson;
    };
    let adapter = adapter(envelope, &payload);
    match adapter.decode(envelope, &payload, project) {
        Some(event) => Decoded::Hook(Box::new(Hook {
            event,
            adapter,
            payload,
        })),
        None => Decoded::NotOurs,
    }
}

/// JavaScript writes half of a surrogate pair where it cuts a string inside an emoji. That is no
/// reason to lose the event.
fn parse(payload: &str) -> Option<Value> {
    serde_json::from_str(payload).ok().or_else(|| {
        let escapes = text::regex!(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)");
        let mended = escapes.replace_all(payload, |found: &regex::Captures| {
            if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned()
        });
        serde_json::from_str(&mended).ok()
    })
}

pub fn adapter(envelope: &Envelope, payload: &Value) -> &'static dyn Adapter {
    let has = |key: &str| payload.get(key).is_some();
    match envelope.agent.as_str() {
        // Cursor runs Claude's hooks too, with a protocol of its own.
        "" | "statusline" if has("cursor_version") || has("conversation_id") => &Stranger,
        "" if envelope.var("GROK_HOOK_EVENT").is_some() || has("hookEventName") => &grok::Grok,
        "" => &claude::Claude,
        "statusline" => &claude::status_line::StatusLine,
        "codex" => &codex::Codex,
        "opencode" => &opencode::OpenCode,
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
        name: Some(field("hook_event_name"))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "unnamed".to_owned()),
        session: field("session_id"),
        subagent: field("agent_id"),
        cwd: envelope.cwd.clone().into(),
        at: envelope.sent_at,
        native_memory: None,
        is_unseen: envelope
            .var("OPENWOLF_VISIBILITY")
            .is_some_and(|mode| mode.eq_ignore_ascii_case("off")),
        carries_notes: false,
        host: Box::new(UnknownHost),
        kind: Kind::Other,
    }
}

fn read_range(input: &Value) -> ReadRange {
    let given = ["offset", "limit", "pages"]
        .into_iter()
        .filter(|key| !input[key].is_null());
    let words = given
        .map(|key| format!("{key}={}", input[key]))
        .collect::<Vec<_>>()
        .join(" ");
    ReadRange {
        words,
        first_line: input["offset"].as_u64().unwrap_or(1),
    }
}

/// A search tool's call as a marker names it.
fn search_call(tool: &str, input: &Value) -> String {
    format!("{tool} {input}")
}

/// The reply shape that Claude Code, Codex and Grok share. `output` is the agent's own form of a replaced result.
fn hook_reply(event: &Event, reply: Reply, output: Option<Value>) -> Option<Value> {
    let notes = (!reply.notes.is_empty()).then(|| ("additionalContext", reply.notes.join("\n").into()));
    let denial = reply.denial.into_iter().flat_map(|reason| {
        [
            ("permissionDecision", "deny".into()),
            ("permissionDecisionReason", reason.into()),
        ]
    });
    let fields: Vec<(&str, Value)> = notes
        .into_iter()
        .chain(denial)
        .chain(output.map(|output| ("updatedToolOutput", output)))
        .collect();
    let specific = (!fields.is_empty()).then(|| {
        (
            "hookSpecificOutput",
            Value::from_iter([("hookEventName", json!(event.name))].into_iter().chain(fields)),
        )
    });
    let all: Map<String, Value> = reply
        .notice
        .map(|text| ("systemMessage", text.into()))
        .into_iter()
        .chain(specific)
        .map(|(key, value)| (key.to_owned(), value))
        .collect();
    (!all.is_empty()).then(|| all.into())
}

/// For agents that give a subagent a session of its own, and name its parent only once.
#[derive(Default)]
struct Family(Mutex<IndexMap<String, String>>);

impl Family {
    fn adopt(&self, child: &str, parent: &str) {
        let mut parents = self.0.lock();
        let root = parents.get(parent).map_or(parent, String::as_str).to_owned();
        parents.insert(child.to_owned(), root);
        let excess = parents.len().saturating_sub(MOST_CHILDREN);
        parents.drain(..excess);
    }

    /// Files a child's event under its parent's session.
    fn place(&self, event: &mut Event) {
        if let Some(parent) = self.0.lock().get(&event.session) {
            event.subagent = std::mem::replace(&mut event.session, parent.clone());
        }
    }
}

/// The session whose shell or MCP client started this process, where its agent says so.
pub fn calling_session() -> Option<String> {
    ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "GROK_SESSION_ID"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
}

pub fn is_agent_shell() -> bool {
    AGENT_SHELL_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}
