//! Gemini CLI's payloads, and the events that they stand for.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::host::GeminiHost;
use super::profile::{ABILITIES, NAME};
use super::settings::{self, Handling};
use super::stand_ins::StandIns;
use super::subagents;
use super::tools::{self, Input, Response};
use crate::harness::event::{Call, Event, Kind, Outcome, Start};
use crate::harness::hook_call::{HookCall, call_id};
use crate::harness::lenient::{self, Present};

/// The text of the files that a prompt names with `@` follows this.
const REFERENCED_FILES: &str = "--- Content from referenced files ---";
/// No shorter result is cut, by us or by the agent, so the settings need not be read for it.
const LONGEST_LEFT_ALONE: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    session_id: &'a str,
    transcript_path: &'a str,
    timestamp: Present,
    /// Why the session starts.
    source: &'a str,
    prompt: &'a str,
    pub tool_name: &'a str,
    /// Its shape depends on the tool.
    pub tool_input: Value,
    pub tool_response: Response<'a>,
    /// Set on a tail call.
    original_request_name: Present,
}

/// `gemini hooks migrate` copies Claude Code's hooks, whose command names no agent.
pub fn recognises(call: HookCall) -> bool {
    match call.argument() {
        "" => {
            call.envelope.var("GEMINI_SESSION_ID").is_some()
                && lenient::read::<Payload>(call.payload).timestamp.is_some()
        }
        argument => argument == NAME,
    }
}

pub fn decode(call: HookCall) -> Option<Event> {
    if call.argument() != NAME {
        return None;
    }
    let payload: Payload = lenient::read(call.payload);
    let mut event = call.bare_event(&ABILITIES);
    if payload.original_request_name.is_some() {
        // The model made no such call.
        payload.remove_stand_in_once_read();
        return None;
    }
    let variables = |name: &str| call.envelope.var(name).map(str::to_owned);
    let mut host = GeminiHost {
        log: payload.transcript_path.into(),
        home: settings::home(&variables),
        settings_files: settings::files(&variables, &event.cwd),
        tool: payload.tool_name.to_owned(),
    };
    if let Some(log) = payload.log_of_subagent() {
        event.subagent = log.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        host.log = log;
    }
    let folder = lenient::read::<Input>(&payload.tool_input).dir_path;
    if payload.tool_name == tools::SHELL && !folder.is_empty() {
        event.cwd = event.cwd.join(folder);
    }
    event.kind = payload.kind(&event);
    if let Kind::AfterTool(_, outcome) = &mut event.kind {
        payload.allow_for_handling(outcome, &host, !event.subagent.is_empty());
    }
    event.host = Box::new(host);
    // It drops a note before a tool, and after one that failed. Without a terminal, it puts a note from the start in
    // front of the prompt, which then is no slash command, and is left out when the session is resumed.
    event.carries_notes = match event.kind {
        Kind::Prompt(_) => true,
        Kind::AfterTool(..) => !payload.tool_response.error.is_some(),
        _ => false,
    };
    Some(event)
}

pub fn without_referenced_files(prompt: &str) -> &str {
    prompt.split(REFERENCED_FILES).next().unwrap_or(prompt)
}

