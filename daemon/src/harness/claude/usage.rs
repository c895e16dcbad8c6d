//! Usage in Claude Code's transcripts. A reply is logged once per content block, and again in each fork.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::calls;
use super::counts::{CostState, Usage};
use super::profile::NAME;
use crate::harness::lenient::{self, Maybe};
use crate::harness::log_reading::{self, IdentifiedFact, Variables, markers, note_tokens};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Kind, Thread, key, long_results};
use crate::text::{self, logfile};

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> =
    LazyLock::new(|| markers(&["usage", "hookEvent", "compact_boundary", "model_call", "cost-state"]));
static RESULT: LazyLock<Regex> = LazyLock::new(|| markers(&["tool_result"]));
/// Side requests are logged as if a subagent of this name had made them.
const SIDE_REQUESTS: &str = "model-calls";

/// What is kept of a transcript's earlier lines between imports.
#[derive(Default, Serialize, Deserialize)]
struct State {
    /// A fork's copies of history are older than its first row.
    started_at: Option<Timestamp>,
    /// Of the latest row that was parsed. Some rows have no time of their own.
    latest_at: Option<Timestamp>,
    cwd: Option<String>,
    /// Until then every row is parsed, for the first prompt.
    has_reply: bool,
    /// Of the side request whose answer is yet to come.
    side_model: String,
}

/// What one row says, and of which conversation.
#[derive(Default)]
struct Sighting {
    facts: Vec<IdentifiedFact>,
    at: Option<Timestamp>,
    session: Option<String>,
    agent_id: Option<String>,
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
    /// Only early versions give a reply's cost.
    #[serde(rename = "costUSD")]
    cost: Option<f64>,
    /// An [`Attachment`]. Its keys have other types in the kinds that are of no use here.
    attachment: Value,
}

#[derive(Deserialize)]
struct ProgressRow<'a> {
    #[serde(borrow)]
    data: Progress<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress<'a> {
    agent_id: String,
    #[serde(borrow)]
    message: Row<'a>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<String>,
    model: Option<String>,
    usage: Option<Usage>,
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
    cursor.read_lines(path, |state: &mut State, line, offset| {
        let sighting = match long_results_in(line, path, offset) {
            Some(sighting) if state.has_reply => sighting,
            // The cursor counts a damaged line, and the report shows that count.
            _ if state.cwd.is_none() || MARKERS.is_match(line) => state.sighting_in(line)?,
            _ if state.has_reply => return Some(()),
            _ => state.sighting_in(line).unwrap_or_default(),
        };
        if sighting.facts.is_empty() {
            return Some(());
        }
        let session = match &sighting.session {
            Some(session) if parent_session.is_none() => session,
            _ => &*session_in_path,
        };
        if session != thread.session || sighting.subagent() != thread.subagent {
            thread = Arc::new(Thread {
                agent: NAME.to_owned(),
                session: session.to_owned(),
                subagent: sighting.subagent().to_owned(),
                cwd: state.cwd.clone().unwrap_or_default(),
            });
        }
        for IdentifiedFact { identity, fact } in sighting.facts {
            found(Finding {
                key: key(&[NAME, &identity]),
                thread: thread.clone(),
                is_copy: sighting.at < state.started_at,
                at: sighting.at?.as_microsecond(),
                fact,
            });
        }
        Some(())
    })
}

/// `None` for a line that is short, or holds no tool's result.
fn long_results_in(line: &[u8], log: &Path, offset: u64) -> Option<Sighting> {
    if line.len() < long_results::SHORTEST_LINE || !RESULT.is_match(line) {
        return None;
    }
    let row: calls::Row = serde_json::from_slice(line).ok()?;
    let sizes = row.result_sizes().into_iter();
    let facts: Vec<_> = sizes
        .map(|(call, tokens)| IdentifiedFact::long_result(call, tokens, log, offset))
        .collect();
    (!facts.is_empty() && row.timestamp.is_some()).then_some(Sighting {
        facts,
        at: row.timestamp,
        session: row.session_id,
        agent_id: row.agent_id,
    })
}

/// A subagent's transcript lies under `SESSION/subagents/`.
fn parent_session_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.ends_with("subagents"))?.parent()
}

impl Sighting {
    fn subagent(&self) -> &str {
        match self.agent_id.as_deref() {
            None | Some(SIDE_REQUESTS) => "",
            Some(id) => id,
        }
    }
}

