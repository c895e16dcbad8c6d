//! What OpenWolf kept outside git: checkpoints, receipt counts and measured usage. Its files stay, and
//! taking them in twice changes nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::project_files::{names_in, read, read_json};
use crate::ledger::{self, Fact, Finding, Kind, Request, Thread, Tokens};
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::sessions::{self, Session};
use crate::memory::{buglog, cerebrum, journal};
use crate::project::Project;
use crate::receipts::Operation;
use crate::receipts::Receipts;
use crate::store::Store;
use crate::text::json::{items, string};

/// How much there is of each kind.
#[derive(Default, Serialize, Deserialize)]
pub struct Taken {
    pub rules: usize,
    pub fixes: usize,
    pub journal_blocks: usize,
    pub archives: usize,
    pub packets: usize,
    pub checkpoints: usize,
    pub receipts: u64,
    pub measured_sessions: usize,
}

fn micros(time: &Value) -> i64 {
    string(time).parse().map_or(0, Timestamp::as_microsecond)
}

fn checkpoints(root: &Path) -> Vec<Session> {
    let mut all = BTreeMap::<(String, String), Session>::new();
    // A session's own file sorts before the folder of its unmerged events.
    for record in names_in(root, ".wolf/handoff/active")
        .iter()
        .map(|name| read_json(root, name))
    {
        let (agent, id) = (
            string(&record["agent"]).to_owned(),
            string(&record["session"]).to_owned(),
        );
        let session = all.entry((agent.clone(), id.clone())).or_insert(Session {
            agent,
            id,
            has_ended: true,
            ..Session::default()
        });
        for stated in [&record, &record["event"]["patch"]] {
            session.checkpoint.state(&Task::deserialize(stated).unwrap_or_default());
        }
        if record["event"]["kind"] == "request" && session.checkpoint.task.objective.is_empty() {
            session.checkpoint.on_prompt(string(&record["event"]["text"]));
        }
        session.updated_at = session
            .updated_at
            .max(micros(&record["updated_at"]))
            .max(micros(&record["event"]["at"]));
    }
    all.into_values()
        .filter(|session| !session.id.is_empty() && session.checkpoint != Checkpoint::default())
        .collect()
}

fn receipt_counts(root: &Path) -> BTreeMap<Operation, u64> {
    let state = read_json(root, ".wolf/activity/state.json");
    let counts = state["counts"].as_object().into_iter().flatten();
    counts
        .filter_map(|(name, count)| {
            Some((
                serde_json::from_value(name.as_str().into()).ok()?,
                count.as_u64()?.min(u32::MAX.into()),
            ))
        })
        .collect()
}

/// By agent and session. OpenWolf's estimates are left out: they have another baseline than ours.
fn measured(root: &Path) -> BTreeMap<(String, String), Value> {
    let ledger = read_json(root, ".wolf/token-ledger.json");
    let each = names_in(root, ".wolf/ledger-sessions")
        .into_iter()
        .map(|name| read_json(root, &name));
    let sessions = items(&ledger["sessions"])
        .cloned()
        .chain(each)
        .filter(|session| session["real_usage"].is_object());
    // Only Claude's transcripts were measured, whichever agent OpenWolf took the session for.
    sessions
        .map(|session| (("claude".to_owned(), string(&session["id"]).to_owned()), session))
        .collect()
}

fn findings(root: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ((agent, session), record) in measured(root) {
        let (usage, at) = (
            &record["real_usage"],
            micros(&record["ended"]).max(micros(&record["started"])),
        );
        let thread = Arc::new(Thread {
            agent,
            session,
            subagent: String::new(),
            cwd: root.to_string_lossy().into_owned(),
        });
        let models: Vec<_> = usage["per_model"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(model, counts)| (model.as_str(), counts))
            .collect();
        for (model, counts) in if models.is_empty() {
            vec![("unknown", usage)]
        } else {
            models
        } {
            let [calls, input, cache_read, write_5m, output] = [
                "api_calls",
                "input_tokens",
                "cache_read_input_tokens",
                "cache_creation_input_tokens",
                "output_tokens",
            ]
            .map(|key| counts[key].as_i64().unwrap_or(0));
            let tokens = Tokens {
                input,
                cache_read,
                write_5m,
                write_1h: 0,
                output,
            };
            let request = Request {
                kind: Kind::Inherited,
                model: model.to_owned(),
                calls,
                tokens,
                ..Request::default()
            };
            let key = ledger::key(&["openwolf", &thread.session, model]);
            findings.push(Finding {
                key,
                thread: thread.clone(),
                is_copy: false,
                at,
                fact: Fact::Request(request),
            });
        }
    }
    findings
}

pub fn survey(root: &Path) -> Taken {
    let text = |name| read(root, name).ok().flatten().unwrap_or_default();
    let count = |folder, ending| {
        names_in(root, folder)
            .iter()
            .filter(|name| name.ends_with(ending))
            .count()
    };
    Taken {
        rules: cerebrum::parse(&text(cerebrum::FILE)).entries.len(),
        fixes: buglog::parse(&text(buglog::FILE)).map_or(0, |log| log.bugs.len()),
        journal_blocks: journal::blocks(&text(journal::FILE)).len(),
        archives: count(".wolf/archive/memory", ".md"),
        packets: count(".wolf/handoff/packets", ".json"),
        checkpoints: checkpoints(root).len(),
        receipts: receipt_counts(root).values().sum(),
        measured_sessions: measured(root).len(),
    }
}

/// Returns once all of it is committed. A session that wolfd already knows keeps its own checkpoint.
pub fn take_in(home: &wolf_protocol::Home, store: &Store, receipts: &Receipts, project: &Project) -> Result<Taken> {
    store.writer.commit()?;
    for session in checkpoints(&project.root) {
        if sessions::load(&store.read(), project, Some(&session.agent), Some(&session.id))?.is_none() {
            sessions::save(store, project, &Arc::new(session.into()));
        }
    }
    receipts.inherit(&project.id, receipt_counts(&project.root));
    store.writer.commit()?;
    ledger::import::run(home, &[], &findings(&project.root), &indicatif::ProgressBar::hidden())?;
    Ok(survey(&project.root))
}
