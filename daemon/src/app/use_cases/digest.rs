//! The parts of what a context is told at its start, and the rules that it is told again now and then.

use std::sync::LazyLock;

use wolf_protocol::launch;

use super::response::Response;
use super::scope::Scope;
use crate::app::state::note::{NOTE_BYTES, Note, Validity};
use crate::error::OrWarn;
use crate::harness::event::Kind;
use crate::memory::{rules, status};
use crate::text;

const MOST_REPEATED_RULES: usize = 5;
const FILES_IN_FLIGHT: usize = 12;

static FIND_POINTER: LazyLock<String> = LazyLock::new(|| {
    let program = wolfctl_off_the_path().unwrap_or_else(|| "wolfctl".to_owned());
    format!("wolfd: `{program} find NAME-OR-TASK` gives the file and lines to read.")
});

/// Its whole path, quoted for a shell, if its name alone would not find it.
fn wolfctl_off_the_path() -> Option<String> {
    if launch::is_on_path("wolfctl") {
        return None;
    }
    let path = launch::binary(&launch::bin_dir().ok()?, "wolfctl");
    Some(shlex::try_quote(&path.to_string_lossy()).ok()?.into_owned())
}

/// The bytes that are left for a digest.
#[derive(Clone, Copy)]
pub struct Room(pub usize);

impl Room {
    /// What this agent may be given at a start.
    pub fn at_start(scope: &Scope) -> Self {
        let settings = &scope.config.context;
        let own_budget = settings.budgets.get(scope.event.agent.name);
        let tokens = *own_budget.unwrap_or(&settings.session_digest_budget_tokens);
        let bytes = (tokens as f64 * text::CHARS_PER_CODE_TOKEN) as usize;
        Self(bytes.min(NOTE_BYTES - 1))
    }

    pub fn half(self) -> Self {
        Self(self.0 / 2)
    }

    /// Takes the room for the text and a line end.
    pub fn spend(&mut self, text: &str) {
        self.0 = self.0.saturating_sub(text.len() + 1);
    }

    /// Empty if it does not fit.
    pub fn line(&mut self, line: String) -> String {
        let fitted: String = text::fitting([line].into_iter(), self.0).collect();
        self.spend(&fitted);
        fitted
    }

    /// A heading and as many whole lines as fit. Empty without any.
    pub fn section(&mut self, heading: &str, lines: impl IntoIterator<Item = String>) -> String {
        let below_heading = self.0.saturating_sub(heading.len() + 1);
        let lines: Vec<String> = text::fitting(lines.into_iter(), below_heading).collect();
        let section = if lines.is_empty() {
            String::new()
        } else {
            format!("{heading}\n{}", lines.join("\n"))
        };
        self.spend(&section);
        section
    }
}

pub fn find_pointer(room: &mut Room) -> String {
    room.line(FIND_POINTER.clone())
}

pub fn files_in_flight(scope: &Scope) -> Vec<String> {
    scope.context.in_flight.keys().cloned().collect()
}

/// As many as fit.
pub fn top_rules(scope: &Scope, room: Room) -> String {
    at_most_rules(scope, usize::MAX, room)
}

fn at_most_rules(scope: &Scope, most: usize, room: Room) -> String {
    let rulebook = scope.worktree.rules.get();
    let hits = rules::hits(&scope.services.store.read(), &scope.project.id)
        .or_warn("cannot read how often the rules were hit")
        .unwrap_or_default();
    let files = files_in_flight(scope);
    let latest_files = &files[files.len().saturating_sub(FILES_IN_FLIGHT)..];
    let mut ranked = rulebook.value.ranked(latest_files, &hits);

    let review = scope.review();
    if review.is_strict {
        let approvals = review
            .approvals()
            .or_warn("cannot read the approvals")
            .unwrap_or_default();
        ranked.retain(|rule| approvals.contains_key(&rule.entry.hash));
    }
    rules::digest(ranked.into_iter(), most, room.0)
}

pub fn next_step(scope: &Scope, room: &mut Room) -> String {
    let heading = format!("wolfd: the next step, quoted from {}:", status::FILE);
    room.section(&heading, status::next_step(scope.project))
}

/// A step is a batch of tool calls, or one call where the agent reports no batches.
pub fn repeat_rules_when_due(scope: &mut Scope, response: &mut Response) {
    let is_a_step = match scope.event.kind {
        Kind::Batch(_) => scope.event.agent.reports_batches,
        Kind::AfterTool(..) => !scope.event.agent.reports_batches,
        _ => false,
    };
    if !is_a_step {
        return;
    }
    scope.context.steps += 1;
    let settings = &scope.config.context;
    if scope.context.steps.checked_rem(settings.reinjection_interval) == Some(0) {
        let room = Room(settings.reinjection_max_bytes.min(NOTE_BYTES - 1));
        let rules = at_most_rules(scope, MOST_REPEATED_RULES, room);
        response.note(Note::new("cadence", rules, Validity::UntilRepeated));
    }
}
