//! Usage in Copilot CLI's logs: a row for each request. Earlier versions logged only sums, as a session ended.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::events::{self, Row, SessionStart};
use super::profile::NAME;
use crate::harness::lenient::{self, Maybe};
use crate::harness::log_reading::{self, IdentifiedFact, markers};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};

const START: &str = "session.start";
const REQUEST: &str = "session.usage_record";
const COMPACTION: &str = "session.compaction_complete";
const SHUTDOWN: &str = "session.shutdown";
/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| markers(&[START, REQUEST, COMPACTION, SHUTDOWN]));

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    #[serde(borrow)]
    usage: Counts<'a>,

    // Of a compaction
    success: bool,
    compaction_tokens_used: Maybe<Counts<'a>>,

    // Of a shutdown. Its sums leave out compactions.
    session_start_time: i64,
    model_metrics: IndexMap<&'a str, ModelSum<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts<'a> {
    model: &'a str,
    /// With what was read from the cache and written to it.
    input_tokens: i64,
    cache_read_tokens: i64,
    cache_write_tokens: i64,
    /// With reasoning.
    output_tokens: i64,
    request_count: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModelSum<'a> {
    requests: RequestCount,
    #[serde(borrow)]
    usage: Counts<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RequestCount {
    count: i64,
}

#[derive(Default, Serialize, Deserialize)]
struct Noted {
    session: String,
    cwd: String,
    version: String,
    /// In microseconds. A row from before it is a fork's copy.
    started_at: i64,
    logs_each_request: bool,
}

pub fn logs(place: &Path) -> Vec<Log> {
    log_reading::usage_logs(events::files(place), read)
}

fn read(path: &Path, cursor: &mut Cursor, found: Found) -> Result<()> {
    cursor.read_lines(path, |noted: &mut Noted, line, _offset| {
        if !MARKERS.is_match(line) {
            return Some(());
        }
        let value: Value = serde_json::from_slice(line).ok()?;
        let row: Row<Data> = lenient::read(&value);
        if row.kind == START {
            noted.start(&lenient::read::<Row<SessionStart>>(&value).data);
        }
        noted.logs_each_request |= row.kind == REQUEST;
        for IdentifiedFact { identity, fact } in noted.facts_in(&row) {
            let at = micros(row.timestamp)?;
            found(Finding {
                key: key(&[NAME, &identity]),
                thread: Arc::new(noted.thread(row.agent_id)),
                is_copy: at < noted.started_at,
                at,
                fact,
            });
        }
        Some(())
    })
}

fn micros(time: &str) -> Option<i64> {
    Some(time.parse::<Timestamp>().ok()?.as_microsecond())
}

impl Noted {
    fn start(&mut self, start: &SessionStart) {
        start.session_id.clone_into(&mut self.session);
        start.context.cwd.clone_into(&mut self.cwd);
        start.copilot_version.clone_into(&mut self.version);
        self.started_at = micros(start.start_time).unwrap_or_default();
    }

    fn thread(&self, subagent: &str) -> Thread {
        Thread {
            agent: NAME.to_owned(),
            session: self.session.clone(),
            subagent: subagent.to_owned(),
            cwd: self.cwd.clone(),
        }
    }

    fn facts_in(&self, row: &Row<Data>) -> Vec<IdentifiedFact> {
        let mut facts = Vec::new();
        let mut add = |identity: String, fact: Fact| facts.push(IdentifiedFact { identity, fact });
        let Row { id, data, .. } = row;
        match row.kind {
            REQUEST => add(
                id.to_string(),
                self.request(Kind::Turn, data.usage.model, &data.usage, 1),
            ),
            COMPACTION => {
                if let Some(used) = data
                    .compaction_tokens_used
                    .as_ref()
                    .filter(|used| used.input_tokens > 0)
                {
                    add(
                        id.to_string(),
                        self.request(Kind::Compaction, used.model, used, used.request_count),
                    );
                }
                if data.success {
                    add(format!("compacted {id}"), Fact::Compacted);
                }
            }
            SHUTDOWN if !self.logs_each_request => {
                for (model, sum) in &data.model_metrics {
                    // Sums that count from the same start are running totals, of which the ledger keeps the largest.
                    let identity = format!("sum {} {model}", data.session_start_time);
                    add(identity, self.request(Kind::Sum, model, &sum.usage, sum.requests.count));
                }
            }
            _ => {}
        }
        facts
    }

    fn request(&self, kind: Kind, model: &str, counts: &Counts, calls: i64) -> Fact {
        // It names Anthropic's fast tier as a model of its own.
        let (model, tier) = match model.strip_suffix("-fast") {
            Some(usual) if usual.starts_with("claude-") => (usual, "fast"),
            _ => (model, ""),
        };
        Fact::Request(Request {
            kind,
            model: model.to_owned(),
            tier: tier.to_owned(),
            version: self.version.clone(),
            calls,
            tokens: Tokens::from_inclusive(
                counts.input_tokens,
                counts.cache_read_tokens,
                counts.cache_write_tokens,
                counts.output_tokens,
            ),
            ..Request::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{findings, log_of, requests};

    fn row(kind: &str, second: u8, data: Value) -> Value {
        let timestamp = format!("2026-01-01T00:00:0{second}Z");
        json!({ "type": kind, "id": format!("row {second}"), "timestamp": timestamp, "data": data })
    }

    fn start(session: &str, second: u8) -> Value {
        let start_time = format!("2026-01-01T00:00:0{second}Z");
        row(START, second, json!({ "sessionId": session, "startTime": start_time }))
    }

    fn shutdown(second: u8, input: i64) -> Value {
        let sum = json!({ "requests": { "count": 2 }, "usage": { "inputTokens": input } });
        row(
            SHUTDOWN,
            second,
            json!({ "sessionStartTime": 1, "modelMetrics": { "m": sum } }),
        )
    }

    #[test]
    fn a_request_is_counted_once_and_a_forks_copy_gives_way() {
        let usage = json!({
            "model": "claude-opus-4.8-fast", "inputTokens": 1000, "cacheReadTokens": 400, "cacheWriteTokens": 100,
        });
        let request = row(REQUEST, 1, json!({ "usage": usage }));
        let original = findings(
            read,
            log_of(&[start("a", 0), request.clone(), shutdown(2, 1000)]).path(),
        );
        let fork = findings(read, log_of(&[start("b", 3), request]).path());
        assert!(original.len() == 1 && original[0].key == fork[0].key);
        assert_eq!((original[0].is_copy, fork[0].is_copy), (false, true));
        let Request {
            model, tier, tokens, ..
        } = requests(&original)[0];
        assert_eq!((&**model, &**tier, tokens.input), ("claude-opus-4.8", "fast", 500));
    }

    #[test]
    fn an_earlier_versions_running_totals_share_a_key() {
        let all = findings(
            read,
            log_of(&[start("a", 0), shutdown(1, 100), shutdown(2, 300)]).path(),
        );
        let inputs = Vec::from_iter(requests(&all).iter().map(|sum| (sum.kind, sum.tokens.input)));
        assert_eq!(inputs, [(Kind::Sum, 100), (Kind::Sum, 300)]);
        assert_eq!(all[0].key, all[1].key);
    }
}
