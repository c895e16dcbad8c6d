//! When a context has to forget what it held, though no compaction was announced.

use super::turn::Turn;
use super::{Arrival, context::Context};
use crate::harness::event::{Kind, Start};

/// Claude Code may have old results cleared once its prompt cache, which lasts an hour at most, has expired.
const LONGEST_PAUSE_MICROS: i64 = 55 * 60 * 1_000_000;

impl Turn<'_> {
    pub(super) fn forget_what_may_be_lost(&mut self) {
        if matches!(self.event.kind, Kind::StatusLine | Kind::Other) && self.arrival != Arrival::Replay {
            return;
        }
        let shared = self.context.clone();
        let mut context = shared.lock();
        if let Some(cause) = self.loss(&mut context) {
            if !context.holdings.mirror.is_empty() && self.arrival != Arrival::Replay {
                self.decide_aside("forgot earlier results", cause);
            }
            context.forget_results();
        }
        context.holdings.active_at = Some(self.event.at);
    }

    /// A last look before a fold, since a rewind shows only in the record of the prompt that follows it.
    pub(super) fn has_forgotten_on_catching_up(&self) -> bool {
        let mut context = self.context.lock();
        let record = context.holdings.history.as_mut().zip(self.event.host.prompt_id());
        let Some(cause) = record.and_then(|(history, prompt_id)| history.loss_up_to(prompt_id)) else {
            return false;
        };
        self.decide_aside("forgot earlier results", cause);
        context.forget_results();
        true
    }

    fn loss(&self, context: &mut Context) -> Option<&'static str> {
        if self.arrival == Arrival::Replay {
            return Some("an event came late");
        }
        let holdings = &mut context.holdings;
        holdings.is_continued |= matches!(self.event.kind, Kind::SessionStart(Start::Continued));
        if matches!(
            self.event.kind,
            Kind::Prompt(_) | Kind::BeforeTool(_) | Kind::AfterTool(..)
        ) {
            if holdings.history.is_none() {
                holdings.history = self.event.host.history();
            }
            if let Some(loss) = holdings.history.as_mut().and_then(|history| history.loss()) {
                return Some(loss);
            }
        }
        if holdings
            .active_at
            .is_some_and(|then| self.event.at.saturating_sub(then) > LONGEST_PAUSE_MICROS)
        {
            return Some("after a long pause the agent may clear old results");
        }
        match self.event.kind {
            Kind::SessionStart(_) => Some("the session started again"),
            Kind::BeforeCompaction => Some("the context is being compacted"),
            Kind::Prompt(_) if self.event.agent.drops_results_between_prompts => {
                Some("this agent may drop results between prompts")
            }
            _ => None,
        }
    }
}
