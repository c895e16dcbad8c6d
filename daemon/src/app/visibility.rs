//! Receipts: making one when an operation completes, and showing one at a boundary.

use jiff::Timestamp;

use super::Engine;
use super::turn::Turn;
use crate::harness::event::{Kind, Notices};
use crate::project::config::Visibility;
use crate::receipts::{Digest, Operation, Receipt, Surface};

impl Turn<'_> {
    fn visibility(&self) -> Visibility {
        if self.event.is_unseen {
            Visibility::Off
        } else {
            self.config.visibility()
        }
    }

    pub(super) fn receipt(&self, operation: Operation, evidence: &[&str]) -> Option<Receipt> {
        let at = Timestamp::from_microsecond(self.event.at).unwrap_or_default();
        (self.visibility() != Visibility::Off)
            .then(|| Receipt::new(operation, evidence, at).in_session(self.event.agent.name, &self.event.session))
    }

    /// To be run once the operation is known to have happened.
    pub(super) fn recorder(&self, operation: Operation, evidence: &[&str]) -> impl FnOnce(&Engine) + Send + use<> {
        let (project, receipt) = (self.project.id.clone(), self.receipt(operation, evidence));
        move |engine| {
            receipt
                .into_iter()
                .for_each(|receipt| engine.receipts.record(&project, receipt))
        }
    }

    pub(super) fn show_receipt(&mut self) {
        let (event, mode) = (self.event, self.visibility());
        let surface = match (&event.kind, event.agent.notices) {
            _ if mode == Visibility::Off || !event.subagent.is_empty() => return,
            (Kind::StatusLine, _) => Some(Surface::StatusLine),
            (Kind::SessionStart(_) | Kind::Prompt(_) | Kind::TurnEnd, Notices::Messages) => Some(Surface::Message {
                with_routine: mode == Visibility::Verbose,
            }),
            (Kind::TurnEnd | Kind::SessionEnd, Notices::Toasts) => Some(Surface::Toast),
            (Kind::Prompt(_), _) => None,
            _ => return,
        };
        let (receipts, session) = (&self.engine.receipts, Digest::of(&[event.agent.name, &event.session]));
        if matches!(event.kind, Kind::Prompt(_)) {
            receipts.begin_turn(&self.project.id, session);
        }
        let claim = surface
            .filter(|_| self.is_heard)
            .and_then(|surface| receipts.claim(&self.project.id, session, surface, Timestamp::now()));
        if let Some((text, showing)) = claim {
            self.notice = Some(text);
            self.on_delivery(move |engine| showing.into_iter().for_each(|showing| engine.receipts.settle(showing)));
        }
    }
}
