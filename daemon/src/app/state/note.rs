//! Text for the model, and the queue in which it waits for an event that can carry it.

use super::effect::Effect;

/// Agents cut injected text at 10,000 characters or bytes.
pub const NOTE_BYTES: usize = 9000;
const MOST_WAITING: usize = 16;

pub struct Note {
    /// What its tokens are booked under.
    pub source: &'static str,
    pub text: String,
    pub validity: Validity,
    pub on_delivery: Vec<Effect>,
}

/// How long a note is worth saying, which decides what happens to it when its reply does not arrive.
#[derive(Clone, Debug, PartialEq)]
pub enum Validity {
    /// It is about the call at hand. It is dropped, and its key released for the next such call.
    Call { once: Option<String> },
    /// It goes with a later reply, unless the context has started afresh.
    Context,
    /// It goes with a later reply, even after a compaction. Its key is stored with the session once it has arrived.
    Session { key: String },
    /// As `Context`, but a later note of its source takes its place.
    UntilRepeated,
    /// A handover packet. It is given back, and looked for again at the next prompt.
    Packet { is_for_new_session: bool },
}

impl Note {
    pub fn new(source: &'static str, text: String, validity: Validity) -> Self {
        Self {
            source,
            text,
            validity,
            on_delivery: Vec::new(),
        }
    }

    fn outdates(&self, earlier: &Self) -> bool {
        let is_said_again = matches!(self.validity, Validity::Session { .. } | Validity::UntilRepeated);
        is_said_again && self.source == earlier.source && self.validity == earlier.validity
    }
}

/// The oldest first.
#[derive(Default)]
pub struct WaitingNotes(Vec<Note>);

impl WaitingNotes {
    pub fn add(&mut self, notes: Vec<Note>) {
        for note in notes {
            self.0.retain(|earlier| !note.outdates(earlier));
            self.0.push(note);
        }
    }

    pub fn put_back(&mut self, notes: Vec<Note>) {
        self.0.splice(..0, notes);
    }

    /// The oldest notes, as far as they fit into `room` bytes with a line end after each.
    pub fn take_fitting(&mut self, mut room: usize) -> Vec<Note> {
        let mut fitting = 0;
        for note in &self.0 {
            let Some(left) = room.checked_sub(note.text.len() + 1) else {
                break;
            };
            room = left;
            fitting += 1;
        }
        self.0.drain(..fitting).collect()
    }

    /// Notes about past calls make room first.
    pub fn trim(&mut self) {
        while self.0.len() > MOST_WAITING {
            let about_a_call = self
                .0
                .iter()
                .position(|note| matches!(note.validity, Validity::Call { .. }));
            self.0.remove(about_a_call.unwrap_or(0));
        }
    }

    pub fn take_all(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.0)
    }

    pub fn keep_only_those_for_the_session(&mut self) {
        self.0.retain(|note| matches!(note.validity, Validity::Session { .. }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note(text: &str, validity: Validity) -> Note {
        Note::new("test", text.to_owned(), validity)
    }

    fn texts(notes: Vec<Note>) -> Vec<String> {
        notes.into_iter().map(|note| note.text).collect()
    }

    #[test]
    fn notes_leave_in_order_and_only_whole() {
        let mut waiting = WaitingNotes::default();
        waiting.add(
            ["one", "long one", "two"]
                .map(|text| note(text, Validity::Context))
                .into(),
        );
        assert_eq!(texts(waiting.take_fitting(9)), ["one"]);
        assert_eq!(texts(waiting.take_fitting(13)), ["long one", "two"]);
    }

    #[test]
    fn of_repeated_notes_only_the_latest_waits() {
        let mut waiting = WaitingNotes::default();
        waiting.add(vec![
            note("old", Validity::UntilRepeated),
            note("digest", Validity::Context),
        ]);
        waiting.add(vec![note("new", Validity::UntilRepeated)]);
        assert_eq!(texts(waiting.take_fitting(NOTE_BYTES)), ["digest", "new"]);
    }

    #[test]
    fn a_full_queue_keeps_the_digest_and_drops_a_note_about_a_call() {
        let mut waiting = WaitingNotes::default();
        waiting.add(vec![note("digest", Validity::Context)]);
        for number in 0..MOST_WAITING {
            waiting.add(vec![note(&number.to_string(), Validity::Call { once: None })]);
        }
        waiting.trim();
        assert_eq!(texts(waiting.take_fitting(NOTE_BYTES))[..2], ["digest", "1"]);
    }
}
