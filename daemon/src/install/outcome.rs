//! Carrying out planned changes in a project, and the account of them that a command prints.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use super::takeover;
use crate::anatomy::scan;
use crate::harness::managed::Change;

#[derive(Serialize)]
pub struct Outcome {
    pub project: PathBuf,
    pub dry_run: bool,
    pub changes: Vec<ChangedFile>,
    /// What a person should know of them.
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scan: Option<scan::Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takeover: Option<takeover::Report>,
    #[serde(skip)]
    has_whole_paths: bool,
}

#[derive(Serialize)]
pub struct ChangedFile {
    pub action: Action,
    /// Relative, if it is in the project.
    pub file: PathBuf,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Remove,
}

impl Action {
    fn of(change: &Change) -> Self {
        match (&change.before, &change.after) {
            (None, _) => Self::Create,
            (_, None) => Self::Remove,
            _ => Self::Update,
        }
    }
}

impl Outcome {
    pub fn new(project: &Path, dry_run: bool) -> Self {
        Self {
            project: project.to_owned(),
            dry_run,
            changes: Vec::new(),
            notes: Vec::new(),
            scan: None,
            takeover: None,
            has_whole_paths: false,
        }
    }

    pub fn with_whole_paths(mut self) -> Self {
        self.has_whole_paths = true;
        self
    }

    /// A dry run only lists them. A file that changes twice is listed once.
    pub fn carry_out(&mut self, home: &Home, planned: &[Change]) -> Result<()> {
        for change in planned {
            if !self.dry_run {
                change.apply(home)?;
            }
            self.list(Action::of(change), &change.path);
        }
        Ok(())
    }

    /// For a file that another program has changed for us.
    pub fn note_update(&mut self, path: &Path) {
        self.list(Action::Update, path);
    }

    fn list(&mut self, action: Action, path: &Path) {
        let relative = path.strip_prefix(&self.project).ok().filter(|_| !self.has_whole_paths);
        let file = relative.unwrap_or(path).to_owned();
        if self.changes.iter().all(|known| known.file != file) {
            self.changes.push(ChangedFile { action, file });
        }
    }
}
