//! A change to one file, which is planned in full before it is made.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use wolf_protocol::Home;

use super::originals;
use crate::error::Error;
use crate::project::files;

/// A file's whole text before and after; `None` where it does not exist.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file held nothing of ours, so `before` is what uninstalling should give back.
    pub(super) is_first: bool,
}

impl Change {
    pub fn exact(path: PathBuf, before: Option<String>, after: Option<String>) -> Self {
        Self {
            path,
            before,
            after,
            is_first: false,
        }
    }

    pub fn apply(&self, home: &Home) -> Result<()> {
        if self.is_first {
            originals::remember(home, &self.path, self.before.as_deref())?;
        }
        let written = match &self.after {
            Some(text) => self.write(text),
            None => remove_with_empty_folders(&self.path),
        };
        written.with_context(|| Error::environment(format!("cannot write {}", self.path.display())))
    }

    fn write(&self, text: &str) -> io::Result<()> {
        if files::replace_if_still(&self.path, self.before.as_deref(), text)? {
            return Ok(());
        }
        Err(io::Error::other(
            "something else changed it meanwhile; run the command again",
        ))
    }
}

fn remove_with_empty_folders(file: &Path) -> io::Result<()> {
    fs::remove_file(file)?;
    for folder in file.ancestors().skip(1) {
        // The first one that holds anything else refuses.
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
