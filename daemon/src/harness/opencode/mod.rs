//! OpenCode. The payloads and replies are those of our plugin, `packaging/opencode/wolfd.ts`.

mod host;
pub mod profile;
pub mod registration;
pub mod sessions;
pub mod usage;

use std::ops::Range;
use std::sync::LazyLock;

use serde_json::Value;
use wolf_protocol::Envelope;

use super::{Adapter, Family, bare_event, patch, read_range, search_call};
use crate::harness::event::{
    Abilities, Call, FileEdit, Kind, Notices, Outcome, ReadResult, Replacement, ShellResult, Start, Tool,
};
use crate::harness::event::{Event, Reply};
use crate::memory::instructions::Layout;
use crate::project::Project;
use crate::text::json::string;
use host::OpenCodeHost;

pub struct OpenCode;

static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    drops_results_between_prompts: true,
    instructions: Layout {
        nested: &["AGENTS.md"],
        scoped_folder: None,
        kept_at_compaction: 0,
    },
    notices: Notices::Toasts,
    ..Abilities::bare("opencode")
};
static FAMILY: LazyLock<Family> = LazyLock::new(Family::default);

impl Adapter for OpenCode {
    fn decode(&self, envelope: &Envelope, payload: &Value, project: &Project) -> Option<Event> {
        let mut event = bare_event(&ABILITIES, envelope, payload);
        if let Some(parent) = payload["parent_id"].as_str() {
            FAMILY.adopt(&event.session, parent);
        }
        FAMILY.place(&mut event);
        if let Some(folder) = payload["tool_input"]["workdir"].as_str() {
            event.cwd.push(folder);
        }
        let call = || Call {
            id: string(&payload["tool_use_id"]).to_owned(),
            tool: tool(payload, &event),
        };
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
        event.host = Box::new(OpenCodeHost::of(envelope, project));
        event.carries_notes = matches!(event.name.as_str(), "chat.message" | "tool.execute.after");
        Some(event)
    }

    fn encode(&self, _: &Event, payload: &Value, reply: Reply) -> Option<Value> {
        let output = reply.replacement.and_then(|replacement| match replacement {
            Replacement::Text(text) => Some(text),
            Replacement::Lines(kept) => Some(ShownFile::of(payload)?.with_only(kept)),
        });
        let note = (!reply.notes.is_empty()).then(|| reply.notes.join("\n"));
        let fields = [
            ("note", note),
            ("output", output),
            ("deny", reply.denial),
            ("toast", reply.notice),
        ];
        let given: Vec<(&str, String)> = fields
            .into_iter()
            .filter_map(|(key, text)| Some((key, text?)))
            .collect();
        (!given.is_empty()).then(|| given.into_iter().collect())
    }
}

fn tool(payload: &Value, event: &Event) -> Tool {
    let field = |key: &str| string(&payload["tool_input"][key]);
    let path = event.cwd.join(field("filePath"));
    match string(&payload["tool_name"]) {
        "bash" => Tool::Shell {
            command: field("command").to_owned(),
        },
        "read" => Tool::Read {
            path,
            range: read_range(&payload["tool_input"]),
        },
        name @ ("grep" | "glob") => Tool::Search {
            search: search_call(name, &payload["tool_input"]),
            lists_files: name == "glob",
        },
        "write" => Tool::Edit(vec![FileEdit::whole(path, field("content"))]),
        "edit" => Tool::Edit(vec![FileEdit::replacing(
            path,
            [(field("oldString"), field("newString"))],
        )]),
        "apply_patch" => Tool::Edit(patch::edits(field("patchText"), &event.cwd)),
        _ => Tool::Other,
    }
}

/// A tool that fails gets no such event.
fn outcome(payload: &Value) -> Outcome {
    match string(&payload["tool_name"]) {
        "bash" => {
            let has_failed = payload["exit"].as_i64().map(|code| code != 0);
            let (text, full_output) = (
                string(&payload["output"]).to_owned(),
                payload["output_path"].as_str().map(Into::into),
            );
            Outcome::Shell(ShellResult {
                text,
                full_output,
                preview: None,
                is_replaceable: has_failed == Some(false),
                has_failed,
            })
        }
        "grep" | "glob" => {
            let text = string(&payload["output"]).to_owned();
            Outcome::Shell(ShellResult {
                text,
                is_replaceable: true,
                has_failed: Some(false),
                ..ShellResult::default()
            })
        }
        "read" => {
            let Some(content) = payload["file_text"].as_str() else {
                return Outcome::Other;
            };
            let shown = ShownFile::of(payload);
            Outcome::Read(ReadResult {
                content: content.to_owned(),
                first_line: shown.as_ref().map_or(1, |shown| shown.first_line),
                is_verbatim: shown.is_some(),
                is_replaceable: shown.is_some(),
                agent_answers_repeats: false,
            })
        }
        _ => Outcome::Edited,
    }
}

/// A read's output: the file's lines, each after its number, between OpenCode's own opening and closing.
struct ShownFile<'a> {
    opening: &'a str,
    lines: Vec<&'a str>,
    closing: Vec<&'a str>,
    first_line: usize,
}

impl<'a> ShownFile<'a> {
    /// `None` if the output is not the file's text, as after another plugin's change, or was not sent.
    fn of(payload: &'a Value) -> Option<Self> {
        let (opening, rest) = payload["output"].as_str()?.split_once("<content>\n")?;
        let first_line = rest.split_once(": ")?.0.parse::<u32>().ok()? as usize;
        let file: Vec<&str> = payload["file_text"].as_str()?.split('\n').collect();
        let mut lines: Vec<&str> = rest.split('\n').collect();
        let closing = lines.split_off(file.len().min(lines.len()));
        let expected = file
            .iter()
            .zip(first_line..)
            .map(|(line, number)| format!("{number}: {line}"));
        expected.eq(lines.iter().copied()).then_some(Self {
            opening,
            lines,
            closing,
            first_line,
        })
    }

    fn with_only(&self, kept: Range<usize>) -> String {
        format!(
            "{}<content>\n{}\n{}",
            self.opening,
            self.lines[kept].join("\n"),
            self.closing.join("\n")
        )
    }
}
