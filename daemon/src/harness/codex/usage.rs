//! Usage in Codex's rollouts: a record for each response, or in older ones only running totals.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::profile::NAME;
use super::rollout::{self, Row, SessionMeta};
use super::{calls, limits};
use crate::harness::content::TextBlock;
use crate::harness::lenient::{self, Maybe, Present};
use crate::harness::log_reading::{self, IdentifiedFact, Variables, markers, note_tokens};
use crate::harness::prompts;
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Request, Thread, Tokens, key, long_results};
use crate::text;

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| {
    markers(&[
        "session_meta",
        "turn_context",
        "thread_settings_applied",
        "token_usage_record",
        "compacted",
        "hooks.additional_context",
    ])
});
/// These matter only in a rollout that has no records.
static RUNNING_TOTAL: LazyLock<Regex> = LazyLock::new(|| markers(&["token_count"]));
static RESULT: LazyLock<Regex> = LazyLock::new(|| markers(&["_call_output"]));
static FROM_USER: LazyLock<Regex> = LazyLock::new(|| markers(&["user"]));
static LIMITS: LazyLock<Regex> = LazyLock::new(|| markers(&["used_percent"]));

/// What is kept of a rollout's earlier lines between imports.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    thread: String,
    session: String,
    cwd: String,
    version: String,
    model: String,
    tier: String,
    /// The tier of every turn that names none of its own.
    thread_tier: String,
    /// The thread that a chain of forks started from.
    origin: String,
    has_records: bool,
    /// Until then, what the person says is the first prompt.
    has_request: bool,
    /// As [`Counts::stored`] gives it.
    running_total: Option<[i64; 4]>,
}

/// What any row but the first may say about usage.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    id: Maybe<&'a str>,
    model: Maybe<&'a str>,
    service_tier: Maybe<&'a str>,
    thread_settings: ThreadSettings<'a>,
    response_id: Maybe<&'a str>,
    usage: Counts,
    info: Totals,
    role: &'a str,
    content: Vec<TextBlock<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ThreadSettings<'a> {
    service_tier: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Totals {
    total_token_usage: Present<Counts>,
    last_token_usage: Present<Counts>,
}

/// The input includes what was read from the cache and written to it.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Counts {
    input_tokens: i64,
    cached_input_tokens: i64,
    cache_write_input_tokens: i64,
    output_tokens: i64,
}

impl Counts {
    /// The form that cursors and identities in the ledger hold.
    fn stored(self) -> [i64; 4] {
        [
            self.input_tokens,
            self.cached_input_tokens,
            self.cache_write_input_tokens,
            self.output_tokens,
        ]
    }

    /// `None` if any count has fallen.
    fn growth_since(self, [input, cached, written, output]: [i64; 4]) -> Option<Self> {
        let growth = Self {
            input_tokens: self.input_tokens.saturating_sub(input),
            cached_input_tokens: self.cached_input_tokens.saturating_sub(cached),
            cache_write_input_tokens: self.cache_write_input_tokens.saturating_sub(written),
            output_tokens: self.output_tokens.saturating_sub(output),
        };
        growth.stored().iter().all(|&count| count >= 0).then_some(growth)
    }

    fn tokens(self) -> Tokens {
        Tokens::from_inclusive(
            self.input_tokens,
            self.cached_input_tokens,
            self.cache_write_input_tokens,
            self.output_tokens,
        )
    }
}

pub fn place(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("CODEX_HOME"), ".codex")
}

pub fn logs(home: &Path) -> Vec<Log> {
    log_reading::usage_logs(rollout::files(home), read)
}

fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    let mut thread: Option<Arc<Thread>> = None;
    // Only the latest report of the limits counts, so no other is parsed.
    let mut line_with_limits = Vec::new();
    cursor.read_lines(path, |state: &mut State, line, offset| {
        let is_long = line.len() >= long_results::SHORTEST_LINE;
        if !is_long && LIMITS.is_match(line) {
            line.clone_into(&mut line_with_limits);
            thread.get_or_insert_with(|| Arc::new(state.ledger_thread()));
        }
        let is_long_result = is_long && RESULT.is_match(line);
        let may_be_first_prompt = !state.has_request && FROM_USER.is_match(line);
        let may_hold_usage = || MARKERS.is_match(line) || !state.has_records && RUNNING_TOTAL.is_match(line);
        if !(is_long_result || may_be_first_prompt || may_hold_usage()) {
            return Some(());
        }
        let parsed: Value = match serde_json::from_slice(line) {
            Ok(parsed) => parsed,
            // The cursor counts a damaged line, and the report shows that count.
            Err(_) if may_hold_usage() => return None,
            Err(_) => return Some(()),
        };
        let row: Row<Payload> = lenient::read(&parsed);
        if row.kind == "session_meta" {
            state.note_session(&lenient::read::<Row<SessionMeta>>(&parsed).payload);
            thread = None;
        }
        let long_result = || {
            let (call, result) = is_long_result.then(|| calls::result_in(&parsed))??;
            Some(IdentifiedFact::long_result(call, text::tokens(&result), path, offset))
        };
        let Some(IdentifiedFact { identity, fact }) = state.fact_in(&row).or_else(long_result) else {
            return Some(());
        };
        found(Finding {
            key: key(&[NAME, &identity]),
            thread: thread.get_or_insert_with(|| Arc::new(state.ledger_thread())).clone(),
            is_copy: state.is_fork(),
            at: row.timestamp.parse::<Timestamp>().ok()?.as_microsecond(),
            fact,
        });
        Some(())
    })?;
    if let Some(thread) = thread {
        report_limits(&line_with_limits, &thread, found);
    }
    Ok(())
}

fn report_limits(line: &[u8], thread: &Arc<Thread>, found: Found) {
    let Some((at, limits)) = limits::in_line(line) else {
        return;
    };
    for limit in limits {
        found(Finding {
            key: key(&[NAME, "limit", &limit.name, &limit.minutes.to_string()]),
            thread: thread.clone(),
            is_copy: false,
            at: at.as_microsecond(),
            fact: Fact::PlanLimit(limit),
        });
    }
}

/// As the price list names it.
fn priced_tier(logged: &str) -> String {
    match logged {
        "default" | "auto" | "standard" => String::new(),
        "fast" => "priority".to_owned(),
        tier => tier.to_owned(),
    }
}

impl State {
    fn is_fork(&self) -> bool {
        self.origin != self.thread
    }

    fn ledger_thread(&self) -> Thread {
        let subagent = if self.thread == self.session { "" } else { &self.thread };
        Thread {
            agent: NAME.to_owned(),
            session: self.session.clone(),
            subagent: subagent.to_owned(),
            cwd: self.cwd.clone(),
        }
    }

    fn note_session(&mut self, meta: &SessionMeta) {
        // Any later one is a copy of an ancestor's.
        if self.thread.is_empty() {
            let Some(id) = meta.id.get() else { return };
            self.thread = id.to_owned();
            self.session = meta.session_id.get().or(meta.parent_thread()).unwrap_or(id).to_owned();
            self.cwd = meta.cwd.to_owned();
            self.version = meta.cli_version.to_owned();
            self.has_records = meta.history_base.is_some();
        }
        if let Some(origin) = meta.forked_from_id.get().or(meta.id.get()) {
            self.origin = origin.to_owned();
        }
    }

    fn note_model(&mut self, payload: &Payload) {
        if let Some(model) = payload.model.get() {
            model.clone_into(&mut self.model);
        }
    }

    fn fact_in(&mut self, row: &Row<Payload>) -> Option<IdentifiedFact> {
        let payload = &row.payload;
        match row.kind {
            "turn_context" => {
                self.tier = payload.service_tier.get().map_or(self.thread_tier.clone(), priced_tier);
                self.note_model(payload);
                None
            }
            "event_msg" if payload.kind == "thread_settings_applied" => {
                self.thread_tier = priced_tier(payload.thread_settings.service_tier);
                self.tier.clone_from(&self.thread_tier);
                None
            }
            "token_usage_record" => {
                self.has_records = true;
                self.note_model(payload);
                let identity = match payload.response_id.get() {
                    Some(id) => id.to_owned(),
                    None => self.identity_by_time(row.timestamp),
                };
                let fact = self.request(payload.usage);
                Some(IdentifiedFact { identity, fact })
            }
            "event_msg" if payload.kind == "token_count" && !self.has_records => self.follow_total(&payload.info),
            "compacted" => Some(IdentifiedFact {
                identity: self.identity_by_time(row.timestamp),
                fact: Fact::Compacted,
            }),
            "response_item" if payload.role == "user" && !self.has_request => {
                let words = payload
                    .content
                    .iter()
                    .filter_map(|block| prompts::own_words(block.text));
                Some(IdentifiedFact {
                    fact: Fact::FirstPrompt(words.map(|words| text::tokens(&words)).reduce(i64::saturating_add)?),
                    identity: format!("prompt {}", self.identity_by_time(row.timestamp)),
                })
            }
            "response_item" if payload.role == "developer" => Some(IdentifiedFact {
                fact: Fact::NoteDelivered(note_tokens(payload.content.iter().map(|block| block.text))?),
                identity: payload.id.get()?.to_owned(),
            }),
            _ => None,
        }
    }

