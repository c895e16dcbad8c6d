//! When a context has to forget what it held, though no compaction was announced.

use wolf_protocol::spill;

use super::explaining;
use super::response::Response;
use super::scope::Scope;
use crate::app::state::ContextKey;
use crate::app::state::effect::Effect;
use crate::harness::event::{Kind, Start};

/// An agent may have old results cleared once its prompt cache, which lasts an hour at most, has expired.
const LONGEST_PAUSE_MICROS: i64 = 55 * 60 * 1_000_000;

/// Comes before every use case. Returns the record of what was forgotten, if anything was.
pub fn forget_what_may_be_lost(scope: &mut Scope) -> Option<Effect> {
    let is_from_spill = scope.arrival.is_from_spill();
    if scope.context.known_drops.is_none() {
        scope.context.known_drops = Some(spill::dropped(&scope.services.home));
    }
    if matches!(scope.event.kind, Kind::StatusLine(_) | Kind::Other) && !is_from_spill {
        return None;
    }
    let mut record = None;
    if let Some(cause) = cause_of_loss(scope) {
        if !scope.context.holdings.mirror.is_empty() && !is_from_spill {
            record = Some(record_of(scope, cause));
        }
        scope.context.forget_results();
    }
    scope.context.holdings.active_at = Some(scope.event.at);
    record
}

/// An event that was dropped, or that still waits in the spill, may have been a compaction.
pub fn may_have_missed_events(scope: &mut Scope) -> bool {
    let home = &scope.services.home;
    let drops = spill::dropped(home);
    if scope.context.known_drops.replace(drops) != Some(drops) {
        scope.context.forget_results();
        return true;
    }
    !spill::pending(home).is_empty()
}

/// A last look before a fold, since a rewind shows only in the record of the prompt that follows it.
pub fn forgets_on_catching_up(scope: &mut Scope, response: &mut Response) -> bool {
    let (Some(history), Some(prompt_id)) = (&mut scope.context.holdings.history, scope.event.host.prompt_id()) else {
        return false;
    };
    let Some(cause) = history.loss_up_to(prompt_id) else {
        return false;
    };
    response.effects.push(record_of(scope, cause));
    scope.context.forget_results();
    true
}

fn record_of(scope: &Scope, cause: &str) -> Effect {
    explaining::aside(scope, &explaining::subject(scope), "forgot earlier results", cause)
}

fn cause_of_loss(scope: &mut Scope) -> Option<&'static str> {
    let event = scope.event;
    let has_moved = scope
        .services
        .sightings
        .has_moved(&ContextKey::of(event), &scope.project.root);
    if has_moved {
        // It may have been compacted there, and a note that comes twice is better than one that is missing.
        scope.context.said.clear();
    }
    let holdings = &mut scope.context.holdings;
    holdings.is_continued |= matches!(event.kind, Kind::SessionStart(Start::Continued));
    if scope.arrival.is_from_spill() {
        return Some("an event came late");
    }
    if matches!(event.kind, Kind::Prompt(_) | Kind::BeforeTool(_) | Kind::AfterTool(..)) {
        if holdings.history.is_none() {
            holdings.history = event.host.history();
        }
        if let Some(loss) = holdings.history.as_mut().and_then(|history| history.loss()) {
            return Some(loss);
        }
    }
    if has_moved {
        return Some("the session has been in another worktree");
    }
    let pause = holdings.active_at.map(|then| event.at.saturating_sub(then));
    if pause > Some(LONGEST_PAUSE_MICROS) {
        return Some("after a long pause the agent may clear old results");
    }
    match event.kind {
        Kind::SessionStart(_) => Some("the session started again"),
        Kind::BeforeCompaction => Some("the context is being compacted"),
        Kind::Prompt(_) if event.agent.drops_results_between_prompts => {
            Some("this agent may drop results between prompts")
        }
        _ => None,
    }
}
