//! One agent-neutral [`Event`] in, one [`Reply`] out. Only this module combines capabilities.

mod context;
mod edits;
pub mod event;
mod reads;
mod shell;
mod turn;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use wolf_protocol::project::find_root;
use wolf_protocol::{Home, spill};

use crate::anatomy::live::LiveIndex;
use crate::project::Project;
use crate::store::Store;
use context::Contexts;
use event::{Kind, Outcome, Start, Tool};
use turn::Turn;

pub use event::{Event, Reply};
pub use turn::Promise;

/// How an event came to the daemon.
#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    Ask,
    Tell,
    /// From the spill: history, about which nothing is said to anyone.
    Replay,
}

/// A project as the daemon holds it.
pub struct Worktree {
    pub project: Arc<Project>,
    pub index: Arc<LiveIndex>,
}

pub struct Engine {
    pub home: Home,
    pub store: Store,
    worktrees: Mutex<HashMap<PathBuf, Arc<Worktree>>>,
    contexts: Contexts,
    known_drops: AtomicU64,
}

impl Engine {
    pub fn new(home: Home, store: Store) -> Self {
        let known_drops = spill::dropped(&home).into();
        Self { home, store, worktrees: Mutex::default(), contexts: Contexts::default(), known_drops }
    }

    pub fn worktree(&self, cwd: &Path) -> Option<Arc<Worktree>> {
        let root = find_root(cwd)?;
        let mut worktrees = self.worktrees.lock();
        if let Some(worktree) = worktrees.get(root).filter(|worktree| worktree.project.is_current()) {
            return Some(worktree.clone());
        }
        let project = Arc::new(Project::open(root).ok()?);
        let row = (project.root.to_string_lossy().into_owned(), project.id.clone());
        self.store.writer.queue(move |db| db.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", row).map(drop));
        let worktree = Arc::new(Worktree { index: LiveIndex::new(&self.home, project.clone()), project });
        worktrees.insert(root.to_owned(), worktree.clone());
        Some(worktree)
    }

    /// An event that was dropped, or that still waits in the spill, may have been a compaction.
    fn may_have_missed_events(&self) -> bool {
        let drops = spill::dropped(&self.home);
        let has_dropped = self.known_drops.swap(drops, Ordering::Relaxed) != drops;
        if has_dropped {
            self.contexts.forget_reads();
        }
        has_dropped || !spill::pending(&self.home).is_empty()
    }

    pub fn handle(&self, worktree: &Arc<Worktree>, event: &Event, arrival: Arrival) -> Option<(Reply, Promise)> {
        let mut turn = Turn::new(self, worktree, event, arrival);
        if !turn.config.enabled {
            return None;
        }
        if arrival == Arrival::Replay {
            turn.context.lock().reads = Default::default();
        }
        worktree.index.wake();
        match &event.kind {
            Kind::SessionStart(start) => {
                if *start != Start::Continued {
                    turn.context.lock().forget();
                }
                worktree.index.check_surroundings();
            }
            Kind::BeforeCompaction => turn.context.lock().forget(),
            Kind::BeforeTool(call) => match &call.tool {
                Tool::Shell { command } => turn.before_shell(&call.id, command),
                Tool::Read { path, is_whole } => turn.before_read(path, *is_whole),
                _ => {}
            },
            Kind::AfterTool(call, outcome) => match (&call.tool, outcome) {
                (Tool::Shell { command }, Outcome::Shell(result)) => turn.after_shell(&call.id, command, result),
                (Tool::Read { path, .. }, Outcome::Read { content }) => {
                    turn.charge_for_saved_copy(path, content);
                    turn.after_read(&call.id, path, content);
                }
                (Tool::Edit(edits), Outcome::Edited) => edits.iter().for_each(|edit| turn.after_edit(edit)),
                _ => {}
            },
            Kind::Batch(deliveries) => {
                for delivery in deliveries {
                    turn.confirm_shell(delivery);
                    turn.confirm_read(delivery);
                }
            }
            Kind::TurnEnd => worktree.index.end_turn(),
            Kind::SessionEnd => {
                worktree.index.end_turn();
                self.contexts.end_session(event);
            }
            Kind::Other => {}
        }
        (arrival != Arrival::Replay).then(|| turn.finish())
    }
}
