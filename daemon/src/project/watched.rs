//! A parsed file that follows the disk, at the cost of one `stat` per use.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use wolf_protocol::envelope::now_micros;

use super::files;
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
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// Whether any later write is sure to give another stamp.
    pub fn is_settled(&self) -> bool {
        (now_micros() * 1000 - self.changed_nanos).abs() > CLOCK_TICK.as_nanos() as i64
    }
}

impl From<&std::fs::Metadata> for Stamp {
    fn from(metadata: &std::fs::Metadata) -> Self {
        #[cfg(unix)]
        let changed_nanos = {
            use std::os::unix::fs::MetadataExt;
            metadata
                .ctime()
                .saturating_mul(1_000_000_000)
                .saturating_add(metadata.ctime_nsec())
        };
        #[cfg(windows)]
        let changed_nanos =
            (std::os::windows::fs::MetadataExt::last_write_time(metadata) as i64 - 116_444_736_000_000_000) * 100;
        Self {
            size: metadata.len() as i64,
            changed_nanos,
        }
    }
}

pub struct Watched<T> {
    root: PathBuf,
    relative: String,
    loaded: Mutex<Option<Loaded<T>>>,
}

struct Loaded<T> {
    /// `None` while the file is too fresh for its stamp to prove anything.
    trusted: Option<Option<Stamp>>,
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
        self.loaded
            .lock()
            .as_ref()
            .filter(|loaded| loaded.trusted == Some(stamp))
            .map(|loaded| loaded.value.clone())
    }

    /// `parse` gets the file's text (`None` if it is absent) and the previous value.
    pub fn get(&self, parse: impl FnOnce(io::Result<Option<String>>, Option<&T>) -> T) -> Arc<T> {
        let stamp = self.stamp();
        if let Some(value) = self.if_current(stamp) {
            return value;
        }
        let trusted = stamp.is_none_or(|stamp| stamp.is_settled()).then_some(stamp);
        let text = files::confine(&self.root, &self.relative).and_then(|path| files::read(&path));
        let hash = text.as_ref().ok().and_then(Option::as_ref).map(text::short_hash);
        // No lock is held during a parse, which may be long.
        let previous = self
            .loaded
            .lock()
            .as_ref()
            .map(|loaded| (hash.is_some() && loaded.hash == hash, loaded.value.clone()));
        let value = match previous {
            Some((true, unchanged)) => unchanged,
            previous => Arc::new(parse(text, previous.as_ref().map(|previous| &*previous.1))),
        };
        *self.loaded.lock() = Some(Loaded {
            trusted,
            hash,
            value: value.clone(),
        });
        value
    }
}
