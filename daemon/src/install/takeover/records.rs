//! What OpenWolf kept outside git: checkpoints, receipt counts and measured usage. Its files stay, and
//! taking them in twice changes nothing.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::project_files::{names_in, read_json, text_or_empty};
use super::{checkpoints, measured_usage};
use crate::error::OrWarn;
use crate::harness::lenient::{self, Maybe};
use crate::ledger;
use crate::memory::{buglog, cerebrum, journal, sessions};
use crate::project::Project;
use crate::receipts::{Operation, Receipts};
use crate::store::Store;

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

#[derive(Default, Deserialize)]
#[serde(default)]
struct Activity {
    /// By operation.
    counts: IndexMap<String, Maybe<u64>>,
}

fn receipt_counts(root: &Path) -> BTreeMap<Operation, u64> {
    let activity: Activity = lenient::read(&read_json(root, ".wolf/activity/state.json"));
    let mut counts = BTreeMap::new();
    for (name, count) in activity.counts {
        // OpenWolf has operations that wolfd does not.
        if let Ok(operation) = serde_json::from_value(name.into())
            && let Some(count) = count.get()
        {
            counts.insert(operation, count.min(u32::MAX.into()));
        }
    }
    counts
}

fn file_count(root: &Path, folder: &str, ending: &str) -> usize {
    names_in(root, folder)
        .iter()
        .filter(|name| name.ends_with(ending))
        .count()
}

pub fn survey(root: &Path) -> Taken {
    let bug_log = buglog::parse(&text_or_empty(root, buglog::FILE)).or_warn("the bug log was not counted");
    Taken {
        rules: cerebrum::parse(&text_or_empty(root, cerebrum::FILE)).entries.len(),
        fixes: bug_log.map_or(0, |log| log.bugs.len()),
        journal_blocks: journal::blocks(&text_or_empty(root, journal::FILE)).len(),
        archives: file_count(root, ".wolf/archive/memory", ".md"),
        packets: file_count(root, ".wolf/handoff/packets", ".json"),
        checkpoints: checkpoints::sessions(root).len(),
        receipts: receipt_counts(root).values().sum(),
        measured_sessions: measured_usage::session_count(root),
    }
}

/// Returns once all of it is committed. A session that wolfd already knows keeps its own checkpoint.
pub fn take_in(home: &Home, store: &Store, receipts: &Receipts, project: &Project) -> Result<Taken> {
    let root = &project.root;
    store.writer.commit()?;
    for session in checkpoints::sessions(root) {
        if sessions::load(&store.read(), project, Some(&session.agent), Some(&session.id))?.is_none() {
            sessions::save(store, project, &Arc::new(session.into()));
        }
    }
    receipts.inherit(&project.id, receipt_counts(root));
    store.writer.commit()?;
    ledger::import::run(home, &[], &measured_usage::findings(root), &ProgressBar::hidden())?;
    Ok(survey(root))
}
