//! What a scan is asked to do, and what it reports.

use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::left_out::LeftOut;
use crate::anatomy::index::State;
use crate::error::OrWarn;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub root: PathBuf,
    /// Files or folders to look at, relative to the root. `None` is the whole tree.
    pub only: Option<Vec<String>>,
    /// Also write `anatomy-index.json` and `anatomy.md`.
    pub export: bool,
    /// The files that an agent has edited, whose entries in them may be due.
    pub export_for: Vec<String>,
    /// In a large index, it leaves the linking to a later scan.
    pub may_defer_linking: bool,
    pub shows_progress: bool,
    /// A person reads the outcome, so it says what is left out.
    pub names_left_out: bool,
    /// After a crash: take one file at a time, and name each before parsing it.
    pub(super) careful: bool,
    /// The files that crashed the parser, which are not parsed again.
    pub(super) crashers: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub index: State,
    /// Files whose content was new to the index.
    pub updated: usize,
    pub removed: usize,
    /// Entries that stay although their files could not be reached.
    pub kept: usize,
    pub folders_changed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deferred_linking: bool,
    pub left_out: Vec<LeftOut>,
    /// Each is a sentence about one of `exclude_patterns` that does not do what it seems to.
    pub pattern_notes: Vec<String>,
    /// Why the two anatomy files were left as they are.
    pub export_problem: Option<String>,
}

/// One line of the child's output.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Parsing(String),
    Done(Result<Outcome, String>),
}

impl Job {
    pub fn whole(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }
}

impl Outcome {
    pub fn evidence_of_keeping(&self) -> Option<String> {
        if self.kept == 0 {
            return None;
        }
        Some(format!("{}:{}", self.index.partial.as_ref()?, self.kept))
    }
}

impl Message {
    pub fn send(&self) {
        let write = || -> io::Result<()> { writeln!(io::stdout(), "{}", serde_json::to_string(self)?) };
        write().or_warn("cannot report to whoever started the scan");
    }
}
