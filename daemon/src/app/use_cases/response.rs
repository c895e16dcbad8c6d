//! What a use case returns: its part of the reply, its effects and its reason.

use crate::app::state::effect::Effect;
use crate::app::state::note::{Note, Validity};
use crate::harness::event::Replacement;
use crate::records::estimates::Figures;

#[derive(Default)]
pub struct Response {
    /// For the model. They wait if this event cannot carry them.
    pub notes: Vec<Note>,
    pub replacement: Option<Replacement>,
    /// A note that is part of the replacement, and so can neither wait nor come alone.
    pub marker: Option<String>,
    pub denial: Option<String>,
    /// For the person.
    pub notice: Option<String>,

    /// Carried out whatever becomes of the reply.
    pub effects: Vec<Effect>,
    /// Carried out once the client has printed the reply, and never otherwise.
    pub on_delivery: Vec<Effect>,
    /// Carried out if it does not.
    pub on_miss: Vec<Effect>,

    pub reason: Option<Reason>,
}

/// What was done and why, for `wolfctl explain`.
pub struct Reason {
    pub outcome: &'static str,
    pub because: String,
}

impl Response {
    /// Empty text is no note.
    pub fn note(&mut self, note: Note) {
        if !note.text.is_empty() {
            self.notes.push(note);
        }
    }

    /// Puts the notes and effects of something that happened before this event in front of its own.
    pub fn follow(&mut self, earlier: Self) {
        self.notes.splice(..0, earlier.notes);
        self.effects.splice(..0, earlier.effects);
    }

    pub fn estimate(&mut self, source: &'static str, figures: Figures) {
        self.effects.push(Effect::Estimate { source, figures });
    }

    pub fn explain(&mut self, outcome: &'static str, because: String) {
        self.reason = Some(Reason { outcome, because });
    }
}

/// A note about the call at hand, under a key that has been reserved for it.
pub fn once_note(key: String, source: &'static str, text: String) -> Note {
    Note::new(source, text, Validity::Call { once: Some(key) })
}

/// A note that a session gets once, under a key that has been reserved for it.
pub fn session_note(key: String, source: &'static str, text: String) -> Note {
    let mut note = Note::new(source, text, Validity::Session { key: key.clone() });
    note.on_delivery.push(Effect::MarkSaidInSession { key });
    note
}
