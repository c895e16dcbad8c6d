//! A parsed file that follows the disk, at the cost of one `stat` per use.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use wolf_protocol::envelope::now_micros;

use super::files;
use crate::platform::shared_files;
use crate::text;

/// File times come from a coarse clock, so a second write this soon can leave them unchanged.
pub const CLOCK_TICK: Duration = Duration::from_millis(20);

/// What changes when a file's content does, even if its size and modification time are put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub size: i64,
    pub changed_nanos: i64,
}

impl Stamp {
    /// `None` if the file is absent or out of reach.
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::from(&path.metadata().ok()?))
    }

    /// Whether any later write is sure to give another stamp.
    pub fn is_settled(&self) -> bool {
        (now_micros() * 1000 - self.changed_nanos).abs() > CLOCK_TICK.as_nanos() as i64
    }

    /// How long it is until then, and never more than one tick.
    pub fn unsettled_for(&self) -> Duration {
        if self.is_settled() {
            return Duration::ZERO;
        }
        let age = (now_micros() * 1000 - self.changed_nanos).max(0);
        CLOCK_TICK.saturating_sub(Duration::from_nanos(age as u64))
    }
}

impl From<&std::fs::Metadata> for Stamp {
    fn from(metadata: &std::fs::Metadata) -> Self {
        Self {
            size: metadata.len() as i64,
            changed_nanos: shared_files::changed_nanos(metadata),
        }
    }
}

pub struct Watched<T> {
    root: PathBuf,
    relative: String,
    loaded: Mutex<Option<Loaded<T>>>,
}

struct Loaded<T> {
    stamp: Option<Stamp>,
    /// False if the file was too fresh for its stamp to prove anything.
    is_stamp_trusted: bool,
    /// `None` if there was no text.
    hash: Option<String>,
    value: Arc<T>,
}

impl<T> Watched<T> {
    pub fn new(root: &Path, relative: &str) -> Self {
        Self {
            root: root.to_owned(),
            relative: relative.to_owned(),
            loaded: Mutex::new(None),
        }
    }

    pub fn stamp(&self) -> Option<Stamp> {
        Stamp::of(&self.root.join(&self.relative))
    }

    /// The value, if it needs no reading.
    pub fn if_current(&self, stamp: Option<Stamp>) -> Option<Arc<T>> {
        match &*self.loaded.lock() {
            Some(loaded) if loaded.is_stamp_trusted && loaded.stamp == stamp => Some(loaded.value.clone()),
            _ => None,
        }
    }

    /// `parse` gets the file's text (`None` if it is absent) and the previous value. No lock is held meanwhile.
    pub fn get(&self, parse: impl FnOnce(io::Result<Option<String>>, Option<&T>) -> T) -> Arc<T> {
        let stamp = self.stamp();
        if let Some(value) = self.if_current(stamp) {
            return value;
        }
        let is_stamp_trusted = stamp.is_none_or(|stamp| stamp.is_settled());
        let text = files::confine(&self.root, &self.relative).and_then(|path| files::read(&path));
        let hash = match &text {
            Ok(Some(text)) => Some(text::short_hash(text)),
            Ok(None) | Err(_) => None,
        };
        let value = match self.if_unchanged(hash.as_deref()) {
            Some(unchanged) => unchanged,
            None => Arc::new(parse(text, self.latest().as_deref())),
        };
        *self.loaded.lock() = Some(Loaded {
            stamp,
            is_stamp_trusted,
            hash,
            value: value.clone(),
        });
        value
    }

    fn if_unchanged(&self, hash: Option<&str>) -> Option<Arc<T>> {
        match &*self.loaded.lock() {
            Some(loaded) if hash.is_some() && loaded.hash.as_deref() == hash => Some(loaded.value.clone()),
            _ => None,
        }
    }

    fn latest(&self) -> Option<Arc<T>> {
        Some(self.loaded.lock().as_ref()?.value.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_parsed_again_only_when_its_text_changes_even_within_one_tick() {
        let dir = tempfile::tempdir().unwrap();
        let watched = Watched::<String>::new(dir.path(), "notes.md");
        let all_readings_after = |text: &str| {
            std::fs::write(dir.path().join("notes.md"), text).unwrap();
            let readings = watched.get(|text, earlier| earlier.cloned().unwrap_or_default() + &text.unwrap().unwrap());
            readings.to_string()
        };
        assert_eq!(["a", "a", "b"].map(all_readings_after), ["a", "a", "ab"]);
    }
}
