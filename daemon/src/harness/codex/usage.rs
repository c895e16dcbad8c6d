//! Usage in Codex's rollouts: a record for each response, or in older ones only running totals.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::harness::logs::{markers, note_tokens};
use crate::ledger::import::{Cursor, Found};
use crate::ledger::{Fact, Finding, Request, Thread, Tokens, key};
use crate::text::json::{items, string};

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
    markers(&[
        "session_meta",
        "turn_context",
        "token_usage_record",
        "compacted",
        "hooks.additional_context",
    ])
});
/// These matter only in a rollout that has no records.
static RUNNING_TOTAL: LazyLock<Regex> = LazyLock::new(|| markers(&["token_count"]));

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    thread: String,
    session: String,
    cwd: String,
    version: String,
    model: String,
    tier: String,
    /// The thread that a chain of forks started from.
    origin: String,
    has_records: bool,
    running_total: Option<[i64; 4]>,
}

fn counts(usage: &Value) -> [i64; 4] {
    [
        "input_tokens",
        "cached_input_tokens",
        "cache_write_input_tokens",
        "output_tokens",
    ]
    .map(|name| usage[name].as_i64().unwrap_or(0))
}

pub fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    cursor.read_lines(path, |state: &mut State, line| {
        if !MARKERS.is_match(line) && (state.has_records || !RUNNING_TOTAL.is_match(line)) {
            return Some(());
        }
        let row: Value = serde_json::from_slice(line).ok()?;
        let Some((identity, fact)) = state.take(&row) else {
            return Some(());
        };
        let subagent = if state.thread == state.session {
            String::new()
        } else {
            state.thread.clone()
        };
        let thread = Arc::new(Thread {
            agent: "codex".to_owned(),
            session: state.session.clone(),
            subagent,
            cwd: state.cwd.clone(),
        });
        let at = string(&row["timestamp"]).parse::<Timestamp>().ok()?.as_microsecond();
        found(Finding {
            key: key(&["codex", &identity]),
            thread,
            is_copy: state.origin != state.thread,
            at,
            fact,
        });
        Some(())
    })
}

impl State {
    /// The row's fact, with its identity.
    fn take(&mut self, row: &Value) -> Option<(String, Fact)> {
        let payload = &row["payload"];
        let text = |name: &str| payload[name].as_str().map(str::to_owned);
        match string(&row["type"]) {
            "session_meta" => {
                // Any later one is a copy of an ancestor's.
                if self.thread.is_empty() {
                    self.thread = text("id")?;
                    let spawned = payload["source"]["subagent"]["thread_spawn"]["parent_thread_id"].as_str();
                    self.session = text("session_id").or(spawned.map(str::to_owned)).or(text("id"))?;
                    (self.cwd, self.version) =
                        (text("cwd").unwrap_or_default(), text("cli_version").unwrap_or_default());
                    self.has_records = payload["history_base"].is_object();
                }
                self.origin = text("forked_from_id").or(text("id"))?;
                None
            }
            "turn_context" => {
                let tier = text("service_tier").filter(|tier| !matches!(&**tier, "default" | "auto"));
                self.tier = tier.unwrap_or_default().replace("fast", "priority");
                self.model = text("model")?;
                None
            }
            "token_usage_record" => {
                self.has_records = true;
                self.model = text("model").unwrap_or(std::mem::take(&mut self.model));
                let identity = text("response_id").unwrap_or_else(|| format!("{}{}", self.thread, row["timestamp"]));
                Some((identity, self.request(counts(&payload["usage"]))))
            }
            "event_msg" if payload["type"] == "token_count" && !self.has_records => {
                self.take_running_total(&payload["info"])
            }
            "compacted" => Some((format!("{}{}", self.thread, row["timestamp"]), Fact::Compacted)),
            "response_item" if payload["role"] == "developer" => {
                let tokens = note_tokens(items(&payload["content"]).map(|block| string(&block["text"])))?;
                Some((text("id")?, Fact::NoteDelivered(tokens)))
            }
            _ => None,
        }
    }

    /// A total repeats, and a fork replays or continues its parent's. So the total itself is the identity.
    fn take_running_total(&mut self, info: &Value) -> Option<(String, Fact)> {
        let total = counts(info.get("total_token_usage")?);
        let growth = self
            .running_total
            .replace(total)
            .map(|before| std::array::from_fn(|at| total[at].saturating_sub(before[at])));
        let used = match growth {
            Some(growth) if growth.iter().all(|&count: &i64| count >= 0) => growth,
            None if self.origin == self.thread => total,
            _ => info.get("last_token_usage").map_or(total, counts),
        };
        Some((format!("{}{total:?}", self.origin), self.request(used)))
    }

    fn request(&self, [input, read, written, output]: [i64; 4]) -> Fact {
        let model = if self.model.is_empty() {
            "unknown".to_owned()
        } else {
            self.model.clone()
        };
        let tokens = Tokens::from_inclusive(input, read, written, output);
        Fact::Request(Request {
            model,
            tier: self.tier.clone(),
            version: self.version.clone(),
            tokens,
            ..Request::default()
        })
    }
}
