//! Usage in Claude Code's transcripts. A reply is logged once per content block, and again in each fork.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::profile::NAME;
use crate::harness::lenient::{self, Maybe};
use crate::harness::log_reading::{self, IdentifiedFact, Variables, markers, note_tokens};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};
use crate::text::logfile;

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| markers(&["usage", "hookEvent", "compact_boundary", "model_call"]));
/// Words for a tier, speed or region that has the standard price.
const STANDARD_TIERS: [&str; 4] = ["", "standard", "global", "not_available"];
/// Side requests are logged as if a subagent of this name had made them.
const SIDE_REQUESTS: &str = "model-calls";

/// What is kept of a transcript's earlier lines between imports.
#[derive(Default, Serialize, Deserialize)]
struct State {
    /// A fork's copies of history are older than its first row.
    started_at: Option<Timestamp>,
    cwd: Option<String>,
    /// Of the side request whose answer is yet to come.
    side_model: String,
}

/// Read straight from the line, since these logs run to gigabytes and most of a row is skipped.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    subtype: Option<String>,
    uuid: Option<String>,
    timestamp: Option<Timestamp>,
    session_id: Option<String>,
    agent_id: Option<String>,
    request_id: Option<String>,
    cwd: Option<String>,
    version: Option<String>,
    message: Option<Message>,
    /// An [`Attachment`]. Its keys have other types in the kinds that are of no use here.
    attachment: Value,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cache_read_input_tokens: Option<i64>,
    cache_creation_input_tokens: Option<i64>,
    cache_creation: Option<CacheWrites>,
    service_tier: Option<String>,
    speed: Option<String>,
    inference_geo: Option<String>,
}

#[derive(Deserialize)]
struct CacheWrites {
    ephemeral_1h_input_tokens: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    /// The hook that ran.
    command: &'a str,
    /// The notes that hooks added.
    content: Vec<&'a str>,
    sent: SideRequest<'a>,
    came: SideAnswer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideRequest<'a> {
    #[serde(borrow)]
    model: Maybe<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SideAnswer {
    usage: Maybe<Usage>,
}

pub fn place(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("CLAUDE_CONFIG_DIR"), ".claude").join("projects")
}

pub fn logs(projects: &Path) -> Vec<Log> {
    let is_log = |path: &PathBuf| path.to_string_lossy().trim_end_matches(".record").ends_with(".jsonl");
    log_reading::usage_logs(logfile::files_under(projects).filter(is_log), read)
}

fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    let parent_session = parent_session_folder(path);
    let session_in_path = parent_session.unwrap_or(path).file_stem().unwrap_or_default();
    let session_in_path = session_in_path.to_string_lossy();
    let mut thread = Arc::<Thread>::default();
    cursor.read_lines(path, |state: &mut State, line| {
        if state.cwd.is_some() && !MARKERS.is_match(line) {
            return Some(());
        }
        // The cursor counts a damaged line, and the report shows that count.
        let mut row: Row = serde_json::from_slice(line).ok()?;
        state.cwd = state.cwd.take().or(row.cwd.take());
        state.started_at = state.started_at.or(row.timestamp);
        let Some(IdentifiedFact { identity, fact }) = state.fact_in(&mut row) else {
            return Some(());
        };
        let session = match &row.session_id {
            Some(session) if parent_session.is_none() => session,
            _ => &*session_in_path,
        };
        if session != thread.session || row.subagent() != thread.subagent {
            thread = Arc::new(Thread {
                agent: NAME.to_owned(),
                session: session.to_owned(),
                subagent: row.subagent().to_owned(),
                cwd: state.cwd.clone().unwrap_or_default(),
            });
        }
        found(Finding {
            key: key(&[NAME, &identity]),
            thread: thread.clone(),
            is_copy: row.timestamp < state.started_at,
            at: row.timestamp?.as_microsecond(),
            fact,
        });
        Some(())
    })
}

/// A subagent's transcript lies under `SESSION/subagents/`.
fn parent_session_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.ends_with("subagents"))?.parent()
}

impl Row<'_> {
    fn subagent(&self) -> &str {
        match self.agent_id.as_deref() {
            None | Some(SIDE_REQUESTS) => "",
            Some(id) => id,
        }
    }

    fn take_reply(&mut self) -> Option<IdentifiedFact> {
        let message = self.message.take()?;
        let model = message.model.filter(|model| model != "<synthetic>")?;
        let version = self.version.take().unwrap_or_default();
        Some(IdentifiedFact {
            identity: message.id.or(self.request_id.take()).or(self.uuid.take())?,
            fact: Fact::Request(message.usage?.request(Kind::Turn, model, version)),
        })
    }
}

