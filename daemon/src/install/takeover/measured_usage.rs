//! The usage that OpenWolf measured. Its estimates are left out: they have another baseline than ours.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::config::files_by_agent;
use super::project_files::{micros, names_in, read_json};
use crate::harness::lenient::{self, Maybe};
use crate::ledger::{self, Fact, Finding, Kind, Request, Thread, Tokens};

#[derive(Default, Deserialize)]
#[serde(default)]
struct LedgerFile {
    sessions: Vec<SessionRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SessionRecord {
    id: String,
    started: String,
    ended: String,
    real_usage: Maybe<Usage>,
}

/// A session's sum, or one model's share of it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    api_calls: i64,
    input_tokens: i64,
    cache_read_input_tokens: i64,
    cache_creation_input_tokens: i64,
    output_tokens: i64,
    per_model: IndexMap<String, Usage>,
}

pub fn session_count(root: &Path) -> usize {
    measured_sessions(root).len()
}

pub fn findings(root: &Path) -> Vec<Finding> {
    let Some(measured) = files_by_agent(root)
        .into_iter()
        .find(|of_agent| of_agent.files.is_measured)
    else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for (session, record) in measured_sessions(root) {
        let thread = Arc::new(Thread {
            agent: measured.agent.name().to_owned(),
            session,
            subagent: String::new(),
            cwd: root.to_string_lossy().into_owned(),
        });
        for request in record.requests() {
            findings.push(Finding {
                key: ledger::key(&["openwolf", &thread.session, &request.model]),
                thread: thread.clone(),
                is_copy: false,
                at: micros(&record.ended).max(micros(&record.started)),
                fact: Fact::Request(request),
            });
        }
    }
    findings
}

/// By id. A session's own file overrides its entry in the ledger.
fn measured_sessions(root: &Path) -> BTreeMap<String, SessionRecord> {
    let mut records = lenient::read::<LedgerFile>(&read_json(root, ".wolf/token-ledger.json")).sessions;
    for name in names_in(root, ".wolf/ledger-sessions") {
        records.push(lenient::read(&read_json(root, &name)));
    }
    records.retain(|record| record.real_usage.is_some());
    records.into_iter().map(|record| (record.id.clone(), record)).collect()
}

impl SessionRecord {
    /// One sum for each model.
    fn requests(&self) -> Vec<Request> {
        let Some(usage) = self.real_usage.as_ref() else {
            return Vec::new();
        };
        if usage.per_model.is_empty() {
            return vec![usage.request("unknown")];
        }
        usage
            .per_model
            .iter()
            .map(|(model, share)| share.request(model))
            .collect()
    }
}

impl Usage {
    fn request(&self, model: &str) -> Request {
        Request {
            kind: Kind::Inherited,
            model: model.to_owned(),
            calls: self.api_calls,
            tokens: Tokens {
                input: self.input_tokens,
                cache_read: self.cache_read_input_tokens,
                write_5m: self.cache_creation_input_tokens,
                write_1h: 0,
                output: self.output_tokens,
            },
            ..Request::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{Scratch, requests};

    #[test]
    fn only_measured_usage_is_taken_and_a_sessions_own_file_has_the_last_word() {
        let scratch = Scratch::new();
        let sessions =
            json!([{ "id": "estimated", "real_usage": null }, { "id": "a", "real_usage": { "input_tokens": 1 } }]);
        scratch.write(".wolf/token-ledger.json", json!({ "sessions": sessions }));
        let usage =
            json!({ "input_tokens": 9, "per_model": { "big": { "input_tokens": 7 }, "small": { "input_tokens": 2 } } });
        scratch.write(
            ".wolf/ledger-sessions/a.json",
            json!({ "id": "a", "real_usage": usage }),
        );
        let findings = findings(&scratch.project.root);
        let inputs: Vec<i64> = requests(&findings).iter().map(|request| request.tokens.input).collect();
        assert_eq!((inputs, &*findings[0].thread.agent), (vec![7, 2], "claude"));
    }
}