impl Row<'_> {
    fn take_reply(&mut self) -> Option<Vec<IdentifiedFact>> {
        let message = self.message.take()?;
        let model = message.model.filter(|model| model != "<synthetic>")?;
        let identity = message.id.or(self.request_id.take()).or(self.uuid.take())?;
        let usage = message.usage?;
        let mut reply = usage.request(Kind::Turn, &model, self.version.as_deref().unwrap_or_default());
        reply.agent_cost = self.cost;

        let mut facts = Vec::new();
        for (position, request) in usage.side_requests(&reply).into_iter().enumerate() {
            facts.push(IdentifiedFact {
                identity: format!("{identity} side {position}"),
                fact: Fact::Request(request),
            });
        }
        let fact = Fact::Request(reply);
        facts.push(IdentifiedFact { identity, fact });
        Some(facts)
    }
}

fn first_prompt(line: &[u8], row: &Row) -> Option<IdentifiedFact> {
    let with_text: calls::Row = serde_json::from_slice(line).ok()?;
    let at = row.timestamp?;
    Some(IdentifiedFact {
        identity: row
            .uuid
            .clone()
            .unwrap_or_else(|| format!("prompt {:?} {at}", row.session_id)),
        fact: Fact::FirstPrompt(text::tokens(&with_text.text())),
    })
}

/// Older versions wrap a subagent's replies in its parent's transcript, which may be the only log that is left.
fn wrapped_reply(line: &[u8]) -> Option<Sighting> {
    let ProgressRow { data: mut progress } = serde_json::from_slice(line).ok()?;
    let reply = &mut progress.message;
    if reply.kind != "assistant" {
        return None;
    }
    Some(Sighting {
        facts: reply.take_reply()?,
        at: Some(reply.timestamp?),
        session: None,
        agent_id: Some(progress.agent_id),
    })
}

fn session_costs(line: &[u8]) -> Option<Vec<IdentifiedFact>> {
    let state: CostState = lenient::read(&serde_json::from_slice(line).ok()?);
    let facts = state.costs().into_iter().map(|cost| IdentifiedFact {
        identity: cost.model.clone(),
        fact: Fact::SessionCost(cost),
    });
    Some(facts.collect())
}

impl State {
    /// `None` for a damaged line.
    fn sighting_in(&mut self, line: &[u8]) -> Option<Sighting> {
        let mut row: Row = serde_json::from_slice(line).ok()?;
        self.cwd = self.cwd.take().or(row.cwd.take());
        self.started_at = self.started_at.or(row.timestamp);
        self.latest_at = self.latest_at.max(row.timestamp);
        self.has_reply |= row.kind == "assistant";
        let (facts, at) = match &*row.kind {
            "user" if !self.has_reply => (Vec::from_iter(first_prompt(line, &row)), row.timestamp),
            "assistant" => (row.take_reply().unwrap_or_default(), row.timestamp),
            "progress" => {
                if let Some(wrapped) = wrapped_reply(line) {
                    return Some(Sighting {
                        session: row.session_id,
                        ..wrapped
                    });
                }
                (Vec::new(), row.timestamp)
            }
            "cost-state" => (session_costs(line)?, Some(self.latest_at.unwrap_or_default())),
            _ => (Vec::from_iter(self.fact_in(&mut row)), row.timestamp),
        };
        Some(Sighting {
            facts,
            at,
            session: row.session_id,
            agent_id: row.agent_id,
        })
    }

    fn fact_in(&mut self, row: &mut Row) -> Option<IdentifiedFact> {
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
        let request = usage.request(Kind::Compaction, &self.side_model, &version);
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

    #[test]
    fn an_advisor_and_a_compaction_are_requests_of_their_own_and_the_replys_own_calls_are_not() {
        let call = |kind, input| json!({ "type": kind, "input_tokens": input, "output_tokens": 1 });
        let mut advisor = call("advisor_message", 7000);
        advisor["model"] = "fable".into();
        let iterations = [
            call("message", 400),
            advisor,
            call("compaction", 90),
            call("message", 600),
        ];
        let usage = json!({ "input_tokens": 1000, "speed": "fast", "iterations": iterations });
        let message = json!({ "id": "m", "model": "opus", "usage": usage });
        let log = log_of(&[json!({ "type": "assistant", "timestamp": AT, "message": message })]);
        let findings = findings(read, log.path());
        let requests = requests(&findings).into_iter();
        let found: Vec<_> = requests
            .map(|one| (&*one.model, &*one.tier, one.tokens.input))
            .collect();
        assert_eq!(
            found,
            [("fable", "", 7000), ("opus", "fast", 90), ("opus", "fast", 1000)]
        );
    }
}
