//! From a response to the reply that is sent, and to what depends on its delivery.

use super::explaining;
use super::response::Response;
use super::scope::{Arrival, Scope};
use crate::app::state::Context;
use crate::app::state::effect::Effect;
use crate::app::state::note::{NOTE_BYTES, Note};
use crate::harness::event::{Kind, Reply};
use crate::records::decisions::Decision;
use crate::records::estimates::Figures;
use crate::text;

#[derive(Default)]
pub struct Conclusion {
    pub reply: Reply,
    pub effects: Vec<Effect>,
    pub booking: Booking,
}

/// What is booked if the client acknowledges the reply, and released if it does not.
#[derive(Default)]
pub struct Booking {
    notes: Vec<Note>,
    on_delivery: Vec<Effect>,
    on_miss: Vec<Effect>,
    /// Set if it is true only once the reply has arrived.
    decision: Option<Decision>,
}

pub fn conclude(scope: &mut Scope, mut response: Response) -> Conclusion {
    if let Some(session) = scope.changed_session.take() {
        response.effects.insert(0, Effect::SaveSession(session));
    }
    let notes = notes_to_send(scope, &mut response);
    let mut decision = explaining::decision(scope, &response, &notes);
    let changes_nothing = notes.is_empty() && response.replacement.is_none() && response.denial.is_none();
    if changes_nothing {
        response.effects.extend(decision.take().map(Effect::Explain));
    }

    let mut texts = Vec::from_iter(response.marker);
    texts.extend(notes.iter().map(|note| note.text.clone()));
    Conclusion {
        reply: Reply {
            notes: texts,
            replacement: response.replacement,
            denial: response.denial,
            notice: response.notice,
        },
        effects: response.effects,
        booking: Booking {
            notes,
            on_delivery: response.on_delivery,
            on_miss: response.on_miss,
            decision,
        },
    }
}

/// The response's notes join those that wait, and the oldest go if this event can carry them.
fn notes_to_send(scope: &mut Scope, response: &mut Response) -> Vec<Note> {
    let carries_notes = match scope.event.kind {
        Kind::TextWritten => std::mem::take(&mut scope.context.is_summarising),
        _ => scope.event.carries_notes,
    };
    if scope.arrival == Arrival::Replay {
        return Vec::new();
    }
    scope.context.waiting.add(std::mem::take(&mut response.notes));
    let mut notes = Vec::new();
    if scope.is_heard() && carries_notes {
        let marker_bytes = response.marker.as_ref().map_or(0, String::len);
        notes = scope
            .context
            .waiting
            .take_fitting(NOTE_BYTES.saturating_sub(marker_bytes));
    }
    scope.context.waiting.trim();
    notes
}

impl Booking {
    pub fn delivered(self) -> Vec<Effect> {
        let mut effects = Vec::new();
        for note in self.notes {
            let figures = Figures {
                injected: text::tokens(&note.text),
                ..Figures::default()
            };
            effects.push(Effect::Estimate {
                source: note.source,
                figures,
            });
            effects.extend(note.on_delivery);
        }
        effects.extend(self.on_delivery);
        effects.extend(self.decision.map(Effect::Explain));
        effects
    }

    pub fn missed(self, context: &mut Context) -> Vec<Effect> {
        context.take_back(self.notes);
        let mut effects = self.on_miss;
        if let Some(decision) = self.decision {
            effects.push(Effect::Explain(Decision {
                outcome: "left alone".to_owned(),
                reason: "the reply did not reach the agent in time".to_owned(),
                ..decision
            }));
        }
        effects
    }
}