    /// The quotes are part of the keys that ledgers hold.
    fn identity_by_time(&self, timestamp: &str) -> String {
        format!("{}\"{timestamp}\"", self.thread)
    }

    /// A total repeats, and a fork replays or continues its parent's. So the total itself is the identity.
    fn follow_total(&mut self, totals: &Totals) -> Option<IdentifiedFact> {
        let total = *totals.total_token_usage.as_ref()?;
        let latest = totals.last_token_usage.as_ref().copied().unwrap_or(total);
        let used = match self.running_total.replace(total.stored()) {
            Some(before) => total.growth_since(before).unwrap_or(latest),
            None if self.is_fork() => latest,
            None => total,
        };
        Some(IdentifiedFact {
            identity: format!("{}{:?}", self.origin, total.stored()),
            fact: self.request(used),
        })
    }

    fn request(&mut self, counts: Counts) -> Fact {
        self.has_request = true;
        let model = if self.model.is_empty() { "unknown" } else { &self.model };
        Fact::Request(Request {
            model: model.to_owned(),
            tier: self.tier.clone(),
            version: self.version.clone(),
            tokens: counts.tokens(),
            ..Request::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{findings, log_of, requests};

    const AT: &str = "2026-01-01T00:00:00Z";

    fn row(kind: &str, payload: Value) -> Value {
        json!({ "type": kind, "timestamp": AT, "payload": payload })
    }

    fn total(total: i64, last: i64) -> Value {
        let info =
            json!({ "total_token_usage": { "input_tokens": total }, "last_token_usage": { "input_tokens": last } });
        row("event_msg", json!({ "type": "token_count", "info": info }))
    }

    fn inputs(rows: &[Value]) -> Vec<i64> {
        let findings = findings(read, log_of(rows).path());
        requests(&findings).iter().map(|request| request.tokens.input).collect()
    }

    #[test]
    fn a_running_total_counts_by_its_growth_and_after_a_reset_by_the_last_request() {
        let meta = row("session_meta", json!({ "id": "t" }));
        assert_eq!(
            inputs(&[meta, total(100, 1), total(130, 1), total(20, 7)]),
            [100, 30, 7]
        );
    }

    #[test]
    fn a_fork_does_not_count_the_total_that_it_inherits() {
        let meta = row("session_meta", json!({ "id": "t", "forked_from_id": "parent" }));
        assert_eq!(inputs(&[meta, total(100, 10)]), [10]);
    }

    #[test]
    fn totals_are_ignored_once_there_are_records() {
        let usage = json!({ "input_tokens": 50, "cached_input_tokens": 20, "output_tokens": "many" });
        let record = row("token_usage_record", json!({ "usage": usage, "model": null }));
        assert_eq!(inputs(&[record, total(100, 100)]), [30]);
    }

    #[test]
    fn a_subagent_belongs_to_its_parent_and_a_compaction_keeps_its_stored_key() {
        let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": "parent" } } });
        let log = log_of(&[
            row("session_meta", json!({ "id": "child", "source": source })),
            row("compacted", json!({})),
        ]);
        let found = &findings(read, log.path())[0];
        assert_eq!((&*found.thread.session, &*found.thread.subagent), ("parent", "child"));
        assert_eq!(found.key, key(&["codex", "child\"2026-01-01T00:00:00Z\""]));
    }

    #[test]
    fn the_threads_tier_holds_for_every_later_turn_until_it_is_changed() {
        let settings = |tier: Value| {
            let applied = json!({ "type": "thread_settings_applied", "thread_settings": { "service_tier": tier } });
            row("event_msg", applied)
        };
        let turn = || row("turn_context", json!({ "model": "m" }));
        let log = log_of(&[
            total(1, 1),
            settings("priority".into()),
            turn(),
            total(2, 1),
            turn(),
            total(3, 1),
            settings(Value::Null),
            total(4, 1),
            turn(),
            settings("fast".into()),
            total(5, 1),
        ]);
        let findings = findings(read, log.path());
        let tiers: Vec<&str> = requests(&findings).iter().map(|request| &*request.tier).collect();
        assert_eq!(tiers, ["", "priority", "priority", "", "priority"]);
    }
}
