//! What one model context (agent, session, subagent) has seen and been told. It lives in memory:
//! forgetting it only ever means saying less or letting more through.

use std::collections::HashSet;
use std::mem::take;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Event;
use super::holdings::Holdings;
use super::reads::ReadMemory;
use super::turn::Note;

const MOST_CONTEXTS: usize = 512;
/// Finished subagents announce nothing, so only the contexts that were used last keep a mirror.
const MOST_MIRRORS: usize = 64;
const MOST_REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Context {
    /// Keys of the things that are said only once.
    pub said: HashSet<String>,
    /// Notes that wait for an event that reaches the model.
    pub waiting: Vec<Note>,
    pub holdings: Holdings,
    /// By call id: the folder that a command started in. A result's own has already followed its `cd`.
    pub started_in: IndexMap<String, PathBuf>,
    pub reads: ReadMemory,
    /// Tool batches since its start.
    pub steps: u32,
    /// The next text that the model writes is its summary.
    pub is_summarising: bool,
    /// A command that failed, and passed after edits.
    pub mended: Option<String>,
    /// Paths for which a read was denied. They outlast a compaction.
    pub denied: HashSet<String>,
    /// The files that were read or edited, the latest last. They outlast a compaction.
    pub in_flight: IndexMap<String, ()>,
}

impl Context {
    /// The model no longer has what it was shown.
    pub fn forget(&mut self) {
        self.forget_results();
        *self = Self {
            holdings: take(&mut self.holdings),
            denied: take(&mut self.denied),
            in_flight: take(&mut self.in_flight),
            ..Self::default()
        };
    }

    /// The model may no longer have its earlier results.
    pub fn forget_results(&mut self) {
        self.reads = ReadMemory::default();
        self.holdings.forget();
    }
}

/// Puts the entry last, and keeps the map small.
pub fn remember<T>(map: &mut IndexMap<String, T>, key: &str, value: T) {
    map.shift_remove(key);
    map.insert(key.to_owned(), value);
    if map.len() > MOST_REMEMBERED {
        map.shift_remove_index(0);
    }
}

pub type SharedContext = Arc<Mutex<Context>>;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    project: String,
    agent: &'static str,
    session: String,
    subagent: String,
}

#[derive(Default)]
pub struct Contexts {
    /// The one that was used last comes last.
    all: Mutex<IndexMap<Key, SharedContext>>,
    /// The sessions in which a result arrived in a form that neither the tool nor wolfd gave it.
    with_rivals: Mutex<IndexMap<String, ()>>,
}

impl Contexts {
    pub fn of(&self, project: &str, event: &Event) -> SharedContext {
        let (session, subagent) = (event.session.clone(), event.subagent.clone());
        let key = Key {
            project: project.to_owned(),
            agent: event.agent.name,
            session,
            subagent,
        };
        let mut contexts = self.all.lock();
        let context = contexts.shift_remove(&key).unwrap_or_default();
        contexts.insert(key, context.clone());
        if contexts.len() > MOST_CONTEXTS {
            contexts.shift_remove_index(0);
        }
        if let Some((_, idle)) = contexts
            .len()
            .checked_sub(MOST_MIRRORS + 1)
            .and_then(|at| contexts.get_index(at))
            && let Some(mut idle) = idle.try_lock()
        {
            idle.holdings.forget();
        }
        context
    }

    pub fn note_rival(&self, event: &Event) {
        remember(&mut self.with_rivals.lock(), &event.session, ());
    }

    pub fn has_rival(&self, event: &Event) -> bool {
        self.with_rivals.lock().contains_key(&event.session)
    }

    pub fn forget_results(&self) {
        self.all
            .lock()
            .values()
            .for_each(|context| context.lock().forget_results());
    }

    pub fn end_session(&self, event: &Event) {
        self.all
            .lock()
            .retain(|key, _| (key.agent, &key.session) != (event.agent.name, &event.session));
    }
}