impl Payload<'_> {
    pub fn stand_ins(&self) -> Option<StandIns> {
        StandIns::of(Path::new(self.transcript_path), self.session_id)
    }

    fn remove_stand_in_once_read(&self) {
        let is_read = self.tool_response.llm_content.is_some() && !self.tool_response.error.is_some();
        if is_read && let Some(stand_ins) = self.stand_ins() {
            stand_ins.remove(Path::new(lenient::read::<Input>(&self.tool_input).file_path));
        }
    }

    fn log_of_subagent(&self) -> Option<PathBuf> {
        if self.tool_name.is_empty() {
            return None;
        }
        let main_log = Path::new(self.transcript_path);
        subagents::log_of_caller(main_log, self.session_id, self.tool_name, &self.tool_input)
    }

    fn kind(&self, event: &Event) -> Kind {
        match event.name.as_str() {
            "SessionStart" if self.source == "resume" => Kind::SessionStart(Start::Continued),
            "SessionStart" => Kind::SessionStart(Start::Fresh),
            "BeforeAgent" => Kind::Prompt(without_referenced_files(self.prompt).to_owned()),
            "BeforeTool" => Kind::BeforeTool(self.call(&event.cwd)),
            "AfterTool" => {
                let call = self.call(&event.cwd);
                let outcome = match tools::todo_change(self.tool_name, &self.tool_input) {
                    Some(change) if !self.tool_response.error.is_some() => Outcome::TodosChanged(change),
                    _ => self.tool_response.outcome(&call.tool),
                };
                Kind::AfterTool(call, outcome)
            }
            "AfterAgent" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        }
    }

    fn call(&self, cwd: &Path) -> Call {
        Call {
            id: call_id(self.tool_name, &self.tool_input),
            tool: tools::tool(self.tool_name, &self.tool_input, cwd),
        }
    }

    /// Marks a result that the agent will cut, or for which no stand-in would be read.
    fn allow_for_handling(&self, outcome: &mut Outcome, host: &GeminiHost, is_subagent: bool) {
        let shown = self.tool_response.llm_content.get().unwrap_or_default();
        if shown.len() <= LONGEST_LEFT_ALONE || !matches!(outcome, Outcome::Shell(_) | Outcome::Read(_)) {
            return;
        }
        let handling = Handling::by(&host.settings_files);
        // A subagent may have no read tool.
        let can_stand_in = handling.allows_stand_ins
            && !is_subagent
            && self.stand_ins().is_some_and(|earlier| !earlier.has_one_left_unread());
        match outcome {
            Outcome::Read(read) => read.is_replaceable &= can_stand_in,
            Outcome::Shell(result) => {
                result.is_replaceable &= can_stand_in;
                let longest = handling.longest_output.min(super::stand_ins::MOST_BYTES);
                if self.tool_name == tools::SHELL && shown.len() > longest {
                    result.preview = Some(longest);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::event::Tool;
    use crate::harness::testing::{Scratch, payload};
    use crate::harness::{Decoded, hook};

    fn event(name: &str) -> Event {
        Scratch::new().hook(NAME, payload(&format!("gemini/{name}"))).event
    }

    #[test]
    fn only_a_prompt_and_a_result_without_an_error_carry_notes() {
        let names = [
            "BeforeAgent",
            "AfterTool.shell-failed",
            "SessionStart",
            "BeforeTool.shell",
            "AfterTool.read-missing",
        ];
        assert_eq!(
            names.map(|name| event(name).carries_notes),
            [true, true, false, false, false]
        );
    }

    #[test]
    fn a_command_has_its_folder_its_end_and_the_same_id_before_and_after() {
        assert!(event("AfterTool.shell-in-folder").cwd.ends_with("sub"));
        let Kind::AfterTool(after, Outcome::Shell(result)) = event("AfterTool.shell-failed").kind else {
            panic!("it is not a shell result");
        };
        assert_eq!((&*result.text, result.has_failed), ("out\nboom", Some(true)));
        assert!(matches!(event("BeforeTool.shell").kind, Kind::BeforeTool(before) if before.id == after.id));
    }

    #[test]
    fn a_part_of_a_file_loses_its_heading_and_keeps_its_place() {
        let Kind::AfterTool(call, Outcome::Read(read)) = event("AfterTool.read-ranged").kind else {
            panic!("it is not a read");
        };
        assert_eq!((&*read.content, read.first_line), ("hello\nthree", 2));
        assert!(matches!(call.tool, Tool::Read { range, .. } if range.skips_the_top()));
    }

    #[test]
    fn the_check_before_each_request_is_no_compaction() {
        assert!(matches!(event("PreCompress").kind, Kind::Other));
    }

    #[test]
    fn a_hook_that_was_copied_from_claude_code_is_not_taken_for_claude_codes() {
        let scratch = Scratch::new();
        let mut envelope = scratch.envelope("", payload("gemini/SessionStart"));
        envelope.vars.push(("GEMINI_SESSION_ID".to_owned(), "s".to_owned()));
        assert!(matches!(hook::decode(&envelope, &scratch.project), Decoded::NotOurs));
    }
}
