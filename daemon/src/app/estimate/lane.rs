//! The real use cases under one configuration, answering the calls of the logs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reading::{Batch, characters_shown};
use super::refusals::Duplicates;
use crate::app::chores::Chores;
use crate::app::effects::Executor;
use crate::app::services::Services;
use crate::app::state::effect::Effect;
use crate::app::state::{Context, ContextKey};
use crate::app::use_cases::{self, Arrival, Scope};
use crate::app::worktree::Worktree;
use crate::harness::event::{Abilities, Call, Event, Kind, Outcome, Replacement, Reply, Tool};
use crate::harness::host::UnknownHost;
use crate::harness::logged_calls::{LoggedCall, LoggedStep};
use crate::project::Project;
use crate::project::config::Config;

/// What the notes that wolfd adds are counted under.
const NOTES: &str = "notes";

/// Every log is replayed as if its agent took each replacement.
static REPLAYED: Abilities = Abilities {
    replaces_output: true,
    ..Abilities::bare("replayed")
};

/// Of one agent, in characters.
#[derive(Default)]
pub struct Counts {
    pub results: i64,
    pub characters: i64,
    pub kinds: BTreeMap<&'static str, KindCounts>,
    /// What refusing a repeated read would have added, at most.
    pub in_duplicates: i64,
}

#[derive(Default)]
pub struct KindCounts {
    pub results: i64,
    pub kept_out: i64,
}

impl Counts {
    pub fn kept_out(&self) -> i64 {
        self.kinds.values().map(|kind| kind.kept_out).sum()
    }

    fn add(&mut self, kind: &'static str, kept_out: i64) {
        let counts = self.kinds.entry(kind).or_default();
        counts.results += 1;
        counts.kept_out += kept_out;
    }
}

pub struct Lane<'a> {
    name: String,
    services: &'a Services,
    /// An empty folder.
    root: &'a Path,
    config: Arc<Config>,
    /// By the folder in which a log starts. A family backs off in each project by itself.
    projects: HashMap<PathBuf, Arc<Worktree>>,
    log: Option<OpenLog>,
    /// By agent.
    pub counts: BTreeMap<&'static str, Counts>,
}

struct OpenLog {
    number: usize,
    project: Arc<Worktree>,
    /// By subagent.
    conversations: HashMap<String, Conversation>,
}

#[derive(Default)]
struct Conversation {
    context: Context,
    duplicates: Duplicates,
}

/// One call's way through the use cases.
struct Exchange<'a> {
    services: &'a Services,
    project: &'a Arc<Worktree>,
    config: &'a Arc<Config>,
    key: ContextKey,
    context: &'a mut Context,
    call: &'a LoggedCall,
    /// Of the replacement, once there is one.
    family: Option<&'static str>,
}

impl<'a> Lane<'a> {
    pub fn new(name: String, services: &'a Services, root: &'a Path, config: Config) -> Self {
        Self {
            name,
            services,
            root,
            config: Arc::new(config),
            projects: HashMap::new(),
            log: None,
            counts: BTreeMap::new(),
        }
    }

    pub fn take(&mut self, batch: &Batch) {
        self.log.take_if(|open| open.number != batch.log);
        for step in &batch.steps {
            match step {
                LoggedStep::Call(call) => self.play(batch, call),
                LoggedStep::Compaction(subagent) => self.compact(subagent),
            }
        }
    }

    fn compact(&mut self, subagent: &str) {
        if let Some(conversation) = self.log.as_mut().and_then(|log| log.conversations.get_mut(subagent)) {
            conversation.context.start_afresh();
            conversation.duplicates.forget_reads();
        }
    }

    fn project_at(&mut self, folder: &Path) -> Arc<Worktree> {
        let id = format!("{} {}", self.name, self.projects.len());
        let project = self.projects.entry(folder.to_owned()).or_insert_with(|| {
            let project = Arc::new(Project::stand_in(self.root, id));
            let chores = Chores::new(self.services.panics.clone());
            Arc::new(Worktree::new(&self.services.home, project, Arc::default(), chores))
        });
        project.clone()
    }