impl State {
    fn fact_in(&mut self, row: &mut Row) -> Option<IdentifiedFact> {
        if row.kind == "assistant" {
            return row.take_reply();
        }
        let attachment: Attachment = lenient::read(&row.attachment);
        let subtype = row.subtype.as_deref().unwrap_or(attachment.kind);
        let fact = match (&*row.kind, subtype) {
            ("system", "compact_boundary") => Fact::Compacted,
            ("attachment", "model_call") => self.side_request(attachment, row.version.take().unwrap_or_default())?,
            ("attachment", "hook_additional_context") => {
                Fact::NoteDelivered(note_tokens(attachment.content.into_iter())?)
            }
            ("attachment", _) if attachment.command.contains("wolf-hook") => hook_outcome(subtype)?,
            _ => return None,
        };
        let identity = row.uuid.take()?;
        Some(IdentifiedFact { identity, fact })
    }

    /// One row names the model, and a later one has the usage.
    fn side_request(&mut self, attachment: Attachment, version: String) -> Option<Fact> {
        if let Some(model) = attachment.sent.model.get() {
            model.clone_into(&mut self.side_model);
        }
        let usage = attachment.came.usage.get()?;
        let request = usage.request(Kind::Compaction, self.side_model.clone(), version);
        Some(Fact::Request(request))
    }
}

fn hook_outcome(subtype: &str) -> Option<Fact> {
    if subtype == "hook_success" {
        Some(Fact::HookAnswered)
    } else if subtype == "hook_cancelled" || subtype.contains("error") {
        Some(Fact::HookFailed)
    } else {
        None
    }
}

impl Usage {
    fn request(self, kind: Kind, model: String, version: String) -> Request {
        let tokens = self.tokens();
        Request {
            kind,
            model,
            tier: self.tier(),
            version,
            cache_seconds: cache_seconds(&tokens),
            calls: 1,
            tokens,
        }
    }

    fn tokens(&self) -> Tokens {
        let written = self.cache_creation_input_tokens.unwrap_or(0);
        let write_1h = match &self.cache_creation {
            Some(writes) => writes.ephemeral_1h_input_tokens.unwrap_or(0),
            None => 0,
        };
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            write_5m: written.saturating_sub(write_1h).max(0),
            write_1h,
            output: self.output_tokens.unwrap_or(0),
        }
    }

    fn tier(self) -> String {
        let given = [self.service_tier, self.speed, self.inference_geo]
            .into_iter()
            .flatten();
        let words: Vec<String> = given.filter(|word| !STANDARD_TIERS.contains(&word.as_str())).collect();
        words.join(" ")
    }
}

fn cache_seconds(tokens: &Tokens) -> i64 {
    if tokens.write_1h > 0 {
        3600
    } else if tokens.write_5m > 0 {
        300
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{findings, fixture, log_of, requests};

    const AT: &str = "2026-01-01T00:00:00Z";

    #[test]
    fn cache_writes_are_split_by_their_lifetime() {
        let usage = json!({
            "input_tokens": 1, "output_tokens": null, "cache_creation_input_tokens": 30,
            "cache_creation": { "ephemeral_1h_input_tokens": 20 }, "service_tier": "standard", "speed": "fast",
        });
        let message = json!({ "id": "m", "model": "opus", "usage": usage });
        let log = log_of(&[json!({ "type": "assistant", "timestamp": AT, "message": message })]);
        let findings = findings(read, log.path());
        let request = requests(&findings)[0];
        assert_eq!((request.tokens.write_5m, request.tokens.write_1h), (10, 20));
        assert_eq!((request.cache_seconds, request.tier.as_str()), (3600, "fast"));
    }

    #[test]
    fn only_the_outcomes_of_our_own_hook_count() {
        let row = |kind: &str, command: &str| {
            let attachment = json!({ "type": kind, "command": command, "hookEvent": "Stop", "content": "" });
            json!({ "type": "attachment", "uuid": kind, "timestamp": AT, "attachment": attachment })
        };
        let log = log_of(&[
            row("hook_success", "/bin/wolf-hook"),
            row("hook_success", "lint.sh"),
            row("hook_non_blocking_error", "/bin/wolf-hook"),
        ]);
        let facts: Vec<Fact> = findings(read, log.path()).into_iter().map(|found| found.fact).collect();
        assert!(matches!(facts[..], [Fact::HookAnswered, Fact::HookFailed]), "{facts:?}");
    }

    #[test]
    fn a_subagent_and_a_side_request_belong_to_the_session_whose_folder_holds_them() {
        let logs = logs(&fixture("transcripts/claude/subagent-compaction-hooks"));
        let all: Vec<Finding> = logs.iter().flat_map(|log| findings(read, &log.path)).collect();
        assert!(all.iter().all(|found| found.thread.session.starts_with("d698f742")));
        assert!(all.iter().any(|found| found.thread.subagent == "a5dbba4ef9df3e0db"));
        assert!(requests(&all).iter().any(|request| request.kind == Kind::Compaction));
    }
}
