//! The Claude Code process that sent an event.

use std::path::PathBuf;

use wolf_protocol::Envelope;

use super::history::Transcript;
use super::hook_places::Places;
use crate::harness::hook_call::ShellParser;
use crate::harness::host::{History, Host, OtherHooks};
use crate::harness::other_hooks::Search;
use crate::text::regex;

/// The first version seen to send a file again when it is read again. 2.1.263 only says that it is unchanged.
const REPEATS_READS_FROM: [u32; 3] = [2, 1, 358];

#[derive(Debug)]
pub struct ClaudeHost {
    pub places: Places,
    pub parse_shell: ShellParser,
    pub tool: String,
    /// That of the main conversation. Empty if the payload names none.
    pub transcript: PathBuf,
    pub subagent: String,
    pub prompt_id: Option<String>,
}

impl Host for ClaudeHost {
    fn other_hooks(&self) -> OtherHooks {
        let tool = [self.tool.as_str()];
        let mut search = Search::new(&tool, &self.places.project_dirs, self.parse_shell);
        self.places.search(&mut search);
        search.finish()
    }

    fn prompt_id(&self) -> Option<&str> {
        self.prompt_id.as_deref()
    }

    fn history(&self) -> Option<Box<dyn History>> {
        if self.transcript.as_os_str().is_empty() {
            return None;
        }
        if self.subagent.is_empty() {
            return Some(Box::new(Transcript::of_main_conversation(self.transcript.clone())));
        }
        let session_folder = self.transcript.with_extension("");
        let path = session_folder.join(format!("subagents/agent-{}.jsonl", self.subagent));
        Some(Box::new(Transcript::of_subagent(path)))
    }
}

pub fn answers_repeated_reads(envelope: &Envelope) -> bool {
    version(envelope).is_some_and(|version| version < REPEATS_READS_FROM)
}

/// Payloads carry no version, but the hook's environment does.
fn version(envelope: &Envelope) -> Option<[u32; 3]> {
    let found = regex!(r"(?-u)^claude-code[_/](\d+)[-.](\d+)[-.](\d+)").captures(envelope.var("AI_AGENT")?)?;
    let (_, parts) = found.extract();
    Some(parts.map(|part| part.parse().unwrap_or(0)))
}
