//! The files that one context has read.

use super::recent::Recent;

/// Each map is by the file's path in the project.
#[derive(Default)]
pub struct Reads {
    /// Files that the model received whole.
    pub held: Recent<HeldFile>,
    /// How many reads began in the middle of the file.
    pub jumps: Recent<usize>,
    /// A denied read, and the source that is charged if the model reads the file after all.
    pub refused: Recent<&'static str>,
}

pub struct HeldFile {
    pub hash: String,
    pub tokens: i64,
    /// The call that brought it, until a batch event has shown its delivery.
    pub call_id: Option<String>,
    /// Its first, middle and last lines, by which that delivery is recognised.
    pub samples: Vec<String>,
}

impl Reads {
    /// Withdraws a read that something cut or replaced on its way to the model.
    pub fn confirm(&mut self, call_id: &str, received: &str) {
        self.held.retain(|_, held| {
            if held.call_id.as_deref() != Some(call_id) {
                return true;
            }
            held.call_id = None;
            let samples = std::mem::take(&mut held.samples);
            let is_long_enough = crate::text::tokens(received) >= held.tokens * 9 / 10;
            is_long_enough && samples.iter().all(|line| received.contains(line))
        });
    }
}
