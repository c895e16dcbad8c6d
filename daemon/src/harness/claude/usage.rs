//! Usage in Claude Code's transcripts. A reply is logged once per content block, and again in each fork.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::harness::logs::{markers, note_tokens};
use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};
use crate::text::json::{items, string};

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| markers(&["usage", "hookEvent", "compact_boundary", "model_call"]));

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// A fork's copies of history are older than its first row.
    started_at: Option<Timestamp>,
    cwd: Option<String>,
    /// Of the side request whose answer is yet to come.
    side_model: String,
}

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
    cache_creation: Option<Writes>,
    service_tier: Option<String>,
    speed: Option<String>,
    inference_geo: Option<String>,
}

#[derive(Deserialize)]
struct Writes {
    ephemeral_1h_input_tokens: Option<i64>,
}

impl Usage {
    fn request(self, kind: Kind, model: String, version: String) -> Request {
        let write_1h = self
            .cache_creation
            .and_then(|writes| writes.ephemeral_1h_input_tokens)
            .unwrap_or(0);
        let tokens = Tokens {
            input: self.input_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            write_5m: self
                .cache_creation_input_tokens
                .unwrap_or(0)
                .saturating_sub(write_1h)
                .max(0),
            write_1h,
            output: self.output_tokens.unwrap_or(0),
        };
        let words = [self.service_tier, self.speed, self.inference_geo]
            .into_iter()
            .flatten();
        let tier: Vec<String> = words
            .filter(|word| !matches!(&**word, "" | "standard" | "global" | "not_available"))
            .collect();
        let cache_seconds = if write_1h > 0 {
            3600
        } else {
            300 * i64::from(tokens.write_5m > 0)
        };
        Request {
            kind,
            model,
            tier: tier.join(" "),
            version,
            cache_seconds,
            calls: 1,
            tokens,
        }
    }
}

pub fn is_log(path: &Path) -> bool {
    path.to_string_lossy().trim_end_matches(".record").ends_with(".jsonl")
}

pub fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    let above = path
        .ancestors()
        .skip_while(|folder| !folder.ends_with("subagents"))
        .nth(1);
    let named_session = above.unwrap_or(path).file_stem().unwrap_or_default().to_string_lossy();
    let mut thread = Arc::<Thread>::default();
    cursor.read_lines(path, |state: &mut State, line| {
        if state.cwd.is_some() && !MARKERS.is_match(line) {
            return Some(());
        }
        let mut row: Row = serde_json::from_slice(line).ok()?;
        state.cwd = state.cwd.take().or(row.cwd.take());
        state.started_at = state.started_at.or(row.timestamp);
        let Some((identity, fact)) = fact(state, &mut row) else {
            return Some(());
        };
        let session = row
            .session_id
            .as_deref()
            .filter(|_| above.is_none())
            .unwrap_or(&named_session);
        let subagent = row
            .agent_id
            .as_deref()
            .filter(|&id| id != "model-calls")
            .unwrap_or_default();
        if (session, subagent) != (&thread.session, &thread.subagent) {
            let [agent, session, subagent] = ["claude", session, subagent].map(str::to_owned);
            thread = Arc::new(Thread {
                agent,
                session,
                subagent,
                cwd: state.cwd.clone().unwrap_or_default(),
            });
        }
        let (is_copy, at) = (row.timestamp < state.started_at, row.timestamp?.as_microsecond());
        found(Finding {
            key: key(&["claude", &identity]),
            thread: thread.clone(),
            is_copy,
            at,
            fact,
        });
        Some(())
    })
}

/// With its identity.
fn fact(state: &mut State, row: &mut Row) -> Option<(String, Fact)> {
    let (attachment, version) = (&row.attachment, row.version.take().unwrap_or_default());
    let is_ours = string(&attachment["command"]).contains("wolf-hook");
    let fact = match (
        &*row.kind,
        row.subtype.as_deref().unwrap_or(string(&attachment["type"])),
    ) {
        ("assistant", _) => {
            let Message { id, model, usage } = row.message.take()?;
            let request = usage?.request(Kind::Turn, model.filter(|model| model != "<synthetic>")?, version);
            return Some((
                id.or(row.request_id.take()).or(row.uuid.take())?,
                Fact::Request(request),
            ));
        }
        ("system", "compact_boundary") => Fact::Compacted,
        ("attachment", "model_call") => {
            if let Some(model) = attachment["sent"]["model"].as_str() {
                model.clone_into(&mut state.side_model);
            }
            let usage = Usage::deserialize(&attachment["came"]["usage"]).ok()?;
            Fact::Request(usage.request(Kind::Compaction, state.side_model.clone(), version))
        }
        ("attachment", "hook_additional_context") => {
            Fact::NoteDelivered(note_tokens(items(&attachment["content"]).map(string))?)
        }
        ("attachment", "hook_success") if is_ours => Fact::HookAnswered,
        ("attachment", kind) if is_ours && (kind.contains("error") || kind == "hook_cancelled") => Fact::HookFailed,
        _ => return None,
    };
    Some((row.uuid.take()?, fact))
}
