//! What the model really received, as a batch event shows it. Only that enters the mirror and the books.

use super::expected::Likeness;
use super::holdings::Awaited;
use super::turn::Turn;
use crate::governor::fold::passage::Passage;
use crate::harness::event::{Delivery, Tool};
use crate::project::normalise;
use crate::records::estimates::Figures;
use crate::text;

impl Turn<'_> {
    pub(super) fn confirm(&mut self, delivery: &Delivery) {
        let awaited = self.context.lock().holdings.take_awaited(&delivery.call_id);
        match (&delivery.tool, awaited) {
            (Tool::Edit(edits), _) if delivery.is_refused => {
                edits
                    .iter()
                    .for_each(|edit| self.context.lock().holdings.fail_edit(&normalise(&edit.path)));
            }
            (Tool::Edit(edits), Some(awaited)) => {
                // Another hook or the person may have changed the text that the model gave.
                let given = edits.first().and_then(|edit| edit.whole_text()).unwrap_or_default();
                if awaited
                    .original
                    .as_ref()
                    .is_some_and(|written| written.compare(given) == Likeness::Same)
                {
                    self.admit(awaited.passage);
                }
            }
            (Tool::Edit(edits), None) => edits.iter().for_each(|edit| self.mirror_changes(edit)),
            (_, Some(awaited)) => self.confirm_result(delivery, awaited),
            (_, None) => self.confirm_read(delivery),
        }
    }

    fn confirm_result(&mut self, delivery: &Delivery, mut awaited: Awaited) {
        let original = awaited
            .original
            .as_ref()
            .map_or(Likeness::Different, |original| original.compare(&delivery.text));
        let mut sent = awaited.sent.take();
        if let Some(sent) = &mut sent
            && original != Likeness::Same
            && sent.expected.compare(&delivery.text) == Likeness::Same
        {
            self.estimate(
                sent.family,
                Figures {
                    unconfirmed: -1,
                    ..sent.figures()
                },
            );
            self.receipt_for(sent)
                .into_iter()
                .for_each(|record| record(self.engine));
            return self.admit(sent.passage.take());
        }

        self.confirm_read(delivery);
        if let Some(family) = sent.as_ref().map(|sent| sent.family).or(awaited.counted_under) {
            let entered = text::tokens(&delivery.text);
            self.estimate(
                family,
                Figures {
                    results: 1,
                    baseline: entered,
                    entered,
                    ..Figures::default()
                },
            );
        }
        let is_rewritten = match original {
            Likeness::Same => false,
            Likeness::Altered => true,
            Likeness::Different => sent.is_some() && !delivery.is_preview,
        };
        if is_rewritten {
            self.engine.contexts.note_rival(self.event);
            self.decide_about(
                &awaited.subject,
                "stood aside",
                "another hook rewrites results, so none is replaced here",
            );
            // It may hold what that hook took out.
            if let Some(copy) = sent.and_then(|sent| sent.copy)
                && let Err(error) = std::fs::remove_file(copy)
            {
                tracing::warn!(%error, "cannot remove a copy of shell output");
            }
        } else if sent.is_some() {
            self.decide_about(
                &awaited.subject,
                "no saving booked",
                "the agent did not use the shorter form",
            );
        }
        if original == Likeness::Same {
            self.admit(awaited.passage);
        }
    }

    fn admit(&self, passage: Option<Passage>) {
        if let Some(passage) = passage {
            self.context.lock().holdings.mirror.add(passage);
        }
    }
}
