//! Where the clients that call are installed, which is where a newer daemon would be found.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use parking_lot::{Condvar, Mutex};
use wolf_protocol::envelope::var;
use wolf_protocol::{Envelope, Release};

const MOST_FOLDERS: usize = 16;

#[derive(Default)]
pub struct ClientFolders {
    known: Mutex<Known>,
    added: Condvar,
}

#[derive(Default)]
struct Known {
    /// Those of this release or a later one.
    folders: IndexSet<String>,
    has_news: bool,
    last_event: Option<Instant>,
}

impl ClientFolders {
    /// Only for hooks: trying out a wolfctl from somewhere else is not installing it.
    pub fn note(&self, envelope: &Envelope) {
        let mut known = self.known.lock();
        known.last_event = Some(Instant::now());
        let Some(folder) = envelope.var(var::BIN_DIR) else {
            return;
        };
        if known.folders.contains(folder) || envelope.version < Release::current() {
            return;
        }
        known.folders.insert(folder.to_owned());
        if known.folders.len() > MOST_FOLDERS {
            known.folders.shift_remove_index(0);
        }
        known.has_news = true;
        self.added.notify_one();
    }

    pub fn all(&self) -> Vec<PathBuf> {
        let mut known = self.known.lock();
        known.has_news = false;
        known.folders.iter().map(PathBuf::from).collect()
    }

    pub fn wait_for_a_new_one(&self, limit: Duration) {
        self.added
            .wait_while_for(&mut self.known.lock(), |known| !known.has_news, limit);
    }

    pub fn was_heard_within(&self, span: Duration) -> bool {
        self.known.lock().last_event.is_some_and(|then| then.elapsed() < span)
    }
}
