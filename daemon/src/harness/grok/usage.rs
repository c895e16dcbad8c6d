//! Usage in Grok's `usage.json`: one sum for each turn and model. A parent's sums include its subagents'.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Deserialize;

use super::profile::NAME;
use crate::harness::log_reading::{self, Variables};
use crate::harness::{disk, lenient};
use crate::ledger::import::{Cursor, Found, Log};
use crate::ledger::{Fact, Finding, Kind, Request, Thread, Tokens, key};

const USAGE_FILE: &str = "usage.json";
const TICKS_PER_DOLLAR: f64 = 1e10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct UsageFile<'a> {
    #[serde(borrow)]
    turns: Vec<Turn<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Turn<'a> {
    ended_at: &'a str,
    model_usage: IndexMap<&'a str, Counts>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    input_tokens: i64,
    cached_read_tokens: i64,
    cache_creation_tokens: i64,
    output_tokens: i64,
    model_calls: i64,
    cost_usd_ticks: i64,
    cost_is_partial: bool,
}

/// A session's `summary.json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary<'a> {
    session_kind: &'a str,
    info: SessionInfo<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SessionInfo<'a> {
    cwd: &'a str,
}

/// What one model used in one turn.
struct TurnSum {
    ended_at: Timestamp,
    request: Request,
}

pub fn place(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("GROK_HOME"), ".grok").join("sessions")
}

pub fn logs(sessions: &Path) -> Vec<Log> {
    let mut files = Vec::new();
    for project in disk::children(sessions) {
        files.extend(disk::children(&project).iter().map(|session| session.join(USAGE_FILE)));
    }
    log_reading::usage_logs(files.into_iter(), read)
}

fn read(path: &Path, _: &mut Cursor, found: Found) -> Result<()> {
    let summary = disk::settings(&path.with_file_name("summary.json"))?.unwrap_or_default();
    let summary: Summary = lenient::read(&summary);
    let Some(folder) = path.parent() else { return Ok(()) };
    if summary.session_kind == "subagent" {
        // It is read along with its parent.
        return Ok(());
    }
    let thread = |subagent: &str| Thread {
        agent: NAME.to_owned(),
        session: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        subagent: subagent.to_owned(),
        cwd: summary.info.cwd.to_owned(),
    };
    let mut own_sums = sums_in(path)?;
    for child in disk::children(&folder.join("subagents")) {
        let subagent = child.file_name().unwrap_or_default();
        for sum in sums_in(&folder.with_file_name(subagent).join(USAGE_FILE))? {
            if take_out_of_parent(&mut own_sums, &sum) {
                found(sum.finding(thread(&subagent.to_string_lossy())));
            }
        }
    }
    for sum in own_sums {
        found(sum.finding(thread("")));
    }
    Ok(())
}

/// Oldest first.
fn sums_in(file: &Path) -> Result<Vec<TurnSum>> {
    let document = disk::settings(file)?.unwrap_or_default();
    let mut sums = Vec::new();
    for turn in lenient::read::<UsageFile>(&document).turns {
        for (model, counts) in turn.model_usage {
            sums.push(TurnSum {
                ended_at: turn.ended_at.parse()?,
                request: counts.request(model),
            });
        }
    }
    Ok(sums)
}

/// False if no turn of the parent includes the child's sum yet.
fn take_out_of_parent(parent_sums: &mut [TurnSum], child: &TurnSum) -> bool {
    for parent in parent_sums {
        if parent.ended_at < child.ended_at || parent.request.model != child.request.model {
            continue;
        }
        if let Some(rest) = parent.request.tokens.less(&child.request.tokens) {
            parent.request.tokens = rest;
            parent.request.calls = parent.request.calls.saturating_sub(child.request.calls);
            let costs = parent.request.agent_cost.zip(child.request.agent_cost);
            parent.request.agent_cost = costs.map(|(whole, part)| whole - part);
            return true;
        }
    }
    false
}

impl Counts {
    fn request(&self, model: &str) -> Request {
        Request {
            kind: Kind::Sum,
            model: model.to_owned(),
            calls: self.model_calls,
            agent_cost: (!self.cost_is_partial).then_some(self.cost_usd_ticks as f64 / TICKS_PER_DOLLAR),
            tokens: Tokens::from_inclusive(
                self.input_tokens,
                self.cached_read_tokens,
                self.cache_creation_tokens,
                self.output_tokens,
            ),
            ..Request::default()
        }
    }
}

impl TurnSum {
    fn finding(self, thread: Thread) -> Finding {
        Finding {
            // A turn's end is in nanoseconds, and is the same in a fork's copy.
            key: key(&[NAME, &self.ended_at.to_string(), &self.request.model]),
            thread: Arc::new(thread),
            is_copy: false,
            at: self.ended_at.as_microsecond(),
            fact: Fact::Request(self.request),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{findings, requests};
    use crate::project::files;

    #[test]
    fn a_subagents_usage_is_taken_out_of_its_parents_and_counted_once() {
        let sessions = tempfile::tempdir().unwrap();
        let write = |name: &str, content: serde_json::Value| {
            files::replace(&sessions.path().join("app").join(name), &content.to_string()).unwrap()
        };
        let usage = |second: u8, input: i64| {
            let counts = json!({ "inputTokens": input, "outputTokens": null, "modelCalls": 1 });
            json!({ "turns": [{ "endedAt": format!("2026-01-01T00:00:0{second}Z"), "modelUsage": { "m": counts } }] })
        };
        write("parent/usage.json", usage(2, 100));
        write("parent/subagents/child/meta.json", json!({}));
        write("child/usage.json", usage(1, 30));
        write("child/summary.json", json!({ "session_kind": "subagent" }));

        let logs = logs(sessions.path());
        let all: Vec<Finding> = logs.iter().flat_map(|log| findings(read, &log.path)).collect();
        let subagents: Vec<&str> = all.iter().map(|found| &*found.thread.subagent).collect();
        let inputs: Vec<i64> = requests(&all).iter().map(|request| request.tokens.input).collect();
        assert_eq!((subagents, inputs), (vec!["child", ""], vec![30, 70]));
    }
}
