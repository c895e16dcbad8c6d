//! The Claude Code process that sent an event.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wolf_protocol::Envelope;

use super::history::Transcript;
use super::rivals::Places;
use crate::harness::host::{History, Host, OtherHooks};
use crate::harness::other_hooks::Search;
use crate::project::Project;
use crate::text::json::string;
use crate::text::regex;

/// The first version seen to send a file again when it is read again. 2.1.263 only says that it is unchanged.
const REPEATS_READS_FROM: [u32; 3] = [2, 1, 358];

#[derive(Debug)]
pub struct ClaudeHost {
    places: Places,
    tool: String,
    transcript: PathBuf,
    subagent: String,
    prompt_id: Option<String>,
}

impl ClaudeHost {
    pub fn of(envelope: &Envelope, payload: &Value, project: &Project) -> Self {
        Self {
            places: Places::of(envelope, project),
            tool: string(&payload["tool_name"]).to_owned(),
            transcript: string(&payload["transcript_path"]).into(),
            subagent: string(&payload["agent_id"]).to_owned(),
            prompt_id: payload["prompt_id"].as_str().map(str::to_owned),
        }
    }
}

impl Host for ClaudeHost {
    fn other_hooks(&self) -> OtherHooks {
        let tool = [self.tool.as_str()];
        let mut search = Search::new(&tool, &self.places.project_dirs);
        self.places.search(&mut search);
        search.finish()
    }

    fn prompt_id(&self) -> Option<&str> {
        self.prompt_id.as_deref()
    }

    fn history(&self) -> Option<Box<dyn History>> {
        if self.transcript == Path::new("") {
            return None;
        }
        let path = match self.subagent.as_str() {
            "" => self.transcript.clone(),
            subagent => self
                .transcript
                .with_extension("")
                .join(format!("subagents/agent-{subagent}.jsonl")),
        };
        Some(Box::new(Transcript::new(path, !self.subagent.is_empty())))
    }
}

/// Payloads carry no version, but the hook's environment does.
pub fn answers_repeated_reads(envelope: &Envelope) -> bool {
    let version = envelope
        .var("AI_AGENT")
        .and_then(|name| regex!(r"^claude-code[_/](\d+)[-.](\d+)[-.](\d+)").captures(name));
    version.is_some_and(|version| [1, 2, 3].map(|part| version[part].parse().unwrap_or(0)) < REPEATS_READS_FROM)
}
