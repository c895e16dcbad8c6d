//! One agent-neutral [`Event`] in, one [`Reply`] out. Only this module combines capabilities.

mod chores;
mod context;
mod continuity;
mod deliveries;
mod edits;
mod expected;
mod explaining;
mod forgetting;
mod holdings;
pub mod jobs;
mod read_folding;
mod reads;
mod recall;
mod refetching;
pub mod reports;
mod results;
mod shell;
mod turn;
mod visibility;
mod worktree;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use wolf_protocol::project::find_root;
use wolf_protocol::{Home, spill};

use crate::governor::Family;
use crate::governor::track_record::TrackRecords;
use crate::harness::event::{Kind, Outcome, Tool};
use crate::memory::fixes;
use crate::memory::sessions::Sessions;
use crate::project::Project;
use crate::project::settings::UserSettings;
use crate::receipts::Receipts;
use crate::store::Store;
use chores::Chores;
use context::Contexts;
use turn::Turn;

use crate::harness::event::{Event, Reply};
pub use turn::Promise;
pub use worktree::{Letter, Statement, Worktree};

/// How an event came to the daemon.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Ask,
    Tell,
    /// From the spill: history, about which nothing is said to anyone.
    Replay,
}

pub struct Engine {
    pub home: Home,
    pub store: Arc<Store>,
    pub settings: UserSettings,
    pub sessions: Sessions,
    pub receipts: Arc<Receipts>,
    pub chores: Chores,
    /// A turn has ended since the agents' logs were last imported.
    pub has_new_usage: AtomicBool,
    worktrees: Mutex<HashMap<PathBuf, Arc<Worktree>>>,
    /// By project id.
    fixes: Mutex<HashMap<String, Arc<fixes::Shared>>>,
    contexts: Contexts,
    track_records: TrackRecords,
    shortened_calls: crate::governor::repeat_calls::ShortenedCalls,
    known_drops: AtomicU64,
}

impl Engine {
    pub fn new(home: Home, store: Store) -> Self {
        let (known_drops, settings) = (spill::dropped(&home).into(), UserSettings::new(&home));
        let (sessions, worktrees, fixes, contexts) = Default::default();
        let store = Arc::new(store);
        Self {
            home,
            receipts: Receipts::new(store.clone()).into(),
            store,
            settings,
            sessions,
            chores: Chores::start(),
            has_new_usage: false.into(),
            worktrees,
            fixes,
            contexts,
            track_records: TrackRecords::default(),
            shortened_calls: Default::default(),
            known_drops,
        }
    }

    pub fn worktree(&self, cwd: &Path) -> Option<Arc<Worktree>> {
        let root = find_root(cwd)?;
        let mut worktrees = self.worktrees.lock();
        if let Some(worktree) = worktrees.get(root).filter(|worktree| worktree.project.is_current()) {
            return Some(worktree.clone());
        }
        let project = Arc::new(Project::open(root).ok()?);
        let row = (project.root.to_string_lossy().into_owned(), project.id.clone());
        self.store.writer.queue(move |db| {
            db.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", row.clone())
                .map(drop)
        });
        // The same folder may have been reached through a link before.
        let known = worktrees
            .values()
            .find(|known| known.project.root == project.root && known.project.is_current())
            .cloned();
        let shared = self.fixes.lock().entry(project.id.clone()).or_default().clone();
        let worktree = known.unwrap_or_else(|| Arc::new(Worktree::new(&self.home, project, shared)));
        worktrees.insert(root.to_owned(), worktree.clone());
        Some(worktree)
    }

    /// Those that have been in use since the daemon started, and still exist.
    pub fn worktrees(&self) -> Vec<Arc<Worktree>> {
        let mut worktrees = self.worktrees.lock();
        worktrees.retain(|root, _| find_root(root) == Some(root));
        worktrees.values().cloned().collect()
    }

    /// An event that was dropped, or that still waits in the spill, may have been a compaction.
    fn may_have_missed_events(&self) -> bool {
        let drops = spill::dropped(&self.home);
        let has_dropped = self.known_drops.swap(drops, Ordering::Relaxed) != drops;
        if has_dropped {
            self.contexts.forget_results();
        }
        has_dropped || !spill::pending(&self.home).is_empty()
    }

    pub fn handle(&self, worktree: &Arc<Worktree>, event: &Event, arrival: Arrival) -> Option<(Reply, Promise)> {
        let mut turn = Turn::new(self, worktree, event, arrival);
        if !turn.config.enabled {
            // This event may be a compaction.
            turn.context.lock().forget_results();
            return None;
        }
        turn.forget_what_may_be_lost();
        worktree.index.wake();
        match &event.kind {
            Kind::SessionStart(start) => turn.start_session(*start),
            Kind::SubagentStart => turn.start_subagent(),
            Kind::Prompt(prompt) => {
                turn.update_session(|session, _| session.checkpoint.on_prompt(prompt));
                turn.hand_over(false);
            }
            Kind::BeforeCompaction => turn.before_compaction(),
            Kind::TextWritten => turn.carries_notes = std::mem::take(&mut turn.context.lock().is_summarising),
            Kind::BeforeTool(call) => match &call.tool {
                Tool::Shell { command } => turn.before_shell(&call.id, command),
                Tool::Read { path, range } => turn.before_read(path, range),
                Tool::Edit(edits) => turn.before_edits(&call.id, edits),
                Tool::Search { .. } | Tool::Other => {}
            },
            Kind::AfterTool(call, outcome) => match (&call.tool, outcome) {
                (Tool::Shell { command }, Outcome::Shell(result)) => {
                    turn.after_shell(&call.id, command, result);
                    turn.learn_from_shell(command, result);
                }
                (Tool::Search { search, lists_files }, Outcome::Shell(result)) => {
                    let family = if *lists_files { Family::Listing } else { Family::Search };
                    turn.after_search(&call.id, search, family, result);
                }
                (Tool::Read { path, range }, Outcome::Read(read)) => {
                    turn.govern_read(&call.id, path, range, read);
                    turn.after_read(&call.id, path, &read.content);
                }
                (Tool::Read { path, range }, Outcome::Unchanged) => turn.after_unchanged_read(path, range),
                (Tool::Edit(edits), Outcome::Edited) => turn.after_edits(&call.id, edits),
                (Tool::Edit(edits), Outcome::Failed) => turn.after_failed_edits(&call.id, edits),
                _ => {}
            },
            Kind::Batch(deliveries) => deliveries.iter().for_each(|delivery| turn.confirm(delivery)),
            Kind::TurnEnd => turn.end_turn(false),
            Kind::SessionEnd => {
                turn.end_turn(true);
                self.contexts.end_session(event);
            }
            Kind::StatusLine | Kind::Other => {}
        }
        turn.show_receipt();
        if matches!(
            (&event.kind, event.agent.reports_batches),
            (Kind::Batch(_), true) | (Kind::AfterTool(..), false)
        ) {
            turn.count_step();
        }
        if arrival == Arrival::Replay {
            turn.finish_unanswered();
            return None;
        }
        Some(turn.finish())
    }
}