    fn play(&mut self, batch: &Batch, call: &LoggedCall) {
        let mut log = self.log.take().unwrap_or_else(|| OpenLog {
            number: batch.log,
            project: self.project_at(&call.cwd),
            conversations: HashMap::new(),
        });
        let conversation = log.conversations.entry(call.subagent.clone()).or_default();
        let mut exchange = Exchange {
            services: self.services,
            project: &log.project,
            config: &self.config,
            key: ContextKey {
                agent: REPLAYED.name,
                session: format!("{} {}", self.name, log.number),
                subagent: call.subagent.clone(),
            },
            context: &mut conversation.context,
            call,
            family: None,
        };
        let reply = exchange.run();
        let shown = characters_of(call, reply.replacement.as_ref());
        let in_notes: usize = reply.notes.iter().map(|note| note.chars().count()).sum();

        let counts = self.counts.entry(batch.agent.name()).or_default();
        counts.results += 1;
        counts.characters += call.characters as i64;
        match exchange.family {
            // The note of a shortened result is its marker.
            Some(family) => counts.add(family, call.characters as i64 - (shown + in_notes) as i64),
            None if in_notes > 0 => counts.add(NOTES, -(in_notes as i64)),
            None => {}
        }
        counts.in_duplicates += conversation.duplicates.kept_out_by_refusal(call, shown + in_notes);
        self.log = Some(log);
    }
}

fn characters_of(call: &LoggedCall, replacement: Option<&Replacement>) -> usize {
    match (replacement, &call.outcome) {
        (Some(Replacement::Text(text)), _) => text.chars().count(),
        (Some(Replacement::Lines(kept)), Outcome::Read(read)) => characters_shown(read, |line| kept.contains(&line)),
        _ => call.characters,
    }
}

impl Exchange<'_> {
    /// The reply to the result, with the notes of the whole exchange.
    fn run(&mut self) -> Reply {
        let logged = self.call;
        let call = || Call {
            id: logged.id.clone(),
            tool: logged.tool.clone(),
        };
        let notes_before = match logged.tool {
            Tool::Other => return Reply::default(),
            Tool::Shell { .. } | Tool::PowerShell { .. } => self.answer(Kind::BeforeTool(call())).notes,
            Tool::Read { .. } | Tool::Search { .. } | Tool::Edit(_) => Vec::new(),
        };
        let mut reply = self.answer(Kind::AfterTool(call(), logged.outcome.clone()));
        reply.notes.extend(notes_before);
        reply
    }

    fn answer(&mut self, kind: Kind) -> Reply {
        let event = Event {
            agent: &REPLAYED,
            name: String::new(),
            session: self.key.session.clone(),
            subagent: self.key.subagent.clone(),
            cwd: self.call.cwd.clone(),
            at: self.call.at,
            carries_notes: true,
            native_memory: None,
            is_unseen: true,
            chosen_deadline: None,
            host: Box::new(UnknownHost),
            kind,
        };
        let mut scope = Scope::new(self.services, self.project, &event, Arrival::Ask, self.context);
        scope.config = self.config.clone();
        scope.is_rehearsal = true;
        let conclusion = use_cases::respond(&mut scope);

        let mut effects = conclusion.effects;
        effects.extend(conclusion.booking.delivered());
        effects.retain(bears_on_later_results);
        for effect in &effects {
            if let Effect::BookReplacement(sent) = effect {
                self.family = Some(sent.family);
            }
        }
        let mut executor = Executor {
            services: self.services,
            worktree: self.project,
            key: &self.key,
            context: self.context,
            edited: &mut HashSet::new(),
            at: self.call.at,
        };
        executor.carry_out(effects);
        conclusion.reply
    }
}

/// These store only hashes and counts.
fn bears_on_later_results(effect: &Effect) -> bool {
    matches!(
        effect,
        Effect::RememberShortening(_)
            | Effect::ForgetShortenedCall { .. }
            | Effect::MarkFetchedAgain { .. }
            | Effect::BookReplacement(_)
    )
}
