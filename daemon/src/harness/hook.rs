//! From an envelope to an event, and from a reply back to what the event's agent understands.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use wolf_protocol::Envelope;

use super::agents::AGENTS;
use super::event::{Event, Kind, Reply, Tool};
use super::hook_call::HookCall;
use super::interface::Agent;
use crate::platform::separators::respell;
use crate::project::Project;
use crate::syntax::shell;
use crate::text;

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
    /// `None` for a caller whose protocol is not known. It is told nothing.
    agent: Option<Agent>,
    payload: Value,
}

impl Hook {
    /// What the client prints. `None` prints nothing.
    pub fn encode(&self, reply: Reply) -> Option<Vec<u8>> {
        self.agent?.encode(&self.event, &self.payload, reply)
    }

    /// Whether no other event can have its fingerprint.
    pub fn is_unique(&self) -> bool {
        self.agent.is_some_and(|agent| agent.stamps_its_payloads())
    }

    /// The same for each registration that sends this event.
    pub fn fingerprint(&self) -> u64 {
        let changing_key = self.agent.and_then(|agent| agent.key_that_hooks_change());
        let mut hasher = DefaultHasher::new();
        self.event.agent.name.hash(&mut hasher);
        for (key, value) in self.payload.as_object().into_iter().flatten() {
            if Some(key.as_str()) != changing_key {
                (key, value).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

pub fn decode(envelope: &Envelope, project: &Project) -> Decoded {
    let Ok(payload) = parse(&String::from_utf8_lossy(&envelope.payload)) else {
        return Decoded::NotJson;
    };
    let call = HookCall {
        envelope,
        payload: &payload,
        parse_shell: shell::commands,
    };
    let agent = caller(call);
    let event = match agent {
        Some(agent) => agent.decode(call, project),
        None => Some(call.event_of_unknown_agent()),
    };
    match event {
        Some(mut event) => {
            respell_paths(&mut event);
            Decoded::Hook(Box::new(Hook { event, agent, payload }))
        }
        None => Decoded::NotOurs,
    }
}

/// Use cases compare paths as they are.
fn respell_paths(event: &mut Event) {
    respell(&mut event.cwd);
    match &mut event.kind {
        Kind::BeforeTool(call) | Kind::AfterTool(call, _) => respell_files(&mut call.tool),
        Kind::Batch(deliveries) => deliveries
            .iter_mut()
            .for_each(|delivery| respell_files(&mut delivery.tool)),
        _ => {}
    }
}

fn respell_files(tool: &mut Tool) {
    match tool {
        Tool::Read { path, .. } => respell(path),
        Tool::Edit(edits) => edits.iter_mut().for_each(|edit| respell(&mut edit.path)),
        _ => {}
    }
}

/// An agent that runs another's hooks looks like that one too, so the list is asked from its end.
fn caller(call: HookCall) -> Option<Agent> {
    AGENTS.iter().rev().copied().find(|agent| agent.recognises(call))
}

fn parse(payload: &str) -> serde_json::Result<Value> {
    serde_json::from_str(payload).or_else(|_| serde_json::from_str(&without_lone_surrogates(payload)))
}

/// JavaScript writes half of a surrogate pair where it cuts a string inside an emoji. That is no
/// reason to lose the event.
fn without_lone_surrogates(payload: &str) -> String {
    // An escaped backslash and a whole pair are matched only to step over them.
    let escapes = text::regex!(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(?<lone>\\ud[89a-f]..)");
    let mend = |found: &regex::Captures| match found.name("lone") {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => found[0].to_owned(),
    };
    escapes.replace_all(payload, mend).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::event::Kind;
    use crate::harness::testing::{self, Scratch};

    fn note() -> Reply {
        Reply {
            notes: vec!["wolfd: a note".to_owned()],
            ..Reply::default()
        }
    }

    #[test]
    fn half_of_an_emoji_does_not_lose_the_event() {
        let payload = r#"{"hook_event_name":"UserPromptSubmit","prompt":"\ud83d\udc3a \\ud83d \ud83d"}"#;
        let hook = Scratch::new().hook("", payload);
        assert!(matches!(hook.event.kind, Kind::Prompt(text) if text == "🐺 \\ud83d \u{fffd}"));
    }

    #[test]
    fn only_broken_json_is_refused() {
        let scratch = Scratch::new();
        let decoded = decode(&scratch.envelope("", "{\"a\":"), &scratch.project);
        assert!(matches!(decoded, Decoded::NotJson));
        assert_eq!(scratch.hook("", "[]").event.name, "unnamed");
    }

    #[test]
    fn an_unknown_caller_is_counted_and_told_nothing() {
        let hook = Scratch::new().hook("newcomer", json!({ "hook_event_name": "PreToolUse" }));
        assert_eq!((hook.event.agent.name, hook.encode(note())), ("other", None));
    }

    /// Each copy of `value` that has one of its members, at any depth, replaced by `odd`.
    fn with_one_odd_member(value: &Value, odd: &Value) -> Vec<Value> {
        let mut copies = Vec::new();
        for (key, member) in value.as_object().into_iter().flatten() {
            for changed in with_one_odd_member(member, odd).into_iter().chain([odd.clone()]) {
                let mut copy = value.clone();
                copy[key] = changed;
                copies.push(copy);
            }
        }
        copies
    }

    #[test]
    fn one_key_of_an_unexpected_type_never_costs_the_rest_of_a_payload() {
        let scratch = Scratch::new();
        for (argument, name) in [
            ("", "claude/PostToolUse.Read"),
            ("", "claude/PostToolUse.Bash"),
            ("", "grok/post-bash-exit3"),
            ("codex", "codex/post-tool-use.bash"),
        ] {
            let payload = testing::payload(name);
            for odd in [json!(null), json!(-1.5), json!([7]), json!({ "x": [] })] {
                for mut copy in with_one_odd_member(&payload, &odd) {
                    copy["hook_event_name"] = "PostToolUse".into();
                    copy["tool_use_id"] = "kept".into();
                    let kind = scratch.hook(argument, &copy).event.kind;
                    assert!(matches!(kind, Kind::AfterTool(call, _) if call.id == "kept"), "{copy}");
                }
            }
        }
    }
}
