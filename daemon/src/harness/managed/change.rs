//! A change to one file, which is planned in full before it is made.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use wolf_protocol::Home;

use super::originals;
use crate::error::Error;
use crate::project::files::{Location, verbatim};

/// A file's whole text before and after, as [`verbatim`] reads it; `None` where it does not exist.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file held nothing of ours, so `before` is what uninstalling should give back.
    pub(super) is_first: bool,
    /// What the project calls the file, where a link makes that differ from `path`.
    pub linked_as: Option<PathBuf>,
    link_target: Option<PathBuf>,
    /// A folder that stays, even if removing the file leaves it empty.
    spared: Option<PathBuf>,
}

impl Change {
    pub fn exact(path: PathBuf, before: Option<String>, after: Option<String>) -> Self {
        Self {
            path,
            before,
            after,
            is_first: false,
            linked_as: None,
            link_target: None,
            spared: None,
        }
    }

    /// For the file `named`, which was found at `location`.
    pub fn at(named: PathBuf, location: Location, before: Option<String>, after: Option<String>) -> Self {
        Self {
            linked_as: (named != location.path).then_some(named),
            link_target: location.link_target,
            ..Self::exact(location.path, before, after)
        }
    }

    pub fn sparing(mut self, folder: &Path) -> Self {
        self.spared = wolf_protocol::platform::real_path(folder).ok();
        self
    }

    pub fn apply(&self, home: &Home) -> Result<()> {
        if self.is_first {
            originals::remember(home, &self.path, self.before.as_deref())?;
        }
        let written = match &self.after {
            Some(text) => self.write(text),
            None => self.remove_with_empty_folders(),
        };
        written.with_context(|| Error::environment(format!("cannot write {}", self.path.display())))
    }

    fn write(&self, text: &str) -> io::Result<()> {
        if verbatim::replace_if_still(&self.path, self.before.as_deref(), text)? {
            return Ok(());
        }
        Err(io::Error::other(
            "something else changed it meanwhile; run the command again",
        ))
    }

    fn remove_with_empty_folders(&self) -> io::Result<()> {
        fs::remove_file(&self.path)?;
        let is_ours_to_remove = |folder: &&Path| {
            let mut staying = self.link_target.iter().chain(&self.spared);
            !staying.any(|path| path.starts_with(folder))
        };
        for folder in self.path.ancestors().skip(1).take_while(is_ours_to_remove) {
            // The first one that holds anything else refuses.
            if fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}
