//! One call of the hook client, and the parts of its payload that all agents spell alike.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

use super::event::{Abilities, Event, Kind, ReadRange, Tool};
use super::host::UnknownHost;
use super::lenient;
use crate::syntax::shell;
use crate::text;

const LONGEST_NAME: usize = 128;

#[derive(Clone, Copy)]
pub struct HookCall<'a> {
    pub envelope: &'a Envelope,
    /// Parsed once. An agent reads its own structs from it with [`lenient::read`].
    pub payload: &'a Value,
    pub parse_shell: ShellParser,
}

/// It is handed to the agents, and never named by them. `wolfctl` links all of their code through the list of
/// agents, and would link the shell's grammar with it.
pub type ShellParser = fn(&str) -> Vec<shell::Command>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct CommonFields<'a> {
    hook_event_name: &'a str,
    session_id: &'a str,
    agent_id: &'a str,
}

/// They are quoted back to the model as it gave them, whatever their type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct RangeArguments {
    offset: Value,
    limit: Value,
    pages: Value,
}

impl HookCall<'_> {
    /// The client's argument, by which a registration says whose it is.
    pub fn argument(&self) -> &str {
        &self.envelope.agent
    }

    /// An event that only shows that the agent is there. The agent's own decoder fills in the rest.
    pub fn bare_event(&self, agent: &'static Abilities) -> Event {
        let fields: CommonFields = lenient::read(self.payload);
        let name = match fields.hook_event_name {
            "" => "unnamed",
            name => name,
        };
        let visibility = self.envelope.var("OPENWOLF_VISIBILITY");
        let deadline_millis = self
            .envelope
            .var(var::DEADLINE)
            .and_then(|text| text.trim().parse().ok());
        Event {
            agent,
            name: printable(name),
            session: printable(fields.session_id),
            subagent: printable(fields.agent_id),
            cwd: self.envelope.cwd.clone().into(),
            at: self.envelope.sent_at,
            native_memory: None,
            is_unseen: visibility.is_some_and(|mode| mode.eq_ignore_ascii_case("off")),
            chosen_deadline: deadline_millis.map(Duration::from_millis),
            carries_notes: false,
            host: Box::new(UnknownHost),
            kind: Kind::Other,
        }
    }

    /// For a caller whose protocol is not known.
    pub fn event_of_unknown_agent(&self) -> Event {
        static UNKNOWN: Abilities = Abilities::bare("other");
        self.bare_event(&UNKNOWN)
    }
}

fn printable(name: &str) -> String {
    text::clip(name, LONGEST_NAME).replace(char::is_control, " ")
}

pub fn read_range(tool_input: &Value) -> ReadRange {
    let RangeArguments { offset, limit, pages } = lenient::read(tool_input);
    let mut words = Vec::new();
    for (name, value) in [("offset", &offset), ("limit", &limit), ("pages", &pages)] {
        if !value.is_null() {
            words.push(format!("{name}={value}"));
        }
    }
    ReadRange {
        words: words.join(" "),
        first_line: offset.as_u64().unwrap_or(1),
    }
}

/// For an agent whose payloads give a call no id. It is the same before the call and after it.
pub fn call_id(name: &str, tool_input: &Value) -> String {
    text::short_hash(format!("{name} {tool_input}"))
}

/// A marker names a search by its tool and all that the tool was given.
pub fn search_tool(name: &str, tool_input: &Value, lists_files: bool) -> Tool {
    Tool::Search {
        search: format!("{name} {tool_input}"),
        lists_files,
    }
}
