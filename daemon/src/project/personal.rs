//! `personal/` in the user's own folder: one person's settings and pauses, which git never sees and no clone can bring.
//!
//! Every event needs them, so they are read once, and again only after [`Personal::forget`].

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use wolf_protocol::Home;
use wolf_protocol::platform::{create_private_dir, private_file, real_path};

use super::config::Layer;
use super::files;
use super::pauses::Pauses;
use crate::error::Error;

pub struct Personal {
    folder: PathBuf,
    /// How often the files may have changed.
    version: AtomicU64,
    pauses: Mutex<Option<(u64, Arc<Pauses>)>>,
}

impl Personal {
    pub fn new(home: &Home) -> Arc<Self> {
        Arc::new(Self {
            folder: home.dir().join("personal"),
            version: AtomicU64::new(0),
            pauses: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn pauses_file(&self) -> PathBuf {
        self.folder.join("off.json")
    }

    /// The person's settings for one project, by its id, or else for all.
    pub fn settings_file(&self, project: Option<&str>) -> PathBuf {
        self.folder.join(format!("{}.json", project.unwrap_or("all-projects")))
    }

    /// A file in the folder may have changed.
    pub fn forget(&self) {
        self.version.fetch_add(1, Ordering::SeqCst);
    }

    /// What was read after this was asked is good for as long as it stays the same.
    pub(super) fn version(&self) -> u64 {
        self.version.load(Ordering::SeqCst)
    }

    pub fn pauses(&self) -> Arc<Pauses> {
        let version = self.version();
        if let Some((read_at, pauses)) = &*self.pauses.lock()
            && *read_at == version
        {
            return pauses.clone();
        }
        let pauses = Arc::new(Pauses::read(&self.pauses_file()));
        *self.pauses.lock() = Some((version, pauses.clone()));
        pauses
    }

    /// As the file stands now.
    pub fn layer(&self, project: Option<&str>) -> Layer {
        let file = self.settings_file(project);
        Layer::of_person(&file, files::read(&file))
    }

    /// One atomic edit of a file of the user's own, which may be a link into their dotfiles.
    pub fn edit<T>(&self, file: &Path, change: impl FnMut(Option<&str>) -> Result<(Option<String>, T)>) -> Result<T> {
        let edit = || {
            let _lock = self.lock().map_err(unwritable)?;
            let target = match real_path(file) {
                Ok(target) => target,
                Err(_) if file.is_symlink() => bail!(Error::config("it is a link to a file that is gone")),
                Err(_) => file.to_owned(),
            };
            files::edit(&target, "it", change)
        };
        let outcome = edit().with_context(|| format!("{} was left as it is", file.display()))?;
        self.forget();
        Ok(outcome)
    }

    fn lock(&self) -> io::Result<File> {
        create_private_dir(&self.folder)?;
        let lock = private_file().write(true).create(true).open(self.folder.join("lock"))?;
        lock.lock()?;
        Ok(lock)
    }
}

fn unwritable(cause: io::Error) -> Error {
    Error::environment(format!("its folder cannot be written ({cause})"))
        .hint("In an agent's sandbox, run this in your own terminal.")
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn the_disk_is_not_looked_at_again_until_there_is_news() {
        let dir = tempfile::tempdir().unwrap();
        let personal = Personal::new(&Home::at(dir.path()));
        let is_off = || personal.pauses().is_off("a", Timestamp::now());
        assert!(!is_off());
        let pause = r#"{"pauses": [{"project": "a", "since": "2020-01-01T00:00:00Z"}]}"#;
        files::replace(&personal.pauses_file(), pause).unwrap();
        assert!(!is_off());
        personal.forget();
        assert!(is_off());
    }
}
