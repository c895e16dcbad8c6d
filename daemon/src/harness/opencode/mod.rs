//! OpenCode. The payloads and replies are those of our plugin, `packaging/opencode/wolfd.ts`.

pub mod database;
pub mod registration;
pub mod usage;

use std::sync::LazyLock;

use serde_json::Value;
use wolf_protocol::Envelope;

use super::{Adapter, Family, bare_event, patch};
use crate::hooks::event::{Abilities, Call, FileEdit, Kind, Notices, Outcome, ShellResult, Start, Tool};
use crate::hooks::{Event, Reply};
use crate::json::string;
use crate::memory::instructions::Layout;
use crate::project::Project;

pub struct OpenCode;

static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    instructions: Layout { nested: &["AGENTS.md"], scoped_folder: None, kept_at_compaction: 0 },
    notices: Notices::Toasts,
    ..Abilities::bare("opencode")
};
static FAMILY: LazyLock<Family> = LazyLock::new(Family::default);

impl Adapter for OpenCode {
    fn decode(&self, envelope: &Envelope, payload: &Value, _: &Project) -> Option<Event> {
        let mut event = bare_event(&ABILITIES, envelope, payload);
        if let Some(parent) = payload["parent_id"].as_str() {
            FAMILY.adopt(&event.session, parent);
        }
        FAMILY.place(&mut event);
        if let Some(folder) = payload["tool_input"]["workdir"].as_str() {
            event.cwd.push(folder);
        }
        let call = || Call { id: string(&payload["tool_use_id"]).to_owned(), tool: tool(payload, &event) };
        event.kind = match (event.name.as_str(), event.subagent.is_empty()) {
            ("tool.execute.before", _) => Kind::BeforeTool(call()),
            ("tool.execute.after", _) => Kind::AfterTool(call(), outcome(payload)),
            ("experimental.session.compacting", _) => Kind::BeforeCompaction,
            ("experimental.text.complete", _) => Kind::TextWritten,
            ("session.created", false) => Kind::SubagentStart,
            ("session.created", true) => Kind::SessionStart(Start::Fresh),
            ("chat.message", true) => Kind::Prompt(string(&payload["prompt"]).to_owned()),
            ("session.idle" | "session.error", true) => Kind::TurnEnd,
            ("session.deleted" | "dispose", true) => Kind::SessionEnd,
            _ => Kind::Other,
        };
        event.carries_notes = matches!(event.name.as_str(), "chat.message" | "tool.execute.after");
        Some(event)
    }

    fn encode(&self, _: &Event, _: &Value, reply: Reply) -> Option<Value> {
        let note = (!reply.notes.is_empty()).then(|| reply.notes.join("\n"));
        let fields = [("note", note), ("output", reply.replacement), ("deny", reply.denial), ("toast", reply.notice)];
        let given: Vec<(&str, String)> = fields.into_iter().filter_map(|(key, text)| Some((key, text?))).collect();
        (!given.is_empty()).then(|| given.into_iter().collect())
    }
}

fn tool(payload: &Value, event: &Event) -> Tool {
    let field = |key: &str| string(&payload["tool_input"][key]);
    let path = event.cwd.join(field("filePath"));
    match string(&payload["tool_name"]) {
        "bash" => Tool::Shell { command: field("command").to_owned() },
        "read" => {
            Tool::Read { path, is_whole: ["offset", "limit"].iter().all(|key| payload["tool_input"][key].is_null()) }
        }
        "write" => Tool::Edit(vec![FileEdit::whole(path, field("content"))]),
        "edit" => Tool::Edit(vec![FileEdit::replacing(path, [(field("oldString"), field("newString"))])]),
        "apply_patch" => Tool::Edit(patch::edits(field("patchText"), &event.cwd)),
        _ => Tool::Other,
    }
}

/// A tool that fails gets no such event.
fn outcome(payload: &Value) -> Outcome {
    match string(&payload["tool_name"]) {
        "bash" => {
            let has_failed = payload["exit"].as_i64().map(|code| code != 0);
            let (text, full_output) =
                (string(&payload["output"]).to_owned(), payload["output_path"].as_str().map(Into::into));
            Outcome::Shell(ShellResult {
                text,
                full_output,
                preview: None,
                is_replaceable: has_failed == Some(false),
                has_failed,
            })
        }
        "read" => {
            payload["file_text"].as_str().map_or(Outcome::Other, |text| Outcome::Read { content: text.to_owned() })
        }
        _ => Outcome::Edited,
    }
}
