//! One agent-neutral [`Event`] in, one [`Reply`] out. Only this module combines capabilities.

mod context;
pub mod event;
mod shell;
mod turn;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wolf_protocol::project::find_root;

use crate::project::Project;
use crate::store::Store;
use context::{Context, Contexts};
use event::{Call, Kind, Outcome, Start, Tool};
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

pub struct Engine {
    pub store: Store,
    projects: Mutex<HashMap<PathBuf, Arc<Project>>>,
    contexts: Contexts,
}

impl Engine {
    pub fn new(store: Store) -> Self {
        Self { store, projects: Mutex::default(), contexts: Contexts::default() }
    }

    pub fn project(&self, cwd: &Path) -> Option<Arc<Project>> {
        let root = find_root(cwd)?;
        let mut projects = self.projects.lock();
        if let Some(project) = projects.get(root).filter(|project| project.is_current()) {
            return Some(project.clone());
        }
        let project = Arc::new(Project::open(root).ok()?);
        let row = (project.root.to_string_lossy().into_owned(), project.id.clone());
        self.store.writer.queue(move |db| db.execute("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", row).map(drop));
        projects.insert(root.to_owned(), project.clone());
        Some(project)
    }

    pub fn handle(&self, project: &Arc<Project>, event: &Event, arrival: Arrival) -> Option<(Reply, Promise)> {
        let mut turn = Turn::new(self, project, event, arrival == Arrival::Ask);
        if !turn.config.enabled {
            return None;
        }
        match &event.kind {
            Kind::SessionStart(Start::Fresh | Start::Compacted) | Kind::BeforeCompaction => {
                *turn.context.lock() = Context::default()
            }
            Kind::BeforeTool(Call { tool: Tool::Shell { command }, .. }) if turn.is_heard => turn.before_shell(command),
            Kind::AfterTool(call, outcome) => match (&call.tool, outcome) {
                (Tool::Shell { command }, Outcome::Shell(result)) => turn.after_shell(&call.id, command, result),
                (Tool::Read { path }, Outcome::Read { content }) => turn.charge_for_saved_copy(path, content),
                _ => {}
            },
            Kind::Batch(deliveries) => deliveries.iter().for_each(|delivery| turn.confirm_shell(delivery)),
            Kind::SessionEnd => self.contexts.end_session(event),
            _ => {}
        }
        (arrival != Arrival::Replay).then(|| turn.finish())
    }
}
